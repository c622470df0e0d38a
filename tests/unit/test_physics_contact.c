// Resting, stacking, meshes, fast bodies, sensors and sleep.
#include "sim/math/random.h"
#include "tests/unit/support/rig.h"

static const Vec3 METRE = {1, 1, 1};

enum {
    FLOOR_KINDS = 5,
    SOLID_KINDS = 7
};

// Each has its top at z = 0.
static void add_floor(Rig *rig, int kind) {
    static const float LEVEL[21 * 21] = {0};
    Collider *floors[FLOOR_KINDS] = {collider_plane(), grid_mesh(40, 20, NULL),
                                     collider_heightfield(LEVEL, 21, 21, 20, 20, NULL),
                                     collider_box(vec3_make(200, 200, 200)), cube_hull(200)};
    rig_add(rig, rig_body(collider_retain(floors[kind]), 0), pose_at(0, 0, kind < 3 ? 0 : -100));
    for (int i = 0; i < FLOOR_KINDS; i++) {
        collider_release(floors[i]);
    }
}

// Each is `size` high, about its origin.
static Collider *make_solid(int kind, float size) {
    switch (kind) {
    case 0:
        return collider_box(vec3_make(size, size, size));
    case 1:
        return cube_hull(size);
    case 2:
        return collider_sphere(size / 2);
    case 3:
        return collider_cylinder(size / 2, size);
    case 4:
        return collider_cone(size / 2, size);
    default: {
        Collider *part =
            kind == 5 ? collider_capsule(size / 2, 2 * size) : collider_cylinder(size / 2, 2 * size);
        Collider *lying =
            collider_compound(&(ColliderChild){part, {{0, 0, 0}, quat_from_euler(PI / 2, 0, 0.3)}}, 1, NULL);
        collider_release(part);
        return lying;
    }
    }
}

static void every_solid_rests_on_every_floor(void **state) {
    (void)state;
    const float sizes[] = {0.02F, 1};
    for (int floor = 0; floor < FLOOR_KINDS; floor++) {
        for (int solid = 0; solid < 2 * SOLID_KINDS; solid++) {
            float size = sizes[solid / SOLID_KINDS];
            Rig rig = rig_create(rig_settings());
            add_floor(&rig, floor);
            uint32_t body =
                rig_add(&rig, rig_body(make_solid(solid % SOLID_KINDS, size), 1), pose_at(1, 2, size));
            rig_run(&rig, 120);
            Vec3 error = vec3_sub(rig_position(&rig, body), vec3_make(1, 2, size / 2));
            if (fabsf(error.z) > 3e-4F || vec3_length(error) > 0.01F * size + 3e-4F ||
                !rig_state(&rig, body).sleeping) {
                fail_msg("solid %d on floor %d is off by %g %g %g", solid, floor, error.x, error.y, error.z);
            }
            physics_destroy(rig.world);
        }
    }
}

static void tumbled_solids_come_to_rest_on_the_surface(void **state) {
    (void)state;
    Random random = random_stream(1, "tumble");
    for (int floor = 0; floor < FLOOR_KINDS; floor++) {
        for (int solid = 0; solid < 2 * SOLID_KINDS; solid++) {
            float size = solid < SOLID_KINDS ? 0.02F : 0.5F;
            Rig rig = rig_create(rig_settings());
            add_floor(&rig, floor);
            PhysicsBody body = rig_body(make_solid(solid % SOLID_KINDS, size), 1);
            body.rolling_friction = body.spinning_friction = size / 50;
            uint32_t id = rig_add(&rig, body, (Pose){{0, 0, 3 * size}, random_rotation(&random)});
            rig_run(&rig, 600);
            Contact gap = {.distance = INFINITY};
            physics_overlap(rig.world, body.collider, rig_state(&rig, id).pose, 0.01F,
                            &(QueryFilter){.ignore = id}, keep_deepest, &gap);
            if (fabsf(gap.distance) > 5e-4F || !rig_state(&rig, id).sleeping) {
                fail_msg("solid %d on floor %d has a gap of %g, and spins at %g", solid, floor, gap.distance,
                         vec3_length(rig_state(&rig, id).angular_velocity));
            }
            physics_destroy(rig.world);
        }
    }
}

