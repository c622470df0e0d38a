// Free motion, friction and impacts, against formulas.
#include "tests/unit/support/rig.h"

static const Vec3 ZERO = {0, 0, 0};
static const Vec3 METRE = {1, 1, 1};

static void a_body_falls_freely(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    uint32_t ball = rig_add_ball(&rig, 0.5F, 3, pose_at(0, 0, 100));
    rig_run(&rig, 60);
    expect_near(rig_state(&rig, ball).velocity.z, -GRAVITY, 1e-4);
    // Semi-implicit Euler is ahead by half a substep.
    expect_near(rig_position(&rig, ball).z, 100 - GRAVITY / 2 * (1 + 1.0 / 240), 1e-4);
    physics_destroy(rig.world);
}

static void forces_and_torques_last_one_tick_and_add_up(void **state) {
    (void)state;
    Rig rig = rig_without_gravity();
    uint32_t box = rig_add_box(&rig, METRE, 1, pose_identity());
    for (int tick = 0; tick < 60; tick++) {
        physics_apply_force(rig.world, box, vec3_make(1.5F, 0, 0), vec3_make(0, 0, 0.5F));
        physics_apply_force(rig.world, box, vec3_make(0.5F, 0, 0), ZERO);
        rig_run(&rig, 1);
    }
    rig_run(&rig, 30);
    expect_near(rig_state(&rig, box).velocity.x, 2, 1e-5);
    expect_near(rig_state(&rig, box).angular_velocity.z, 0.5 * 6, 1e-4);
    physics_destroy(rig.world);
}

static void an_impulse_acts_about_the_centre_of_mass(void **state) {
    (void)state;
    Rig rig = rig_without_gravity();
    PhysicsBody body = rig_body(collider_sphere(1), 2);
    body.mass.center = vec3_make(3, 0, 0);
    uint32_t ball = rig_add(&rig, body, pose_identity());
    physics_apply_impulse(rig.world, ball, vec3_make(0, 1, 0), &(Vec3){4, 0, 0});
    rig_run(&rig, 60);
    expect_near(rig_state(&rig, ball).angular_velocity.z, 1 / 0.8, 1e-5);
    Vec3 center = pose_apply(rig_state(&rig, ball).pose, body.mass.center);
    expect_near(center.x, 3, 1e-5);
    expect_near(center.y, 0.5, 1e-5);
    physics_destroy(rig.world);
}

static void damping_is_exponential(void **state) {
    (void)state;
    Rig rig = rig_without_gravity();
    PhysicsBody body = rig_body(collider_sphere(1), 1);
    body.linear_damping = 2;
    body.angular_damping = 0.5F;
    uint32_t ball = rig_add(&rig, body, pose_identity());
    physics_set_velocity(rig.world, ball, vec3_make(1, 0, 0), vec3_make(0, 1, 0));
    rig_run(&rig, 60);
    expect_near(rig_state(&rig, ball).velocity.x, exp(-2), 1e-5);
    expect_near(rig_state(&rig, ball).angular_velocity.y, exp(-0.5), 1e-5);
    physics_destroy(rig.world);
}

static void a_tumbling_body_keeps_its_angular_momentum(void **state) {
    (void)state;
    Rig rig = rig_without_gravity();
    PhysicsBody body = rig_body(collider_box(vec3_make(1, 2, 3)), 12);
    uint32_t box = rig_add(&rig, body, pose_identity());
    physics_set_velocity(rig.world, box, ZERO, vec3_make(0.1F, 5, 0));
    bool flipped = false;
    for (int tick = 0; tick < 600; tick++) {
        rig_run(&rig, 1);
        PhysicsBodyState now = rig_state(&rig, box);
        Vec3 spin = quat_rotate(quat_conjugate(now.pose.rotation), now.angular_velocity);
        Vec3 momentum = quat_rotate(now.pose.rotation, vec3_multiply(spin, body.mass.inertia));
        expect_near(vec3_length(vec3_sub(momentum, vec3_make(1.3F, 50, 0))), 0, 0.5);
        flipped |= spin.y < -4;
    }
    assert_true(flipped);
    physics_destroy(rig.world);
}

static void a_block_slides_the_distance_that_friction_allows(void **state) {
    (void)state;
    for (int direction = 0; direction < 4; direction++) {
        Rig rig = rig_with_ground();
        PhysicsBody body = rig_body(collider_box(vec3_make(1, 0.6F, 0.2F)), 2);
        body.friction = 0.18F;
        uint32_t block = rig_add(&rig, body, pose_at(0, 0, 0.1F));
        Vec3 velocity = {5 * cosf(0.4F * (float)direction), 5 * sinf(0.4F * (float)direction), 0};
        physics_set_velocity(rig.world, block, velocity, ZERO);
        rig_run(&rig, 180);
        double distance = 25 / (2 * 0.3 * GRAVITY);
        expect_near(rig_position(&rig, block).x, distance * velocity.x / 5, 0.02);
        expect_near(rig_position(&rig, block).y, distance * velocity.y / 5, 0.02);
        physics_destroy(rig.world);
    }
}

