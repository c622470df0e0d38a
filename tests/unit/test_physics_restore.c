// Seeded worlds with every feature, edited at random as they run. A copy restored at any tick, or run on
// other threads or other vector units, must show the same bits.
#include <string.h>

#include "sim/physics/kinematics.h"
#include "tests/unit/support/zoo.h"

enum {
    TICKS = 240,
    FOLLOWED_TICKS = 8
};

static void hash_contact(void *context, const Contact *contact) {
    *(Hash *)context = hash_bytes(*(Hash *)context, contact, sizeof *contact);
}

static Hash observe_robot(const Zoo *zoo, uint32_t base, Hash hash) {
    struct {
        double positions[7 * ZOO_LINKS], velocities[6 * ZOO_LINKS];
        PhysicsActuatorState actuators[ZOO_ACTUATORS];
        PhysicsTendonState tendon;
        LinkAcceleration acceleration;
    } seen;
    memset(&seen, 0, sizeof seen);
    physics_get_configuration(zoo->world, base, seen.positions, seen.velocities);
    for (size_t i = 0; i < ZOO_ACTUATORS; i++) {
        seen.actuators[i] = physics_actuator_state(zoo->world, base, i);
    }
    seen.tendon = physics_tendon_state(zoo->world, base, 0);
    seen.acceleration = physics_link_acceleration(zoo->world, base + ZOO_LINKS - 1);
    return hash_bytes(hash, &seen, sizeof seen);
}

// All that a caller can see but the events.
static Hash observe(const Zoo *zoo) {
    Hash hash = physics_hash(zoo->world);
    physics_contacts(zoo->world, 0, hash_contact, &hash);
    physics_overlap(zoo->world, zoo_solids[2], pose_at(0.5F, 0, 0.5F), 0.5F, NULL, hash_contact, &hash);
    Hit hits[2] = {0};
    physics_raycast(zoo->world, vec3_make(-9, 0.1F, 0.6F), vec3_make(9, 0, 0), NULL, &hits[0]);
    physics_sweep(zoo->world, zoo_solids[1], pose_at(0, -9, 0.5F), vec3_make(0, 9, 0.3F), NULL, &hits[1]);
    for (uint32_t id = 1; id <= zoo->last_body; id++) {
        if (zoo->bodies[id].exists) {
            PhysicsBodyState state = physics_body_state(zoo->world, id);
            hash = hash_bytes(hash + state.sleeping, &state, offsetof(PhysicsBodyState, sleeping));
            hash = zoo->bodies[id].link_index == 0 ? observe_robot(zoo, id, hash) : hash;
        }
    }
    for (uint32_t id = 1; id <= zoo->last_joint; id++) {
        if (zoo->joint_kinds[id] != NO_JOINT) {
            PhysicsJointState state = physics_joint_state(zoo->world, id);
            hash = hash_bytes(hash + state.broken, &state, offsetof(PhysicsJointState, broken));
        }
    }
    return hash_bytes(hash, hits, sizeof hits);
}

static Hash hash_step(const Zoo *zoo) {
    PhysicsEvents events = physics_events(zoo->world);
    return hash_bytes(physics_hash(zoo->world), events.items, events.count * sizeof *events.items);
}

// Each copy is followed for some ticks, and the first of every 60 to the end.
static void check_restores(uint64_t seed, int *event_counts) {
    Zoo *original = zoo_create(seed, rig_settings(), 14);
    Zoo *copies[TICKS] = {0};
    for (int tick = 0; tick < TICKS; tick++) {
        copies[tick] = zoo_restore(original);
        assert_int_equal(observe(copies[tick]), observe(original));
        zoo_step(original);
        for (int born = 0; born <= tick; born++) {
            if (born + FOLLOWED_TICKS > tick || born % 60 == 0) {
                zoo_step(copies[born]);
                if (hash_step(copies[born]) != hash_step(original)) {
                    fail_msg("seed %d: the copy made at tick %d differs at %d", (int)seed, born, tick + 1);
                }
            }
        }
        PhysicsEvents events = physics_events(original->world);
        for (size_t i = 0; i < events.count; i++) {
            event_counts[events.items[i].type]++;
        }
    }
    for (int born = 0; born < TICKS; born++) {
        zoo_destroy(copies[born]);
    }
    zoo_destroy(original);
}

static long count_seeds(long least) {
    const char *asked = getenv("ORRERY_TEST_SEEDS");
    return MAX(asked ? strtol(asked, NULL, 10) : 0, least);
}

static void a_copy_restored_at_any_tick_goes_on_alike(void **state) {
    (void)state;
    int event_counts[PHYSICS_BREAK + 1] = {0};
    // Fewer than three do not give every kind of event.
    for (long seed = 1; seed <= count_seeds(3); seed++) {
        check_restores(seed, event_counts);
    }
    for (size_t type = 0; type < COUNT_OF(event_counts); type++) {
        assert_true(event_counts[type] > 0);
    }
}

// What a caller knows who only ever takes the changes.
typedef struct Mirror {
    PhysicsBodyState bodies[ZOO_MOST_IDS];
    PhysicsJointState joints[ZOO_MOST_IDS];
} Mirror;

static void note_joint(void *known, const PhysicsJointChange *change) {
    ((Mirror *)known)->joints[change->id] = change->state;
}

