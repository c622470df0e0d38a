// Robots, against formulas and against the same mechanisms made of separate bodies.
#include "sim/math/random.h"
#include "tests/unit/support/rig.h"

enum {
    MAX_LINKS = 16
};

typedef struct Draft {
    PhysicsLink links[MAX_LINKS];
    int count;
} Draft;

static const Vec3 X = {1, 0, 0};
static const Vec3 Y = {0, 1, 0};
static const Vec3 Z = {0, 0, 1};

static PhysicsLink *add_link(Draft *draft, int parent, LinkJointType type, Pose origin, Vec3 axis,
                             PhysicsBody body) {
    PhysicsLink *link = &draft->links[draft->count++];
    *link = physics_link_defaults();
    link->parent = parent;
    link->type = type;
    link->origin = origin;
    link->axis = axis;
    link->body = body;
    return link;
}

static Draft with_base(PhysicsBody body) {
    Draft draft = {0};
    add_link(&draft, -1, LINK_FIXED, pose_identity(), X, body);
    return draft;
}

// Link i has joint i, if these are the rig's first. Takes over the colliders, and returns the base.
static uint32_t build(Rig *rig, Draft *draft, bool fixed_base, Pose pose) {
    for (int i = 0; i < draft->count; i++) {
        draft->links[i].body_id = ++rig->last_body;
        draft->links[i].joint_id = i > 0 ? ++rig->last_joint : 0;
    }
    physics_add_robot(rig->world, &(PhysicsRobot){draft->links, draft->count, fixed_base, false}, pose);
    for (int i = 0; i < draft->count; i++) {
        collider_release(draft->links[i].body.collider);
    }
    return draft->links[0].body_id;
}

static PhysicsBody box(float x, float y, float z, float mass) {
    return rig_body(collider_box(vec3_make(x, y, z)), mass);
}

static PhysicsBody lopsided(Random *random, float mass) {
    PhysicsBody body = physics_body_defaults();
    body.motion = MOTION_DYNAMIC;
    body.mass = (MassProperties){mass,
                                 {0.03F, -0.02F, 0.1F},
                                 vec3_scale(vec3_make(0.02F, 0.015F, 0.008F), mass),
                                 random_rotation(random)};
    return body;
}

static Draft seven_joint_arm(void) {
    Random random = random_stream(1, "arm");
    Draft draft = with_base(lopsided(&random, 5));
    for (int i = 0; i < 7; i++) {
        Pose origin = {{0.02F, 0.05F, 0.2F}, quat_from_euler(i % 2 ? 1.2 : -1.2, 0.1, 0.3)};
        add_link(&draft, i, i == 3 ? LINK_PRISMATIC : LINK_REVOLUTE, origin, Z,
                 lopsided(&random, 4 - 0.6F * (float)i));
    }
    return draft;
}

static float position_of(const Rig *rig, uint32_t joint) {
    return physics_joint_state(rig->world, joint).position;
}

static void links_follow_forward_kinematics_and_hold_a_pose(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft arm = seven_joint_arm();
    Pose expected = {{1, 2, 3}, quat_from_euler(0.3, 0.2, 1)};
    build(&rig, &arm, true, expected);
    for (uint32_t joint = 1; joint <= 7; joint++) {
        float target = 0.25F * (float)joint - 0.9F;
        physics_set_motor(rig.world, joint, (Motor){MOTOR_POSITION, target, 300, 0, 0});
        Pose motion = joint == 4 ? pose_at(0, 0, target) : (Pose){{0, 0, 0}, quat_from_axis_angle(Z, target)};
        expected = pose_compose(pose_compose(expected, arm.links[joint].origin), motion);
    }
    rig_run(&rig, 240);
    expect_near(vec3_length(vec3_sub(rig_position(&rig, 8), expected.position)), 0, 1e-4);
    expect_near(quat_angle_between(rig_state(&rig, 8).pose.rotation, expected.rotation), 0, 1e-3);
    assert_true(rig_state(&rig, 8).sleeping);
    physics_destroy(rig.world);
}

