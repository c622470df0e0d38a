#include "replay/minimize/course.h"

#include "replay/playback.h"
#include "sim/formats/checkpoint.h"
#include "sim/formats/scene_export.h"

enum {
    MOST_CHECKPOINTS = 64,
    LEAST_SPACING = 16,
};

// A scene with fewer of its commands, which costs no reading. It borrows all else, and holds a reference of
// its own so that no world frees it. Free its `commands` when its worlds are gone.
static Scene scene_view(const Course *course, const Parts *parts) {
    const Command **commands = NEW_ARRAY(const Command *, parts->list.count);
    size_t count = 0;
    for (size_t i = 0; i < parts->list.count; i++) {
        if (course->commands[i] && !parts->is_dropped[i]) {
            commands[count++] = course->commands[i];
        }
    }
    Scene view = *course->scene;
    view.commands = (List){(void *)commands, count};
    view.references = (RefCount){0};
    return view;
}

// At the latest checkpoint by `tick`.
static World *restore(const Course *course, const Scene *scene, int64_t tick) {
    size_t count = tick > 0 ? MIN((size_t)(tick / course->spacing), course->checkpoints.count) : 0;
    const Buffer *checkpoint = count > 0 ? &course->checkpoints.items[count - 1] : NULL;
    Error ignored;
    World *world =
        checkpoint ? world_restore(scene, checkpoint->data, checkpoint->size, NULL, &ignored) : NULL;
    return world ? world : world_create(scene, NULL);
}

// Saves the checkpoints that it passes. NULL if it is cancelled, or memory runs out.
static World *reach(Course *course, const Scene *scene, int64_t tick, const Cancel *cancel) {
    World *world = restore(course, scene, tick);
    Error ignored;
    while (world_tick(world) < tick && playback_step_unless_cancelled(world, cancel, &ignored)) {
        if (world_tick(world) == (int64_t)(course->checkpoints.count + 1) * course->spacing) {
            ARRAY_PUSH(&course->checkpoints, (Buffer){0});
            world_save(world, &course->checkpoints.items[course->checkpoints.count - 1]);
        }
    }
    if (world_is_abandoned(world) || cancel_requested(cancel)) {
        world_destroy(world);
        return NULL;
    }
    return world;
}

static void keep_checkpoints(Course *course, size_t count) {
    while (course->checkpoints.count > count) {
        buffer_free(&course->checkpoints.items[--course->checkpoints.count]);
    }
}

void course_free(Course *course) {
    keep_checkpoints(course, 0);
    ARRAY_FREE(&course->checkpoints);
    ARRAY_FREE(&course->hashes);
    free((void *)course->commands);
    scene_release(course->scene);
}

void course_prepare(Course *course, const Parts *best, Trial *trial, const Cancel *cancel) {
    const Parts *parts = &trial->parts;
    bool is_alike = best && best->advance == parts->advance;
    trial->needs_reading = !is_alike;
    trial->from = trial->to = -1;
    for (size_t i = 0; is_alike && i < parts->list.count; i++) {
        const Part *part = &parts->list.items[i];
        if (parts->is_dropped[i] != best->is_dropped[i]) {
            is_alike = part->kind == PART_COMMAND;
            trial->needs_reading |= !part->is_plain;
            trial->to = part->tick - parts->advance;
            trial->from = trial->from < 0 ? trial->to : trial->from;
        }
    }
    if (!is_alike || trial->from < 0) {
        trial->from = trial->to = -1;
        return;
    }
    // The case ends at the tick where it goes wrong, so no trial may start there or later.
    trial->from = CLAMP((int64_t)course->hashes.count - 2, 0, trial->from);
    if ((size_t)(trial->from / course->spacing) > course->checkpoints.count) {
        Scene view = scene_view(course, best);
        world_destroy(reach(course, &view, trial->from - trial->from % course->spacing, cancel));
        free(view.commands.items);
    }
}

bool world_has_refusal(const World *world) {
    size_t count = 0;
    const Event *events = world_events(world, &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].type == EVENT_REFUSED) {
            return true;
        }
    }
    return false;
}

