// Large islands: joints in the lanes, contacts kept through a tick, many threads, and the limit on pairs.
#include "sim/math/random.h"
#include "tests/unit/support/rig.h"

enum {
    NET_SIDE = 12,
    FIGURE_LIMBS = 8,
    MOST_JOINTS = 1024,
};

typedef struct Crowd {
    Rig rig;
    PhysicsJoint joints[MOST_JOINTS];
} Crowd;

static Crowd *crowd_create(PhysicsSettings settings) {
    Crowd *crowd = NEW(Crowd);
    settings.sleep = false;
    crowd->rig = rig_create(settings);
    return crowd;
}

static void crowd_destroy(Crowd *crowd) {
    physics_destroy(crowd->rig.world);
    free(crowd);
}

static void join(Crowd *crowd, PhysicsJoint joint) {
    crowd->joints[rig_join(&crowd->rig, joint)] = joint;
}

static void join_halfway(Crowd *crowd, uint32_t a, uint32_t b) {
    Vec3 middle = vec3_lerp(rig_position(&crowd->rig, a), rig_position(&crowd->rig, b), 0.5F);
    join(crowd, rig_joint(&crowd->rig, JOINT_BALL, a, b, (Pose){middle, quat_identity()}));
}

static double worst_gap(const Crowd *crowd) {
    double worst = 0;
    for (uint32_t id = 1; id <= crowd->rig.last_joint; id++) {
        const PhysicsJoint *joint = &crowd->joints[id];
        Vec3 on_a = pose_apply(rig_state(&crowd->rig, joint->a).pose, joint->frame_a.position);
        Vec3 on_b = pose_apply(rig_state(&crowd->rig, joint->b).pose, joint->frame_b.position);
        worst = fmax(worst, vec3_length(vec3_sub(on_a, on_b)));
    }
    return worst;
}

// Knots of 1 kg, a metre apart along X and along `down`. The first row is fixed.
static void add_net(Crowd *crowd, Vec3 down, float damping) {
    for (int row = 0; row < NET_SIDE; row++) {
        for (int column = 0; column < NET_SIDE; column++) {
            PhysicsBody knot = rig_body(collider_sphere(0.4F), row > 0 ? 1 : 0);
            knot.mask = 0;
            knot.linear_damping = damping;
            Vec3 place = vec3_add(vec3_make((float)column, 0, 50), vec3_scale(down, (float)row));
            uint32_t id = rig_add(&crowd->rig, knot, (Pose){place, quat_identity()});
            if (row > 0) {
                join_halfway(crowd, id - NET_SIDE, id);
            }
            if (row > 0 && column > 0) {
                join_halfway(crowd, id - 1, id);
            }
        }
    }
}

// A ball with limbs round it, on hinges, cones, six-axis joints and free balls in turn.
static void add_figure(Crowd *crowd, Vec3 place) {
    static const JointType TYPES[] = {JOINT_HINGE, JOINT_BALL, JOINT_6DOF, JOINT_BALL};
    Rig *rig = &crowd->rig;
    uint32_t trunk = rig_add_ball(rig, 0.25F, 8, (Pose){place, quat_identity()});
    for (int i = 0; i < FIGURE_LIMBS; i++) {
        Quat heading = quat_from_euler(0, 0, 2 * PI * i / FIGURE_LIMBS);
        Pose shoulder = {vec3_add(place, quat_rotate(heading, vec3_make(0, 0.28F, 0))), heading};
        Pose middle = {vec3_add(place, quat_rotate(heading, vec3_make(0, 0.45F, 0))), heading};
        uint32_t limb = rig_add_box(rig, vec3_make(0.08F, 0.3F, 0.08F), 1, middle);
        PhysicsJoint joint = rig_joint(rig, TYPES[i % 4], trunk, limb, shoulder);
        joint.limits = i % 4 < 2 ? (JointLimits){-0.5F, 0.5F} : joint.limits;
        joint.axis_limits[3] = (JointLimits){-0.5F, 0.5F};
        join(crowd, joint);
    }
}

