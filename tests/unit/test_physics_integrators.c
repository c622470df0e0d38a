// MuJoCo's integrators and soft friction, against formulas.
#include "tests/unit/support/draft.h"

static const Softness EVEN_RESPONSE = {.reference = {0.1F, 1}, .impedance = {0.9F, 0.9F, 0.001F, 0.5F, 2}};

static Draft staged_slider(float mass) {
    Draft draft = slider(mass);
    draft.robot.integrator = INTEGRATOR_RUNGE_KUTTA;
    return draft;
}

// After a second, of a damped spring that starts stretched by 1.
static double error_of_oscillator(int ticks) {
    Rig rig = rig_at_step(1.0 / ticks, 0);
    Draft draft = staged_slider(2);
    draft.links[1].stiffness = 202;
    draft.links[1].damping = 4;
    draft.links[1].reference = 1;
    uint32_t base = build(&rig, &draft, true, pose_identity());
    rig_run(&rig, ticks);
    double position = 0;
    double velocity = 0;
    physics_get_configuration(rig.world, base, &position, &velocity);
    physics_destroy(rig.world);
    return hypot(position - exp(-1) * (cos(10) + sin(10) / 10), velocity / 10 + exp(-1) * 1.01 * sin(10));
}

static void half_the_step_gives_a_sixteenth_of_the_error(void **state) {
    (void)state;
    expect_near(error_of_oscillator(50), 0, 1e-4);
    expect_near(error_of_oscillator(50) / error_of_oscillator(100), 16, 1);
}

static void a_swinging_arm_keeps_its_energy(void **state) {
    (void)state;
    Rig rig = rig_at_step(0.005, 0);
    Draft draft = seven_joint_arm();
    draft.robot.integrator = INTEGRATOR_RUNGE_KUTTA;
    uint32_t base = build(&rig, &draft, true, pose_identity());
    physics_set_configuration(rig.world, base, NULL, (double[]){1, -2, 1, 0, 2, -1, 3});
    double energy = kinetic_energy(&rig, &draft);
    rig_run(&rig, 200);
    expect_near(kinetic_energy(&rig, &draft) / energy, 1, 1e-5);
    physics_destroy(rig.world);
}

static void a_filter_and_the_mass_that_it_drives_are_staged_together(void **state) {
    (void)state;
    Rig rig = rig_at_step(0.02, 0);
    Draft draft = staged_slider(2);
    PhysicsActuator actuator = physics_actuator_defaults();
    actuator.target = 1;
    actuator.dynamics = DYNAMICS_FILTER;
    actuator.time_constant = 0.25F;
    draft.robot.actuators = &actuator;
    draft.robot.actuator_count = 1;
    uint32_t base = build(&rig, &draft, true, pose_identity());
    physics_set_controls(rig.world, base, 0, &(float){4}, 1);
    rig_run(&rig, 25);
    PhysicsActuatorState now = physics_actuator_state(rig.world, base, 0);
    expect_near(now.activation, 4 * (1 - exp(-2)), 1e-5);
    expect_near(now.velocity, 2 * (0.5 - 0.25 * (1 - exp(-2))), 1e-5);
    expect_near(now.force, 4 * (1 - 0.25 * (exp(-1.92) - exp(-2)) / 0.02), 1e-5);
    physics_destroy(rig.world);
}

// With time constant t and no other force, the depth follows x'' = -2 x' / t - x / t².
static void a_soft_limit_is_found_again_in_each_stage(void **state) {
    (void)state;
    Rig rig = rig_at_step(0.01, 0);
    Draft draft = staged_slider(2);
    draft.links[1].limits = (JointLimits){0, 1};
    draft.links[1].limit_softness = EVEN_RESPONSE;
    build(&rig, &draft, true, pose_identity());
    physics_set_joint(rig.world, 1, -0.1F, 0);
    rig_run(&rig, 8);
    expect_near(position_of(&rig, 1), -0.1 * (1 + 0.8) * exp(-0.8), 1e-6);
    physics_destroy(rig.world);
}

