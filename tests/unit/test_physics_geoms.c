// Geoms: what they meet, how their materials mix, and soft contacts against formulas.
#include "tests/unit/support/draft.h"

static PhysicsGeom geom_of(const Collider *collider, float friction) {
    return (PhysicsGeom){collider, 1, 1, .weight = 1, .material = {friction, .dimensions = 3}};
}

// Gives the geom the body's collider.
static uint32_t add_with_geom(Rig *rig, PhysicsBody body, PhysicsGeom geom, Pose pose) {
    geom.collider = body.collider;
    body.geoms = &geom;
    body.geom_count = 1;
    return rig_add(rig, body, pose);
}

static bool is_held(PhysicsGeom floor, PhysicsGeom geom, size_t excluded_count) {
    Rig rig = rig_create(rig_settings());
    add_with_geom(&rig, rig_body(collider_plane(), 0), floor, pose_identity());
    PhysicsBody ball = rig_body(collider_sphere(0.1F), 1);
    ball.excluded = (uint32_t[]){7, 1};
    ball.excluded_count = excluded_count;
    add_with_geom(&rig, ball, geom, pose_at(0, 0, 0.2F));
    rig_run(&rig, 30);
    bool held = rig_position(&rig, 2).z > 0;
    physics_destroy(rig.world);
    return held;
}

static void types_exclusions_and_pairs_decide_what_meets(void **state) {
    (void)state;
    PhysicsGeom floor = geom_of(NULL, 1);
    PhysicsGeom ball = floor;
    assert_true(is_held(floor, ball, 1));
    assert_false(is_held(floor, ball, 2));
    ball.affinity = 0;
    assert_true(is_held(floor, ball, 0));
    ball.type = 2;
    assert_false(is_held(floor, ball, 0));
    ball.affinity = 5;
    assert_true(is_held(floor, ball, 0));

    ball.affinity = 0;
    floor.pairs = &(GeomPair){2, 0, floor.material};
    floor.pair_count = 1;
    assert_true(is_held(floor, ball, 2));
}

// The friction that slows a sliding box. `floor` may be NULL, for a plain body of friction 0.5.
static double friction_between(const PhysicsGeom *floor, PhysicsGeom geom) {
    Rig rig = floor ? rig_create(rig_settings()) : rig_with_ground();
    if (floor) {
        add_with_geom(&rig, rig_body(collider_plane(), 0), *floor, pose_identity());
    }
    add_with_geom(&rig, box(1, 1, 0.1F, 1), geom, pose_at(0, 0, 0.05F));
    rig_run(&rig, 30);
    rig_set_velocity(&rig, 2, 6, 0, 0);
    rig_run(&rig, 30);
    double friction = (6 - rig_state(&rig, 2).velocity.x) / (GRAVITY * 0.5);
    physics_destroy(rig.world);
    return friction;
}

static void friction_is_the_larger_or_that_of_the_higher_priority(void **state) {
    (void)state;
    PhysicsGeom floor = geom_of(NULL, 0.8F);
    PhysicsGeom geom = geom_of(NULL, 0.18F);
    expect_near(friction_between(&floor, geom), 0.8, 1e-3);
    expect_near(friction_between(NULL, geom), 0.3, 1e-3);
    geom.material.softness.stiffness = 1e4F;
    geom.material.softness.damping = 50;
    expect_near(friction_between(&floor, geom), 0.8, 1e-2);
    geom.priority = 1;
    expect_near(friction_between(&floor, geom), 0.18, 1e-2);
    geom.material.dimensions = 1;
    expect_near(friction_between(&floor, geom), 0, 1e-5);
}

