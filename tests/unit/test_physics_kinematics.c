// Kinematics, against the formulas of a planar arm, against differences, and against the step.
#include "tests/unit/support/draft.h"

enum {
    MOST = 24
};

static const double UPPER = 0.5;
static const double LOWER = 0.25;

// Two joints about Y, with masses of 2 and 1 at the ends of its links. It hangs along -Z.
static Draft planar_arm(void) {
    Draft draft = with_base(physics_body_defaults());
    add_link(&draft, 0, LINK_REVOLUTE, pose_identity(), Y, bob(2, vec3_scale(Z, (float)-UPPER)))->armature =
        0.25F;
    add_link(&draft, 1, LINK_REVOLUTE, pose_at(0, 0, (float)-UPPER), Y, bob(1, vec3_scale(Z, (float)-LOWER)));
    return draft;
}

// Every kind of joint, with anchors, references, and a body that has two joints.
static Draft menagerie(void) {
    Random random = random_stream(1, "menagerie");
    Draft draft = with_base(lopsided(&random, 3));
    Pose origin = {{0.1F, -0.2F, 0.3F}, quat_from_euler(0.4, 0.5, 0.6)};
    add_bodiless_link(&draft, 0, LINK_PRISMATIC, origin, X)->reference = 0.1F;
    add_link(&draft, 1, LINK_REVOLUTE, pose_identity(), Y, lopsided(&random, 2))->anchor =
        vec3_make(0.2F, 0, 0.1F);
    add_link(&draft, 2, LINK_BALL, origin, X, lopsided(&random, 1))->anchor = vec3_make(0, 0.1F, 0.1F);
    add_link(&draft, 3, LINK_FIXED, origin, X, lopsided(&random, 1));
    add_link(&draft, 4, LINK_FREE, origin, X, lopsided(&random, 1))->armature = 0.1F;
    add_link(&draft, 0, LINK_REVOLUTE, origin, Z, lopsided(&random, 1))->reference = -0.5F;
    draft.robot.integrator = INTEGRATOR_EULER;
    return draft;
}

static void stir(const Rig *rig, uint32_t base) {
    Random random = random_stream(2, "stir");
    double positions[MOST];
    double velocities[MOST];
    for (int i = 0; i < MOST; i++) {
        positions[i] = random_between(&random, -1, 1);
        velocities[i] = random_between(&random, -2, 2);
    }
    physics_set_configuration(rig->world, base, positions, velocities);
}

static void a_planar_arm_has_its_textbook_dynamics(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft draft = planar_arm();
    uint32_t base = build(&rig, &draft, true, pose_at(5, 6, 7));
    Hash before = physics_hash(rig.world);
    const double q[] = {0.3, 0.9};
    const double v[] = {1.5, -0.7};
    const double a[] = {2, 3};

    double matrix[4];
    physics_mass_matrix(rig.world, base, q, matrix);
    double lower = LOWER * LOWER + 0.01;
    double shared = UPPER * LOWER * cos(q[1]);
    expect_near(matrix[0], 3 * UPPER * UPPER + 0.02 + lower + 2 * shared + 0.25, 1e-8);
    expect_near(matrix[1], lower + shared, 1e-8);
    expect_near(matrix[2], lower + shared, 1e-8);
    expect_near(matrix[3], lower, 1e-8);

    double holding[2];
    physics_inverse_dynamics(rig.world, base, q, NULL, NULL, holding);
    expect_near(holding[1], GRAVITY * LOWER * sin(q[0] + q[1]), 1e-8);
    expect_near(holding[0], GRAVITY * 3.0 * UPPER * sin(q[0]) + holding[1], 1e-8);

    double efforts[2];
    physics_inverse_dynamics(rig.world, base, q, v, a, efforts);
    double twist = UPPER * LOWER * sin(q[1]);
    expect_near(efforts[0] - holding[0],
                matrix[0] * a[0] + matrix[1] * a[1] - twist * v[1] * (2 * v[0] + v[1]), 1e-8);
    expect_near(efforts[1] - holding[1], matrix[2] * a[0] + matrix[3] * a[1] + twist * v[0] * v[0], 1e-8);

    double jacobian[12];
    physics_jacobian(rig.world, base, q, 2, vec3_scale(Z, (float)-LOWER), jacobian);
    expect_near(jacobian[0], -UPPER * cos(q[0]) - LOWER * cos(q[0] + q[1]), 1e-8);
    expect_near(jacobian[2 * 2 + 1], LOWER * sin(q[0] + q[1]), 1e-8);
    expect_near(jacobian[4 * 2 + 1], 1, 1e-8);
    assert_int_equal(physics_hash(rig.world), before);
    physics_destroy(rig.world);
}

