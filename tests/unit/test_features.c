// A feature that a program registers, with a scene key, a command, state and published data.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sim/formats/checkpoint.h"
#include "sim/formats/command_batch.h"
#include "sim/formats/registry.h"
#include "sim/formats/snapshot_codec.h"

static const FeatureDataType count_data = {"count", 3, sizeof(uint32_t)};

static bool read_counter(JsonReader *reader, json_t *object, const Scene *scene, const void **definition) {
    (void)reader, (void)scene;
    *definition = json_object_get(object, "counter");
    return true;
}

static void *create_counter(World *world, const void *definition, bool restoring) {
    (void)world, (void)restoring;
    return definition ? NEW(uint32_t) : NULL;
}

static void count_step(World *world, void *count) {
    (void)world;
    ++*(uint32_t *)count;
}

static void save_counter(const void *count, Buffer *out) {
    buffer_put_u32(out, *(const uint32_t *)count);
}

static void load_counter(World *world, void *count, Cursor *cursor) {
    (void)world;
    *(uint32_t *)count = cursor_u32(cursor);
}

static void publish_counter(const World *world, const void *count, unsigned flags, Snapshot *snapshot) {
    (void)world, (void)flags;
    snapshot_publish(snapshot, &count_data, count, 1);
}

static const Feature counter = {"counter",
                                create_counter,
                                free,
                                .after_step = count_step,
                                .save = save_counter,
                                .load = load_counter,
                                .publish = publish_counter};
static const Field counter_fields[] = {{"counter", FIELD_LATER}, {0}};
static const FeatureFormat counter_format = {&counter, &(Schema){"scene_counter", counter_fields},
                                             read_counter};

static void apply_bump(World *world, const Command *command, const Prepared *prepared) {
    (void)command, (void)prepared;
    *(uint32_t *)feature_state(world, &counter) += 100;
}

static const CommandType bump_type = {"bump", NULL, apply_bump};
static const CommandFormat bump_format = {{.tag = "bump", .size = sizeof(Command)}, &bump_type};

static World *open_and_step(const char *text, AssetLibrary *library) {
    const Scene *scene = scene_from_source(text, strlen(text), library, NULL);
    World *world = scene ? world_create(scene, NULL) : NULL;
    scene_release(scene);
    for (int tick = 0; world && tick < 5; tick++) {
        assert_true(world_step(world, NULL));
    }
    return world;
}

static void expect_count(const Snapshot *snapshot, uint32_t count) {
    List items = snapshot_find_data(snapshot, &count_data);
    assert_int_equal(items.count, 1);
    assert_memory_equal(items.items, &count, sizeof count);
    assert_int_equal(snapshot_find_data(snapshot, &(FeatureDataType){"count", 4, sizeof count}).count, 0);
    snapshot_release(snapshot);
}

static void test_a_registered_feature(void **state) {
    (void)state;
    static const char counting[] = "{\"counter\": true, \"commands\": [{\"op\": \"bump\", \"tick\": 2}]}";
    AssetLibrary *library = asset_library_create(&default_limits);
    Error error;
    World *earlier = open_and_step("{}", library);
    assert_null(open_and_step(counting, library));
    assert_true(feature_register(&counter_format, (const CommandFormat *[]){&bump_format, NULL}, &error));
    assert_false(feature_register(&counter_format, NULL, &error));
    assert_false(
        feature_register(&(FeatureFormat){&(Feature){"other"}, counter_format.scene_keys}, NULL, &error));

    World *idle = open_and_step("{}", library);
    World *world = open_and_step(counting, library);
    assert_null(feature_state(earlier, &counter));
    assert_int_equal(world_hash(idle), world_hash(earlier));
    assert_int_not_equal(world_hash(world), world_hash(earlier));

    Buffer poses = {0};
    const Snapshot *snapshot = world_snapshot(world, 0);
    snapshot_encode(snapshot, NULL, &poses);
    expect_count(snapshot_decode(&(Cursor){poses.data, poses.size}, snapshot->scene, NULL, &error), 105);
    assert_null(snapshot_decode(&(Cursor){poses.data, poses.size - 1}, snapshot->scene, NULL, &error));

    Buffer checkpoint = {0};
    world_save(world, &checkpoint);
    World *restored = world_restore(snapshot->scene, checkpoint.data, checkpoint.size, NULL, &error);
    assert_true(restored && world_step(restored, &error) && world_step(world, &error));
    assert_int_equal(world_hash(restored), world_hash(world));
    expect_count(world_snapshot(restored, 0), 106);
    expect_count(snapshot, 105);

    buffer_free(&poses);
    buffer_free(&checkpoint);
    world_destroy(restored);
    world_destroy(world);
    world_destroy(idle);
    world_destroy(earlier);
    asset_library_destroy(library);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_registered_feature)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
