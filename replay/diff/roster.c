#include "replay/diff/roster.h"

#include <inttypes.h>

enum {
    MOST_ENTRIES = 100,
    MOST_ENTRIES_DESCRIBED = 4,
};

static const struct {
    const char *key, *words, *other_key;
} kinds[ROSTER_KIND_COUNT] = {
    {"added", "added"},           {"removed", "removed"},
    {"renamed", "renamed", "to"}, {"reordered", "reordered", "before"},
    {"only_in_a", "later only"},  {"only_in_b", "later only"},
};

static void add_entry(Roster *roster, RosterKind kind, int64_t tick, const Body *body, const Body *other) {
    uint32_t key[] = {kind, body->id};
    if (tick > 0 && kind <= ROSTER_REMOVED) {
        kind = kind == ROSTER_ADDED ? ROSTER_ONLY_IN_B : ROSTER_ONLY_IN_A;
    }
    if (!map_put(&roster->noted, key, sizeof key, roster) && roster->counts[kind]++ < MOST_ENTRIES) {
        ARRAY_PUSH(&roster->entries[kind],
                   (RosterEntry){tick, text_copy(body->name), other ? text_copy(other->name) : NULL});
        roster->last_tick = tick;
    }
}

void roster_note(Roster *roster, const BodyPairs *pairs, const Snapshot *const sides[2]) {
    int64_t tick = sides[0]->tick;
    const BodyState *previous_twin = NULL;
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&sides[0]->bodies, &cursor));) {
        const BodyState *twin = body_pairs_twin(pairs, sides, 0, state->body);
        if (!twin) {
            add_entry(roster, ROSTER_REMOVED, tick, state->body, NULL);
            continue;
        }
        if (body_was_renamed(state->body, twin->body)) {
            add_entry(roster, ROSTER_RENAMED, tick, state->body, twin->body);
        }
        if (tick == 0 && previous_twin && twin->body->id < previous_twin->body->id) {
            add_entry(roster, ROSTER_REORDERED, tick, twin->body, previous_twin->body);
        }
        previous_twin = twin;
    }
    cursor = (BodyCursor){0};
    for (const BodyState *state; (state = body_table_next(&sides[1]->bodies, &cursor));) {
        if (!body_pairs_twin(pairs, sides, 1, state->body)) {
            add_entry(roster, ROSTER_ADDED, tick, state->body, NULL);
        }
    }
}

void roster_free(Roster *roster) {
    for (int kind = 0; kind < ROSTER_KIND_COUNT; kind++) {
        for (size_t i = 0; i < roster->entries[kind].count; i++) {
            free(roster->entries[kind].items[i].name);
            free(roster->entries[kind].items[i].other);
        }
        ARRAY_FREE(&roster->entries[kind]);
    }
    map_free(&roster->noted);
}

void roster_describe(const Roster *roster, const char *const labels[2], TextList *lines) {
    for (int kind = 0; kind < ROSTER_KIND_COUNT; kind++) {
        size_t shown = MIN(roster->counts[kind], MOST_ENTRIES_DESCRIBED);
        Buffer text = {0};
        for (size_t i = 0; i < shown; i++) {
            const RosterEntry *entry = &roster->entries[kind].items[i];
            buffer_printf(&text, "%s\"%s\"", i > 0 ? ", " : "", entry->name);
            if (entry->other) {
                buffer_printf(&text, " %s \"%s\"", kinds[kind].other_key, entry->other);
            }
            if (entry->tick > 0) {
                buffer_printf(&text, " (at tick %" PRId64 ")", entry->tick);
            }
        }
        if (shown < roster->counts[kind]) {
            buffer_printf(&text, " and %zu more", roster->counts[kind] - shown);
        }
        if (shown > 0) {
            text_list_add(lines, "%s in %s: %s", kinds[kind].words, labels[kind != ROSTER_ONLY_IN_A],
                          text.data);
        }
        buffer_free(&text);
    }
}

void roster_write(JsonWriter *writer, const Roster *roster) {
    size_t left_out = 0;
    jw_object(writer, "bodies");
    for (int kind = 0; kind < ROSTER_KIND_COUNT; kind++) {
        jw_array(writer, kinds[kind].key);
        for (size_t i = 0; i < roster->entries[kind].count; i++) {
            const RosterEntry *entry = &roster->entries[kind].items[i];
            jw_object(writer, NULL);
            jw_string(writer, "name", entry->name);
            if (entry->other) {
                jw_string(writer, kinds[kind].other_key, entry->other);
            }
            jw_int(writer, "tick", entry->tick);
            jw_end(writer);
        }
        jw_end(writer);
        left_out += roster->counts[kind] - roster->entries[kind].count;
    }
    jw_int(writer, "left_out", (int64_t)left_out);
    jw_end(writer);
}