static void a_body_with_two_joints_turns_about_its_anchor(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft draft = with_base(physics_body_defaults());
    add_bodiless_link(&draft, 0, LINK_PRISMATIC, pose_at(0, 0, 1), Z)->reference = 1;
    PhysicsLink *hinge = add_link(&draft, 1, LINK_REVOLUTE, pose_identity(), Z, bob(1, X));
    hinge->anchor = X;
    hinge->reference = 0.25F;
    uint32_t base = build(&rig, &draft, true, pose_identity());
    expect_near(position_of(&rig, 2), 0.25, 0);
    Pose poses[3];
    physics_forward_kinematics(rig.world, base, (double[]){3, 0.25 + PI / 2}, poses);
    expect_near(vec3_length(vec3_sub(poses[2].position, vec3_make(1, -1, 3))), 0, 1e-6);
    expect_near(vec3_length(vec3_sub(rig_position(&rig, 2), Z)), 0, 1e-6);
    physics_destroy(rig.world);
}

static void jacobians_and_the_mass_matrix_agree_with_the_motion(void **state) {
    (void)state;
    const double step = 1e-3;
    Rig rig = rig_at_step(step, 0);
    Draft draft = menagerie();
    uint32_t base = build(&rig, &draft, false, pose_identity());
    size_t count = physics_robot_size(rig.world, base).velocities;
    assert_int_equal(count, 18);
    assert_int_equal(physics_robot_size(rig.world, base).positions, 21);
    assert_int_equal(physics_link_coordinates(rig.world, base, 5).positions, 13);
    stir(&rig, base);

    Vec3 point = {0.3F, 0.2F, -0.1F};
    Vec3 before = pose_apply(rig_state(&rig, draft.links[5].body_id).pose, point);
    rig_run(&rig, 1);
    Vec3 moved = vec3_sub(pose_apply(rig_state(&rig, draft.links[5].body_id).pose, point), before);
    double velocities[MOST];
    double jacobian[6 * MOST];
    double matrix[MOST * MOST];
    physics_get_configuration(rig.world, base, NULL, velocities);
    physics_jacobian(rig.world, base, NULL, 5, point, jacobian);
    physics_mass_matrix(rig.world, base, NULL, matrix);
    Vec3 velocity = {0};
    double energy = 0;
    for (size_t i = 0; i < count; i++) {
        Vec3 column = {(float)jacobian[i], (float)jacobian[count + i], (float)jacobian[2 * count + i]};
        velocity = vec3_add(velocity, vec3_scale(column, (float)velocities[i]));
        for (size_t j = 0; j < count; j++) {
            double armature = i == j && i >= 11 && i < 17 ? 0.1 : 0;
            energy += (matrix[i * count + j] - armature) * velocities[i] * velocities[j] / 2;
        }
    }
    expect_near(vec3_length(vec3_sub(vec3_scale(moved, (float)(1 / step)), velocity)), 0, 0.02);
    assert_true(vec3_length(velocity) > 1);
    expect_near(energy / kinetic_energy(&rig, &draft), 1, 1e-5);
    physics_destroy(rig.world);
}

static void a_free_step_takes_no_effort_and_keeps_energy(void **state) {
    (void)state;
    const double step = 1e-5;
    Rig rig = rig_at_step(step, GRAVITY);
    Draft draft = menagerie();
    draft.links[5].armature = 0;
    uint32_t base = build(&rig, &draft, false, pose_identity());
    stir(&rig, base);
    double positions[MOST];
    double velocities[MOST];
    double accelerations[MOST];
    physics_get_configuration(rig.world, base, positions, velocities);
    rig_run(&rig, 1);
    physics_get_configuration(rig.world, base, NULL, accelerations);
    for (int i = 0; i < 18; i++) {
        accelerations[i] = (accelerations[i] - velocities[i]) / step;
    }
    double efforts[MOST];
    physics_inverse_dynamics(rig.world, base, positions, velocities, accelerations, efforts);
    for (int i = 0; i < 18; i++) {
        expect_near(efforts[i], 0, 1e-7);
    }
    physics_set_gravity(rig.world, (Vec3){0});
    double energy = kinetic_energy(&rig, &draft);
    rig_run(&rig, 20000);
    expect_near(kinetic_energy(&rig, &draft) / energy, 1, 1e-4);
    physics_destroy(rig.world);
}