static void add_heap_of_figures(Crowd *crowd, int count) {
    Random random = random_stream(1, "figures");
    rig_add(&crowd->rig, rig_body(collider_plane(), 0), pose_identity());
    for (int i = 0; i < count; i++) {
        add_figure(crowd, vec3_make(random_between(&random, -1, 1), random_between(&random, -1, 1),
                                    0.3F + 0.55F * (float)i));
    }
}

static void a_hanging_net_reports_its_weight(void **state) {
    (void)state;
    Crowd *crowd = crowd_create(rig_settings());
    add_net(crowd, vec3_make(0, 0, -1), 2);
    rig_run(&crowd->rig, 240);
    double lift = 0;
    for (uint32_t id = 1; id <= crowd->rig.last_joint; id++) {
        lift += crowd->joints[id].a <= NET_SIDE ? physics_joint_state(crowd->rig.world, id).force.z : 0;
    }
    expect_near(lift / (GRAVITY * NET_SIDE * (NET_SIDE - 1)), 1, 1e-3);
    expect_near(worst_gap(crowd), 0, 1e-4);
    crowd_destroy(crowd);
}

static double worst_gap_of_a_swing(PhysicsSettings settings) {
    Crowd *crowd = crowd_create(settings);
    add_net(crowd, vec3_make(0, 1, 0), 0);
    double worst = 0;
    for (int tick = 0; tick < 150; tick++) {
        rig_run(&crowd->rig, 1);
        worst = fmax(worst, worst_gap(crowd));
    }
    crowd_destroy(crowd);
    return worst;
}

static void substeps_and_iterations_close_a_swinging_net(void **state) {
    (void)state;
    PhysicsSettings more_substeps = rig_settings();
    PhysicsSettings more_iterations = rig_settings();
    more_substeps.substeps *= 4;
    more_iterations.iterations *= 4;
    double usual = worst_gap_of_a_swing(rig_settings());
    expect_near(usual, 0, 0.02);
    assert_true(worst_gap_of_a_swing(more_substeps) < usual / 2);
    assert_true(worst_gap_of_a_swing(more_iterations) < usual / 2);
}

static void a_heap_of_figures_keeps_its_joints_and_limits(void **state) {
    (void)state;
    Crowd *crowd = crowd_create(rig_settings());
    add_heap_of_figures(crowd, 12);
    rig_run(&crowd->rig, 300);
    expect_near(worst_gap(crowd), 0, 1e-3);
    double widest = 0;
    for (uint32_t id = 1; id <= crowd->rig.last_joint; id++) {
        double angle = fabsf(physics_joint_state(crowd->rig.world, id).position);
        widest = (id - 1) % 4 < 3 ? fmax(widest, angle) : widest;
    }
    expect_near(widest, 0.5, 0.01);
    crowd_destroy(crowd);
}

// A column of joined balls, with most of its mass at the top.
static void a_figure_that_lands_hard_neither_sinks_nor_comes_apart(void **state) {
    (void)state;
    Crowd *crowd = crowd_create(rig_settings());
    Rig *rig = &crowd->rig;
    rig_add(rig, rig_body(collider_plane(), 0), pose_identity());
    for (int i = 0; i < 7; i++) {
        uint32_t ball = rig_add_ball(rig, 0.1F, i < 6 ? 3 : 40, pose_at(0, 0, 0.33F + 0.2F * (float)i));
        rig_set_velocity(rig, ball, 0, 0, -6);
        if (i > 0) {
            join_halfway(crowd, ball - 1, ball);
        }
    }
    for (int tick = 0; tick < 10; tick++) {
        rig_run(rig, 1);
        assert_true(rig_position(rig, 2).z > 0.1F - 0.015F);
        expect_near(worst_gap(crowd), 0, 0.005);
    }
    crowd_destroy(crowd);
}

