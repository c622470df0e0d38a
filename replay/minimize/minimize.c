#include "replay/minimize/minimize.h"

#include <inttypes.h>
#include <string.h>

#include "replay/testing/expectation_tracker.h"

enum {
    // A smaller case may take a little longer to go wrong.
    SPARE_TICKS = 60,
    MOST_SUBJECTS = 64,
};

// What the first run notes, beside when the condition comes true.
typedef struct Survey {
    NameCheck names;
    const Snapshot *previous;
    TextList scenery;
} Survey;

static bool is_subject(const Condition *condition, const Body *body) {
    for (size_t i = 0; i < condition_name_count(condition); i++) {
        const char *name = condition_name(condition, i);
        if (text_matches(body->name, name) || body_has_tag(body, name + (name[0] == '#'))) {
            return true;
        }
    }
    return false;
}

static void note_scenery(Survey *survey, const Body *subject, const Body *other) {
    if (other->properties.motion == MOTION_STATIC && is_subject(survey->names.condition, subject)) {
        text_list_add_once(&survey->scenery, "%s", other->name);
    }
}

static void survey_tick(Survey *survey, const World *world) {
    name_check_look(&survey->names, world);
    const Snapshot *snapshot = world_snapshot(world, SNAPSHOT_CONTACTS);
    for (size_t i = 0; i < snapshot->contact_count; i++) {
        const BodyState *a = world_body(world, snapshot->contacts[i].a);
        const BodyState *b = world_body(world, snapshot->contacts[i].b);
        if (a && b) {
            note_scenery(survey, a->body, b->body);
            note_scenery(survey, b->body, a->body);
        }
    }
    BodyCursor cursor = {0};
    size_t subjects = 0;
    for (const BodyState *before; survey->previous && subjects < MOST_SUBJECTS &&
                                  (before = body_table_next(&survey->previous->bodies, &cursor));) {
        const BodyState *now = world_body(world, before->body->id);
        RayHit hit;
        if (now && is_subject(survey->names.condition, now->body)) {
            subjects++;
            if (world_raycast(world, before->pose.position, now->pose.position, &hit)) {
                note_scenery(survey, now->body, hit.body);
            }
        }
    }
    snapshot_release(survey->previous);
    survey->previous = snapshot;
}

static World *create_world(const Minimizer *minimizer, Error *error) {
    json_t *tree = parts_assemble(&minimizer->parts);
    const Scene *scene = scene_from_tree(tree, minimizer->library, error);
    World *world = scene ? world_create(scene, NULL) : NULL;
    scene_release(scene);
    json_decref(tree);
    return world;
}

static bool has_refusal(const World *world) {
    size_t count = 0;
    const Event *events = world_events(world, &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].type == EVENT_REFUSED) {
            return true;
        }
    }
    return false;
}

// The first tick at which the condition holds, or -1. `survey` may be NULL.
static int64_t try_parts(Minimizer *minimizer, int64_t most_ticks, Survey *survey, Error *error) {
    World *world = create_world(minimizer, error);
    if (!world) {
        return -1;
    }
    minimizer->trials++;
    int64_t found = -1;
    do {
        if (survey) {
            survey_tick(survey, world);
            minimizer->had_refusals |= has_refusal(world);
        } else if (!minimizer->had_refusals && has_refusal(world)) {
            break;
        }
        found = condition_holds(minimizer->condition, world) ? world_tick(world) : -1;
    } while (found < 0 && world_tick(world) < most_ticks && !cancel_requested(minimizer->cancel) &&
             world_step(world, error));
    if (minimizer->counts_halts && world_halt_reason(world)) {
        found = world_tick(world) + 1;
    }
    world_destroy(world);
    return found;
}