static void contacts_motors_and_rigid_limits_hold_through_the_stages(void **state) {
    (void)state;
    Rig rig = rig_with_ground();
    Draft draft = with_base(box(1, 1, 0.2F, 5));
    draft.robot.integrator = INTEGRATOR_RUNGE_KUTTA;
    add_link(&draft, 0, LINK_PRISMATIC, pose_identity(), Z, bob(2, Z));
    add_link(&draft, 0, LINK_PRISMATIC, pose_identity(), Z, bob(3, Z))->limits = (JointLimits){-0.3F, 0};
    uint32_t base = build(&rig, &draft, false, pose_at(0, 0, 0.2F));
    physics_set_motor(rig.world, 1, (Motor){MOTOR_POSITION, 0.4F, 100});
    rig_run(&rig, 180);
    expect_near(rig_position(&rig, base).z, 0.1, 3e-4);
    expect_near(position_of(&rig, 1), 0.4, 1e-4);
    expect_near(physics_joint_state(rig.world, 1).effort, 2 * GRAVITY, 1e-2);
    expect_near(position_of(&rig, 2), -0.3, 1e-4);
    expect_near(physics_joint_state(rig.world, 2).force.z, 3 * GRAVITY, 1e-2);
    physics_destroy(rig.world);
}

static double speed_of_fall(RobotIntegrator integrator, float friction) {
    Rig rig = rig_at_step(0.002, GRAVITY);
    Draft draft = slider(2);
    draft.robot.integrator = integrator;
    draft.links[1].friction = friction;
    draft.links[1].friction_softness = EVEN_RESPONSE;
    build(&rig, &draft, true, pose_identity());
    rig_run(&rig, 500);
    double speed = -physics_joint_state(rig.world, 1).velocity;
    physics_destroy(rig.world);
    return speed;
}

static void soft_friction_creeps_below_its_bound_and_slides_above_it(void **state) {
    (void)state;
    for (RobotIntegrator integrator = 0; integrator <= INTEGRATOR_RUNGE_KUTTA; integrator++) {
        expect_near(speed_of_fall(integrator, 100), GRAVITY * (1 - 0.9) * 0.1 / 2, 1e-5);
        expect_near(speed_of_fall(integrator, 4), GRAVITY - 4 / 2.0, 1e-4);
    }
}

// The limit's impulse is found for the mass alone, and damping then scales the whole change by m / (m + h d).
static void eulers_damping_acts_after_a_soft_limit_as_in_mujoco(void **state) {
    (void)state;
    Rig rig = rig_at_step(0.01, 0);
    Draft draft = slider(2);
    draft.robot.integrator = INTEGRATOR_EULER;
    draft.links[1].damping = 100;
    draft.links[1].limits = (JointLimits){0, 1};
    draft.links[1].limit_softness = EVEN_RESPONSE;
    build(&rig, &draft, true, pose_identity());
    physics_set_joint(rig.world, 1, -0.1F, 0);
    rig_run(&rig, 1);
    expect_near(physics_joint_state(rig.world, 1).velocity, 0.01 * 0.1 / (0.1 * 0.1) * 2 / (2 + 0.01 * 100),
                1e-7);
    physics_destroy(rig.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(half_the_step_gives_a_sixteenth_of_the_error),
        cmocka_unit_test(a_swinging_arm_keeps_its_energy),
        cmocka_unit_test(a_filter_and_the_mass_that_it_drives_are_staged_together),
        cmocka_unit_test(a_soft_limit_is_found_again_in_each_stage),
        cmocka_unit_test(contacts_motors_and_rigid_limits_hold_through_the_stages),
        cmocka_unit_test(eulers_damping_acts_after_a_soft_limit_as_in_mujoco),
        cmocka_unit_test(soft_friction_creeps_below_its_bound_and_slides_above_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