// The two share nothing but the definition: one is Featherstone's method, the other constraints.
static void a_robot_moves_like_the_same_bodies_joined(void **state) {
    (void)state;
    for (int fixed = 0; fixed < 2; fixed++) {
        PhysicsSettings settings = rig_settings();
        settings.substeps = 256;
        Rig robot = rig_create(settings);
        Rig joined = rig_create(settings);
        Draft arm = seven_joint_arm();
        build(&robot, &arm, fixed, pose_identity());
        arm.links[0].body.motion = fixed ? MOTION_STATIC : MOTION_DYNAMIC;
        for (uint32_t id = 1; id <= 8; id++) {
            Pose pose = rig_state(&robot, id).pose;
            rig_add(&joined, arm.links[id - 1].body, pose);
            pose.rotation = quat_multiply(pose.rotation, quat_between(X, Z));
            if (id > 1) {
                rig_join(&joined, rig_joint(&joined, id == 5 ? JOINT_SLIDER : JOINT_HINGE, id - 1, id, pose));
            }
        }
        for (int i = 0; i < 2; i++) {
            Rig *rig = i ? &robot : &joined;
            physics_apply_impulse(rig->world, 6, vec3_make(0.4F, 0.2F, 0.6F), &(Vec3){0, 0, 1});
            physics_apply_force(rig->world, 8, vec3_make(0, 20, 0), vec3_make(0.5F, 0, 0));
            rig_run(rig, 20);
        }
        for (uint32_t id = 2; id <= 8; id++) {
            expect_near(vec3_length(vec3_sub(rig_position(&robot, id), rig_position(&joined, id))), 0, 2e-3);
            expect_near(position_of(&robot, id - 1), position_of(&joined, id - 1), 0.01);
        }
        physics_destroy(robot.world);
        physics_destroy(joined.world);
    }
}

static double kinetic_energy(const Rig *rig, const Draft *draft) {
    double energy = 0;
    for (int i = 0; i < draft->count; i++) {
        energy += rig_kinetic_energy(rig, draft->links[i].body_id, &draft->links[i].body.mass);
    }
    return energy;
}

static Draft random_tree(uint64_t seed) {
    Random random = random_stream(seed, "tree");
    Draft draft = with_base(lopsided(&random, 5));
    for (int i = 0; i < 9; i++) {
        static const LinkJointType types[] = {LINK_REVOLUTE, LINK_REVOLUTE, LINK_PRISMATIC, LINK_FIXED};
        Pose origin = {{0.1F, -0.05F, 0.2F}, random_rotation(&random)};
        int parent = (int)random_below(&random, (uint32_t)i + 1);
        add_link(&draft, parent, types[i % 4], origin, i % 2 ? Y : Z, lopsided(&random, 3 - 0.3F * (float)i));
    }
    return draft;
}

// An impulse goes through Orrery's mass matrix, and a force through Bullet's articulated body algorithm.
static void an_impulse_acts_like_a_brief_force(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        PhysicsSettings settings = rig_settings();
        settings.gravity = (Vec3){0};
        settings.substeps = 1;
        settings.sleep = false;
        Rig struck = rig_create(settings);
        Rig pushed = rig_create(settings);
        Draft draft = random_tree(seed);
        Pose pose = {{3, -2, 1}, quat_from_euler(0.3, 0.5, 0.7)};
        build(&struck, &draft, seed % 2, pose);
        build(&pushed, &draft, seed % 2, pose);
        Vec3 impulse = {1e-4F, -2e-4F, 3e-4F};
        for (uint32_t link = 2; link <= struck.last_body; link++) {
            physics_apply_impulse(struck.world, link, impulse, NULL);
            physics_apply_force(pushed.world, link, vec3_scale(impulse, 1 / TICK), (Vec3){0});
        }
        rig_run(&pushed, 1);
        double fastest = 0;
        for (uint32_t joint = 1; joint <= struck.last_joint; joint++) {
            double expected = physics_joint_state(pushed.world, joint).velocity;
            expect_near(physics_joint_state(struck.world, joint).velocity, expected, 1e-7);
            fastest = fmax(fastest, fabs(expected));
        }
        assert_true(fastest > 1e-4);
        Vec3 gap = vec3_sub(rig_state(&struck, 1).angular_velocity, rig_state(&pushed, 1).angular_velocity);
        expect_near(vec3_length(gap), 0, 1e-7);
        physics_destroy(struck.world);
        physics_destroy(pushed.world);
    }
}

