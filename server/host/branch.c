#include "server/host/branch.h"

#include "replay/history_cursor.h"
#include "server/host/world_internal.h"
#include "sim/formats/checkpoint.h"

struct Branch {
    World *world;
    int parent;
    bool shares_ticks; // with its parent
    bool keeps_edits;
    BatchList to_replay;
};

// How far a run had come when the branch was asked for. It may go on meanwhile.
typedef struct RunEnd {
    int run;
    int64_t tick;
    size_t batches_at_tick;
    bool wants_batches_to_come;
    BatchList batches_to_come; // of a run that is itself replaying
} RunEnd;

Branch *branch_of_simulation(World *world, int parent) {
    return memory_copy(&(Branch){.world = world, .parent = parent}, sizeof(Branch));
}

Branch *branch_from_scene(const Scene *scene, int parent, TaskPool *pool, Error *error) {
    World *world = world_try_create(scene, pool, error);
    return world ? branch_of_simulation(world, parent) : NULL;
}

void branch_destroy(Branch *branch) {
    if (!branch) {
        return;
    }
    world_destroy(branch->world);
    batch_list_free(&branch->to_replay);
    free(branch);
}

static void add_batches(BatchList *list, const BatchList *more, size_t first) {
    for (size_t i = first; i < more->count; i++) {
        ARRAY_PUSH(list, (StampedBatch){more->items[i].tick, batch_retain(more->items[i].batch)});
    }
}

static void note_live_end(const Outcome *outcome, const Error *error, void *context) {
    RunEnd *end = context;
    if (error || (end->run != 0 && end->run != outcome->live->run)) {
        return;
    }
    const LiveRun *live = outcome->live;
    end->run = live->run;
    end->tick = world_tick(live->world);
    end->batches_at_tick = live->batches_at_tick;
    if (end->wants_batches_to_come) {
        add_batches(&end->batches_to_come, &live->to_replay, live->replayed);
    }
}

static bool find_end(HostedWorld *source, const BranchPoint *point, RunEnd *end, Error *error) {
    WorldStatus status = hosted_world_status(source);
    *end = (RunEnd){.run = (int)point->moment.run,
                    .tick = TICK_NOW,
                    .batches_at_tick = BATCHES_UNCOUNTED,
                    .wants_batches_to_come = point->replays};
    Order look = {ORDER_LOOK, .interrupts = point->is_for_reset, .done = note_live_end, .context = end};
    if (!status.recorded && !hosted_world_order_and_wait(source, &look, error)) {
        return false;
    }
    end->run = end->run ? end->run : (int)status.run;

    RunInfo info;
    if (!history_run(hosted_world_history(source), end->run, &info, error) ||
        !run_check_not_captured(&info, "a fork", error)) {
        return false;
    }
    end->tick = end->tick == TICK_NOW ? info.last_tick : end->tick;
    return true;
}

static bool keep_commands(Branch *branch, History *history, const RunEnd *end, Error *error) {
    BatchList *kept = &branch->to_replay;
    if (!history_batches(history, end->run, world_tick(branch->world), end->tick, kept, error)) {
        return false;
    }
    size_t at_end = 0;
    for (size_t i = 0; i < kept->count; i++) {
        at_end += kept->items[i].tick == end->tick;
    }
    for (; at_end > end->batches_at_tick; at_end--) {
        batch_release(kept->items[--kept->count].batch);
    }
    add_batches(kept, &end->batches_to_come, 0);
    return true;
}

static Branch *reseed(HostedWorld *source, int run, int64_t seed, Error *error) {
    const Scene *scene = history_scene(hosted_world_history(source), run, error);
    if (!scene) {
        return NULL;
    }
    const Scene *seeded = scene_with_seed(scene, seed, error);
    scene_release(scene);
    if (!seeded) {
        return NULL;
    }
    Branch *branch = branch_from_scene(seeded, run, source->services->pool, error);
    scene_release(seeded);
    return branch;
}

static Branch *seek(HostedWorld *source, const RunEnd *end, int64_t tick, const Cancel *cancel,
                    Error *error) {
    if (!tick_check_reached(end->run, tick, end->tick, error)) {
        return NULL;
    }
    World *world =
        history_seek(hosted_world_history(source), end->run, tick, source->services->pool, cancel, error);
    return world ? memory_copy(&(Branch){.world = world, .parent = end->run, .shares_ticks = true},
                               sizeof(Branch))
                 : NULL;
}

