// Actuators, tendons, couplings and soft limits, against formulas.
#include "tests/unit/support/draft.h"

static uint32_t build_driven(Rig *rig, Draft *draft, const PhysicsActuator *actuator, float control) {
    draft->robot.actuators = actuator;
    draft->robot.actuator_count = 1;
    uint32_t base = build(rig, draft, true, pose_identity());
    physics_set_controls(rig->world, base, 0, &control, 1);
    return base;
}

static PhysicsActuator motor_on(int link) {
    PhysicsActuator actuator = physics_actuator_defaults();
    actuator.target = link;
    return actuator;
}

static PhysicsActuator servo_on(int link, float kp, float kv) {
    PhysicsActuator actuator = motor_on(link);
    actuator.gain[0] = kp;
    actuator.bias[1] = -kp;
    actuator.bias[2] = -kv;
    return actuator;
}

// Of a 2 kg slider without gravity, after a second.
static double speed_under(PhysicsActuator actuator, float control, JointLimits joint_range) {
    Rig rig = rig_at_step(1e-3, 0);
    Draft draft = slider(2);
    draft.links[1].actuator_range = joint_range;
    build_driven(&rig, &draft, &actuator, control);
    rig_run(&rig, 1000);
    double speed = physics_joint_state(rig.world, 1).velocity;
    physics_destroy(rig.world);
    return speed;
}

static void gear_and_ranges_shape_the_force(void **state) {
    (void)state;
    const JointLimits any = {1, -1};
    PhysicsActuator motor = motor_on(1);
    motor.gear[0] = -3;
    motor.gain[0] = 4;
    expect_near(speed_under(motor, 2, any), -3 * 4 * 2 / 2.0, 1e-5);
    expect_near(speed_under(motor, 2, (JointLimits){-5, 9}), -5 / 2.0, 1e-5);
    motor.control_range = (JointLimits){-1, 1};
    expect_near(speed_under(motor, 2, any), -3 * 4 / 2.0, 1e-5);
    motor.force_range = (JointLimits){0, 1.5F};
    expect_near(speed_under(motor, 2, any), -3 * 1.5 / 2, 1e-5);

    PhysicsActuator servo = servo_on(1, 1000, 10);
    servo.gear[0] = -2;
    servo.force_range = (JointLimits){-1, 3};
    expect_near(speed_under(servo, 100, any), -2 * 3 / 2.0, 1e-5);
    expect_near(speed_under(servo, 100, (JointLimits){-5, 9}), -5 / 2.0, 1e-5);
}

static void activations_filter_and_integrate(void **state) {
    (void)state;
    const double expected[] = {0, 0.3 * 2, 2 * (1 - pow(1 - 0.003 / 0.2, 100)), 2 * (1 - exp(-0.3 / 0.2))};
    for (ActuatorDynamics dynamics = DYNAMICS_INTEGRATOR; dynamics <= DYNAMICS_EXACT_FILTER; dynamics++) {
        Rig rig = rig_at_step(0.003, 0);
        Draft draft = slider(2);
        PhysicsActuator actuator = motor_on(1);
        actuator.dynamics = dynamics;
        actuator.time_constant = 0.2F;
        uint32_t base = build_driven(&rig, &draft, &actuator, 2);
        rig_run(&rig, 100);
        expect_near(physics_actuator_state(rig.world, base, 0).activation, expected[dynamics], 1e-6);
        rig_run(&rig, 1);
        expect_near(physics_actuator_state(rig.world, base, 0).force, expected[dynamics], 1e-6);
        physics_destroy(rig.world);
    }
}

static void a_servo_sags_by_its_load_over_its_gain(void **state) {
    (void)state;
    const struct {
        RobotIntegrator integrator;
        float kp, kv;
    } cases[] = {{INTEGRATOR_EULER, 400, 50},
                 {INTEGRATOR_IMPLICIT_FAST, 1e5F, 1e4F},
                 {INTEGRATOR_CONSERVING, 1e9F, 1e7F}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Rig rig = rig_at_step(0.002, GRAVITY);
        Draft draft = slider(2);
        draft.robot.integrator = cases[i].integrator;
        PhysicsActuator servo = servo_on(1, cases[i].kp, cases[i].kv);
        uint32_t base = build_driven(&rig, &draft, &servo, 0.25F);
        rig_run(&rig, 1000);
        expect_near(physics_actuator_state(rig.world, base, 0).length, 0.25 - 2 * GRAVITY / cases[i].kp,
                    1e-6);
        expect_near(physics_actuator_state(rig.world, base, 0).force, 2 * GRAVITY, 1e-3);

        servo = servo_on(1, 200, 40);
        physics_replace_actuator(rig.world, base, 0, &servo);
        rig_run(&rig, 1000);
        expect_near(position_of(&rig, 1), 0.25 - 2 * GRAVITY / 200, 1e-5);
        physics_destroy(rig.world);
    }
}

