#include "sim/formats/checkpoint.h"

#include "sim/formats/snapshot_codec.h"
#include "sim/world/restart.h"
#include "sim/world/world_state.h"

enum {
    CHECKPOINT_MAGIC = 0x4B43524F,
    CHECKPOINT_VERSION = 1
};

typedef struct Saving {
    const World *world;
    Buffer *checkpoint;
    const Snapshot *snapshot;
} Saving;

static void save(void *context) {
    Saving *saving = context;
    const World *world = saving->world;
    Buffer *checkpoint = saving->checkpoint;
    ASSERT(!world->is_edited && !world->halt_reason);
    size_t start = checkpoint->size;
    buffer_put_u32(checkpoint, CHECKPOINT_MAGIC);
    buffer_put_u32(checkpoint, CHECKPOINT_VERSION);
    saving->snapshot = world_snapshot(world, 0);
    snapshot_encode(saving->snapshot, NULL, checkpoint);
    world_save_state(world, checkpoint);
    buffer_put_u64(checkpoint, hash_bytes(0, checkpoint->data + start, checkpoint->size - start));
}

void world_save(const World *world, Buffer *checkpoint) {
    Saving saving = {world, checkpoint};
    save(&saving);
    snapshot_release(saving.snapshot);
}

bool world_try_save(const World *world, Buffer *checkpoint, Error *error) {
    Saving saving = {world, checkpoint};
    bool is_saved = attempt_run(save, &saving, NULL, error);
    snapshot_release(saving.snapshot);
    if (!is_saved) {
        buffer_free(checkpoint);
    }
    return is_saved;
}

static bool open_checkpoint(Cursor *cursor, Error *error) {
    if (cursor_u32(cursor) != CHECKPOINT_MAGIC || cursor->size < 2 * sizeof(uint32_t) + sizeof(Hash)) {
        return error_set(error, ERROR_INVALID, "this is not a checkpoint");
    }
    uint32_t version = cursor_u32(cursor);
    if (version != CHECKPOINT_VERSION) {
        return error_set(error, ERROR_INVALID, "the checkpoint is of format %u, and this Orrery reads %d",
                         version, CHECKPOINT_VERSION);
    }
    cursor->size -= sizeof(Hash);
    Hash checksum = cursor_u64(&(Cursor){cursor->data + cursor->size, sizeof(Hash)});
    return checksum == hash_bytes(0, cursor->data, cursor->size) || checkpoint_fail_damaged(error);
}

typedef struct Loading {
    World *world;
    const Snapshot *snapshot;
    Cursor *cursor;
    Error *error;
    bool is_loaded;
} Loading;

static void load_state(void *context) {
    Loading *loading = context;
    loading->is_loaded = world_load_state(loading->world, loading->snapshot, loading->cursor, loading->error);
}

World *world_restore(const Scene *scene, const void *checkpoint, size_t size, TaskPool *pool, Error *error) {
    Cursor cursor = {checkpoint, size};
    const Snapshot *snapshot =
        open_checkpoint(&cursor, error) ? snapshot_decode(&cursor, scene, NULL, error) : NULL;
    if (!snapshot) {
        return NULL;
    }
    World *world = world_create_empty(scene, pool);
    Loading loading = {world, snapshot, &cursor, error};
    if (!attempt_run(load_state, &loading, NULL, error) || !loading.is_loaded) {
        world_destroy(world);
        world = NULL;
    }
    snapshot_release(snapshot);
    return world;
}

World *world_restore_roughly(const Scene *scene, const void *checkpoint, size_t size, TaskPool *pool) {
    Error ignored;
    Cursor cursor = {checkpoint, size};
    const Snapshot *snapshot =
        open_checkpoint(&cursor, &ignored) ? snapshot_decode(&cursor, scene, NULL, &ignored) : NULL;
    World *world = snapshot ? world_restart(snapshot, &cursor, pool) : NULL;
    snapshot_release(snapshot);
    return world;
}