static void expect_tower_to_stand(int solid, int height, int substeps) {
    PhysicsSettings settings = rig_settings();
    settings.sleep = false;
    settings.substeps = substeps;

    Rig rig = rig_create(settings);
    add_floor(&rig, 0);
    for (int i = 0; i < height; i++) {
        Pose pose = {{0.01F * (float)(i % 2), 0, 0.5F + (float)i}, quat_from_euler(0, 0, 0.05 * i)};
        rig_add(&rig, rig_body(make_solid(solid, 1), 1), pose);
    }
    rig_run(&rig, 1200);
    Vec3 top = rig_position(&rig, rig.last_body);
    expect_near(hypot(top.x - 0.01, top.y), 0, 0.01);
    expect_near(top.z, height - 0.5, 3e-4 * height);
    expect_near(vec3_length(rig_state(&rig, rig.last_body).velocity), 0, 0.005);
    physics_destroy(rig.world);
}

static void towers_stand_with_sleep_off(void **state) {
    (void)state;
    expect_tower_to_stand(0, 10, 4);
    expect_tower_to_stand(1, 10, 4);
    expect_tower_to_stand(3, 10, 4);
    expect_tower_to_stand(0, 20, 4);
    expect_tower_to_stand(0, 10, 1);
}

static void a_light_box_bears_a_heavy_one(void **state) {
    (void)state;
    Rig rig = rig_with_ground();
    rig_add_box(&rig, METRE, 1, pose_at(0, 0, 0.5F));
    uint32_t heavy = rig_add_box(&rig, METRE, 1000, pose_at(0, 0, 1.5F));
    rig_run(&rig, 300);
    expect_near(vec3_length(vec3_sub(rig_position(&rig, heavy), vec3_make(0, 0, 1.5F))), 0, 0.002);
    assert_true(rig_state(&rig, heavy).sleeping);
    physics_destroy(rig.world);
}

static void overlap_is_removed_without_giving_speed(void **state) {
    (void)state;
    for (int solid = 0; solid < SOLID_KINDS; solid++) {
        Rig rig = rig_without_gravity();
        rig_add(&rig, rig_body(make_solid(solid, 1), 1), pose_identity());
        rig_add(&rig, rig_body(make_solid(solid, 1), 1), pose_identity());
        rig_run(&rig, 120);
        Contact deepest = {0};
        physics_penetrations(rig.world, 1e-3F, keep_deepest, &deepest);
        expect_near(deepest.distance, 0, 0);
        expect_near(vec3_length(rig_state(&rig, 1).velocity), 0, 1e-6);
        physics_destroy(rig.world);
    }
}

static void a_heap_of_all_sizes_gains_no_energy(void **state) {
    (void)state;
    enum {
        BODIES = 2 * SOLID_KINDS
    };
    for (int floor = 0; floor < FLOOR_KINDS; floor++) {
        Random random = random_stream(floor, "heap");
        Rig rig = rig_create(rig_settings());
        add_floor(&rig, floor);
        MassProperties masses[BODIES];
        for (int i = 0; i < BODIES; i++) {
            float size = random_between(&random, 0.15F, 1);
            PhysicsBody body = rig_body(make_solid(i % SOLID_KINDS, size), 1000 * size * size * size);
            body.restitution = i % 3 ? 0 : 0.5F;
            masses[i] = body.mass;
            rig_add(
                &rig, body,
                (Pose){{random_between(&random, 0, 0.3F), 0, 2 + 3 * (float)i}, random_rotation(&random)});
        }
        double least = INFINITY;
        for (int tick = 0; tick < 300; tick++) {
            rig_run(&rig, 1);
            double energy = 0;
            double weight = 0;
            for (uint32_t i = 0; i < BODIES; i++) {
                weight += masses[i].mass * GRAVITY;
                energy +=
                    rig_kinetic_energy(&rig, i + 2, &masses[i]) +
                    masses[i].mass * GRAVITY * pose_apply(rig_state(&rig, i + 2).pose, masses[i].center).z;
            }
            // As a height of the whole heap: removing overlap may lift it a little.
            expect_near(fmax(energy - least, 0) / weight, 0, 0.02);
            least = fmin(least, energy);
        }
        physics_destroy(rig.world);
    }
}

static float bowl(float x, float y) {
    return (x * x + y * y) / 4;
}