static void a_rotor_lifts_and_turns_a_floating_base(void **state) {
    (void)state;
    Rig rig = rig_at_step(0.01, GRAVITY);
    Draft draft = with_base(bob(2, (Vec3){0}));
    PhysicsActuator rotor = motor_on(0);
    rotor.transmission = TRANSMISSION_SITE;
    rotor.site.rotation = quat_between(X, Z);
    rotor.gear[3] = 0.001F;
    draft.robot.actuators = &rotor;
    draft.robot.actuator_count = 1;
    uint32_t base = build(&rig, &draft, false, pose_identity());
    physics_set_controls(rig.world, base, 0, &(float){30}, 1);
    rig_run(&rig, 100);
    expect_near(rig_state(&rig, base).velocity.z, 15 - GRAVITY, 1e-4);
    expect_near(rig_state(&rig, base).angular_velocity.z, 0.03 / 0.02, 1e-4);
    physics_destroy(rig.world);
}

static void a_control_wakes_a_robot_and_an_integrator_keeps_it_awake(void **state) {
    (void)state;
    Rig rig = rig_without_gravity();
    Draft draft = slider(2);
    draft.links[1].friction = 2;
    PhysicsActuator actuator = motor_on(1);
    actuator.dynamics = DYNAMICS_INTEGRATOR;
    uint32_t base = build_driven(&rig, &draft, &actuator, 0);
    rig_run(&rig, 60);
    assert_true(rig_state(&rig, 2).sleeping);
    physics_set_controls(rig.world, base, 0, &(float){1}, 1);
    rig_run(&rig, 180);
    expect_near(physics_joint_state(rig.world, 1).velocity, 0.25, 2e-3);
    physics_destroy(rig.world);
}

static PhysicsTendon tendon_of(const TendonStep *steps, size_t count) {
    return (PhysicsTendon){steps, count, .limits = {1, -1}, .spring_lengths = {1, -1}};
}

static TendonStep site(int link, float x, float y, float z) {
    return (TendonStep){TENDON_SITE, link, .pose = pose_at(x, y, z)};
}

// Masses of 3 and 1, a metre to each side of the origin.
static Draft two_sliders(const PhysicsTendon *tendon) {
    Draft draft = with_base(physics_body_defaults());
    add_link(&draft, 0, LINK_PRISMATIC, pose_at(-1, 0, 0), Z, bob(3, (Vec3){0}));
    add_link(&draft, 0, LINK_PRISMATIC, pose_at(1, 0, 0), Z, bob(1, (Vec3){0}));
    draft.robot.tendons = tendon;
    draft.robot.tendon_count = tendon != NULL;
    return draft;
}

static void a_rope_over_a_drum_is_atwoods_machine(void **state) {
    (void)state;
    for (TendonStepType type = TENDON_SPHERE; type <= TENDON_CYLINDER; type++) {
        Rig rig = rig_at_step(1e-3, GRAVITY);
        TendonStep drum = {type, LINK_WORLD, 0, {{0, 0, 5}, quat_between(Z, Y)}, 1, true, {0, 0, 7}};
        TendonStep steps[] = {site(1, 0, 0, 0), drum, site(2, 0, 0, 0)};
        PhysicsTendon rope = tendon_of(steps, 3);
        rope.limits = (JointLimits){0, (float)(10 + PI)};
        Draft draft = two_sliders(&rope);
        uint32_t base = build(&rig, &draft, true, pose_identity());
        expect_near(physics_tendon_state(rig.world, base, 0).length, 10 + PI, 1e-5);
        rig_run(&rig, 1000);
        expect_near(physics_joint_state(rig.world, 2).velocity, GRAVITY * (3 - 1) / (3 + 1), 1e-3);
        expect_near(physics_tendon_state(rig.world, base, 0).length, 10 + PI, 1e-5);
        physics_destroy(rig.world);
    }
}