static void check_changes(const Zoo *zoo, Mirror *known) {
    PhysicsChanges changes = physics_take_changes(zoo->world);
    for (size_t i = 0; i < changes.body_count; i++) {
        assert_true(zoo->bodies[changes.bodies[i].id].exists);
        known->bodies[changes.bodies[i].id] = changes.bodies[i].state;
    }
    for (size_t i = 0; i < changes.joint_count; i++) {
        assert_int_not_equal(zoo->joint_kinds[changes.joints[i].id], NO_JOINT);
        known->joints[changes.joints[i].id] = changes.joints[i].state;
    }
    for (uint32_t id = 1; id <= zoo->last_body; id++) {
        if (zoo->bodies[id].exists) {
            PhysicsBodyState now = physics_body_state(zoo->world, id);
            assert_memory_equal(&now, &known->bodies[id], offsetof(PhysicsBodyState, sleeping));
            assert_int_equal(now.sleeping, known->bodies[id].sleeping);
        }
    }
    for (uint32_t id = 1; id <= zoo->last_joint; id++) {
        if (zoo->joint_kinds[id] != NO_JOINT) {
            PhysicsJointState now = physics_joint_state(zoo->world, id);
            assert_memory_equal(&now, &known->joints[id], offsetof(PhysicsJointState, broken));
            assert_int_equal(now.broken, known->joints[id].broken);
        }
    }
    changes = physics_take_changes(zoo->world);
    assert_int_equal(changes.body_count + changes.joint_count, 0);
}

// With the even seeds, edits and steps pile up before the changes are taken.
static void bodies_and_joints_change_only_when_they_are_listed(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 8; seed++) {
        Zoo *zoo = zoo_create(seed, rig_settings(), 14);
        Mirror *known = NEW(Mirror);
        for (int turn = 0; turn < TICKS * 4 / 3; turn++) {
            if (random_below(&zoo->random, 4) == 0) {
                zoo_edit(zoo);
            } else if (random_below(&zoo->random, 2) == 0) {
                physics_step_showing(zoo->world, note_joint, known);
            } else {
                physics_step(zoo->world);
            }
            if (seed % 2 == 1 || random_below(&zoo->random, 3) == 0) {
                check_changes(zoo, known);
            }
        }
        free(known);
        zoo_destroy(zoo);
    }
}

static void check_threads(uint64_t seed, int threads, int bodies, int ticks) {
    PhysicsSettings settings = rig_settings();
    Zoo *plain = zoo_create(seed, settings, bodies);
    settings.pool = task_pool_create(threads);
    settings.avoid_avx2 = settings.always_shares = true;
    Zoo *other = zoo_create(seed, settings, bodies);
    Mirror *known = NEW(Mirror);
    for (int tick = 0; tick < ticks; tick++) {
        zoo_step(plain);
        zoo_step(other);
        check_changes(other, known);
        assert_int_equal(observe(other), observe(plain));
        assert_true(physics_counts(plain->world).contacts > (size_t)bodies * 5 / 12);
    }
    free(known);
    zoo_destroy(plain);
    zoo_destroy(other);
    task_pool_destroy(settings.pool);
}

// The longer runs go on until the bodies have been shared out anew.
static void threads_and_vector_width_change_no_bit(void **state) {
    (void)state;
    check_threads(1, 3, 1200, 10);
    for (long seed = 1; seed <= count_seeds(1); seed++) {
        check_threads(seed, seed % 4 == 0 ? 16 : 1 + (int)seed % 4, 300, 40);
    }
}

static void distant_bodies_change_no_bit(void **state) {
    (void)state;
    Rig rigs[2] = {rig_with_ground(), rig_with_ground()};
    for (int i = 0; i < 2; i++) {
        Random random = random_stream(1, "heap");
        for (int body = 0; body < 20 + 20 * i; body++) {
            PhysicsBody definition = rig_body(collider_retain(zoo_solids[body % ZOO_SOLIDS]), 1);
            definition.restitution = definition.rolling_friction = body < 20 ? 0 : 0.3F;
            rig_add(
                &rigs[i], definition,
                (Pose){{body < 20 ? 0 : 100, 0, 1 + 0.7F * (float)(body % 20)}, random_rotation(&random)});
        }
        rig_run(&rigs[i], 150);
    }
    for (uint32_t id = 2; id <= rigs[0].last_body; id++) {
        PhysicsBodyState states[2] = {rig_state(&rigs[0], id), rig_state(&rigs[1], id)};
        assert_memory_equal(&states[0], &states[1], offsetof(PhysicsBodyState, sleeping));
    }
    physics_destroy(rigs[0].world);
    physics_destroy(rigs[1].world);
}

static void a_damaged_checkpoint_is_refused_or_runs_safely(void **state) {
    (void)state;
    Zoo *original = zoo_create(2, rig_settings(), 10);
    for (int tick = 0; tick < 60; tick++) {
        zoo_step(original);
    }
    Buffer saved = {0};
    physics_save(original->world, &saved);
    Random random = random_stream(1, "damage");
    for (int attempt = 0; attempt < 600; attempt++) {
        char *bytes = memory_copy(saved.data, saved.size);
        size_t place = random_below(&random, saved.size);
        bool cut_short = attempt % 8 == 0;
        bytes[place] = (char)random_u64(&random);
        Zoo *copy = zoo_rebuild(original);
        Error error = {0};
        if (physics_load(copy->world, &(Cursor){.data = bytes, .size = cut_short ? place : saved.size},
                         &error)) {
            assert_false(cut_short);
            physics_step(copy->world);
            observe(copy);
        } else {
            assert_non_null(strstr(error.message, "checkpoint"));
        }
        zoo_destroy(copy);
        free(bytes);
    }
    buffer_free(&saved);
    zoo_destroy(original);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_restored_at_any_tick_goes_on_alike),
        cmocka_unit_test(bodies_and_joints_change_only_when_they_are_listed),
        cmocka_unit_test(threads_and_vector_width_change_no_bit),
        cmocka_unit_test(distant_bodies_change_no_bit),
        cmocka_unit_test(a_damaged_checkpoint_is_refused_or_runs_safely),
    };
    return cmocka_run_group_tests(tests, zoo_make_colliders, zoo_free_colliders);
}