static void the_geoms_of_one_body_differ(void **state) {
    (void)state;
    Rig rig = rig_with_ground();
    Collider *ball = collider_sphere(0.1F);
    ColliderChild children[] = {{ball, pose_at(0, 0, -0.5F)}, {ball, pose_at(0, 0, -0.2F)}};
    PhysicsGeom geoms[] = {geom_of(collider_compound(children, 1, NULL), 1),
                           geom_of(collider_compound(children + 1, 1, NULL), 1)};
    geoms[0].type = geoms[0].affinity = 2;
    geoms[1].material.margin = 0.05F;
    PhysicsBody body = rig_body(collider_compound(children, 2, NULL), 1);
    body.lock_rotation = true;
    body.geoms = geoms;
    body.geom_count = 2;
    rig_add(&rig, body, pose_at(0, 0, 1));
    collider_release(ball);
    collider_release(geoms[0].collider);
    collider_release(geoms[1].collider);
    rig_run(&rig, 60);
    expect_near(rig_position(&rig, 2).z, 0.35, 3e-4);
    physics_destroy(rig.world);
}

// A ball of 2 kg and radius 0.1, plain or as a robot, on a floor.
static Rig ball_on_floor(double step, float gravity, Softness floor, Softness ball, bool is_robot) {
    Rig rig = rig_at_step(step, gravity);
    PhysicsGeom geom = geom_of(NULL, 1);
    geom.material.softness = floor;
    add_with_geom(&rig, rig_body(collider_plane(), 0), geom, pose_identity());
    geom.material.softness = ball;
    Draft draft = with_base(rig_body(collider_sphere(0.1F), 2));
    geom.collider = draft.links[0].body.collider;
    draft.links[0].body.geoms = &geom;
    draft.links[0].body.geom_count = 1;
    if (is_robot) {
        build(&rig, &draft, false, pose_at(0, 0, 0.1F));
    } else {
        rig_add(&rig, draft.links[0].body, pose_at(0, 0, 0.1F));
    }
    return rig;
}

static void a_soft_contact_sinks_by_its_formula(void **state) {
    (void)state;
    const Softness rigid = {0};
    const Softness spring = {.stiffness = 3000, .damping = 100};
    const Softness quick = {.reference = {0.02F, 1}, .impedance = {0.9F, 0.9F, 0.001F, 0.5F, 2}};
    const Softness slow = {.reference = {0.1F, 1}, .impedance = {0.7F, 0.7F, 0.001F, 0.5F, 2}};
    const struct {
        Softness floor, ball;
        double depth;
    } cases[] = {{rigid, spring, 2 * GRAVITY / 3000},
                 {spring, spring, 2 * GRAVITY / 1500},
                 {slow, rigid, GRAVITY * 0.3 * 0.1 * 0.1},
                 {quick, slow, GRAVITY * 0.2 * 0.06 * 0.06}};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        Rig rig = ball_on_floor(0.002, GRAVITY, cases[i / 2].floor, cases[i / 2].ball, i % 2);
        rig_run(&rig, 1000);
        expect_near(0.1 - rig_position(&rig, 2).z, cases[i / 2].depth, 1e-6);
        assert_true(physics_touching(rig.world, 1, 2));
        physics_destroy(rig.world);
    }
}

// The peak of k x + c x' for a damped oscillator that starts at x = 0 with a speed of 1.
static double peak_of_blow(double mass, double stiffness, double damping) {
    double decay = damping / (2 * mass);
    double rate = sqrt(stiffness / mass - decay * decay);
    double peak = 0;
    for (int i = 0; i < 1000; i++) {
        double angle = PI * i / 1000;
        double x = sin(angle) / rate;
        peak = fmax(peak, exp(-decay * angle / rate) * (stiffness * x + damping * (cos(angle) - decay * x)));
    }
    return peak;
}

static void a_soft_blow_has_the_same_peak_at_any_step(void **state) {
    (void)state;
    const double steps[] = {1.0 / 240, 1e-3, 2e-4};
    for (size_t i = 0; i < 2 * COUNT_OF(steps); i++) {
        double step = steps[i / 2];
        Rig rig = ball_on_floor(step, 0, (Softness){0}, (Softness){.stiffness = 5000, .damping = 40}, i % 2);
        rig_set_velocity(&rig, 2, 0, 0, -1);
        double peak = 0;
        for (int tick = 0; tick * step < 0.1; tick++) {
            rig_run(&rig, 1);
            Contact contact = {.distance = 1};
            physics_contacts(rig.world, 2, keep_deepest, &contact);
            peak = fmax(peak, contact.impulse / step);
        }
        expect_near(peak / peak_of_blow(2, 5000, 40), 1, 0.05);
        physics_destroy(rig.world);
    }
}

