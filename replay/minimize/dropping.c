// Delta debugging (Zeller and Hildebrandt): drop ever smaller groups of parts. The groups go from the last to
// the first, so that the checkpoints before a group are still good when its turn comes.
#include "replay/minimize/steps.h"

typedef struct Groups {
    ARRAY(size_t) parts; // their indexes
    size_t size;
} Groups;

typedef bool PartFilter(const Part *part);

static Groups choose_parts(const Parts *parts, PartFilter *filter) {
    Groups groups = {0};
    for (size_t i = 0; i < parts->list.count; i++) {
        if (!parts->is_dropped[i] && !parts->list.items[i].is_kept && filter(&parts->list.items[i])) {
            ARRAY_PUSH(&groups.parts, i);
        }
    }
    groups.size = groups.parts.count;
    return groups;
}

// Of size_t.
static List group_at(const Groups *groups, size_t index) {
    size_t end = groups->parts.count - index * groups->size, count = MIN(end, groups->size);
    return (List){groups->parts.items + end - count, count};
}

static bool try_ever_smaller(Minimizer *minimizer, PartFilter *filter, Propose *propose, size_t least_size) {
    bool is_smaller = false;
    for (size_t size = SIZE_MAX; size > least_size && !cancel_requested(minimizer->cancel);) {
        Groups groups = choose_parts(&minimizer->parts, filter);
        size = groups.size = MIN(groups.size, size / 2 + size % 2);
        if (size > 0) {
            is_smaller |= try_proposals(minimizer, (groups.parts.count + size - 1) / size, propose, &groups);
        }
        ARRAY_FREE(&groups.parts);
    }
    return is_smaller;
}

static bool propose_dropping(const Parts *parts, size_t index, const void *groups, bool *is_dropped) {
    List group = group_at(groups, index);
    bool drops = false;
    for (const size_t *part = group.items; part < (const size_t *)group.items + group.count; part++) {
        drops |= !parts->is_dropped[*part];
        is_dropped[*part] = true;
    }
    return drops;
}

static bool is_plain(const Part *part) {
    return part->is_plain;
}

static bool is_thing(const Part *part) {
    return !part->is_plain;
}

bool drop_things(Minimizer *minimizer) {
    return try_ever_smaller(minimizer, is_thing, propose_dropping, 1);
}

bool drop_commands(Minimizer *minimizer) {
    return try_ever_smaller(minimizer, is_plain, propose_dropping, 1);
}

static bool is_control(const Part *part) {
    return part->control > 0;
}

// Every second setting of each control, but never its first or its last.
static bool propose_thinning(const Parts *parts, size_t index, const void *groups, bool *is_dropped) {
    List group = group_at(groups, index);
    size_t *counts = NEW_ARRAY(size_t, parts->control_count + 1),
           *latest = NEW_ARRAY(size_t, parts->control_count + 1);
    bool drops = false;
    for (const size_t *part = group.items; part < (const size_t *)group.items + group.count; part++) {
        size_t control = parts->list.items[*part].control;
        if (counts[control] > 0 && counts[control] % 2 == 0) {
            drops = is_dropped[latest[control]] = true;
        }
        counts[control]++;
        latest[control] = *part;
    }
    free(counts);
    free(latest);
    return drops;
}

static bool propose_dropping_repeats(const Parts *parts, size_t index, const void *groups, bool *is_dropped) {
    List group = group_at(groups, index);
    const json_t **held = NEW_ARRAY(const json_t *, parts->control_count + 1);
    bool drops = false;
    for (const size_t *at = group.items; at < (const size_t *)group.items + group.count; at++) {
        const Part *part = &parts->list.items[*at];
        is_dropped[*at] = json_equal(held[part->control], part->json);
        drops |= is_dropped[*at];
        held[part->control] = part->json;
    }
    free((void *)held);
    return drops;
}

// Of one control, or of all for 0.
static bool try_on_control(Minimizer *minimizer, size_t control, Propose *propose) {
    Groups groups = choose_parts(&minimizer->parts, is_control);
    groups.size = 0;
    for (size_t i = 0; i < groups.parts.count; i++) {
        if (control == 0 || minimizer->parts.list.items[groups.parts.items[i]].control == control) {
            groups.parts.items[groups.size++] = groups.parts.items[i];
        }
    }
    groups.parts.count = groups.size;
    bool is_smaller = groups.size > 1 && !cancel_requested(minimizer->cancel) &&
                      try_proposals(minimizer, 1, propose, &groups);
    ARRAY_FREE(&groups.parts);
    return is_smaller;
}

static bool thin_control(Minimizer *minimizer, size_t control) {
    bool is_smaller = try_on_control(minimizer, control, propose_dropping_repeats);
    while (try_on_control(minimizer, control, propose_thinning)) {
        is_smaller = true;
    }
    return is_smaller;
}

bool thin_all_controls(Minimizer *minimizer) {
    return thin_control(minimizer, 0);
}

bool thin_controls(Minimizer *minimizer) {
    size_t count = minimizer->parts.control_count;
    bool is_smaller = false;
    for (size_t control = 1; count > 1 && control <= count; control++) {
        is_smaller |=
            try_on_control(minimizer, control, propose_dropping) || thin_control(minimizer, control);
    }
    return try_ever_smaller(minimizer, is_control, propose_thinning, 8 * count) || is_smaller;
}
