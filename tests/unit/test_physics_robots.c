// Robots, against formulas and against the same mechanisms made of separate bodies.
#include "tests/unit/support/draft.h"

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

// An impulse goes through a row of the solver, and a force through the Newton-Euler recursion.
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

// Its axles are a few millionths of a radian off, as a file's 1.5708 leaves them.
static void a_car_shares_its_weight_and_drives_straight(void **state) {
    (void)state;
    Rig rig = rig_at_step(1.0 / 240, GRAVITY);
    rig_add(&rig, rig_body(collider_plane(), 0), pose_identity());
    Draft draft = with_base(bob(4, (Vec3){0}));
    for (int i = 0; i < 4; i++) {
        Pose axle = {{i < 2 ? -0.15F : 0.17F, i % 2 ? 0.12F : -0.12F, 0}, quat_from_euler(-1.5708, 0, 0)};
        add_link(&draft, 0, LINK_REVOLUTE, axle, Z, rig_body(collider_cylinder(0.05F, 0.045F), 0.3F));
    }
    uint32_t base = build(&rig, &draft, false, pose_at(0, 0, 0.07F));
    rig_run(&rig, 120);
    for (uint32_t wheel = 1; wheel <= 4; wheel++) {
        double share = (wheel <= 2 ? 0.17 : 0.15) / 0.32 / 2;
        expect_near(physics_joint_state(rig.world, wheel).force.z, -4 * GRAVITY * share, 0.2);
    }
    for (uint32_t wheel = 1; wheel <= 2; wheel++) {
        physics_set_motor(rig.world, wheel, (Motor){MOTOR_VELOCITY, 20, 10});
    }
    rig_run(&rig, 720);
    expect_near(rig_state(&rig, base).velocity.x, 1, 1e-3);
    expect_near(rig_position(&rig, base).y, 0, 0.005);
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

typedef struct Momentum {
    Vec3 center, linear, angular;
} Momentum;

static Momentum momentum_of(const Rig *rig, const Draft *draft) {
    Momentum sum = {0};
    float mass = 0;
    for (int i = 0; i < draft->count; i++) {
        const MassProperties *own = &draft->links[i].body.mass;
        PhysicsBodyState body = rig_state(rig, draft->links[i].body_id);
        Vec3 center = pose_apply(body.pose, own->center);
        Quat axes = quat_multiply(body.pose.rotation, own->inertia_rotation);
        Vec3 spin = quat_rotate(quat_conjugate(axes), body.angular_velocity);
        Vec3 linear = vec3_scale(body.velocity, own->mass);
        sum.center = vec3_add(sum.center, vec3_scale(center, own->mass));
        sum.linear = vec3_add(sum.linear, linear);
        sum.angular = vec3_add(sum.angular, quat_rotate(axes, vec3_multiply(spin, own->inertia)));
        sum.angular = vec3_add(sum.angular, vec3_cross(center, linear));
        mass += own->mass;
    }
    sum.center = vec3_scale(sum.center, 1 / mass);
    return sum;
}

static void a_weightless_robot_keeps_its_momentum_as_it_flails(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 12; seed++) {
        Rig rig = rig_without_gravity();
        Random random = random_stream(seed, "flail");
        Draft draft = random_tree(seed);
        draft.robot.integrator = seed < 6 ? INTEGRATOR_CONSERVING : INTEGRATOR_EULER + seed % 3;
        for (int i = 1; i < draft.count; i++) {
            draft.links[i].limits = (JointLimits){-1, 1};
        }
        uint32_t base = build(&rig, &draft, false, pose_identity());
        physics_set_velocity(rig.world, base, vec3_scale(X, 0.1F * (float)(seed % 6)),
                             vec3_scale(Y, (float)(seed % 6)));
        Momentum start = momentum_of(&rig, &draft);
        for (int tick = 0; tick < 600; tick += 10) {
            for (uint32_t joint = 1; joint <= rig.last_joint; joint++) {
                Motor motor = {1 + (seed + joint) % 3, random_between(&random, -2, 2),
                               seed % 2 ? 50 : INFINITY};
                physics_set_motor(rig.world, joint, motor);
            }
            rig_run(&rig, 10);
        }
        Momentum end = momentum_of(&rig, &draft);
        Vec3 expected = vec3_add(start.center, vec3_scale(start.linear, 10 / 21.2F));
        expect_near(vec3_length(vec3_sub(end.center, expected)), 0, 1e-4);
        expect_near(vec3_length(vec3_sub(end.linear, start.linear)), 0, 1e-4);
        expect_near(vec3_length(vec3_sub(end.angular, start.angular)), 0, 1e-3);
        physics_destroy(rig.world);
    }
}