// Slip that friction could stop at once dies away as (1 - t / T) exp(-t / T), for the time constant T.
static void soft_friction_grips_at_the_same_rate_at_any_step(void **state) {
    (void)state;
    const Softness response = {.reference = {0.1F, 1}, .impedance = {0.9F, 0.9F, 0.001F, 0.5F, 2}};
    const int rates[] = {500, 4000};
    for (size_t i = 0; i < 2 * COUNT_OF(rates); i++) {
        int rate = rates[i / 2];
        Rig rig = ball_on_floor(1.0 / rate, GRAVITY, (Softness){0}, response, i % 2);
        rig_run(&rig, rate);
        rig_set_velocity(&rig, 2, 0.01F, 0, 0);
        rig_run(&rig, rate / 20);
        PhysicsBodyState ball = rig_state(&rig, 2);
        double arm = (0.1 + ball.pose.position.z) / 2;
        double elapsed = 0.05 / (0.9 * 0.1);
        expect_near(ball.velocity.x - ball.angular_velocity.y * arm, 0.01 * (1 - elapsed) * exp(-elapsed),
                    2e-4);
        physics_destroy(rig.world);
    }
}

static void a_spring_too_stiff_for_the_step_gains_no_energy(void **state) {
    (void)state;
    for (int power = 5; power <= 9; power++) {
        Rig rig =
            ball_on_floor(1.0 / 240, 0, (Softness){0}, (Softness){.stiffness = powf(10, (float)power)}, true);
        physics_set_pose(rig.world, 2, pose_at(0, 0, 0.1F + 0.003F * (float)power));
        rig_set_velocity(&rig, 2, 0, 0, -2);
        rig_run(&rig, 30);
        expect_near(rig_state(&rig, 2).velocity.z, 1, 1.001);
        physics_destroy(rig.world);
    }
}

static bool meets_its_parent(bool on_base, bool base_meets_children, bool parents_meet_children) {
    Rig rig = rig_create(rig_settings());
    Draft draft = with_base(on_base ? box(1, 1, 1, 1) : physics_body_defaults());
    if (!on_base) {
        add_link(&draft, 0, LINK_PRISMATIC, pose_identity(), X, box(1, 1, 1, 1));
    }
    add_bodiless_link(&draft, draft.count - 1, LINK_PRISMATIC, pose_at(0, 0, 1), Y);
    add_link(&draft, draft.count - 1, LINK_PRISMATIC, pose_identity(), Z, box(0.2F, 0.2F, 0.2F, 1));
    draft.robot = (PhysicsRobot){.self_collision = true, base_meets_children, parents_meet_children};
    build(&rig, &draft, true, pose_identity());
    rig_run(&rig, 60);
    bool meets = rig_position(&rig, rig.last_body).z > 0.5F;
    physics_destroy(rig.world);
    return meets;
}

static void a_body_passes_through_its_parent_unless_asked(void **state) {
    (void)state;
    assert_false(meets_its_parent(true, false, false));
    assert_true(meets_its_parent(true, true, false));
    assert_false(meets_its_parent(false, true, false));
    assert_true(meets_its_parent(false, false, true));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_exclusions_and_pairs_decide_what_meets),
        cmocka_unit_test(friction_is_the_larger_or_that_of_the_higher_priority),
        cmocka_unit_test(the_geoms_of_one_body_differ),
        cmocka_unit_test(a_soft_contact_sinks_by_its_formula),
        cmocka_unit_test(a_soft_blow_has_the_same_peak_at_any_step),
        cmocka_unit_test(soft_friction_grips_at_the_same_rate_at_any_step),
        cmocka_unit_test(a_spring_too_stiff_for_the_step_gains_no_energy),
        cmocka_unit_test(a_body_passes_through_its_parent_unless_asked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