static Branch *branch_from_end(HostedWorld *source, const BranchPoint *point, const RunEnd *end,
                               const Cancel *cancel, Error *error) {
    bool is_now = point->moment.tick == TICK_NOW;
    Branch *branch = point->has_seed
                         ? reseed(source, end->run, point->seed, error)
                         : seek(source, end, is_now ? end->tick : point->moment.tick, cancel, error);
    if (!branch) {
        return NULL;
    }
    branch->keeps_edits = is_now && end->batches_at_tick > 0;
    if ((point->replays || branch->keeps_edits) &&
        !keep_commands(branch, hosted_world_history(source), end, error)) {
        branch_destroy(branch);
        return NULL;
    }
    return branch;
}

// What a world can give to a branch when no history has its past.
typedef struct Present {
    const BranchPoint *point;
    int run;
    const Scene *scene;
    Buffer checkpoint; // if the point is the present, and the world can be saved there
    Error shortage;    // if it could be, but for memory
} Present;

static void note_present(const Outcome *outcome, const Error *error, void *context) {
    Present *present = context;
    if (error) {
        return;
    }
    const World *world = outcome->live->world;
    Moment moment = present->point->moment;
    present->run = outcome->live->run;
    present->scene = scene_retain(world_scene(world));
    if (moment.tick != 0 && moment_is_present(moment, outcome->status, outcome->snapshot) &&
        !world_is_edited(world) && !world_halt_reason(world)) {
        world_try_save(world, &present->checkpoint, &present->shortage);
    }
}

static World *simulation_at(const Present *present, TaskPool *pool, Error *error) {
    const BranchPoint *point = present->point;
    if (present->shortage.kind != ERROR_NONE) {
        error_set(error, present->shortage.kind, "%s", present->shortage.message);
        return NULL;
    }
    if (present->checkpoint.size > 0) {
        return world_restore(present->scene, present->checkpoint.data, present->checkpoint.size, pool, error);
    }
    if (point->moment.tick != 0 || point->replays ||
        (point->moment.run && point->moment.run != present->run)) {
        error_set(error, ERROR_CONFLICT,
                  "no history is kept, so a run can only start at tick 0, or at the present tick of a world "
                  "that has not halted and that no command has changed since that tick");
        return NULL;
    }
    const Scene *scene =
        point->has_seed ? scene_with_seed(present->scene, point->seed, error) : scene_retain(present->scene);
    World *world = scene ? world_try_create(scene, pool, error) : NULL;
    scene_release(scene);
    return world;
}

static Branch *branch_without_history(HostedWorld *source, const BranchPoint *point, Error *error) {
    Present present = {point};
    Order look = {ORDER_LOOK, .done = note_present, .context = &present};
    World *world = hosted_world_order_and_wait(source, &look, error)
                       ? simulation_at(&present, source->services->pool, error)
                       : NULL;
    scene_release(present.scene);
    buffer_free(&present.checkpoint);
    return world ? branch_of_simulation(world, present.run) : NULL;
}

Branch *branch_from_world(HostedWorld *source, const BranchPoint *point, const Cancel *cancel, Error *error) {
    if (point->has_seed && point->moment.tick != 0) {
        error_set(error, ERROR_INVALID, "a new seed starts at tick 0, so `tick` must be 0");
        return NULL;
    }
    if (!history_keeps_ticks(hosted_world_history(source), NULL)) {
        return branch_without_history(source, point, error);
    }
    RunEnd end;
    Branch *branch =
        find_end(source, point, &end, error) ? branch_from_end(source, point, &end, cancel, error) : NULL;
    batch_list_free(&end.batches_to_come);
    return branch;
}

bool branch_start(Branch *branch, History *history, const char *world_name, LiveRun *live, Error *error) {
    if (!history_is_sound(history, error)) {
        return false;
    }
    int run = branch->shares_ticks
                  ? history_fork_run(history, world_name, branch->world, branch->parent, error)
                  : history_begin_run(history, world_name, branch->world, branch->parent);
    if (run == 0) {
        return false;
    }
    *live = live_run_start(history, branch->world, run);
    live->to_replay = branch->to_replay;
    if (branch->keeps_edits) {
        live_run_replay_due(live);
    }
    *branch = (Branch){0};
    return true;
}
