// What a recording holds, and so what a stranger's recording may hold anything in place of.
#include "replay/packed_rows.h"
#include "sim/formats/checkpoint.h"
#include "sim/formats/snapshot_codec.h"
#include "sim/world/annotations.h"
#include "tests/fuzz/fuzz.h"

enum {
    SEED_TICKS = 12
};

// The checksum at the end is no defence, since anybody can compute it. So the input goes without.
static void run_checkpoint(const Buffer *input) {
    Buffer checkpoint = {0};
    buffer_append(&checkpoint, input->data, input->size);
    buffer_put_u64(&checkpoint, hash_bytes(0, input->data, input->size));
    Error error = {0};
    World *world = world_restore(fixture_scene(), checkpoint.data, checkpoint.size, NULL, &error);
    if (expect_verdict(world, &error)) {
        exercise_world(world);
        world_destroy(world);
    }
    buffer_free(&checkpoint);
}

static void make_checkpoints(Seeds *seeds) {
    World *world = fixture_world();
    for (int i = 0; i < SEED_TICKS; i++) {
        if (i % 4 == 0) {
            Buffer checkpoint = {0};
            world_save(world, &checkpoint);
            seeds_add(seeds, checkpoint.data, checkpoint.size - sizeof(Hash));
            buffer_free(&checkpoint);
        }
        ASSERT(world_step(world, NULL));
    }
    world_destroy(world);
}

// The input is a chain: a key frame, and then the changes from each frame to the next.
static void run_poses(const Buffer *input) {
    Cursor cursor = {input->data, input->size};
    const Snapshot *previous = NULL;
    do {
        Error error = {0};
        const Snapshot *snapshot = snapshot_decode(&cursor, fixture_scene(), previous, &error);
        if (expect_verdict(snapshot, &error)) {
            exercise_snapshot(snapshot);
            snapshot_release(previous ? snapshot_interpolate(previous, snapshot, 0.5F) : NULL);
        }
        snapshot_release(previous);
        previous = snapshot;
    } while (previous);
}

static void annotate(World *world) {
    Annotations *annotations = world_annotations(world);
    DebugLine line = {.to = {0, 0, 1}, .color = 0xFF00FF};
    ASSERT(annotations_watch(annotations, "score", 3, NULL) &&
           annotations_add_line(annotations, line, world_tick(world), 2, NULL) &&
           annotations_add_text(annotations, &line.to, "words", line.color, world_tick(world), 2, NULL));
}

static void make_pose_chain(Seeds *seeds) {
    World *world = fixture_world();
    annotate(world);
    const Snapshot *previous = NULL;
    Buffer chain = {0};
    for (int i = 0; i < 3; i++) {
        const Snapshot *snapshot = world_snapshot(world, 0);
        snapshot_encode(snapshot, previous, &chain);
        seeds_add(seeds, chain.data, chain.size);
        snapshot_release(previous);
        previous = snapshot;
        ASSERT(world_step(world, NULL) && world_step(world, NULL));
    }
    snapshot_release(previous);
    buffer_free(&chain);
    world_destroy(world);
}

static Database *open_table(void) {
    Database *database = database_open(NULL, "the table", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL);
    database_script(database, "BEGIN; CREATE TABLE item (a, b, c)");
    return database;
}

static bool unpack_items(const Buffer *block, Database *database) {
    return rows_unpack(block, database, "INSERT INTO item VALUES (?, ?, ?)", 3) &&
           database_check(database, NULL);
}

static Buffer pack_items(Database *database) {
    Buffer block = {0};
    rows_pack(database, QUERY(database, "SELECT * FROM item"), &block);
    return block;
}

// The input is a block of a baseline. The rows that it gives must come through another packing unchanged.
static void run_packed_rows(const Buffer *input) {
    Database *first = open_table(), *second = open_table();
    if (unpack_items(input, first)) {
        Buffer block = pack_items(first);
        ASSERT(unpack_items(&block, second));
        Buffer again = pack_items(second);
        ASSERT(again.size == block.size && memcmp(again.data, block.data, block.size) == 0);
        buffer_free(&block);
        buffer_free(&again);
    }
    database_close(first);
    database_close(second);
}

static void make_packed_rows(Seeds *seeds) {
    Database *database = open_table();
    database_script(database, "INSERT INTO item VALUES (7, 'text', x'00ff'), (-9, NULL, 0.1), ('', x'', 3)");
    ARRAY_PUSH(seeds, pack_items(database));
    database_close(database);
}

const FuzzTarget state_targets[] = {
    {"checkpoint", run_checkpoint, .make_seeds = make_checkpoints},
    {"poses", run_poses, .make_seeds = make_pose_chain},
    {"packed_rows", run_packed_rows, .make_seeds = make_packed_rows},
    {0},
};