static Draft rod_on_a_ball(void) {
    Draft draft = with_base(physics_body_defaults());
    PhysicsBody rod = bob(1, vec3_make(0, 0, -0.25F));
    rod.mass.inertia = vec3_make(0.02F, 0.021F, 0.002F);
    PhysicsLink *link = add_link(&draft, 0, LINK_BALL, pose_identity(), X, rod);
    for (int part = PART_YAW; part <= PART_ROLL; part++) {
        link->part_ids[part] = 10 + part;
    }
    return draft;
}

static void a_free_rod_on_a_ball_keeps_its_energy(void **state) {
    (void)state;
    Rig rig = rig_at_step(1.0 / 240, 0);
    Draft draft = rod_on_a_ball();
    uint32_t base = build(&rig, &draft, true, pose_identity());
    physics_set_configuration(rig.world, base, NULL, (double[]){0.05, 5, 3});
    double energy = kinetic_energy(&rig, &draft);
    expect_near(energy, (0.0825 * 0.0025 + 0.0835 * 25 + 0.002 * 9) / 2, 1e-5);
    rig_run(&rig, 2400);
    expect_near(kinetic_energy(&rig, &draft) / energy, 1, 1e-3);
    physics_destroy(rig.world);
}

static void the_parts_of_a_ball_are_read_set_and_driven(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft draft = rod_on_a_ball();
    build(&rig, &draft, true, pose_identity());
    const float set[] = {0.4F, 2, -4};
    const float targets[] = {4, -0.7F, 0.5F};
    for (int i = 0; i < 3; i++) {
        physics_set_joint(rig.world, 10 + PART_YAW + i, set[i], (float)i);
    }
    expect_near(quat_angle_between(rig_state(&rig, 2).pose.rotation, quat_from_euler(-4, 2, 0.4)), 0, 1e-6);
    for (int i = 0; i < 3; i++) {
        expect_near(position_of(&rig, 10 + PART_YAW + i), set[i], 1e-6);
        expect_near(physics_joint_state(rig.world, 10 + PART_YAW + i).velocity, i, 1e-6);
    }
    physics_set_joint(rig.world, 10 + PART_PITCH, 1, 0);
    for (int i = 0; i < 3; i++) {
        physics_set_motor(rig.world, 10 + PART_YAW + i, (Motor){MOTOR_POSITION, targets[i], 20});
    }
    rig_run(&rig, 120);
    for (int i = 0; i < 3; i++) {
        expect_near(position_of(&rig, 10 + PART_YAW + i), targets[i], 1e-4);
    }
    expect_near(quat_angle_between(rig_state(&rig, 2).pose.rotation, quat_from_euler(0.5, -0.7, 4)), 0, 1e-3);
    physics_destroy(rig.world);
}

static void a_ball_stops_at_its_cone_and_a_free_link_falls(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft draft = with_base(physics_body_defaults());
    PhysicsLink *ball = add_link(&draft, 0, LINK_BALL, pose_identity(), X, bob(1, vec3_make(0.3F, 0.4F, 0)));
    ball->limits = (JointLimits){0, 0.6F};
    ball->damping = 0.5F;
    add_link(&draft, 0, LINK_FREE, (Pose){{2, 0, 0}, quat_from_euler(1, 2, 3)}, X, bob(1, X));
    build(&rig, &draft, true, pose_identity());
    rig_run(&rig, 120);
    expect_near(position_of(&rig, 1), 0.6, 1e-4);
    expect_near(rig_state(&rig, 3).velocity.z, -2 * GRAVITY, 1e-4);
    expect_near(vec3_length(rig_state(&rig, 3).angular_velocity), 0, 1e-6);
    physics_destroy(rig.world);
}

static void a_spring_swings_armature_with_the_mass(void **state) {
    (void)state;
    for (RobotIntegrator integrator = 0; integrator <= INTEGRATOR_IMPLICIT_FAST; integrator++) {
        Rig rig = rig_at_step(1e-4, 0);
        Draft draft = slider(2);
        draft.robot.integrator = integrator;
        draft.links[1].armature = 1;
        draft.links[1].stiffness = 300;
        draft.links[1].reference = 0.3F;
        draft.links[1].spring_position = 0.2F;
        build(&rig, &draft, true, pose_identity());
        rig_run(&rig, 5000);
        expect_near(position_of(&rig, 1), 0.2 + 0.1 * cos(10 * 0.5), 1e-4);
        expect_near(rig_position(&rig, 2).z, position_of(&rig, 1) - 0.3, 1e-6);
        physics_destroy(rig.world);
    }
}