static void inverse_kinematics_reaches_poses_within_the_limits(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft arm = seven_joint_arm();
    for (int i = 1; i <= 7; i++) {
        arm.links[i].limits = i == 4 ? (JointLimits){0, 0.2F} : (JointLimits){-2, 2};
    }
    uint32_t base = build(&rig, &arm, true, pose_at(1, 2, 3));
    Random random = random_stream(1, "reach");
    for (int attempt = 0; attempt < 40; attempt++) {
        double positions[7];
        for (int i = 0; i < 7; i++) {
            positions[i] = random_between(&random, arm.links[i + 1].limits.low, arm.links[i + 1].limits.high);
        }
        Pose poses[8];
        physics_forward_kinematics(rig.world, base, positions, poses);
        Pose tool = {{0, 0.1F, 0.1F}, quat_from_euler(1, 0, 0)};
        ReachGoal goal = {7, tool, pose_compose(poses[7], tool), true, attempt % 4 > 0};
        assert_true(physics_inverse_kinematics(rig.world, base, NULL, &goal, 1, positions).reached);
        physics_forward_kinematics(rig.world, base, positions, poses);
        Pose reached = pose_compose(poses[7], tool);
        expect_near(vec3_length(vec3_sub(reached.position, goal.target.position)), 0, 1e-5);
        expect_near(goal.has_rotation ? quat_angle_between(reached.rotation, goal.target.rotation) : 0, 0,
                    1e-4);
        for (int i = 0; i < 7; i++) {
            assert_true(positions[i] >= arm.links[i + 1].limits.low &&
                        positions[i] <= arm.links[i + 1].limits.high);
        }
    }
    physics_destroy(rig.world);
}

static void inverse_kinematics_comes_nearest_and_keeps_mimics(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft draft = planar_arm();
    draft.links[2].mimic = 1;
    draft.links[2].mimic_multiplier = -1;
    uint32_t base = build(&rig, &draft, true, pose_identity());
    ReachGoal goal = {2, pose_at(0, 0, (float)-LOWER), pose_at(-2, 0, (float)-LOWER), .has_position = true};
    double positions[2];
    ReachResult result = physics_inverse_kinematics(rig.world, base, NULL, &goal, 1, positions);
    assert_false(result.reached);
    expect_near(result.distance, 2 - UPPER, 1e-5);
    expect_near(positions[0], PI / 2, 1e-3);
    expect_near(positions[1], -positions[0], 0);
    physics_destroy(rig.world);
}

static void inverse_kinematics_leaves_held_joints_where_they_start(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft draft = planar_arm();
    uint32_t base = build(&rig, &draft, true, pose_identity());
    ReachGoal goal = {2, pose_at(0, 0, (float)-LOWER), pose_at((float)-UPPER, 0, 2), .has_position = true,
                      .held = (bool[]){false, true, false}};
    double positions[2];
    ReachResult result =
        physics_inverse_kinematics(rig.world, base, (double[]){PI / 2, 0}, &goal, 1, positions);
    expect_near(result.distance, 2 - LOWER, 1e-5);
    expect_near(positions[0], PI / 2, 0);
    physics_destroy(rig.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_planar_arm_has_its_textbook_dynamics),
        cmocka_unit_test(a_body_with_two_joints_turns_about_its_anchor),
        cmocka_unit_test(jacobians_and_the_mass_matrix_agree_with_the_motion),
        cmocka_unit_test(a_free_step_takes_no_effort_and_keeps_energy),
        cmocka_unit_test(inverse_kinematics_reaches_poses_within_the_limits),
        cmocka_unit_test(inverse_kinematics_comes_nearest_and_keeps_mimics),
        cmocka_unit_test(inverse_kinematics_leaves_held_joints_where_they_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