static void a_ball_reaches_the_bottom_of_a_mesh_bowl(void **state) {
    (void)state;
    Rig rig = rig_create(rig_settings());
    rig_add(&rig, rig_body(grid_mesh(40, 6, bowl), 0), pose_identity());
    PhysicsBody body = rig_body(collider_sphere(0.2F), 1);
    body.linear_damping = 1;
    uint32_t ball = rig_add(&rig, body, pose_at(2, 0.7F, 2));
    rig_run(&rig, 1200);
    expect_near(vec3_length(vec3_sub(rig_position(&rig, ball), vec3_make(0, 0, 0.2F))), 0, 0.02);
    physics_destroy(rig.world);
}

static void expect_smooth_slide(Rig *rig, int solid, float speed) {
    PhysicsBody body = rig_body(make_solid(solid, 0.4F), 1);
    body.friction = 0;
    body.ccd = speed > 20;
    uint32_t id = rig_add(rig, body, pose_at(-8, -3, 0.1999F));
    rig_set_velocity(rig, id, speed, 0.37F * speed, 0);
    for (int tick = 0; tick < (int)(60 * 15 / speed); tick++) {
        rig_run(rig, 1);
        Vec3 change = vec3_sub(rig_state(rig, id).velocity, vec3_make(speed, 0.37F * speed, 0));
        float lag = -8 + speed * TICK * (float)(tick + 1) - rig_position(rig, id).x;
        if (vec3_length(change) > 0.03F || fabsf(lag) > 0.01F ||
            fabsf(rig_position(rig, id).z - 0.2F) > 5e-4F) {
            fail_msg("solid %d at %g m/s caught at tick %d: %g %g %g", solid, speed, tick, change.x, change.y,
                     change.z);
        }
    }
    physics_destroy(rig->world);
}

static void nothing_catches_on_inner_edges_or_between_tiles(void **state) {
    (void)state;
    const float speeds[] = {2, 15, 100};
    for (int i = 0; i < 3 * SOLID_KINDS; i++) {
        for (int floor = 1; floor <= 2; floor++) {
            Rig rig = rig_create(rig_settings());
            add_floor(&rig, floor);
            expect_smooth_slide(&rig, i % SOLID_KINDS, speeds[i / SOLID_KINDS]);
        }
        Rig tiled = rig_create(rig_settings());
        for (int tile = -9; tile <= 9; tile++) {
            rig_add_box(&tiled, vec3_make(1, 20, 1), 0, pose_at((float)tile, 0, -0.5F));
        }
        expect_smooth_slide(&tiled, i % SOLID_KINDS, speeds[i / SOLID_KINDS]);
    }
}

static void ccd_stops_bullets_at_thin_walls(void **state) {
    (void)state;
    for (int shot = 0; shot < 20 * 3 * 2; shot++) {
        Rig rig = rig_without_gravity();
        int wall = shot / 20 % 3;
        Collider *collider = wall == 0 ? grid_mesh(4, 4, NULL) : collider_box(vec3_make(4, 4, 0.01F));
        rig_add(&rig, rig_body(collider, wall == 2 ? 1000 : 0), pose_identity());
        PhysicsBody body = rig_body(make_solid(shot < 60 ? 2 : 0, 0.02F), 0.01F);
        body.ccd = true;
        body.restitution = shot % 2 ? 0.5F : 0;
        uint32_t bullet = rig_add(&rig, body, pose_at(0.1F, 0, 2 + 0.0417F * (float)(shot % 20)));
        rig_set_velocity(&rig, bullet, 3, 1, -200);
        rig_run(&rig, 10);
        assert_true(rig_position(&rig, bullet).z > rig_position(&rig, 1).z);
        assert_true(rig.event_counts[PHYSICS_TOUCH] > 0);
        if (shot < 60) {
            expect_near(rig_state(&rig, bullet).velocity.z, 200 * body.restitution, 0.1);
        }
        physics_destroy(rig.world);
    }
}