static void a_motor_adds_position_velocity_and_effort(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft draft = slider(2);
    build(&rig, &draft, true, pose_identity());
    physics_set_motor(rig.world, 1,
                      (Motor){MOTOR_POSITION, 0.5F, 400, 400, 60, .target_velocity = 1, .feed_forward = 12});
    rig_run(&rig, 180);
    expect_near(position_of(&rig, 1), 0.5 + (60 * 1 + 12 - 2 * GRAVITY) / 400, 1e-4);
    physics_destroy(rig.world);
}

static void tuning_changes_a_joint_as_it_runs(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft draft = slider(2);
    build(&rig, &draft, true, pose_identity());
    Hash before = physics_hash(rig.world);
    physics_tune_joint(rig.world, 1, &(JointTuning){.limits = {1, -1}, .friction = 4, .armature = 3});
    assert_int_not_equal(physics_hash(rig.world), before);
    rig_run(&rig, 60);
    expect_near(physics_joint_state(rig.world, 1).velocity, -(2 * GRAVITY - 4) / 5, 1e-4);
    physics_tune_joint(rig.world, 1, &(JointTuning){.limits = {-1, 0}, .damping = 5});
    rig_run(&rig, 60);
    expect_near(position_of(&rig, 1), -1, 1e-4);
    physics_destroy(rig.world);
}

static void expect_vector(Vec3 actual, Vec3 expected, double tolerance) {
    expect_near(vec3_length(vec3_sub(actual, expected)), 0, tolerance);
}

static void joints_report_their_loads_and_links_their_acceleration(void **state) {
    (void)state;
    Rig rig = rig_at_step(1e-3, GRAVITY);
    Draft draft = with_base(physics_body_defaults());
    add_link(&draft, 0, LINK_FIXED, pose_identity(), X, bob(5, Y));
    add_link(&draft, 1, LINK_REVOLUTE, pose_identity(), Z, bob(1, (Vec3){0}));
    add_link(&draft, 2, LINK_FIXED, pose_at(1, 0, 0), X, bob(2, vec3_make(0.5F, 0, 0)));
    build(&rig, &draft, true, pose_identity());
    uint32_t load = rig_add_ball(&rig, 0.1F, 3, pose_at(1, 0, -1));
    rig_join(&rig, rig_joint(&rig, JOINT_BALL, 4, load, pose_at(1, 0, 0)));
    rig_run(&rig, 10);
    expect_vector(physics_joint_state(rig.world, 3).force, vec3_scale(Z, 5 * GRAVITY), 1e-3);
    expect_vector(physics_joint_state(rig.world, 3).torque, vec3_scale(Y, -1 * GRAVITY), 1e-3);
    expect_vector(physics_joint_state(rig.world, 1).force, vec3_scale(Z, 11 * GRAVITY), 1e-3);
    expect_vector(physics_joint_state(rig.world, 1).torque, vec3_make(5 * GRAVITY, -6 * GRAVITY, 0), 1e-3);
    expect_vector(physics_link_acceleration(rig.world, 4).linear, (Vec3){0}, 1e-4);

    physics_remove_body(rig.world, load);
    physics_set_joint(rig.world, 2, -0.001F, 2);
    rig_run(&rig, 1);
    expect_vector(physics_link_acceleration(rig.world, 4).linear, vec3_scale(X, -1.5F * 4), 1e-3);
    expect_vector(physics_joint_state(rig.world, 3).force, vec3_make(-2 * 1.5F * 4, 0, 2 * GRAVITY), 0.02);
    physics_destroy(rig.world);
}

static void a_fluid_gives_the_terminal_speed_of_a_box(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft draft = with_base(box(0.4F, 0.3F, 0.2F, 2));
    draft.robot.fluid = (Fluid){100, 3, {0.5F, 0, 0}};
    build(&rig, &draft, false, pose_identity());
    rig_run(&rig, 300);
    double speed = -rig_state(&rig, 1).velocity.z;
    expect_near(3 * PI * 0.3 * 3 * speed + 100 * 0.4 * 0.3 * speed * speed / 2, 2 * GRAVITY, 1e-3);
    expect_near(rig_state(&rig, 1).velocity.x, 0.5, 1e-4);
    physics_destroy(rig.world);
}

// Too many for each to have a row of the solver. It lies along X, and positive angles droop.
static Draft long_chain(int joints) {
    Draft draft = with_base(physics_body_defaults());
    for (int i = 0; i < joints; i++) {
        add_link(&draft, i, LINK_REVOLUTE, pose_at(i > 0 ? 0.1F : 0, 0, 0), Y,
                 bob(0.1F, vec3_make(0.05F, 0, 0)));
    }
    return draft;
}

