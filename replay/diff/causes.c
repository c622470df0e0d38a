#include "replay/diff/causes.h"

#include "replay/diff/bisection.h"
#include "replay/history_cursor.h"
#include "sim/formats/checkpoint.h"

enum {
    MOST_CAUSES = 40
};

// A change with this much of the weight of its series is told by itself.
static const double notable_fraction = 0.25;

typedef ARRAY(size_t) Indexes;

// The changes that may matter, with those of a series side by side.
static void choose_candidates(const Changes *changes, CauseSearch search, Indexes *candidates) {
    ARRAY(Indexes) series = {0};
    Map numbers = {0};
    for (size_t i = 0; i < changes->list.count; i++) {
        const Change *change = &changes->list.items[i];
        if (change->tick >= 0 &&
            (change->last_tick < search.from_tick || change->tick >= search.before_tick)) {
            continue;
        }
        if (!map_get_text(&numbers, change->series)) {
            ARRAY_PUSH(&series, (Indexes){0});
            map_put_text(&numbers, change->series, (const void *)series.count);
        }
        Indexes *own = &series.items[(size_t)map_get_text(&numbers, change->series) - 1];
        ARRAY_PUSH(own, i);
    }
    for (size_t i = 0; i < series.count; i++) {
        for (size_t j = 0; j < series.items[i].count; j++) {
            ARRAY_PUSH(candidates, series.items[i].items[j]);
        }
        ARRAY_FREE(&series.items[i]);
    }
    ARRAY_FREE(&series);
    map_free(&numbers);
}

// If only commands differ, no experiment need repeat the ticks that the runs share.
static void save_shared_start(Laboratory *laboratory, RunRef run, int64_t tick) {
    for (size_t i = 0; i < laboratory->candidates.count; i++) {
        tick = candidate_at(laboratory, i)->tick < 0 ? 0 : tick;
    }
    Error ignored;
    World *world = tick > 0
                       ? history_seek(run.history, run.run, tick, NULL, laboratory->budget->cancel, &ignored)
                       : NULL;
    if (world) {
        world_save(world, &laboratory->checkpoint);
    }
    world_destroy(world);
}

static void add_cause(Causes *causes, const Change *change, size_t count, Influence influence) {
    DivergenceCause cause = {.kind = change->kind,
                             .tick = change->tick,
                             .last_tick = change->tick,
                             .path = text_copy(change->path),
                             .values = {json_deep_copy(change->values[0]), json_deep_copy(change->values[1])},
                             .lines = {change->lines[0], change->lines[1]},
                             .count = count,
                             .share = influence.is_known ? influence.weight : -1,
                             .alone = influence.is_known ? influence.alone : -1};
    ARRAY_PUSH(&causes->list, cause);
}

// A set that the search left with several series tells nothing of any one of them.
static ChangeSets sets_by_series(const Laboratory *laboratory, const ChangeSets *found) {
    ChangeSets sets = {0};
    for (size_t i = 0; i < found->count; i++) {
        ChangeSet rest = found->items[i];
        rest.influence.is_known &= first_series_length(laboratory, rest) == rest.count;
        while (rest.count > 0) {
            size_t length = first_series_length(laboratory, rest);
            length = !rest.influence.is_known && length <= FEW_CHANGES ? 1 : length;
            ARRAY_PUSH(&sets, (ChangeSet){rest.from, length, rest.influence});
            rest.from += length;
            rest.count -= length;
        }
    }
    return sets;
}

// Tells the notable changes of one series each by itself, and the rest as one.
static void add_series(Causes *causes, const Laboratory *laboratory, const ChangeSet *sets, size_t count) {
    double weight = 0;
    for (size_t i = 0; i < count; i++) {
        weight += sets[i].influence.weight;
    }
    size_t rest = SIZE_MAX;
    for (size_t set_index = 0; set_index < count; set_index++) {
        const ChangeSet *set = &sets[set_index];
        bool is_notable = count <= FEW_CHANGES || set->influence.weight > notable_fraction * weight;
        if (set->count == 1 && is_notable) {
            add_cause(causes, candidate_at(laboratory, set->from), 1, set->influence);
            continue;
        }
        if (rest == SIZE_MAX) {
            rest = causes->list.count;
            add_cause(causes, candidate_at(laboratory, set->from), set->count, set->influence);
        } else {
            DivergenceCause *cause = &causes->list.items[rest];
            cause->count += set->count;
            cause->share += cause->share >= 0 ? set->influence.weight : 0;
            cause->alone = -1;
        }
        causes->list.items[rest].last_tick = candidate_at(laboratory, set->from + set->count - 1)->tick;
    }
}

static void add_findings(Causes *causes, const Laboratory *laboratory, const ChangeSets *found) {
    ChangeSets sets = sets_by_series(laboratory, found);
    causes->harmless = laboratory->changes->list.count;
    for (size_t first = 0, end = 0; first < sets.count; first = end) {
        const char *series = candidate_at(laboratory, sets.items[first].from)->series;
        while (end < sets.count &&
               text_equal(candidate_at(laboratory, sets.items[end].from)->series, series)) {
            causes->harmless -= sets.items[end++].count;
        }
        add_series(causes, laboratory, &sets.items[first], end - first);
    }
    ARRAY_FREE(&sets);
}

