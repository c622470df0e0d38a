#include "replay/diff/captured_causes.h"

#include "replay/history_cursor.h"
#include "sim/world/captured.h"

enum {
    MOST_VARIABLES = 8
};

// Takes over the path and the values.
static void insert_cause(Causes *causes, size_t place, const char *kind, int64_t tick, char *path, json_t *a,
                         json_t *b) {
    DivergenceCause cause = {kind, tick, tick, path, {a, b}, .count = 1, .share = -1, .alone = -1};
    ARRAY_INSERT(&causes->list, place, cause);
}

static void add_variables(const Snapshot *a, const Snapshot *b, Causes *causes) {
    size_t added = 0;
    for (size_t i = 0; i < a->variable_count; i++) {
        const Variable *in_a = &a->variables[i], *in_b = snapshot_find_variable(b, in_a->name);
        if (!in_b || !islessgreater(in_a->value, in_b->value)) {
            continue;
        }
        if (added == MOST_VARIABLES) {
            causes->list.items[added - 1].count++;
        } else {
            insert_cause(causes, added++, "variable", a->tick, text_copy(in_a->name), json_real(in_a->value),
                         json_real(in_b->value));
        }
    }
}

typedef struct Signal {
    int64_t tick;
    json_t *words; // its name, or its name and its detail
} Signal;

typedef ARRAY(Signal) Signals;

static bool gather_signal(const Event *event, void *signals) {
    if (event->type == EVENT_SIGNAL) {
        json_t *words = event->detail ? json_pack("[ss]", event->a, event->detail) : json_string(event->a);
        ARRAY_PUSH((Signals *)signals, (Signal){event->tick, words});
    }
    return true;
}

static void add_first_odd_signal(const Signals sides[2], Causes *causes) {
    static const Signal none = {INT64_MAX};
    for (size_t i = 0; i < MAX(sides[0].count, sides[1].count); i++) {
        const Signal *a = i < sides[0].count ? &sides[0].items[i] : &none;
        const Signal *b = i < sides[1].count ? &sides[1].items[i] : &none;
        int64_t tick = MIN(a->tick, b->tick);
        if (a->tick != b->tick || !json_equal(a->words, b->words)) {
            insert_cause(causes, 0, "event", tick, text_copy("signal"),
                         a->tick == tick ? json_incref(a->words) : NULL,
                         b->tick == tick ? json_incref(b->words) : NULL);
            return;
        }
    }
}

bool captured_causes_add(const RunRef runs[2], int64_t tick, Causes *causes, Error *error) {
    const Snapshot *snapshots[2] = {0};
    Signals signals[2] = {0};
    bool is_read = true;
    for (int side = 0; is_read && side < 2; side++) {
        RunRef run = runs[side];
        snapshots[side] = history_snapshot(run.history, run.run, tick, HISTORY_PREFER_POSES, NULL, error);
        is_read = snapshots[side] &&
                  history_events(run.history, run.run, 0, tick, gather_signal, &signals[side], error);
    }
    if (is_read && snapshot_is_captured(snapshots[0]) && snapshot_is_captured(snapshots[1])) {
        add_first_odd_signal(signals, causes);
        add_variables(snapshots[0], snapshots[1], causes);
    }
    for (int side = 0; side < 2; side++) {
        snapshot_release(snapshots[side]);
        for (size_t i = 0; i < signals[side].count; i++) {
            json_decref(signals[side].items[i].words);
        }
        ARRAY_FREE(&signals[side]);
    }
    return is_read;
}