static void add_length(void *context, Vec3 from, Vec3 to) {
    *(double *)context += vec3_length(vec3_sub(to, from));
}

static double length_of(const TendonStep *steps, size_t count, double *drawn) {
    Rig rig = rig_without_gravity();
    PhysicsTendon tendon = tendon_of(steps, count);
    Draft draft = two_sliders(&tendon);
    uint32_t base = build(&rig, &draft, true, pose_identity());
    double length = physics_tendon_state(rig.world, base, 0).length;
    *drawn = 0;
    physics_tendon_path(rig.world, base, 0, add_length, drawn);
    physics_destroy(rig.world);
    return length;
}

static void a_tendon_goes_round_what_is_in_its_way(void **state) {
    (void)state;
    double drawn = 0;
    TendonStep steps[] = {
        site(1, 0, 0, 0), {TENDON_CYLINDER, 0, 0, pose_at(0, 0, 0), 0.5F}, site(2, 0, 0, 1)};
    expect_near(length_of(steps, 3, &drawn), hypot(sqrt(3) + PI / 6, 1), 1e-6);

    // From each end, the sphere's centre is 45 degrees off the line, and the tangents 30 degrees off that.
    steps[1] = (TendonStep){TENDON_SPHERE, 0, 0, pose_at(0, 1, 0), (float)sqrt(0.5)};
    steps[2] = site(2, 0, 0, 0);
    expect_near(length_of(steps, 3, &drawn), 2, 1e-6);
    steps[1].has_side = true;
    steps[1].side = vec3_make(0, -3, 0);
    expect_near(length_of(steps, 3, &drawn), 2, 1e-6);
    steps[1].side = vec3_make(0, 3, 0);
    expect_near(length_of(steps, 3, &drawn), 2 * sqrt(1.5) + sqrt(0.5) * PI * 150 / 180, 1e-6);

    TendonStep branches[] = {
        site(0, 0, 0, 0), site(1, 0, 0, 0), {TENDON_PULLEY, .factor = 4}, site(0, 0, 0, 0), site(2, 2, 0, 4)};
    expect_near(length_of(branches, 5, &drawn), 1 + 5 / 4.0, 1e-6);
    expect_near(drawn, 6, 1e-6);
}

static void a_fixed_tendon_shares_its_spring_and_its_actuator(void **state) {
    (void)state;
    for (RobotIntegrator integrator = 0; integrator <= INTEGRATOR_IMPLICIT_FAST; integrator++) {
        Rig rig = rig_at_step(0.002, 0);
        TendonStep steps[] = {{TENDON_JOINT, 1, 1}, {TENDON_JOINT, 2, 2}};
        PhysicsTendon tendon = tendon_of(steps, 2);
        tendon.stiffness = 100;
        tendon.damping = 5;
        tendon.spring_lengths = (JointLimits){-0.1F, 0.1F};
        Draft draft = two_sliders(&tendon);
        draft.robot.integrator = integrator;
        PhysicsActuator servo = servo_on(0, 300, 10);
        servo.transmission = TRANSMISSION_TENDON;
        uint32_t base = build_driven(&rig, &draft, &servo, 0.5F);
        rig_run(&rig, 1000);
        expect_near(physics_tendon_state(rig.world, base, 0).length, (300 * 0.5 + 100 * 0.1) / 400, 1e-5);
        // MuJoCo's implicitfast adds h kv to each mass, times the square of its factor.
        double added = integrator == INTEGRATOR_IMPLICIT_FAST ? 0.002 * 10 : 0;
        expect_near(position_of(&rig, 2) / position_of(&rig, 1), 2 * (3 + added) / (1 + 4 * added), 1e-4);
        physics_tune_tendon(rig.world, base, 0, &(JointTuning){.limits = {0, 0.45F}});
        rig_run(&rig, 500);
        expect_near(physics_tendon_state(rig.world, base, 0).length, 0.45, 1e-5);
        physics_destroy(rig.world);
    }
}

static void a_coupling_holds_its_polynomial(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    Draft draft = two_sliders(NULL);
    draft.links[1].reference = 1;
    draft.robot.couplings = &(PhysicsCoupling){false, 2, 1, {0.1F, 2, -3, 0, 1}};
    draft.robot.coupling_count = 1;
    build(&rig, &draft, true, pose_identity());
    physics_set_motor(rig.world, 1, (Motor){MOTOR_POSITION, 1.5F, 500});
    rig_run(&rig, 60);
    expect_near(position_of(&rig, 2), 0.1 + 2 * 0.5 - 3 * 0.25 + 0.0625, 1e-4);
    expect_near(physics_joint_state(rig.world, 1).effort, GRAVITY * (3 + 2 - 3 + 0.5), 1e-2);
    physics_destroy(rig.world);
}

