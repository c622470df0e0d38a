// How batches and their episodes begin and end.
#include "base/cpu_count.h"
#include "base/forking.h"
#include "library/batch_handle.h"
#include "library/scene_source.h"
#include "replay/history.h"

enum {
    MOST_WORLDS = 1 << 20,
    MOST_THREADS = 1024
};

static bool reset_member(OrreryBatch *batch, size_t index, void *seeds, Error *error) {
    BatchMember *member = &batch->members[index];
    uint64_t seed = seeds ? ((const uint64_t *)seeds)[index] : hash_u64(member->episode.seed, 0);
    Episode next;
    World *world = episode_begin(&next, &batch->setup, seed, member->world, error);
    if (!world) {
        return false;
    }
    world_destroy(member->world);
    episode_free(&member->previous);
    *member = (BatchMember){world, next, .previous = member->episode};
    return true;
}

bool orrery_batch_reset(OrreryBatch *batch, const bool *mask, const uint64_t *seeds, OrreryError *error) {
    BatchCall call;
    return batch_call_end(&call,
                          batch_call_begin(&call, batch, error) &&
                              batch_for_each(batch, mask, reset_member, (void *)seeds, &call.base.error));
}

static void destroy(OrreryBatch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        world_destroy(batch->members[i].world);
        episode_free(&batch->members[i].episode);
        episode_free(&batch->members[i].previous);
    }
    task_pool_destroy(batch->pool);
    json_decref(batch->setup.reset_commands);
    scene_release(batch->setup.scene);
    asset_library_destroy(batch->library);
    buffer_free(&batch->warnings);
    pthread_mutex_destroy(&batch->lock);
    free(batch->members);
    free(batch->path);
    free(batch->folder);
    free(batch);
}

static bool check_options(size_t count, const OrreryBatchOptions *options, Error *error) {
    if (count < 1 || count > MOST_WORLDS) {
        return error_set(error, ERROR_INVALID, "a batch has 1 to %d worlds", MOST_WORLDS);
    }
    if (options->threads > MOST_THREADS) {
        return error_set(error, ERROR_INVALID, "`threads` is at most %d", MOST_THREADS);
    }
    return require_numbers("joint_position_noise", &options->joint_position_noise, 1, 0, 1e6, error) &&
           require_numbers("joint_velocity_noise", &options->joint_velocity_noise, 1, 0, 1e6, error);
}

static bool read_setup(OrreryBatch *batch, SceneSource source, const OrreryBatchOptions *options,
                       Error *error) {
    if (source.path && history_is_recording(source.path)) {
        return error_set(error, ERROR_INVALID, "a batch needs a scene, and %s is a recording", source.path);
    }
    source.folder = batch->folder = scene_folder(options->folder, source.path, error);
    batch->setup = (EpisodeSetup){
        .scene = source.folder ? scene_source_load(&source, batch->library, &batch->warnings, error) : NULL,
        .folder = source.folder,
        .reseeds_scene = options->reseed_scene,
        .joint_position_noise = options->joint_position_noise,
        .joint_velocity_noise = options->joint_velocity_noise,
    };
    const char *commands = options->reset_commands;
    if (!batch->setup.scene || !commands) {
        return batch->setup.scene != NULL;
    }
    JsonDocument document = {0};
    bool is_parsed = json_document_parse(&document, "reset_commands", commands, strlen(commands), error);
    batch->setup.reset_commands = json_incref(document.root);
    json_document_free(&document);
    return is_parsed;
}

static bool start_members(OrreryBatch *batch, size_t count, uint64_t seed, Error *error) {
    batch->count = count;
    batch->members = NEW_ARRAY(BatchMember, count);
    batch->pool = task_pool_create(batch->threads);
    uint64_t *seeds = NEW_ARRAY(uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        seeds[i] = hash_u64(seed, i + 1);
    }
    bool are_started = batch_for_each(batch, NULL, reset_member, seeds, error);
    free(seeds);
    return are_started;
}

static OrreryBatch *open_source(SceneSource source, size_t count, const OrreryBatchOptions *given,
                                Error *error) {
    OrreryBatchOptions options;
    Limits limits;
    if (!options_read(given, &options, sizeof options, error) || !check_options(count, &options, error) ||
        !limits_from_list(options.limits, &limits, error)) {
        return NULL;
    }
    OrreryBatch *batch = NEW(OrreryBatch);
    batch->lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    batch->generation = fork_generation();
    batch->library = asset_library_create(&limits);
    batch->path = source.path ? realpath(source.path, NULL) : NULL;
    batch->threads = (int)MIN(options.threads ? options.threads : (size_t)cpu_count(), count);
    if (!read_setup(batch, source, &options, error) || !start_members(batch, count, options.seed, error)) {
        destroy(batch);
        return NULL;
    }
    return batch;
}

OrreryBatch *orrery_batch_open(const char *path, size_t count, const OrreryBatchOptions *options,
                               OrreryError *error) {
    Call call;
    call_begin(&call, error);
    bool is_given = REQUIRE(path, &call.error);
    return call_end_with(&call,
                         is_given ? open_source((SceneSource){path}, count, options, &call.error) : NULL);
}

OrreryBatch *orrery_batch_from_json(const char *scene, size_t count, const OrreryBatchOptions *options,
                                    OrreryError *error) {
    Call call;
    call_begin(&call, error);
    SceneSource source = {.text = scene};
    bool is_given = REQUIRE(scene, &call.error);
    return call_end_with(&call, is_given ? open_source(source, count, options, &call.error) : NULL);
}

void orrery_batch_close(OrreryBatch *batch) {
    BatchCall call;
    bool is_whole = batch_call_begin(&call, batch, NULL);
    batch_call_end(&call, true);
    if (is_whole) {
        destroy(batch);
    }
}

size_t orrery_batch_count(const OrreryBatch *batch) {
    return batch ? batch->count : 0;
}

const char *orrery_batch_warnings(const OrreryBatch *batch) {
    return batch ? buffer_text(&batch->warnings) : "";
}

static bool save(const OrreryBatch *batch, size_t index, bool previous, const char *path, Error *error) {
    const Episode *episode = previous ? &batch->members[index].previous : &batch->members[index].episode;
    if (!episode->scene) {
        return error_set(error, ERROR_NOT_FOUND, "world %zu is in its first episode", index);
    }
    return (!batch->path || history_check_destination(batch->path, &(HistoryOptions){.path = path}, error)) &&
           episode_save(episode, &batch->setup, path, error);
}

bool orrery_batch_save(OrreryBatch *batch, size_t index, bool previous, const char *path,
                       OrreryError *error) {
    BatchCall call;
    Error *failure = &call.base.error;
    return batch_call_end(&call, batch_call_begin(&call, batch, error) && REQUIRE(path, failure) &&
                                     batch_check_index(batch, index, failure) &&
                                     save(batch, index, previous, path, failure));
}
