// What looking for contacts once a tick must not miss.
#include "tests/unit/support/rig.h"

// Each case is tried at so many moments of a tick.
enum {
    PHASES = 12
};

static float lead(int phase, float speed) {
    return speed * TICK * (float)phase / PHASES;
}

static uint32_t add_pane(Rig *rig) {
    PhysicsBody pane = rig_body(collider_box(vec3_make(0.02F, 2, 2)), 0);
    pane.group = 2;
    return rig_add(rig, pane, pose_identity());
}

// It goes 15 cm in a substep: 10 that it looks ahead, and less than its own width more.
static void a_fast_body_is_looked_at_in_each_substep(void **state) {
    (void)state;
    for (int phase = 0; phase < PHASES; phase++) {
        Rig rig = rig_without_gravity();
        add_pane(&rig);
        uint32_t ball = rig_add_ball(&rig, 0.05F, 1, pose_at(-2 - lead(phase, 36), 0, 0));
        rig_set_velocity(&rig, ball, 36, 0, 0);
        rig_run(&rig, 8);
        expect_near(rig_position(&rig, ball).x, -0.06, 0.002);
        physics_destroy(rig.world);
    }
}

static void bodies_meet_head_on_at_twice_their_reach(void **state) {
    (void)state;
    for (int phase = 0; phase < PHASES; phase++) {
        Rig rig = rig_without_gravity();
        uint32_t left = rig_add_ball(&rig, 0.03F, 1, pose_at(-2 - lead(phase, 44), 0, 0));
        uint32_t right = rig_add_ball(&rig, 0.03F, 1, pose_at(2, 0, 0));
        rig_set_velocity(&rig, left, 22, 0, 0);
        rig_set_velocity(&rig, right, -22, 0, 0);
        rig_run(&rig, 12);
        expect_near(rig_position(&rig, right).x - rig_position(&rig, left).x, 0.06, 0.002);
        physics_destroy(rig.world);
    }
}

static void a_body_that_is_knocked_stops_at_what_is_behind_it(void **state) {
    (void)state;
    for (int phase = 0; phase < PHASES; phase++) {
        Rig rig = rig_without_gravity();
        add_pane(&rig);
        uint32_t ball = rig_add_ball(&rig, 0.1F, 1, pose_at(-0.2F, 0, 0));
        PhysicsBody body = rig_body(collider_box(vec3_make(1, 1, 1)), 5);
        body.mask = 1;
        uint32_t crate = rig_add(&rig, body, pose_at(-2 - lead(phase, 25), 0, 0));
        rig_set_velocity(&rig, crate, 25, 0, 0);
        rig_run(&rig, 20);
        expect_near(rig_position(&rig, ball).x, -0.11, 0.002);
        physics_destroy(rig.world);
    }
}

// At the ball, the blade goes 0.9 m in a tick, and less than their widths together in a substep.
static void a_turning_sensor_senses_in_each_substep(void **state) {
    (void)state;
    for (int phase = 0; phase < PHASES; phase++) {
        Rig rig = rig_without_gravity();
        PhysicsBody body = rig_body(collider_box(vec3_make(4, 0.05F, 0.2F)), 0);
        body.motion = MOTION_KINEMATIC;
        body.sensor = true;
        uint32_t blade = rig_add(&rig, body, pose_identity());
        physics_set_velocity(rig.world, blade, vec3_make(0, 0, 0), vec3_make(0, 0, 30));
        float angle = 1 + lead(phase, 30);
        rig_add_ball(&rig, 0.1F, 1, pose_at(1.8F * cosf(angle), 1.8F * sinf(angle), 0));
        rig_run(&rig, 5);
        assert_int_equal(rig.event_counts[PHYSICS_ENTER], 1);
        assert_int_equal(rig.event_counts[PHYSICS_EXIT], 1);
        physics_destroy(rig.world);
    }
}

static Rig rig_without_sleep(int substeps) {
    PhysicsSettings settings = rig_settings();
    settings.sleep = false;
    settings.substeps = substeps;
    Rig rig = rig_create(settings);
    rig_add(&rig, rig_body(collider_plane(), 0), pose_identity());
    return rig;
}

// Each layer may sink by the resting overlap.
static void expect_top_to_stay(Rig *rig, int layers) {
    Vec3 start = rig_position(rig, rig->last_body);
    rig_run(rig, 600);
    expect_near(vec3_length(vec3_sub(rig_position(rig, rig->last_body), start)), 0, 0.002 + 2e-4 * layers);
    physics_destroy(rig->world);
}

static void expect_cubes_to_stand(int count, float side, float mass_ratio, int substeps) {
    Rig rig = rig_without_sleep(substeps);
    float mass = 1;
    for (int i = 0; i < count; i++) {
        rig_add_box(&rig, vec3_make(side, side, side), mass, pose_at(0, 0, side * ((float)i + 0.5F)));
        mass *= mass_ratio;
    }
    expect_top_to_stay(&rig, count);
}

static void tall_small_and_top_heavy_towers_stand(void **state) {
    (void)state;
    expect_cubes_to_stand(30, 0.5F, 1, 4);
    expect_cubes_to_stand(20, 0.5F, 1, 5);
    expect_cubes_to_stand(11, 0.05F, 1, 4);
    expect_cubes_to_stand(4, 0.5F, 8, 4);
    expect_cubes_to_stand(8, 0.5F, 2, 4);
}

static void a_tower_of_small_crossed_planks_stands(void **state) {
    (void)state;
    Rig rig = rig_without_sleep(4);
    for (int layer = 0; layer < 18; layer++) {
        Quat rotation = quat_from_euler(0, 0, layer % 2 * M_PI / 2);
        for (int i = -1; i <= 1; i++) {
            Vec3 position = vec3_make(0, 0.026F * (float)i, 0.015F * ((float)layer + 0.5F));
            rig_add_box(&rig, vec3_make(0.075F, 0.025F, 0.015F), 0.02F,
                        (Pose){quat_rotate(rotation, position), rotation});
        }
    }
    expect_top_to_stay(&rig, 18);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_body_is_looked_at_in_each_substep),
        cmocka_unit_test(bodies_meet_head_on_at_twice_their_reach),
        cmocka_unit_test(a_body_that_is_knocked_stops_at_what_is_behind_it),
        cmocka_unit_test(a_turning_sensor_senses_in_each_substep),
        cmocka_unit_test(tall_small_and_top_heavy_towers_stand),
        cmocka_unit_test(a_tower_of_small_crossed_planks_stands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
