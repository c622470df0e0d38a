// Joints and motors, against formulas.
#include "tests/unit/support/rig.h"

static const Vec3 ZERO = {0, 0, 0};
static const Vec3 METRE = {1, 1, 1};

// A joint frame whose X is the world's Y.
static Pose about_y(float x, float y, float z) {
    return (Pose){{x, y, z}, quat_from_euler(0, 0, PI / 2)};
}

static Pose along_z(float x, float y, float z) {
    return (Pose){{x, y, z}, quat_from_euler(0, -PI / 2, 0)};
}

static PhysicsJointState joint_state(const Rig *rig, uint32_t joint) {
    return physics_joint_state(rig->world, joint);
}

typedef struct Swing {
    double period, last_amplitude;
} Swing;

// Of a body's x about `middle`, over 20 seconds.
static Swing watch_swing(Rig *rig, uint32_t body, double middle) {
    double first = 0;
    double last = 0;
    int crossings = 0;
    Swing swing = {0};
    for (int tick = 0; tick < 1200; tick++) {
        double before = rig_position(rig, body).x - middle;
        rig_run(rig, 1);
        double after = rig_position(rig, body).x - middle;
        if (before > 0 && after <= 0) {
            last = (tick + before / (before - after)) / 60;
            first = crossings++ == 0 ? last : first;
        }
        swing.last_amplitude = tick > 1000 ? fmax(swing.last_amplitude, fabs(after)) : 0;
    }
    swing.period = (last - first) / (crossings - 1);
    return swing;
}

static void a_pendulum_keeps_its_period_and_its_swing(void **state) {
    (void)state;
    const JointType types[] = {JOINT_HINGE, JOINT_BALL, JOINT_DISTANCE};
    for (size_t i = 0; i < 2 * COUNT_OF(types); i++) {
        float angle = i % 2 ? 1 : 0.05F;
        Rig rig = rig_create(rig_settings());
        uint32_t bob = rig_add_ball(&rig, 0.01F, 1, pose_at(2 * sinf(angle), 0, -2 * cosf(angle)));
        PhysicsJoint joint = rig_joint(&rig, types[i / 2], 0, bob, about_y(0, 0, 0));
        if (joint.type == JOINT_DISTANCE) {
            joint.frame_b = pose_identity();
            joint.length = 2;
        }
        rig_join(&rig, joint);
        Swing swing = watch_swing(&rig, bob, 0);
        double widening = 1 + pow(angle, 2) / 16 + 11 * pow(angle, 4) / 3072 + 173 * pow(angle, 6) / 737280;
        expect_near(swing.period, 2 * PI * sqrtf(2 / GRAVITY) * widening, 0.002);
        expect_near(swing.last_amplitude, 2 * sinf(angle), 0.01 * angle);
        expect_near(vec3_length(rig_position(&rig, bob)), 2, 1e-4);
        physics_destroy(rig.world);
    }
}

static void a_spring_has_its_period_and_its_damping(void **state) {
    (void)state;
    const JointType types[] = {JOINT_SPRING, JOINT_SLIDER, JOINT_6DOF};
    for (size_t i = 0; i < 2 * COUNT_OF(types); i++) {
        Rig rig = rig_without_gravity();
        uint32_t box = rig_add_box(&rig, METRE, 2, pose_at(3, 0, 0));
        PhysicsJoint joint = rig_joint(&rig, types[i / 2], 0, box, pose_at(3, 0, 0));
        joint.stiffness = joint.axis_stiffness[0] = 50;
        joint.damping = joint.axis_damping[0] = i % 2 ? 0.2F : 0;
        joint.axis_limits[0] = joint.limits;
        if (joint.type == JOINT_SPRING) {
            joint.frame_a = pose_identity();
            joint.length = 3;
        }
        rig_join(&rig, joint);
        rig_set_velocity(&rig, box, 2.5F, 0, 0);
        Swing swing = watch_swing(&rig, box, 3);
        expect_near(swing.period, 2 * PI / 5, 0.001);
        expect_near(swing.last_amplitude, 0.5 * expf(-joint.damping / 4 * 17), 0.005);
        physics_destroy(rig.world);
    }
}