static void a_tumbling_robot_keeps_its_energy(void **state) {
    (void)state;
    for (int links = 2; links <= 4; links++) {
        Rig rig = rig_without_gravity();
        Draft arm = seven_joint_arm();
        arm.count = links;
        uint32_t base = build(&rig, &arm, false, pose_identity());
        physics_set_velocity(rig.world, base, X, vec3_make(12, 9, 5));
        double energy = kinetic_energy(&rig, &arm);
        rig_run(&rig, 1200);
        expect_near(kinetic_energy(&rig, &arm) / energy, 1, 0.1);
        physics_destroy(rig.world);
    }
}

static void efforts_limits_and_massless_links(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft draft = with_base(physics_body_defaults());
    PhysicsLink *shoulder = add_link(&draft, 0, LINK_REVOLUTE, pose_identity(), Y, physics_body_defaults());
    shoulder->limits = (JointLimits){-1, 0.7F};
    shoulder->effort_limit = 40;
    shoulder->velocity_limit = 0.5F;
    add_link(&draft, 1, LINK_FIXED, pose_at(1.5F, 0, 0), X, rig_body(collider_sphere(0.1F), 2));
    add_link(&draft, 2, LINK_REVOLUTE, pose_identity(), X, physics_body_defaults());
    build(&rig, &draft, true, pose_identity());

    physics_set_motor(rig.world, 1, (Motor){MOTOR_POSITION, 0, INFINITY, 0, 0});
    rig_run(&rig, 10);
    expect_near(physics_joint_state(rig.world, 1).effort, -2 * GRAVITY * 1.5, 1e-3);
    physics_set_motor(rig.world, 1, (Motor){MOTOR_POSITION, -0.9F, INFINITY, 0, 0});
    rig_run(&rig, 1);
    expect_near(physics_joint_state(rig.world, 1).effort, -40, 1e-3);
    rig_run(&rig, 60);
    expect_near(physics_joint_state(rig.world, 1).velocity, -0.5, 1e-4);
    physics_set_motor(rig.world, 1, (Motor){0});
    rig_run(&rig, 120);
    expect_near(position_of(&rig, 1), 0.7, 1e-4);
    physics_destroy(rig.world);
}

static void joint_damping_gives_a_terminal_speed(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft draft = with_base(physics_body_defaults());
    PhysicsLink *slide =
        add_link(&draft, 0, LINK_PRISMATIC, pose_identity(), Z, box(0.01F, 0.01F, 0.01F, 0.002F));
    slide->damping = 0.1F;
    slide->friction = 0.005F;
    build(&rig, &draft, true, pose_identity());
    rig_run(&rig, 60);
    expect_near(physics_joint_state(rig.world, 1).velocity, -(0.002 * GRAVITY - 0.005) / 0.1, 1e-5);
    physics_destroy(rig.world);
}

static void a_gripper_with_a_mimic_finger_lifts_a_block(void **state) {
    (void)state;
    Rig rig = rig_with_ground();
    Draft draft = with_base(physics_body_defaults());
    add_link(&draft, 0, LINK_PRISMATIC, pose_at(0, 0, 0.1F), Z, box(0.1F, 0.05F, 0.02F, 1));
    add_link(&draft, 1, LINK_PRISMATIC, pose_at(0.04F, 0, -0.06F), X, box(0.01F, 0.02F, 0.06F, 0.02F));
    PhysicsLink *follower =
        add_link(&draft, 1, LINK_PRISMATIC, pose_at(-0.04F, 0, -0.06F), X, box(0.01F, 0.02F, 0.06F, 0.02F));
    follower->mimic = 2;
    follower->mimic_multiplier = -1;
    build(&rig, &draft, true, pose_identity());
    uint32_t block = rig_add_box(&rig, vec3_make(0.04F, 0.04F, 0.05F), 1, pose_at(0.003F, 0, 0.025F));
    physics_set_motor(rig.world, 1, (Motor){MOTOR_POSITION, 0, 200, 0, 0});
    physics_set_motor(rig.world, 2, (Motor){MOTOR_VELOCITY, -0.05F, 60, 0, 0});
    rig_run(&rig, 60);
    expect_near(position_of(&rig, 2), -0.015, 5e-4);
    expect_near(position_of(&rig, 3), 0.015, 5e-4);
    physics_set_motor(rig.world, 1, (Motor){MOTOR_POSITION, 0.3F, 24, 200, 40});
    rig_run(&rig, 600);
    expect_near(position_of(&rig, 1), 0.3 - 2.04 * GRAVITY / 200, 1e-3);
    expect_near(rig_position(&rig, block).z - position_of(&rig, 1), 0.025, 1e-3);
    physics_destroy(rig.world);
}