static void bullets_with_ccd_meet_head_on(void **state) {
    (void)state;
    for (int shot = 0; shot < 20; shot++) {
        Rig rig = rig_without_gravity();
        for (int side = -1; side <= 1; side += 2) {
            PhysicsBody body = rig_body(collider_sphere(0.01F), 1);
            body.ccd = true;
            rig_add(&rig, body, pose_at((float)side * (2 + 0.0417F * (float)shot), 0, 0));
            rig_set_velocity(&rig, rig.last_body, (float)side * -200, 0, 0);
        }
        rig_run(&rig, 5);
        expect_near(rig_position(&rig, 1).x, -0.01, 1e-3);
        physics_destroy(rig.world);
    }
}

static void a_near_miss_changes_nothing(void **state) {
    (void)state;
    for (int shot = 0; shot < 20; shot++) {
        Rig rig = rig_without_gravity();
        rig_add_box(&rig, METRE, 0, pose_identity());
        uint32_t ball = rig_add_ball(&rig, 0.05F, 1, pose_at(-2 - 0.005F * (float)shot, 0, 0.552F));
        rig_set_velocity(&rig, ball, 20, 0, 0);
        rig_run(&rig, 20);
        expect_near(rig_state(&rig, ball).velocity.z, 0, 0);
        physics_destroy(rig.world);
    }
}

static uint32_t add_sensor(Rig *rig, Collider *collider, Pose pose) {
    PhysicsBody body = rig_body(collider, 0);
    body.sensor = true;
    return rig_add(rig, body, pose);
}

static void a_sleeper_enters_and_leaves_a_sensor_once(void **state) {
    (void)state;
    Rig rig = rig_with_ground();
    uint32_t box = rig_add_box(&rig, METRE, 1, pose_at(0, 0, 4));
    uint32_t sensor = add_sensor(&rig, collider_sphere(2), pose_identity());
    while (rig.event_counts[PHYSICS_ENTER] == 0) {
        expect_near(rig_position(&rig, box).z, 3.25, 0.751);
        rig_run(&rig, 1);
    }
    assert_int_equal(physics_events(rig.world).items[0].a, sensor);
    rig_run(&rig, 120);
    assert_true(rig_state(&rig, box).sleeping && physics_touching(rig.world, box, sensor));
    physics_apply_impulse(rig.world, box, vec3_make(6, 0, 0), NULL);
    rig_run(&rig, 240);
    const int expected[] = {[PHYSICS_TOUCH] = 1,
                            [PHYSICS_ENTER] = 1,
                            [PHYSICS_EXIT] = 1,
                            [PHYSICS_SLEEP] = 2,
                            [PHYSICS_WAKE] = 1};
    assert_memory_equal(rig.event_counts, expected, sizeof expected);
    physics_destroy(rig.world);
}

static void a_sensor_goes_by_its_true_shape(void **state) {
    (void)state;
    Rig rig = rig_without_gravity();
    uint32_t sensor = add_sensor(&rig, collider_sphere(2), pose_identity());
    uint32_t ball = rig_add_ball(&rig, 0.2F, 1, pose_at(1.7F, 1.7F, 1.7F));
    rig_run(&rig, 60);
    assert_int_equal(rig.event_counts[PHYSICS_ENTER], 0);
    physics_set_pose(rig.world, sensor, pose_at(1, 1, 1));
    rig_run(&rig, 1);
    assert_int_equal(rig.event_counts[PHYSICS_ENTER], 1);
    assert_true(rig_state(&rig, ball).sleeping);
    physics_remove_body(rig.world, ball);
    rig_run(&rig, 1);
    assert_int_equal(rig.event_counts[PHYSICS_EXIT], 1);
    physics_destroy(rig.world);
}

static void a_bullet_with_ccd_is_seen_by_a_thin_sensor(void **state) {
    (void)state;
    for (int shot = 0; shot < 20; shot++) {
        Rig rig = rig_without_gravity();
        add_sensor(&rig, collider_box(vec3_make(0.01F, 4, 4)), pose_identity());
        rig_add_box(&rig, vec3_make(0.01F, 4, 4), 0, pose_at(0.1F, 0, 0));
        add_sensor(&rig, collider_box(vec3_make(0.01F, 4, 4)), pose_at(0.2F, 0, 0));
        PhysicsBody body = rig_body(collider_sphere(0.01F), 1);
        body.ccd = true;
        uint32_t bullet = rig_add(&rig, body, pose_at(-3 - 0.0417F * (float)shot, 0, 0));
        rig_set_velocity(&rig, bullet, 200, 0, 0);
        rig_run(&rig, 5);
        assert_int_equal(rig.event_counts[PHYSICS_ENTER], 1);
        assert_int_equal(rig.event_counts[PHYSICS_EXIT], 1);
        physics_destroy(rig.world);
    }
}

