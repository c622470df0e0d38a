#include "library/world_handle.h"

#include "base/forking.h"

// Its address tells threads apart.
static _Thread_local char this_thread;

OrreryWorld *handle_create(Family *family, HostedWorld *hosted, const char *folder, Error *error) {
    if (!hosted || !family_claim(family, hosted, error)) {
        hosted_world_release(hosted);
        family_release(family);
        return NULL;
    }
    OrreryWorld *world = NEW(OrreryWorld);
    world->family = family;
    world->hosted = hosted;
    world->generation = family->generation;
    world->name = text_copy(hosted_world_name(hosted));
    world->folder = text_copy(folder);
    return world;
}

bool handle_run_tasks(void *handle, Error *error) {
    OrreryWorld *world = handle;
    const void *holder = world->holder;
    world->holder = &this_thread;
    int64_t tick = world_tick(handle_live(world)->world);
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < world->tasks.count; i++) {
        HostTask task = world->tasks.items[i];
        goes_on = !task.function || tick % task.every != 0 || task.function(world, task.context) ||
                  error_set(error, ERROR_CANCELLED, "the task \"%s\" stopped the world at tick %lld",
                            task.name, (long long)tick);
    }
    world->holder = holder;
    return goes_on;
}

// The parent's family has no threads here, and its recording is the parent's. It is left as it is, for ever.
static bool move_to_own_family(OrreryWorld *world, Error *error) {
    World *simulation = hosted_world_take_after_fork(world->hosted, error);
    if (!simulation) {
        return false;
    }
    bool is_fresh = world_tick(simulation) == 0 && !world_is_edited(simulation);
    bool has_history = is_fresh && history_keeps_ticks(hosted_world_history(world->hosted), NULL);
    Family *family = family_create(&(OrreryWorldOptions){.no_history = !has_history}, NULL, error);
    HostedWorld *hosted = NULL;
    if (family && family_start(family, NULL, error)) {
        hosted = host_open_branch(family->app->host, world->name, branch_of_simulation(simulation, 0), NULL,
                                  error);
    }
    if (!hosted || !hosted_world_borrow(hosted, error)) {
        family_release(family);
        return false;
    }
    hosted_world_set_tick_hook(hosted, world->tasks.count > 0 ? handle_run_tasks : NULL, world);
    hosted_world_give_back(hosted);
    family_claim(family, hosted, NULL);
    world->family = family;
    world->hosted = hosted;
    world->holder = NULL;
    world->serving = NULL;
    world->generation = family->generation;
    return true;
}

FORK_RENEWED_MUTEX(moving)

static bool ensure_in_this_process(OrreryWorld *world, Error *error) {
    if (world->generation == fork_generation()) {
        return true;
    }
    pthread_mutex_lock(&moving);
    bool is_here = world->generation == fork_generation() || move_to_own_family(world, error);
    pthread_mutex_unlock(&moving);
    return is_here;
}

bool world_call_begin(WorldCall *call, OrreryWorld *world, OrreryError *report) {
    call_begin(&call->base, report);
    call->borrowed = NULL;
    return REQUIRE(world, &call->base.error) && ensure_in_this_process(world, &call->base.error);
}

bool handle_hold(WorldCall *call, OrreryWorld *world) {
    if (handle_is_held_here(world)) {
        return true;
    }
    if (!hosted_world_borrow(world->hosted, &call->base.error)) {
        return false;
    }
    world->holder = &this_thread;
    call->borrowed = world;
    return true;
}

bool world_call_hold(WorldCall *call, OrreryWorld *world, OrreryError *report) {
    return world_call_begin(call, world, report) && handle_hold(call, world);
}

bool world_call_end(WorldCall *call, bool succeeded) {
    if (call->borrowed) {
        call->borrowed->holder = NULL;
        hosted_world_give_back(call->borrowed->hosted);
    }
    return call_end(&call->base, succeeded);
}

void *world_call_end_with(WorldCall *call, void *result) {
    world_call_end(call, result != NULL);
    return result;
}

bool handle_is_held_here(const OrreryWorld *world) {
    return world->holder == &this_thread;
}

bool handle_check_not_held(const OrreryWorld *world, const char *action, Error *error) {
    return !handle_is_held_here(world) ||
           error_set(error, ERROR_CONFLICT, "a task cannot %s its own world, which is in a step", action);
}

LiveRun *handle_live(OrreryWorld *world) {
    return hosted_world_live(world->hosted);
}

void handle_note_change(OrreryWorld *world) {
    hosted_world_note_change(world->hosted);
    world->has_unshown_changes = true;
}

void handle_show_changes(OrreryWorld *world) {
    if (!world->has_unshown_changes && !handle_is_held_here(world)) {
        return;
    }
    WorldCall call;
    if (world_call_hold(&call, world, NULL)) {
        hosted_world_publish_changes(world->hosted);
        world->has_unshown_changes = false;
    }
    world_call_end(&call, true);
}

bool handle_keeps_waiting(void *handle) {
    OrreryWorld *world = handle;
    if (handle_is_held_here(world)) {
        hosted_world_answer_looks(world->hosted);
    }
    return call_may_go_on(NULL);
}

int64_t tick_of_argument(uint64_t tick) {
    return tick == ORRERY_NOW ? TICK_NOW : (int64_t)MIN(tick, (uint64_t)INT64_MAX);
}
