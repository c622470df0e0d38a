// Stepping, the clock, going back, and the recording.
#include "library/world_handle.h"
#include "replay/history_read.h"

enum {
    // A child of fork() hosts a world anew, and that counts its versions from 0 again.
    VERSION_BITS_IN_A_PROCESS = 48
};

typedef struct Present {
    uint64_t tick, hash, version;
} Present;

// Zeroed if the handle is of no use.
static Present present_of(const OrreryWorld *handle) {
    OrreryWorld *world = (OrreryWorld *)handle;
    WorldCall call;
    Present present = {0};
    if (world_call_begin(&call, world, NULL)) {
        handle_show_changes(world);
        WorldStatus status;
        const Snapshot *snapshot = hosted_world_latest(world->hosted, &status);
        uint64_t first_version = (uint64_t)world->generation << VERSION_BITS_IN_A_PROCESS;
        present = (Present){(uint64_t)snapshot->tick, snapshot->hash, first_version + status.version};
        snapshot_release(snapshot);
    }
    world_call_end(&call, true);
    return present;
}

uint64_t orrery_world_tick(const OrreryWorld *world) {
    return present_of(world).tick;
}

uint64_t orrery_world_hash(const OrreryWorld *world) {
    return present_of(world).hash;
}

uint64_t orrery_world_version(const OrreryWorld *world) {
    return present_of(world).version;
}

static bool hold_between_steps(WorldCall *call, OrreryWorld *world, const char *action, OrreryError *error) {
    return world_call_begin(call, world, error) && handle_check_not_held(world, action, &call->base.error) &&
           handle_hold(call, world);
}

static void check_interrupt(const World *world, void *cancel) {
    (void)world;
    if (!call_may_go_on(NULL)) {
        cancel_request(cancel);
    }
}

bool orrery_world_step(OrreryWorld *world, uint32_t ticks, OrreryError *error) {
    WorldCall call;
    Cancel cancel = {0};
    Order step = {ORDER_STEP, .ticks = ticks, .cancel = &cancel, .after_tick = check_interrupt,
                  .context = &cancel};
    return world_call_end(
        &call, hold_between_steps(&call, world, "step", error) &&
                   hosted_world_order_here(world->hosted, &(Order){ORDER_PAUSE}, &call.base.error) &&
                   hosted_world_order_here(world->hosted, &step, &call.base.error));
}

static bool check_speed(float speed, Error *error) {
    return speed == 0 || (speed >= 1e-4F && speed <= 1e6F) ||
           error_set(error, ERROR_INVALID, "speed: must be 0, or from 0.0001 to 1000000");
}

bool orrery_world_resume(OrreryWorld *world, float speed, OrreryError *error) {
    WorldCall call;
    Order resume = {ORDER_RESUME, .speed = speed};
    return world_call_end(&call, hold_between_steps(&call, world, "resume", error) &&
                                     check_speed(speed, &call.base.error) &&
                                     hosted_world_order_here(world->hosted, &resume, &call.base.error));
}

// It waits in line, so that it also ends another thread's long step.
bool orrery_world_pause(OrreryWorld *world, OrreryError *error) {
    WorldCall call;
    Error *failure = &call.base.error;
    return world_call_end(
        &call, world_call_begin(&call, world, error) && handle_check_not_held(world, "pause", failure) &&
                   hosted_world_order_and_wait(world->hosted, &(Order){ORDER_PAUSE}, failure));
}

bool orrery_world_reset(OrreryWorld *world, uint64_t tick, OrreryError *error) {
    WorldCall call;
    Error *failure = &call.base.error;
    Order reset = {ORDER_RESET};
    if (world_call_begin(&call, world, error) && handle_check_not_held(world, "reset", failure)) {
        BranchPoint point = {.moment.tick = tick_of_argument(tick)};
        reset.branch = branch_from_world(world->hosted, &point, NULL, failure);
    }
    return world_call_end(&call, reset.branch && hosted_world_order_and_wait(world->hosted, &reset, failure));
}

bool orrery_world_flush(OrreryWorld *world, OrreryError *error) {
    WorldCall call;
    return world_call_end(&call, world_call_begin(&call, world, error) &&
                                     history_flush(hosted_world_history(world->hosted), &call.base.error));
}

static bool save(OrreryWorld *world, const char *path, Error *error) {
    History *history = hosted_world_history(world->hosted);
    const char *kept_files[] = {history_path(history), world->family->app->options.file};
    for (size_t i = 0; i < COUNT_OF(kept_files); i++) {
        if (kept_files[i] &&
            !history_check_destination(kept_files[i], &(HistoryOptions){.path = path}, error)) {
            return false;
        }
    }
    return history_copy(history, path, error);
}

bool orrery_world_save(OrreryWorld *world, const char *path, OrreryError *error) {
    WorldCall call;
    return world_call_end(&call, world_call_begin(&call, world, error) && REQUIRE(path, &call.base.error) &&
                                     save(world, path, &call.base.error));
}
