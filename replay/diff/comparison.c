#include "replay/diff/comparison.h"

#include <inttypes.h>
#include <math.h>

#include "replay/history_cursor.h"
#include "replay/pose_track.h"

enum {
    HASHES_A_READ = 1 << 16,
    MOST_CURVE_POINTS = 400,
};

typedef struct ComparedRun {
    RunRef run;
    HistoryCursor *cursor;
    bool is_simulable, is_captured;
    PoseReader poses;
} ComparedRun;

static bool find_first_tick(const RunRef runs[2], Comparison *comparison, Error *error) {
    int64_t common = MIN(comparison->last_ticks[0], comparison->last_ticks[1]);
    HashList hashes[2] = {0};
    bool sound = true;
    int64_t tick = 0;
    for (bool agree = true; sound && agree && tick <= common;) {
        int64_t to = MIN(tick + HASHES_A_READ - 1, common);
        hashes[0].count = hashes[1].count = 0;
        sound = history_hashes(runs[0].history, runs[0].run, tick, to, &hashes[0], error) &&
                history_hashes(runs[1].history, runs[1].run, tick, to, &hashes[1], error);
        for (size_t i = 0; sound && agree && i < hashes[0].count; i++) {
            agree = hashes[0].items[i] == hashes[1].items[i];
            tick += agree;
        }
    }
    ARRAY_FREE(&hashes[0]);
    ARRAY_FREE(&hashes[1]);
    comparison->first_tick = tick;
    if (tick <= common) {
        comparison->divergence = DIVERGENCE_NOT_STORED;
    } else if (comparison->last_ticks[0] != comparison->last_ticks[1]) {
        comparison->divergence = DIVERGENCE_IN_LENGTH;
    }
    return sound;
}

// Gives NULL if the side cannot be simulated: another engine made it, or its commands were altered.
static bool simulate(ComparedRun *side, int64_t tick, unsigned flags, const Cancel *cancel,
                     const Snapshot **snapshot, Error *error) {
    *snapshot = NULL;
    if (!side->is_simulable) {
        return true;
    }
    *snapshot = history_cursor_snapshot(side->cursor, side->run.run, tick, flags, cancel, error);
    side->is_simulable = *snapshot != NULL;
    return *snapshot || error->kind == ERROR_CONFLICT;
}

// Gives NULL if the tick is neither stored nor can be simulated.
static bool read_tick(ComparedRun *side, int64_t tick, const Cancel *cancel, const Snapshot **snapshot,
                      Error *error) {
    const Snapshot *pose = NULL;
    if (!pose_reader_seek(&side->poses, side->run.run, tick, &pose, error)) {
        return false;
    }
    if (pose && pose->tick == tick) {
        *snapshot = snapshot_retain(pose);
        return true;
    }
    return simulate(side, tick, 0, cancel, snapshot, error);
}

static void mark(Milestone *milestone, int64_t tick, const char *body, PoseError error) {
    free(milestone->body);
    *milestone = (Milestone){tick, text_copy(body), error.position, error.rotation};
}

static void check_tolerance(Comparison *comparison, const Tolerance *tolerance, int64_t tick,
                            PoseError error) {
    if (!tolerance || comparison->beyond_tolerance.tick >= 0) {
        return;
    }
    if (error.lone_body) {
        mark(&comparison->beyond_tolerance, tick, error.lone_body, (PoseError){INFINITY});
    } else if (tolerance->position >= 0 && error.position > tolerance->position) {
        mark(&comparison->beyond_tolerance, tick, error.position_body, error);
    } else if (tolerance->rotation >= 0 && error.rotation > tolerance->rotation) {
        mark(&comparison->beyond_tolerance, tick, error.rotation_body, error);
    }
}