static void a_flailing_figure_keeps_its_momentum(void **state) {
    (void)state;
    PhysicsSettings settings = rig_settings();
    settings.gravity = vec3_make(0, 0, 0);
    Crowd *crowd = crowd_create(settings);
    add_figure(crowd, vec3_make(0, 0, 0));
    physics_apply_impulse(crowd->rig.world, 3, vec3_make(1, 2, 3), NULL);
    rig_run(&crowd->rig, 300);
    Vec3 momentum = {0, 0, 0};
    for (uint32_t id = 1; id <= crowd->rig.last_body; id++) {
        momentum = vec3_add(momentum, vec3_scale(rig_state(&crowd->rig, id).velocity, id == 1 ? 8 : 1));
    }
    expect_near(vec3_length(vec3_sub(momentum, vec3_make(1, 2, 3))), 0, 1e-3);
    crowd_destroy(crowd);
}

static Crowd *make_large_crowd(PhysicsSettings settings) {
    Crowd *crowd = crowd_create(settings);
    add_heap_of_figures(crowd, 50);
    add_net(crowd, vec3_make(0, 1, 0), 0);
    // One island, large enough for the whole team, with a ball on its way to it.
    for (int i = 0; i < 400; i++) {
        rig_add_box(&crowd->rig, vec3_make(1, 1, 1), 1,
                    pose_at(10 + (float)(i % 20), floorf((float)i / 20), 0.5F));
    }
    PhysicsBody bullet = rig_body(collider_sphere(0.1F), 1);
    bullet.ccd = true;
    bullet.restitution = 0.9F;
    rig_set_velocity(&crowd->rig, rig_add(&crowd->rig, bullet, pose_at(4, 5, 6)), 100, 0, -100);
    return crowd;
}

static void threads_widths_and_restores_change_no_bit_of_a_crowd(void **state) {
    (void)state;
    PhysicsSettings settings = rig_settings();
    Crowd *plain = make_large_crowd(settings);
    rig_run(&plain->rig, 2);
    Buffer saved = {0};
    physics_save(plain->rig.world, &saved);

    settings.pool = task_pool_create(5);
    settings.avoid_avx2 = settings.always_shares = true;
    Crowd *other = make_large_crowd(settings);
    Cursor cursor = {.data = saved.data, .size = saved.size};
    assert_true(physics_load(other->rig.world, &cursor, NULL));
    for (int tick = 0; tick < 40; tick++) {
        rig_run(&plain->rig, 1);
        rig_run(&other->rig, 1);
        assert_int_equal(physics_hash(other->rig.world), physics_hash(plain->rig.world));
    }
    buffer_free(&saved);
    crowd_destroy(plain);
    crowd_destroy(other);
    task_pool_destroy(settings.pool);
}

enum {
    TURNTABLE = 2,
    FIRST_SCATTERED,
    SCATTERED = 400
};

// One heap, half of it on a turntable. A body's id says nothing of its place.
static Rig rig_with_scattered_heap(PhysicsSettings settings, float restitution) {
    Rig rig = rig_create(settings);
    rig_add_box(&rig, vec3_make(40, 40, 1), 0, pose_at(0, 0, -0.5F));
    PhysicsBody turntable = rig_body(collider_box(vec3_make(6, 6, 0.2F)), 0);
    turntable.motion = MOTION_KINEMATIC;
    rig_add(&rig, turntable, pose_at(3, 0, 0));
    physics_set_velocity(rig.world, TURNTABLE, vec3_make(0, 0, 0), vec3_make(0, 0, 0.5F));
    Random random = random_stream(1, "scattered");
    for (int i = 0; i < SCATTERED; i++) {
        int cell = i * 173 % SCATTERED;
        int row = cell / 10 % 10;
        int layer = cell / 100;
        PhysicsBody body =
            rig_body(i % 3 ? collider_box(vec3_make(0.6F, 0.6F, 0.6F)) : collider_sphere(0.4F), 1);
        body.restitution = restitution;
        Vec3 place = {0.8F * (float)(cell % 10) - 4, 0.8F * (float)row - 4, 0.6F + 0.8F * (float)layer};
        rig_add(&rig, body, (Pose){place, random_rotation(&random)});
    }
    return rig;
}