static void a_floating_robot_stands_still_on_light_legs(void **state) {
    (void)state;
    PhysicsSettings settings = rig_settings();
    settings.sleep = false;
    Rig rig = rig_create(settings);
    rig_add(&rig, rig_body(collider_plane(), 0), pose_identity());
    Draft draft = with_base(box(0.6F, 0.3F, 0.1F, 20));
    for (int leg = 0; leg < 4; leg++) {
        add_link(&draft, 0, LINK_REVOLUTE, pose_at(leg & 1 ? 0.3F : -0.3F, leg & 2 ? 0.2F : -0.2F, 0), Y,
                 box(0.05F, 0.05F, 0.05F, 0.3F));
        add_link(&draft, draft.count - 1, LINK_REVOLUTE, pose_at(0.1F, 0, -0.2F), Y,
                 box(0.05F, 0.05F, 0.05F, 0.1F));
        add_link(&draft, draft.count - 1, LINK_REVOLUTE, pose_at(-0.1F, 0, -0.2F), X,
                 box(0.08F, 0.05F, 0.04F, 0.05F));
    }
    uint32_t base = build(&rig, &draft, false, pose_at(0, 0, 0.5F));
    for (uint32_t joint = 1; joint <= rig.last_joint; joint++) {
        physics_set_motor(rig.world, joint, (Motor){MOTOR_POSITION, 0, 30, 0, 0});
    }
    rig_run(&rig, 120);
    Vec3 landed = rig_position(&rig, base);
    expect_near(landed.z, 0.42, 1e-3);
    rig_run(&rig, 600);
    expect_near(vec3_length(vec3_sub(rig_position(&rig, base), landed)), 0, 1e-3);
    physics_destroy(rig.world);
}

static void a_joint_ties_a_load_to_a_link(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft draft = with_base(physics_body_defaults());
    add_link(&draft, 0, LINK_PRISMATIC, pose_identity(), Z, box(0.1F, 0.1F, 0.1F, 0.5F));
    uint32_t base = build(&rig, &draft, true, pose_identity());
    uint32_t load = rig_add_ball(&rig, 0.1F, 30, pose_at(1, 0, 0));
    rig_join(&rig, rig_joint(&rig, JOINT_FIXED, base + 1, load, pose_identity()));
    physics_set_motor(rig.world, 1, (Motor){MOTOR_POSITION, 0.2F, 1000, 0, 0});
    rig_run(&rig, 120);
    expect_near(rig_position(&rig, load).z, 0.2, 1e-4);
    expect_near(physics_joint_state(rig.world, 1).effort, 30.5 * GRAVITY, 0.1);
    physics_remove_robot(rig.world, base);
    rig_run(&rig, 60);
    expect_near(rig_state(&rig, load).velocity.z, -GRAVITY, 1e-3);
    physics_destroy(rig.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_follow_forward_kinematics_and_hold_a_pose),
        cmocka_unit_test(a_robot_moves_like_the_same_bodies_joined),
        cmocka_unit_test(an_impulse_acts_like_a_brief_force),
        cmocka_unit_test(a_tumbling_robot_keeps_its_energy),
        cmocka_unit_test(efforts_limits_and_massless_links),
        cmocka_unit_test(joint_damping_gives_a_terminal_speed),
        cmocka_unit_test(a_gripper_with_a_mimic_finger_lifts_a_block),
        cmocka_unit_test(a_floating_robot_stands_still_on_light_legs),
        cmocka_unit_test(a_joint_ties_a_load_to_a_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