static void add_to_curve(Comparison *comparison, int64_t tick, PoseError error) {
    int64_t ticks_a_point = MIN(comparison->last_ticks[0], comparison->last_ticks[1]) / MOST_CURVE_POINTS + 1;
    size_t count = comparison->curve.count;
    if (count == 0 || comparison->curve.items[count - 1].tick / ticks_a_point != tick / ticks_a_point) {
        ARRAY_PUSH(&comparison->curve, (ErrorPoint){0});
    }
    ErrorPoint *point = &comparison->curve.items[comparison->curve.count - 1];
    *point = (ErrorPoint){tick, MAX(point->position, error.position), MAX(point->rotation, error.rotation)};
}

static void compare_tick(Comparison *comparison, const Tolerance *tolerance, BodyPairs *pairs,
                         const Snapshot *const sides[2]) {
    int64_t tick = sides[0]->tick;
    if (!body_pairs_update(pairs, sides)) {
        roster_note(&comparison->roster, pairs, sides);
    }
    if (!comparison->difference.kind && snapshots_differ(sides, pairs, &comparison->difference)) {
        comparison->difference_tick = tick;
    }
    if (comparison->variables_tick < 0 && snapshots_differ_in_variables(sides)) {
        comparison->variables_tick = tick;
    }
    comparison->most_bodies = MAX(comparison->most_bodies, sides[1]->bodies.count);
    if (comparison->has_capture && comparison->divergence != DIVERGENCE_IN_STATE) {
        // Their hashes may differ for no reason but that one knows more.
        const int64_t *ends = comparison->last_ticks;
        if (!comparison->difference.kind) {
            comparison->first_tick = MIN(ends[0], ends[1]) + 1;
            comparison->divergence = ends[0] == ends[1] ? DIVERGENCE_NONE : DIVERGENCE_IN_LENGTH;
            return;
        }
        comparison->first_tick = tick;
    }
    if (tick == comparison->first_tick) {
        comparison->divergence = comparison->difference.kind ? DIVERGENCE_IN_STATE : DIVERGENCE_HIDDEN;
    }
    PoseError error = snapshots_pose_error(sides, pairs, tolerance ? &tolerance->bodies : NULL, NULL);
    comparison->most_pairs = MAX(comparison->most_pairs, error.pair_count);
    if (comparison->visible.tick < 0 && error.position > VISIBLE_ERROR_METRES) {
        mark(&comparison->visible, tick, error.position_body, error);
    }
    if (error.position > comparison->worst.position) {
        mark(&comparison->worst, tick, error.position_body, error);
    }
    if (error.rotation > comparison->worst_turn.rotation) {
        mark(&comparison->worst_turn, tick, error.rotation_body, error);
    }
    check_tolerance(comparison, tolerance, tick, error);
    add_to_curve(comparison, tick, error);
    comparison->ticks_compared++;
}

static bool follow_error(ComparedRun sides[2], const Tolerance *tolerance, const Cancel *cancel,
                         const Progress *progress, Comparison *comparison, Error *error) {
    int64_t common = MIN(comparison->last_ticks[0], comparison->last_ticks[1]);
    BodyPairs pairs = {0};
    bool sound = true;
    for (int64_t tick = comparison->first_tick; sound && tick <= common; tick++) {
        progress_report(progress, "comparing ticks", tick, common);
        const Snapshot *a = NULL, *b = NULL;
        sound = (!cancel_requested(cancel) ||
                 error_set(error, ERROR_CANCELLED, "stopped at tick %" PRId64, tick)) &&
                read_tick(&sides[0], tick, cancel, &a, error) &&
                (!a || read_tick(&sides[1], tick, cancel, &b, error));
        if (a && b) {
            compare_tick(comparison, tolerance, &pairs, (const Snapshot *[]){a, b});
        }
        snapshot_release(a);
        snapshot_release(b);
    }
    body_pairs_free(&pairs);
    return sound;
}

static void collect_contacts(const Snapshot *snapshot, const char *name, ContactList *contacts) {
    const BodyState *state = snapshot_find_body(snapshot, name);
    for (size_t i = 0; state && i < snapshot->contact_count; i++) {
        Contact contact = snapshot->contacts[i];
        if (contact.b == state->body->id) {
            contact.b = contact.a;
            contact.normal = vec3_sub(vec3_make(0, 0, 0), contact.normal);
        } else if (contact.a != state->body->id) {
            continue;
        }
        const char *other = body_table_name(&snapshot->bodies, contact.b);
        ARRAY_PUSH(contacts, (NamedContact){text_copy(other ? other : ""), contact});
    }
}