static void edit_scattered_heap(Rig *rig, int tick) {
    uint32_t id = FIRST_SCATTERED + (uint32_t)tick;
    if (tick % 7 == 3) {
        physics_remove_body(rig->world, id);
    } else if (tick % 7 > 4) {
        // It is made static, and in the next tick dynamic again.
        PhysicsBody body = rig_body(collider_sphere(0.45F), (float)(tick % 7 - 5));
        physics_replace_body(rig->world, id - (uint32_t)(tick % 7 - 5), &body);
        collider_release(body.collider);
    }
}

static void threads_change_no_bit_of_a_heap_whose_ids_are_scattered(void **state) {
    (void)state;
    for (int is_elastic = 0; is_elastic < 2; is_elastic++) {
        PhysicsSettings settings = rig_settings();
        Rig plain = rig_with_scattered_heap(settings, is_elastic ? 0.5F : 0);
        settings.pool = task_pool_create(is_elastic ? 2 : 3);
        settings.always_shares = true;
        Rig other = rig_with_scattered_heap(settings, is_elastic ? 0.5F : 0);
        for (int tick = 0; tick < 70; tick++) {
            edit_scattered_heap(&plain, tick);
            edit_scattered_heap(&other, tick);
            rig_run(&plain, 1);
            rig_run(&other, 1);
            assert_int_equal(physics_hash(other.world), physics_hash(plain.world));
        }
        assert_true(physics_counts(plain.world).contacts > 1000);
        physics_destroy(plain.world);
        physics_destroy(other.world);
        task_pool_destroy(settings.pool);
    }
}

// A net that hangs from a rail, with balls that fall into it one by one.
static Rig rig_with_hanging_net(PhysicsSettings settings, float rail_speed) {
    const uint32_t side = 20;
    Rig rig = rig_create(settings);
    PhysicsBody body = rig_body(collider_sphere(0.1F), 0);
    body.motion = MOTION_KINEMATIC;
    uint32_t rail = rig_add(&rig, body, pose_at(-5, 0, 0));
    physics_set_velocity(rig.world, rail, vec3_make(0, rail_speed, 0), vec3_make(0, 0, rail_speed / 10));
    for (uint32_t row = 0; row < side; row++) {
        for (uint32_t column = 0; column < side; column++) {
            float x = (float)row, y = (float)column;
            uint32_t knot = rig_add_ball(&rig, 0.4F, 1, pose_at(x, y, 0));
            uint32_t above = row == 0 ? rail : knot - side;
            rig_join(&rig, rig_joint(&rig, JOINT_BALL, above, knot, pose_at(x - 0.5F, y, 0)));
            if (column > 0) {
                rig_join(&rig, rig_joint(&rig, JOINT_BALL, knot - 1, knot, pose_at(x, y - 0.5F, 0)));
            }
        }
    }
    for (int i = 0; i < 8; i++) {
        uint32_t ball = rig_add_ball(&rig, 0.6F, 1, pose_at(3, 2 * (float)i, 1.1F + 0.1F * (float)i));
        rig_set_velocity(&rig, ball, 0, rail_speed, -3);
    }
    return rig;
}