static double slide_on_slope(double angle) {
    Rig rig = rig_create(rig_settings());
    Pose slope = {ZERO, quat_from_euler(0, angle, 0.3)};
    rig_add_box(&rig, vec3_make(40, 40, 1), 0, slope);
    Pose start = pose_compose(slope, pose_at(0, 0, 0.6F));
    uint32_t block = rig_add_box(&rig, vec3_make(1, 1, 0.2F), 1, start);
    rig_run(&rig, 120);
    double distance = vec3_length(vec3_sub(rig_position(&rig, block), start.position));
    physics_destroy(rig.world);
    return distance;
}

static void a_block_slips_at_the_angle_of_friction(void **state) {
    (void)state;
    double steeper = atan(0.5) + 0.005;
    expect_near(slide_on_slope(atan(0.5) - 0.005), 0, 1e-4);
    expect_near(slide_on_slope(steeper), 2 * GRAVITY * (sin(steeper) - 0.5 * cos(steeper)), 0.003);
}

static void a_skidding_ball_rolls_on_at_five_sevenths(void **state) {
    (void)state;
    Rig rig = rig_with_ground();
    uint32_t ball = rig_add_ball(&rig, 0.25F, 1, pose_at(0, 0, 0.25F));
    rig_set_velocity(&rig, ball, 7, 0, 0);
    rig_run(&rig, 300);
    expect_near(rig_state(&rig, ball).velocity.x, 5, 0.005);
    physics_destroy(rig.world);
}

static void rolling_and_spinning_friction_are_lever_arms(void **state) {
    (void)state;
    Rig rig = rig_with_ground();
    PhysicsBody body = rig_body(collider_sphere(0.5F), 1);
    body.rolling_friction = 0.02F;
    body.spinning_friction = 0.01F;
    uint32_t ball = rig_add(&rig, body, pose_at(0, 0, 0.5F));
    physics_set_velocity(rig.world, ball, vec3_make(1, 0, 0), vec3_make(0, 2, 3));
    rig_run(&rig, 60);
    expect_near(rig_state(&rig, ball).velocity.x, 1 - 0.02 * GRAVITY / (1.4 * 0.5), 0.005);
    expect_near(rig_state(&rig, ball).angular_velocity.z, 3 - 0.01 * GRAVITY / 0.1, 0.005);
    rig_run(&rig, 300);
    assert_true(rig_state(&rig, ball).sleeping);
    physics_destroy(rig.world);
}

static double rebound(Collider *collider, float drop, float restitution) {
    Rig rig = rig_with_ground();
    PhysicsBody body = rig_body(collider, 1);
    body.restitution = restitution;
    uint32_t id = rig_add(&rig, body, pose_at(0, 0, 0.1F + drop));
    while (rig.event_counts[PHYSICS_TOUCH] == 0) {
        rig_run(&rig, 1);
    }
    double highest = 0;
    while (rig_state(&rig, id).velocity.z > 0) {
        rig_run(&rig, 1);
        highest = fmax(highest, rig_position(&rig, id).z - 0.1);
    }
    assert_int_equal(rig.event_counts[PHYSICS_TOUCH], 1);
    assert_int_equal(rig.event_counts[PHYSICS_PART], 1);
    physics_destroy(rig.world);
    return highest;
}

static void a_bounce_reaches_the_square_of_the_restitution(void **state) {
    (void)state;
    for (int i = 0; i < 20; i++) {
        float drop = 0.3F + 0.437F * (float)i;
        expect_near(rebound(collider_sphere(0.1F), drop, 0.7F), 0.49 * drop, 0.002);
        expect_near(rebound(collider_sphere(0.1F), drop, 1), drop, 0.002);
        expect_near(rebound(collider_box(vec3_make(0.2F, 0.2F, 0.2F)), drop, 0.5F), 0.25 * drop, 0.01 * drop);
    }
}

static void a_collision_keeps_momentum(void **state) {
    (void)state;
    for (int i = 0; i <= 2; i++) {
        Rig rig = rig_without_gravity();
        PhysicsBody body = rig_body(collider_sphere(0.5F), 1);
        body.restitution = (float)i / 2;
        uint32_t light = rig_add(&rig, body, pose_identity());
        uint32_t heavy = rig_add_box(&rig, METRE, 3, pose_at(2.013F, 0, 0));
        rig_set_velocity(&rig, light, 4, 0, 0);
        rig_run(&rig, 60);
        expect_near(rig_state(&rig, light).velocity.x, 1 - 3 * body.restitution, 1e-4);
        expect_near(rig_state(&rig, heavy).velocity.x, 1 + body.restitution, 1e-4);
        physics_destroy(rig.world);
    }
}