// A response gives way by g (1 - d) time_constant², whatever the mass; a spring by m g / k.
static void soft_limits_and_loops_give_way_by_their_formulas(void **state) {
    (void)state;
    const Softness softnesses[] = {{.reference = {0.05F, 1}, .impedance = {0.8F, 0.8F, 0.001F, 0.5F, 2}},
                                   {.reference = {-400, -40}, .impedance = {0.5F, 0.8F, 0.001F, 0.5F, 2}},
                                   {.stiffness = 5000, .damping = 300}};
    const double sags[] = {GRAVITY * 0.2 * 0.0025, GRAVITY * 0.2 / 400, 7 * GRAVITY / 5000};
    for (size_t i = 0; i < COUNT_OF(sags); i++) {
        Rig rig = rig_at_step(0.002, GRAVITY);
        Draft draft = slider(7);
        draft.links[1].limits = (JointLimits){-0.1F, 1};
        draft.links[1].limit_margin = 0.02F;
        draft.links[1].limit_softness = softnesses[i];
        build(&rig, &draft, true, pose_identity());
        draft = with_base(bob(7, (Vec3){0}));
        uint32_t hung = build(&rig, &draft, false, pose_identity());
        PhysicsJoint loop = rig_joint(&rig, JOINT_BALL, 0, hung, pose_identity());
        loop.softness = softnesses[i];
        rig_join(&rig, loop);
        rig_run(&rig, 1000);
        expect_near(position_of(&rig, 1), -0.08 - sags[i], 1e-6);
        expect_near(rig_position(&rig, hung).z, -sags[i], 1e-6);
        physics_destroy(rig.world);
    }
}

static void a_joint_feels_actuators_of_every_transmission(void **state) {
    (void)state;
    Rig rig = rig_at_step(1e-4, 0);
    Draft draft = with_base(physics_body_defaults());
    add_link(&draft, 0, LINK_REVOLUTE, pose_identity(), Z, bob(100, X));
    const TendonStep path[] = {{TENDON_SITE, LINK_WORLD, .pose = pose_at(2, -1, 0)},
                               {TENDON_SITE, 1, .pose = pose_at(2, 0, 0)}};
    PhysicsActuator actuators[] = {motor_on(1), motor_on(0), motor_on(1)};
    actuators[1].transmission = TRANSMISSION_TENDON;
    actuators[2].transmission = TRANSMISSION_SITE;
    actuators[2].site = (Pose){{3, 0, 0}, quat_from_euler(0, 0, PI / 2)};
    draft.robot = (PhysicsRobot){.tendons = &(PhysicsTendon){path, 2, {1, -1}},
                                 .tendon_count = 1,
                                 .actuators = actuators,
                                 .actuator_count = 3};
    uint32_t base = build(&rig, &draft, true, pose_identity());
    physics_set_controls(rig.world, base, 0, (float[]){1, 10, 100}, 3);
    rig_run(&rig, 1);
    expect_near(physics_actuator_effort(rig.world, 1), 1 + 2 * 10 + 3 * 100, 1e-3);
    expect_near(physics_joint_state(rig.world, 1).velocity, 321 * 1e-4 / 101, 1e-9);
    physics_destroy(rig.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gear_and_ranges_shape_the_force),
        cmocka_unit_test(activations_filter_and_integrate),
        cmocka_unit_test(a_servo_sags_by_its_load_over_its_gain),
        cmocka_unit_test(a_rotor_lifts_and_turns_a_floating_base),
        cmocka_unit_test(a_control_wakes_a_robot_and_an_integrator_keeps_it_awake),
        cmocka_unit_test(a_rope_over_a_drum_is_atwoods_machine),
        cmocka_unit_test(a_tendon_goes_round_what_is_in_its_way),
        cmocka_unit_test(a_fixed_tendon_shares_its_spring_and_its_actuator),
        cmocka_unit_test(a_joint_feels_actuators_of_every_transmission),
        cmocka_unit_test(a_coupling_holds_its_polynomial),
        cmocka_unit_test(soft_limits_and_loops_give_way_by_their_formulas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