static bool run_original(Minimizer *minimizer, Error *error) {
    Survey survey = {0};
    name_check_start(&survey.names, minimizer->condition);
    error_set(error, ERROR_CONFLICT, "the condition does not come true by tick %" PRId64,
              minimizer->most_ticks);
    minimizer->original_tick = minimizer->tick = try_parts(minimizer, minimizer->most_ticks, &survey, error);
    bool is_found = minimizer->tick >= 0;
    if (!is_found && cancel_requested(minimizer->cancel)) {
        error_set(error, ERROR_CANCELLED, "stopped before the condition came true");
    } else if (survey.names.doubt.kind != ERROR_NONE && survey.names.missing_count > 0) {
        is_found = error_set(error, ERROR_INVALID, "the condition: %s", survey.names.doubt.message);
    }
    for (size_t i = 0; minimizer->keeps_scenery && i < survey.scenery.count; i++) {
        parts_keep(&minimizer->parts, survey.scenery.items[i]);
    }
    // "Not in the bin" is true of a crate that is gone, and no use to anyone.
    for (size_t i = 0; i < condition_name_count(minimizer->condition); i++) {
        const char *name = condition_name(minimizer->condition, i);
        if (!strpbrk(name, "*?") || strchr(name, '/')) {
            parts_keep(&minimizer->parts, name);
        }
    }
    name_check_free(&survey.names);
    snapshot_release(survey.previous);
    text_list_free(&survey.scenery);
    return is_found;
}

static bool still_happens(Minimizer *minimizer) {
    Error ignored;
    int64_t most_ticks = MIN(minimizer->most_ticks, minimizer->tick + minimizer->tick / 4 + SPARE_TICKS);
    int64_t tick = try_parts(minimizer, most_ticks, NULL, &ignored);
    progress_report(minimizer->progress, "minimizing, trials", (int64_t)minimizer->trials, 0);
    // A condition that is true from the start no longer happens.
    if (tick < 0 || (tick == 0 && minimizer->tick > 0)) {
        return false;
    }
    minimizer->tick = tick;
    return true;
}

static bool can_drop(const Part *part) {
    return !part->is_kept && !part->is_dropped;
}

// Drops up to `count` parts from `*next` on, and keeps it so if the condition still happens.
static bool try_dropping(Minimizer *minimizer, size_t *next, size_t count) {
    Parts *parts = &minimizer->parts;
    Part *before = memory_copy(parts->list.items, parts->list.count * sizeof(Part));
    size_t dropped = 0;
    for (; *next < parts->list.count && dropped < count; ++*next) {
        if (can_drop(&parts->list.items[*next])) {
            parts->list.items[*next].is_dropped = true;
            dropped++;
        }
    }
    parts_drop_dependents(parts);
    bool is_smaller = dropped > 0 && still_happens(minimizer);
    if (!is_smaller) {
        memcpy(parts->list.items, before, parts->list.count * sizeof(Part));
    }
    free(before);
    return is_smaller;
}

static size_t count_droppable(const Parts *parts) {
    size_t count = 0;
    for (size_t i = 0; i < parts->list.count; i++) {
        count += can_drop(&parts->list.items[i]);
    }
    return count;
}

// Tries ever smaller runs of parts, down to each one alone.
static bool drop_parts(Minimizer *minimizer) {
    bool is_smaller = false;
    for (size_t count = count_droppable(&minimizer->parts); count > 0;) {
        for (size_t next = 0; next < minimizer->parts.list.count && !cancel_requested(minimizer->cancel);) {
            is_smaller |= try_dropping(minimizer, &next, count);
        }
        size_t left = count_droppable(&minimizer->parts);
        count = count > 1 ? (MIN(count, left) + 1) / 2 : 0;
    }
    return is_smaller;
}

// Cuts the wait before the first command.
static bool advance_commands(Minimizer *minimizer) {
    Parts *parts = &minimizer->parts;
    int64_t wait = 0;
    for (size_t i = parts->list.count; i-- > 0;) {
        const Part *part = &parts->list.items[i];
        wait = part->kind == PART_COMMAND && !part->is_dropped ? part->tick - parts->advance : wait;
    }
    for (; wait > 0 && !cancel_requested(minimizer->cancel); wait /= 2) {
        int64_t tick = minimizer->tick;
        parts->advance += wait;
        if (still_happens(minimizer) && minimizer->tick < tick) {
            return true;
        }
        parts->advance -= wait;
        minimizer->tick = tick;
    }
    return false;
}

static void drop_late_commands(Minimizer *minimizer) {
    Parts *parts = &minimizer->parts;
    for (size_t i = 0; i < parts->list.count; i++) {
        Part *part = &parts->list.items[i];
        part->is_dropped |= part->kind == PART_COMMAND && part->tick - parts->advance >= minimizer->tick;
    }
}

bool minimize(Minimizer *minimizer, Error *error) {
    if (!run_original(minimizer, error)) {
        return false;
    }
    do {
        drop_late_commands(minimizer);
    } while (drop_parts(minimizer) || advance_commands(minimizer));
    return true;
}