static void each_motor_of_a_long_chain_bears_its_moment_or_gives_way(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft draft = long_chain(300);
    build(&rig, &draft, true, pose_identity());
    for (uint32_t joint = 1; joint <= 300; joint++) {
        physics_set_motor(rig.world, joint, (Motor){MOTOR_POSITION, 0, 5000});
    }
    rig_run(&rig, 20);
    for (uint32_t joint = 1; joint <= 300; joint++) {
        double beyond = 301 - joint;
        expect_near(physics_joint_state(rig.world, joint).effort, -0.1 * GRAVITY * 0.05 * beyond * beyond,
                    0.01);
    }
    expect_near(rig_position(&rig, 301).z, 0, 1e-4);

    // The last hundred links fall as one.
    physics_set_motor(rig.world, 201, (Motor){MOTOR_POSITION, 0, 400});
    rig_run(&rig, 6);
    double inertia = 10 * 10 * 10 / 3.0 + 100 * (0.001 - 0.1 * 0.01 / 12);
    expect_near(physics_joint_state(rig.world, 201).effort, -400, 1e-3);
    expect_near(physics_joint_state(rig.world, 201).velocity, 0.1 * (50 * GRAVITY - 400) / inertia, 1e-5);
    physics_destroy(rig.world);
}

// Each motor either has its speed, or gives all that it can toward it.
static void weak_motors_in_a_long_chain_do_what_they_can(void **state) {
    (void)state;
    Rig rig = rig_at_step(1.0 / 240, GRAVITY);
    Random random = random_stream(1, "weak");
    Draft draft = long_chain(200);
    build(&rig, &draft, true, pose_identity());
    int counts[2] = {0};
    for (int tick = 0; tick < 20; tick++) {
        for (uint32_t joint = 1; joint <= 200; joint++) {
            physics_set_motor(rig.world, joint, (Motor){MOTOR_VELOCITY, random_between(&random, -2, 2), 2});
        }
        rig_run(&rig, 1);
        for (uint32_t joint = 1; joint <= 200; joint++) {
            PhysicsJointState now = physics_joint_state(rig.world, joint);
            float lag = now.motor.target - now.velocity;
            bool lags = fabsf(lag) > 1e-4F;
            expect_near(now.effort, lags ? copysignf(2, lag) : 0, lags ? 1e-4 : 2);
            counts[lags]++;
        }
    }
    assert_true(counts[0] > 100 && counts[1] > 100);
    physics_destroy(rig.world);
}

static void a_long_chain_droops_to_its_limits(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft draft = long_chain(100);
    for (int i = 1; i <= 100; i++) {
        draft.links[i].limits = (JointLimits){-0.005F, 0.005F};
        draft.links[i].friction = 0.001F;
    }
    build(&rig, &draft, true, pose_identity());
    for (int tick = 0; tick < 180; tick++) {
        rig_run(&rig, 1);
        for (uint32_t joint = 1; joint <= 100; joint++) {
            expect_near(position_of(&rig, joint), 0, 0.005 + 1e-5);
        }
    }
    for (uint32_t joint = 1; joint <= 100; joint++) {
        expect_near(position_of(&rig, joint), 0.005, 1e-5);
    }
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
        cmocka_unit_test(a_car_shares_its_weight_and_drives_straight),
        cmocka_unit_test(a_joint_ties_a_load_to_a_link),
        cmocka_unit_test(a_weightless_robot_keeps_its_momentum_as_it_flails),
        cmocka_unit_test(a_free_rod_on_a_ball_keeps_its_energy),
        cmocka_unit_test(the_parts_of_a_ball_are_read_set_and_driven),
        cmocka_unit_test(a_ball_stops_at_its_cone_and_a_free_link_falls),
        cmocka_unit_test(a_spring_swings_armature_with_the_mass),
        cmocka_unit_test(a_motor_adds_position_velocity_and_effort),
        cmocka_unit_test(tuning_changes_a_joint_as_it_runs),
        cmocka_unit_test(joints_report_their_loads_and_links_their_acceleration),
        cmocka_unit_test(a_fluid_gives_the_terminal_speed_of_a_box),
        cmocka_unit_test(each_motor_of_a_long_chain_bears_its_moment_or_gives_way),
        cmocka_unit_test(weak_motors_in_a_long_chain_do_what_they_can),
        cmocka_unit_test(a_long_chain_droops_to_its_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