static bool read_contacts(ComparedRun *side, int64_t tick, const Cancel *cancel, const Snapshot **snapshot,
                          Error *error) {
    if (!side->is_captured) {
        return simulate(side, tick, SNAPSHOT_CONTACTS, cancel, snapshot, error);
    }
    *snapshot = history_cursor_snapshot(side->cursor, side->run.run, tick, SNAPSHOT_CONTACTS, cancel, error);
    return *snapshot != NULL;
}

static bool find_contacts(ComparedRun sides[2], const Cancel *cancel, Comparison *comparison, Error *error) {
    static const char *const fields_of_identity[] = {"exists", "name", "id", NULL};
    if (!text_equal(comparison->difference.kind, "body") ||
        text_is_one_of(comparison->difference.field, fields_of_identity)) {
        return true;
    }
    for (int i = 0; i < 2; i++) {
        const Snapshot *snapshot = NULL;
        if (!read_contacts(&sides[i], comparison->difference_tick, cancel, &snapshot, error)) {
            return false;
        }
        comparison->has_contacts[i] = snapshot != NULL;
        if (snapshot) {
            collect_contacts(snapshot, comparison->difference.name, &comparison->contacts[i]);
        }
        snapshot_release(snapshot);
    }
    return true;
}

static bool explain(const RunRef runs[2], const RunInfo infos[2], const Tolerance *tolerance,
                    const Cancel *cancel, const Progress *progress, Comparison *comparison, Error *error) {
    ComparedRun sides[2];
    for (int i = 0; i < 2; i++) {
        sides[i] = (ComparedRun){.run = runs[i],
                                 .cursor = history_cursor_create(runs[i].history, NULL),
                                 .is_simulable = infos[i].exact,
                                 .is_captured = infos[i].captured,
                                 .poses = {.history = runs[i].history}};
    }
    bool sound = follow_error(sides, tolerance, cancel, progress, comparison, error) &&
                 find_contacts(sides, cancel, comparison, error);
    for (int i = 0; i < 2; i++) {
        history_cursor_destroy(sides[i].cursor);
        pose_reader_free(&sides[i].poses);
    }
    return sound;
}

bool runs_compare(const RunRef runs[2], const Tolerance *tolerance, const Cancel *cancel,
                  const Progress *progress, Comparison *comparison, Error *error) {
    *comparison = (Comparison){.has_filter = tolerance && tolerance->bodies.count > 0,
                               .visible.tick = -1,
                               .beyond_tolerance.tick = -1,
                               .worst.tick = -1,
                               .worst_turn.tick = -1,
                               .variables_tick = -1};
    RunInfo infos[2];
    for (int i = 0; i < 2; i++) {
        if (!history_run(runs[i].history, runs[i].run, &infos[i], error)) {
            return false;
        }
        comparison->last_ticks[i] = infos[i].last_tick;
        comparison->has_capture |= infos[i].captured;
    }
    return find_first_tick(runs, comparison, error) &&
           (comparison->divergence != DIVERGENCE_NOT_STORED ||
            explain(runs, infos, tolerance, cancel, progress, comparison, error));
}

void comparison_free(Comparison *comparison) {
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < comparison->contacts[side].count; i++) {
            free(comparison->contacts[side].items[i].other);
        }
        ARRAY_FREE(&comparison->contacts[side]);
    }
    difference_free(&comparison->difference);
    causes_free(&comparison->causes);
    ARRAY_FREE(&comparison->curve);
    free(comparison->visible.body);
    free(comparison->beyond_tolerance.body);
    free(comparison->worst.body);
    free(comparison->worst_turn.body);
    roster_free(&comparison->roster);
    *comparison = (Comparison){0};
}