static void a_very_stiff_spring_is_stable(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    uint32_t box = rig_add_box(&rig, METRE, 1, pose_identity());
    PhysicsJoint joint = rig_joint(&rig, JOINT_SLIDER, 0, box, along_z(0, 0, 0));
    joint.stiffness = 1e6F;
    rig_join(&rig, joint);
    rig_run(&rig, 60);
    expect_near(joint_state(&rig, 1).position, -GRAVITY / 1e6, 1e-7);
    physics_destroy(rig.world);
}

static void limits_hold(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    const JointType types[] = {JOINT_HINGE, JOINT_BALL, JOINT_SLIDER, JOINT_DISTANCE, JOINT_6DOF};
    const float expected[] = {0.5F, 0.5F, -0.25F, 0.5F, 0.5F};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        float y = 3 * (float)i;
        uint32_t box = rig_add_box(&rig, METRE, 1, pose_at(2, y, 0));
        Pose frames[] = {about_y(0, y, 0), pose_at(0, y, 0), along_z(0, y, 0), pose_at(2, y, 0),
                         pose_at(0, y, 0)};
        PhysicsJoint joint = rig_joint(&rig, types[i], 0, box, frames[i]);
        joint.limits = joint.axis_limits[4] = (JointLimits){-0.25F, 0.5F};
        rig_join(&rig, joint);
    }
    rig_run(&rig, 180);
    for (uint32_t i = 0; i < COUNT_OF(types); i++) {
        expect_near(joint_state(&rig, i + 1).position, expected[i], 1e-3);
        assert_true(rig_state(&rig, i + 1).sleeping);
    }
    physics_destroy(rig.world);
}

static void angles_are_unwrapped_about_any_axis(void **state) {
    (void)state;
    for (int axis = 0; axis < 4; axis++) {
        Rig rig = rig_without_gravity();
        uint32_t wheel = rig_add_box(&rig, METRE, 1, pose_identity());
        PhysicsJoint joint = rig_joint(&rig, axis < 3 ? JOINT_6DOF : JOINT_HINGE, 0, wheel, pose_identity());
        joint.axis_limits[3 + axis % 3] = joint.limits;
        rig_join(&rig, joint);
        physics_set_motor(rig.world, 1, (Motor){MOTOR_VELOCITY, -10, INFINITY, 0, 0});
        rig_run(&rig, 120);
        expect_near(joint_state(&rig, 1).position, -20, 1e-3);
        Vec3 spin = rig_state(&rig, wheel).angular_velocity;
        expect_near((&spin.x)[axis % 3], -10, 1e-4);
        physics_destroy(rig.world);
    }
}

static PhysicsJointState lift(Motor motor, float friction) {
    Rig rig = rig_create(rig_settings());
    uint32_t box = rig_add_box(&rig, METRE, 2, pose_identity());
    PhysicsJoint joint = rig_joint(&rig, JOINT_SLIDER, 0, box, along_z(1, 1, 0));
    joint.friction = friction;
    rig_join(&rig, joint);
    physics_set_motor(rig.world, 1, motor);
    rig_run(&rig, 120);
    PhysicsJointState result = joint_state(&rig, 1);
    physics_destroy(rig.world);
    return result;
}