// A world keeps its islands and colours while they still hold. One that has just been loaded has none.
static void what_is_kept_from_tick_to_tick_changes_no_bit_of_a_net(void **state) {
    (void)state;
    for (int is_dragged = 0; is_dragged < 2; is_dragged++) {
        PhysicsSettings settings = rig_settings();
        settings.pool = task_pool_create(3);
        settings.always_shares = true;
        Rig kept = rig_with_hanging_net(settings, (float)is_dragged);
        for (int tick = 0; tick < 36; tick++) {
            Buffer saved = {0};
            physics_save(kept.world, &saved);
            Rig fresh = rig_with_hanging_net(rig_settings(), (float)is_dragged);
            assert_true(physics_load(fresh.world, &(Cursor){.data = saved.data, .size = saved.size}, NULL));
            rig_run(&kept, 1);
            rig_run(&fresh, 1);
            assert_int_equal(physics_hash(kept.world), physics_hash(fresh.world));
            physics_destroy(fresh.world);
            buffer_free(&saved);
        }
        assert_true(kept.event_counts[PHYSICS_TOUCH] >= 8);
        physics_destroy(kept.world);
        task_pool_destroy(settings.pool);
    }
}

// A ball rebounds from a wall into a resting crate, which was too far to be in its island as the tick began.
static void a_rebound_within_a_tick_moves_what_it_reaches(void **state) {
    (void)state;
    Rig rig = rig_without_gravity();
    rig_add_box(&rig, vec3_make(1, 10, 10), 0, pose_at(0.61F, 0, 0));
    PhysicsBody elastic = rig_body(collider_sphere(0.1F), 1);
    elastic.restitution = 1;
    uint32_t ball = rig_add(&rig, elastic, pose_identity());
    uint32_t other = rig_add_ball(&rig, 0.1F, 1, pose_at(-0.3F, 0, 0));
    rig_set_velocity(&rig, ball, 20, 0, 0);
    rig_set_velocity(&rig, other, -0.01F, 0, 0);
    rig_run(&rig, 1);
    expect_near(rig_state(&rig, other).velocity.x, -20, 0.01);
    expect_near(rig_state(&rig, ball).velocity.x, -0.01, 0.01);
    physics_destroy(rig.world);
}

static Rig rig_with_coincident_boxes(int count, uint32_t mask) {
    Rig rig = rig_without_gravity();
    Collider *cube = collider_box(vec3_make(1, 1, 1));
    for (int i = 0; i < count; i++) {
        PhysicsBody body = rig_body(collider_retain(cube), 1);
        body.mask = mask;
        rig_add(&rig, body, pose_identity());
    }
    collider_release(cube);
    return rig;
}

static void too_many_pairs_halt_a_world(void **state) {
    (void)state;
    enum {
        BOXES = 1000
    };
    Rig rig = rig_with_coincident_boxes(BOXES, UINT32_MAX);
    physics_step(rig.world);
    assert_true(physics_is_overcrowded(rig.world));
    // The first n boxes make n (n - 1) / 2 pairs.
    size_t culprit = physics_halted_body(rig.world);
    assert_true(culprit * (culprit - 1) / 2 > physics_pair_limit(BOXES));
    assert_true((culprit - 1) * (culprit - 2) / 2 <= physics_pair_limit(BOXES));
    assert_true(physics_counts(rig.world).pairs <= physics_pair_limit(BOXES) + 1);
    physics_destroy(rig.world);

    rig = rig_with_coincident_boxes(BOXES, 0);
    rig_run(&rig, 1);
    assert_false(physics_is_overcrowded(rig.world));
    physics_destroy(rig.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hanging_net_reports_its_weight),
        cmocka_unit_test(substeps_and_iterations_close_a_swinging_net),
        cmocka_unit_test(a_heap_of_figures_keeps_its_joints_and_limits),
        cmocka_unit_test(a_figure_that_lands_hard_neither_sinks_nor_comes_apart),
        cmocka_unit_test(a_flailing_figure_keeps_its_momentum),
        cmocka_unit_test(threads_widths_and_restores_change_no_bit_of_a_crowd),
        cmocka_unit_test(threads_change_no_bit_of_a_heap_whose_ids_are_scattered),
        cmocka_unit_test(what_is_kept_from_tick_to_tick_changes_no_bit_of_a_net),
        cmocka_unit_test(a_rebound_within_a_tick_moves_what_it_reaches),
        cmocka_unit_test(too_many_pairs_halt_a_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