static void add_engine(Causes *causes, const RunInfo infos[2], Influence influence) {
    json_t *a = json_string(infos[0].engine), *b = json_string(infos[1].engine);
    add_cause(causes, &(Change){"engine", -1, -1, "fingerprint", .values = {a, b}}, 1, influence);
    json_decref(a);
    json_decref(b);
}

static void investigate(Laboratory *laboratory, const RunRef runs[2], const RunInfo infos[2],
                        CauseSearch search, Causes *causes) {
    bool is_one_engine = text_equal(infos[0].engine, infos[1].engine);
    size_t count = laboratory->candidates.count;
    ChangeSets sets = {0};
    Influence inputs = {.matters = true}, engines = {0};
    if (count + !is_one_engine == 1 && search.gauge && search.gauge->is_of_state) {
        // The simulation is deterministic, so the only difference is the cause.
        inputs = engines = (Influence){true, true, search.is_measured, search.error};
    } else if (count > 0 && search.gauge) {
        save_shared_start(laboratory, runs[0], infos[0].exact ? search.from_tick : 0);
        if (laboratory_open(laboratory, &inputs) && !is_one_engine && search.gauge->recall) {
            engines = laboratory_weigh_engines(laboratory, runs);
        }
    }
    if (count > 0 && inputs.matters) {
        ARRAY_PUSH(&sets, (ChangeSet){0, count, inputs});
    }
    if (inputs.is_known) {
        bisect_changes(laboratory, &sets);
    }
    add_findings(causes, laboratory, &sets);
    if (!is_one_engine) {
        add_engine(causes, infos, engines);
    }
    causes->experiments = laboratory->experiments;
    causes->is_over_budget = laboratory->is_exhausted;
    ARRAY_FREE(&sets);
}

// What is known to bring the failure about, then what was not tried, and last what brings none of it about.
static double rank_of(const DivergenceCause *cause, const char *quoted_suspect) {
    if (cause->share < 0) {
        return strstr(cause->path, quoted_suspect) ? -1 : -2;
    }
    return cause->share > 0 ? cause->share : -3;
}

static void cause_free(DivergenceCause *cause) {
    free(cause->path);
    json_decref(cause->values[0]);
    json_decref(cause->values[1]);
}

// Turns weights into shares, and keeps the first few in order of rank.
static void rank(Causes *causes, const char *suspect) {
    char *quoted = text_format("\"%s\"", suspect ? suspect : "");
    double total = 0;
    for (size_t i = 0; i < causes->list.count; i++) {
        total += MAX(causes->list.items[i].share, 0);
    }
    Causes ranked = *causes;
    ranked.list.items = NULL;
    ranked.list.count = ranked.list.capacity = 0;
    for (size_t i = 0; i < causes->list.count; i++) {
        DivergenceCause cause = causes->list.items[i];
        cause.share /= cause.share > 0 ? total : 1;
        size_t place = ranked.list.count;
        while (place > 0 && rank_of(&ranked.list.items[place - 1], quoted) < rank_of(&cause, quoted)) {
            place--;
        }
        ARRAY_INSERT(&ranked.list, place, cause);
        if (ranked.list.count > MOST_CAUSES) {
            cause_free(&ranked.list.items[--ranked.list.count]);
            ranked.left_out++;
        }
    }
    ARRAY_FREE(&causes->list);
    *causes = ranked;
    free(quoted);
}

bool causes_find(const RunRef runs[2], CauseSearch search, Causes *causes, Error *error) {
    RunInfo infos[2];
    if (!history_run(runs[0].history, runs[0].run, &infos[0], error) ||
        !history_run(runs[1].history, runs[1].run, &infos[1], error)) {
        return false;
    }
    if (infos[0].captured || infos[1].captured) {
        search.gauge = NULL; // a capture cannot be simulated
    }
    Changes changes;
    int64_t end = MAX(MIN(infos[0].last_tick, infos[1].last_tick), search.before_tick);
    bool is_read = changes_find(runs, end, search.with_looks, &changes, error);
    if (is_read) {
        Indexes candidates = {0};
        choose_candidates(&changes, search, &candidates);
        Laboratory laboratory = {&changes, {candidates.items, candidates.count}, search.gauge, search.budget};
        causes->unit = search.gauge ? search.gauge->unit : "";
        investigate(&laboratory, runs, infos, search, causes);
        rank(causes, search.suspect);
        laboratory_close(&laboratory);
        ARRAY_FREE(&candidates);
    }
    changes_free(&changes);
    return is_read;
}

void causes_free(Causes *causes) {
    for (size_t i = 0; i < causes->list.count; i++) {
        cause_free(&causes->list.items[i]);
    }
    ARRAY_FREE(&causes->list);
    *causes = (Causes){0};
}