static void motors_give_the_efforts_that_they_promise(void **state) {
    (void)state;
    const float weight = 2 * GRAVITY;
    expect_near(lift((Motor){MOTOR_POSITION, 0.3F, 500, 0, 0}, 0).position, 0.3, 1e-4);
    expect_near(lift((Motor){MOTOR_POSITION, 0.3F, 500, 0, 0}, 0).effort, weight, 1e-2);
    expect_near(lift((Motor){MOTOR_POSITION, 0.3F, INFINITY, 400, 50}, 0).position, 0.3 - weight / 400, 1e-4);
    expect_near(lift((Motor){MOTOR_VELOCITY, 1, INFINITY, 0, 100}, 0).velocity, 1 - weight / 100, 1e-4);
    expect_near(lift((Motor){MOTOR_VELOCITY, 1, 10, 0, 0}, 0).velocity, 10 - weight, 1e-3);
    expect_near(lift((Motor){MOTOR_EFFORT, 30, INFINITY, 0, 0}, 0).velocity, 30 - weight, 1e-3);
    expect_near(lift((Motor){MOTOR_EFFORT, 30, INFINITY, 0, 0}, 4).velocity, 26 - weight, 1e-3);
    expect_near(lift((Motor){0}, 20).position, 0, 1e-5);
}

static void a_joint_breaks_just_past_its_strength(void **state) {
    (void)state;
    for (int i = 0; i < 4; i++) {
        Rig rig = rig_create(rig_settings());
        uint32_t box = rig_add_box(&rig, METRE, 2, pose_at(3, 0, 0));
        PhysicsJoint joint = rig_joint(&rig, JOINT_FIXED, 0, box, pose_identity());
        float share = i % 2 ? 0.98F : 1.02F;
        joint.break_force = i < 2 ? 2 * GRAVITY * share : INFINITY;
        joint.break_torque = i < 2 ? INFINITY : 6 * GRAVITY * share;
        rig_join(&rig, joint);
        rig_run(&rig, 60);
        assert_int_equal(rig.event_counts[PHYSICS_BREAK], i % 2);
        assert_int_equal(joint_state(&rig, 1).broken, i % 2);
        expect_near(rig_state(&rig, box).velocity.z, i % 2 ? -GRAVITY : 0, 0.05);
        physics_destroy(rig.world);
    }
}

static void a_light_chain_swings_a_heavy_ball(void **state) {
    (void)state;
    enum {
        LINKS = 20
    };
    Rig rig = rig_create(rig_settings());
    for (uint32_t i = 0; i < LINKS; i++) {
        rig_add_box(&rig, vec3_make(0.2F, 0.05F, 0.05F), 1, pose_at(0.2F * (float)i + 0.1F, 0, 0));
        rig_join(&rig, rig_joint(&rig, JOINT_BALL, i, i + 1, pose_at(0.2F * (float)i, 0, 0)));
    }
    uint32_t ball = rig_add_ball(&rig, 0.3F, 1000, pose_at(4.4F, 0, 0));
    rig_join(&rig, rig_joint(&rig, JOINT_BALL, LINKS, ball, pose_at(4, 0, 0)));
    float furthest = 0;
    for (int tick = 0; tick < 600; tick++) {
        rig_run(&rig, 1);
        assert_true(vec3_length(rig_position(&rig, ball)) < 4.402F);
        // It can gain no more than the height that the links lose.
        assert_true(1000 * rig_position(&rig, ball).z < LINKS * 2);
        furthest = fminf(furthest, rig_position(&rig, ball).x);
    }
    assert_true(furthest < -4.2F);
    physics_destroy(rig.world);
}

static void a_closed_linkage_turns_freely(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    // A crank, a coupler and a rocker.
    const Vec3 pins[] = {{0, 0, 0}, {0, 0, 0.5F}, {2, 0, 1.5F}, {2, 0, 0}};
    for (uint32_t i = 0; i < 3; i++) {
        rig_add_ball(&rig, 0.1F, 1, (Pose){vec3_lerp(pins[i], pins[i + 1], 0.5F), quat_identity()});
    }
    for (uint32_t i = 0; i < 4; i++) {
        rig_join(&rig, rig_joint(&rig, JOINT_HINGE, i, (i + 1) % 4, about_y(pins[i].x, 0, pins[i].z)));
    }
    physics_set_motor(rig.world, 1, (Motor){MOTOR_VELOCITY, (float)PI, 200, 0, 0});
    rig_run(&rig, 360);
    expect_near(joint_state(&rig, 1).position, 6 * PI, 0.02);
    expect_near(vec3_length(vec3_sub(rig_position(&rig, 3), vec3_make(2, 0, 0.75F))), 0, 0.005);
    physics_destroy(rig.world);
}