static void sleepers_cost_nothing_until_their_support_goes(void **state) {
    (void)state;
    Rig rig = rig_with_ground();
    uint32_t shelf = rig_add_box(&rig, METRE, 0, pose_at(0, 0, 2.5F));
    rig_add_box(&rig, METRE, 1, pose_at(0, 0, 3.5F));
    uint32_t top = rig_add_box(&rig, METRE, 1, pose_at(0, 0, 4.5F));
    rig_run(&rig, 60);
    assert_int_equal(physics_take_changes(rig.world).body_count, 4);
    Hash hash = physics_hash(rig.world);
    rig_run(&rig, 1);
    assert_int_equal(physics_take_changes(rig.world).body_count, 0);
    assert_int_equal(physics_hash(rig.world), hash);
    physics_remove_body(rig.world, shelf);
    assert_false(rig_state(&rig, top).sleeping);
    rig_run(&rig, 240);
    expect_near(rig_position(&rig, top).z, 1.5, 0.002);
    physics_destroy(rig.world);
}

static void groups_choose_what_collides(void **state) {
    (void)state;
    Rig rig = rig_with_ground();
    PhysicsBody body = rig_body(collider_sphere(0.5F), 1);
    uint32_t ball = rig_add(&rig, body, pose_at(0, 0, 0.5F));
    rig_run(&rig, 60);
    body.mask = 2;
    physics_replace_body(rig.world, ball, &body);
    rig_run(&rig, 60);
    expect_near(rig_state(&rig, ball).velocity.z, -GRAVITY, 1e-3);
    assert_int_equal(rig.event_counts[PHYSICS_PART], 1);
    physics_destroy(rig.world);
}

static void add_impulse(void *context, const Contact *contact) {
    Vec3 *total = context;
    *total = vec3_add(*total, vec3_scale(contact->normal, contact->impulse));
}

static void contact_impulses_account_for_each_change_of_momentum(void **state) {
    (void)state;
    Rig rig = rig_with_ground();
    PhysicsBody body = rig_body(collider_box(METRE), 3);
    body.restitution = 0.6F;
    uint32_t box = rig_add(&rig, body, (Pose){{0, 0, 3}, quat_from_euler(0.2, 0.1, 0)});
    Vec3 total = {0};
    for (int tick = 0; tick < 400; tick++) {
        float before = rig_state(&rig, box).velocity.z;
        rig_run(&rig, 1);
        total = vec3_make(0, 0, 0);
        physics_contacts(rig.world, 0, add_impulse, &total);
        expect_near(total.z, 3 * (rig_state(&rig, box).velocity.z - before + GRAVITY * TICK), 2e-3);
    }
    assert_true(rig_state(&rig, box).sleeping);
    physics_destroy(rig.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_solid_rests_on_every_floor),
        cmocka_unit_test(tumbled_solids_come_to_rest_on_the_surface),
        cmocka_unit_test(towers_stand_with_sleep_off),
        cmocka_unit_test(a_light_box_bears_a_heavy_one),
        cmocka_unit_test(overlap_is_removed_without_giving_speed),
        cmocka_unit_test(a_heap_of_all_sizes_gains_no_energy),
        cmocka_unit_test(a_ball_reaches_the_bottom_of_a_mesh_bowl),
        cmocka_unit_test(nothing_catches_on_inner_edges_or_between_tiles),
        cmocka_unit_test(ccd_stops_bullets_at_thin_walls),
        cmocka_unit_test(bullets_with_ccd_meet_head_on),
        cmocka_unit_test(a_near_miss_changes_nothing),
        cmocka_unit_test(a_sleeper_enters_and_leaves_a_sensor_once),
        cmocka_unit_test(a_sensor_goes_by_its_true_shape),
        cmocka_unit_test(a_bullet_with_ccd_is_seen_by_a_thin_sensor),
        cmocka_unit_test(sleepers_cost_nothing_until_their_support_goes),
        cmocka_unit_test(groups_choose_what_collides),
        cmocka_unit_test(contact_impulses_account_for_each_change_of_momentum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