static Rig strike_row_of_balls(float gap, bool against_wall) {
    Rig rig = rig_without_gravity();
    for (int i = 0; i < 5; i++) {
        PhysicsBody body = rig_body(collider_sphere(0.5F), 1);
        body.restitution = 1;
        rig_add(&rig, body, pose_at(i ? (float)i * (1 + gap) : -0.503F, 0, 0));
    }
    rig_add_box(&rig, METRE, 0, pose_at(against_wall ? 5 : 50, 0, 0));
    rig_set_velocity(&rig, 1, 2, 0, 0);
    rig_run(&rig, 60);
    return rig;
}

static void a_blow_runs_through_a_row_of_balls(void **state) {
    (void)state;
    for (int millimetres = 0; millimetres < 6; millimetres++) {
        Rig rig = strike_row_of_balls(0.001F * (float)millimetres, false);
        for (uint32_t id = 1; id <= 5; id++) {
            expect_near(rig_state(&rig, id).velocity.x, id == 5 ? 2 : 0, 0.03);
        }
        physics_destroy(rig.world);
    }
    Rig rig = strike_row_of_balls(0, true);
    double energy = 0;
    for (uint32_t id = 1; id <= 5; id++) {
        energy += pow(rig_state(&rig, id).velocity.x, 2) / 2;
    }
    assert_true(energy < 2.01 && rig_state(&rig, 1).velocity.x < -1.5F);
    physics_destroy(rig.world);
}

static void point_gravity_holds_an_orbit(void **state) {
    (void)state;
    Rig rig = rig_without_gravity();
    GravitySource planet = {{1, 2, 3}, 5, 8};
    physics_set_gravity_sources(rig.world, &planet, 1);
    expect_near(physics_gravity_at(rig.world, vec3_make(1, 2, 5.5F)).z, -4, 1e-6);
    uint32_t moon = rig_add_ball(&rig, 0.1F, 1, pose_at(11, 2, 3));
    rig_set_velocity(&rig, moon, 0, sqrtf(2 * 10), 0);
    rig_run(&rig, (int)(60 * PI * 10 / sqrt(20)));
    expect_near(rig_position(&rig, moon).x, -9, 0.01);
    physics_destroy(rig.world);
}

static void a_kinematic_platform_carries_its_rider(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    PhysicsBody body = rig_body(collider_box(vec3_make(4, 4, 1)), 0);
    body.motion = MOTION_KINEMATIC;
    uint32_t platform = rig_add(&rig, body, pose_identity());
    uint32_t rider = rig_add_box(&rig, METRE, 1, pose_at(0, 0, 1));
    rig_run(&rig, 60);
    assert_true(rig_state(&rig, rider).sleeping);
    // Gently enough that no change of speed between ticks is beyond friction.
    for (int tick = 1; tick <= 240; tick++) {
        float way = (1 - cosf((float)PI * (float)tick / 240)) / 2;
        physics_move_to(rig.world, platform, pose_at(2 * way, 0, way));
        rig_run(&rig, 1);
    }
    rig_run(&rig, 60);
    expect_near(rig_position(&rig, platform).x, 2, 0);
    expect_near(rig_position(&rig, rider).x, 2, 0.002);
    expect_near(rig_position(&rig, rider).z, 2, 0.001);
    assert_true(rig_state(&rig, rider).sleeping);
    physics_destroy(rig.world);
}

static void a_runaway_body_halts_the_world(void **state) {
    (void)state;
    Rig rig = rig_with_ground();
    rig_add_box(&rig, METRE, 1, pose_at(0, 0, 0.5F));
    uint32_t runaway = rig_add_box(&rig, METRE, 1e-3F, pose_at(0, 0, 1.5F));
    rig_run(&rig, 5);
    physics_apply_impulse(rig.world, runaway, vec3_make(0, 0, -3e38F), &(Vec3){1, 0, 0});
    physics_step(rig.world);
    assert_int_equal(physics_halted_body(rig.world), runaway);
    assert_true(vec3_is_finite(rig_state(&rig, runaway).velocity));
    Hash hash = physics_hash(rig.world);
    physics_step(rig.world);
    assert_int_equal(physics_hash(rig.world), hash);
    physics_destroy(rig.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_falls_freely),
        cmocka_unit_test(forces_and_torques_last_one_tick_and_add_up),
        cmocka_unit_test(an_impulse_acts_about_the_centre_of_mass),
        cmocka_unit_test(damping_is_exponential),
        cmocka_unit_test(a_tumbling_body_keeps_its_angular_momentum),
        cmocka_unit_test(a_block_slides_the_distance_that_friction_allows),
        cmocka_unit_test(a_block_slips_at_the_angle_of_friction),
        cmocka_unit_test(a_skidding_ball_rolls_on_at_five_sevenths),
        cmocka_unit_test(rolling_and_spinning_friction_are_lever_arms),
        cmocka_unit_test(a_bounce_reaches_the_square_of_the_restitution),
        cmocka_unit_test(a_collision_keeps_momentum),
        cmocka_unit_test(a_blow_runs_through_a_row_of_balls),
        cmocka_unit_test(point_gravity_holds_an_orbit),
        cmocka_unit_test(a_kinematic_platform_carries_its_rider),
        cmocka_unit_test(a_runaway_body_halts_the_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