static void a_taut_bridge_bears_a_load(void **state) {
    (void)state;
    enum {
        PLANKS = 20
    };
    Rig rig = rig_create(rig_settings());
    for (int i = 0; i < PLANKS; i++) {
        rig_add_box(&rig, vec3_make(0.45F, 2, 0.1F), 10, pose_at(0.5F * (float)i + 0.25F, 0, 0));
    }
    for (uint32_t i = 0; i <= PLANKS; i++) {
        rig_join(&rig,
                 rig_joint(&rig, JOINT_HINGE, i, (i + 1) % (PLANKS + 1), about_y(0.5F * (float)i, 0, 0)));
    }
    uint32_t load = rig_add_box(&rig, METRE, 200, pose_at(5, 0, 1));
    rig_run(&rig, 300);
    // A sag of 15 cm is a stretch of 5 mm in all.
    expect_near(rig_position(&rig, load).z, 0.55, 0.15);
    physics_destroy(rig.world);
}

static void a_car_drives_at_the_speed_of_its_wheels(void **state) {
    (void)state;
    Rig rig = rig_with_ground();
    uint32_t chassis = rig_add_box(&rig, vec3_make(3, 1.5F, 0.3F), 800, pose_at(0, 0, 0.4F));
    for (int i = 0; i < 4; i++) {
        Pose axle = {{i & 1 ? 1 : -1, i & 2 ? 0.8F : -0.8F, 0.4F}, quat_from_euler(PI / 2, 0, 0)};
        uint32_t wheel = rig_add(&rig, rig_body(collider_cylinder(0.4F, 0.2F), 15), axle);
        rig_join(&rig, rig_joint(&rig, JOINT_HINGE, chassis, wheel,
                                 about_y(axle.position.x, axle.position.y, 0.4F)));
        physics_set_motor(rig.world, rig.last_joint, (Motor){MOTOR_VELOCITY, 10, 200, 0, 0});
    }
    rig_run(&rig, 300);
    expect_near(rig_state(&rig, chassis).velocity.x, 4, 0.01);
    expect_near(rig_position(&rig, chassis).y, 0, 0.05);
    expect_near(rig_position(&rig, chassis).z, 0.4, 0.001);
    physics_destroy(rig.world);
}

static void joined_bodies_collide_once_the_joint_is_gone(void **state) {
    (void)state;
    Rig rig = rig_without_gravity();
    uint32_t a = rig_add_ball(&rig, 1, 1, pose_identity());
    uint32_t b = rig_add_ball(&rig, 1, 1, pose_at(1, 0, 0));
    uint32_t joint = rig_join(&rig, rig_joint(&rig, JOINT_SLIDER, a, b, (Pose){ZERO, quat_identity()}));
    rig_run(&rig, 60);
    expect_near(joint_state(&rig, joint).position, 0, 0);
    physics_remove_joint(rig.world, joint);
    rig_run(&rig, 60);
    expect_near(rig_position(&rig, b).x - rig_position(&rig, a).x, 2, 1e-3);
    physics_destroy(rig.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pendulum_keeps_its_period_and_its_swing),
        cmocka_unit_test(a_spring_has_its_period_and_its_damping),
        cmocka_unit_test(a_very_stiff_spring_is_stable),
        cmocka_unit_test(limits_hold),
        cmocka_unit_test(angles_are_unwrapped_about_any_axis),
        cmocka_unit_test(motors_give_the_efforts_that_they_promise),
        cmocka_unit_test(a_joint_breaks_just_past_its_strength),
        cmocka_unit_test(a_light_chain_swings_a_heavy_ball),
        cmocka_unit_test(a_closed_linkage_turns_freely),
        cmocka_unit_test(a_taut_bridge_bears_a_load),
        cmocka_unit_test(a_car_drives_at_the_speed_of_its_wheels),
        cmocka_unit_test(joined_bodies_collide_once_the_joint_is_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