// A trial that comes to the course's own state, with the same commands ahead, has the same future.
static bool has_rejoined(const Course *course, const Trial *trial, const World *world) {
    int64_t tick = world_tick(world);
    return trial->to >= 0 && tick > trial->to && (size_t)tick < course->hashes.count &&
           course->hashes.items[tick] == world_hash(world);
}

static void simulate(const Course *course, Trial *trial, World *world, const Fault *fault,
                     const Cancel *cancel) {
    do {
        ARRAY_PUSH(&trial->hashes, world_hash(world));
        if (trial->watch) {
            trial->watch(world, trial->context);
        }
        if (!fault->allows_refusals && world_has_refusal(world)) {
            return;
        }
        if (condition_holds(fault->condition, world)) {
            trial->tick = world_tick(world);
        } else if (has_rejoined(course, trial, world)) {
            trial->has_rejoined = true;
            trial->tick = (int64_t)course->hashes.count - 1;
        }
    } while (trial->tick < 0 && world_tick(world) < trial->most_ticks &&
             playback_step_unless_cancelled(world, cancel, &trial->error));
    if (fault->counts_halts && world_halt_reason(world) && !world_is_abandoned(world)) {
        trial->tick = world_tick(world) + 1;
        ARRAY_PUSH(&trial->hashes, 0);
    }
}

void course_try(const Course *course, Trial *trial, const Fault *fault, const Cancel *cancel) {
    trial->tick = -1;
    Scene view = {0};
    if (trial->needs_reading) {
        json_t *tree = parts_assemble(&trial->parts);
        trial->scene = scene_from_tree(tree, course->library, &trial->error);
        json_decref(tree);
    } else {
        view = scene_view(course, &trial->parts);
    }
    const Scene *scene = trial->needs_reading ? trial->scene : &view;
    if (scene) {
        World *world = restore(course, scene, trial->from);
        trial->start = world_tick(world);
        simulate(course, trial, world, fault, cancel);
        world_destroy(world);
    }
    free(view.commands.items);
}

// A scene's commands are in order of tick, as the parts are.
static void take_scene(Course *course, const Trial *trial) {
    const Parts *parts = &trial->parts;
    scene_release(course->scene);
    free((void *)course->commands);
    course->scene = scene_retain(trial->scene);
    course->commands = NEW_ARRAY(const Command *, parts->list.count);
    const Command *const *next = trial->scene->commands.items;
    for (size_t i = 0; i < parts->list.count; i++) {
        course->commands[i] =
            parts->list.items[i].kind == PART_COMMAND && !parts->is_dropped[i] ? *next++ : NULL;
    }
}

void course_follow(Course *course, const Trial *trial) {
    if (trial->scene) {
        take_scene(course, trial);
    }
    size_t end = (size_t)trial->start + trial->hashes.count;
    ARRAY_RESERVE(&course->hashes, end);
    memcpy(course->hashes.items + trial->start, trial->hashes.items, trial->hashes.count * sizeof(Hash));
    course->hashes.count = trial->has_rejoined ? course->hashes.count : end;
    keep_checkpoints(course, trial->from > 0 ? (size_t)(trial->from / course->spacing) : 0);
    if (course->checkpoints.count == 0) {
        course->spacing = MAX(trial->tick / MOST_CHECKPOINTS, LEAST_SPACING);
    }
}

void trial_free(Trial *trial) {
    scene_release(trial->scene);
    ARRAY_FREE(&trial->hashes);
}

static json_t *export_world(const World *world) {
    const Snapshot *snapshot = world_snapshot(world, SNAPSHOT_SCENE_KEYS);
    json_t *scene = export_scene(snapshot);
    snapshot_release(snapshot);
    return scene;
}

bool course_export(Course *course, const Parts *parts, int64_t tick, const Cancel *cancel,
                   json_t *scenes[2]) {
    Scene view = scene_view(course, parts);
    World *world = reach(course, &view, tick, cancel);
    bool is_reached = world != NULL;
    if (is_reached) {
        scenes[0] = export_world(world);
        view.commands.count = 0;
        scenes[1] = export_world(world);
    }
    world_destroy(world);
    free(view.commands.items);
    return is_reached;
}
