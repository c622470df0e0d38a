#include "replay/diff/bisection.h"

enum {
    // A series that matters in this many places matters all over, so only a part that stands out is split.
    MOST_SETS_A_SERIES = 6
};

const Change *candidate_at(const Laboratory *laboratory, size_t index) {
    return &laboratory->changes->list.items[((const size_t *)laboratory->candidates.items)[index]];
}

size_t first_series_length(const Laboratory *laboratory, ChangeSet set) {
    const char *series = candidate_at(laboratory, set.from)->series;
    size_t length = 1;
    while (length < set.count && text_equal(candidate_at(laboratory, set.from + length)->series, series)) {
        length++;
    }
    return length;
}

static bool is_worth_splitting(const Laboratory *laboratory, const ChangeSets *sets, const ChangeSet *set) {
    if (set->count == 1 || first_series_length(laboratory, *set) < set->count) {
        return set->count > 1;
    }
    size_t count = 0;
    double weight = 0;
    for (size_t i = 0; i < sets->count; i++) {
        if (text_equal(candidate_at(laboratory, sets->items[i].from)->series,
                       candidate_at(laboratory, set->from)->series)) {
            count++;
            weight += sets->items[i].influence.weight;
        }
    }
    return count < MOST_SETS_A_SERIES || set->influence.weight > weight / 2;
}

// Between its series if it has several, and else between its changes: into each if they are few, or in two.
static void split(const Laboratory *laboratory, ChangeSet set, ChangeSets *parts) {
    bool is_one_series = first_series_length(laboratory, set) == set.count;
    for (ChangeSet rest = set; rest.count > 0;) {
        size_t length = is_one_series ? 1 : first_series_length(laboratory, rest);
        ARRAY_PUSH(parts, (ChangeSet){rest.from, length});
        rest = (ChangeSet){rest.from + length, rest.count - length};
    }
    if (parts->count > FEW_CHANGES) {
        size_t middle = parts->items[parts->count / 2].from;
        parts->items[0] = (ChangeSet){set.from, middle - set.from};
        parts->items[1] = (ChangeSet){middle, set.from + set.count - middle};
        parts->count = 2;
    }
}

static size_t choose_set(const Laboratory *laboratory, const ChangeSets *sets, const bool *is_settled) {
    size_t best = sets->count;
    for (size_t i = 0; i < sets->count; i++) {
        const ChangeSet *set = &sets->items[i];
        if (!is_settled[set->from] &&
            (best == sets->count || set->influence.weight > sets->items[best].influence.weight) &&
            is_worth_splitting(laboratory, sets, set)) {
            best = i;
        }
    }
    return best;
}

// Returns false, and leaves the set, if it matters only as a whole.
static bool replace_with_parts(ChangeSets *sets, size_t index, const ChangeSets *parts) {
    size_t added = 0;
    for (size_t i = 0; i < parts->count; i++) {
        if (parts->items[i].influence.matters) {
            added++;
            ARRAY_INSERT(sets, index + added, parts->items[i]);
        }
    }
    if (added > 0) {
        ARRAY_REMOVE(sets, index);
    }
    return added > 0;
}

void bisect_changes(Laboratory *laboratory, ChangeSets *sets) {
    bool *is_settled = NEW_ARRAY(bool, laboratory->candidates.count);
    ChangeSets parts = {0};
    for (size_t index; (index = choose_set(laboratory, sets, is_settled)) < sets->count; parts.count = 0) {
        ChangeSet set = sets->items[index];
        split(laboratory, set, &parts);
        if (!laboratory_weigh(laboratory, parts.items, parts.count)) {
            break;
        }
        is_settled[set.from] = !replace_with_parts(sets, index, &parts);
    }
    ARRAY_FREE(&parts);
    free(is_settled);
}
