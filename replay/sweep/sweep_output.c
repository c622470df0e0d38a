#include <math.h>

#include "replay/sweep/sweep.h"
#include "replay/testing/report.h"

// A suggested tolerance leaves this much room above the worst drift that was seen.
static const double tolerance_margin = 2;
static const double least_tolerance = 1e-5;
// Past these, a tolerance would let real faults through.
static const double most_useful_metres = 0.05, most_useful_radians = 0.2;

static void add_prefixed(json_t *row, const char *prefix, json_t *members) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(members, key, value) {
        char *name = text_format("%s%s", prefix, key);
        bool is_nested = json_is_array(value) || json_is_object(value) || json_is_boolean(value);
        char *text = is_nested ? json_tree_text(value) : NULL;
        json_object_set_new(row, name, text ? json_string(text) : json_incref(value));
        free(text);
        free(name);
    }
}

// An object from each column's name to a number, a text or null.
static json_t *flatten(const json_t *result) {
    json_t *row = json_object();
    add_prefixed(row, "", json_object_get(result, "values"));
    json_object_set(row, "status", json_object_get(result, "status"));
    const json_t *outcomes = json_object_get(result, "expectations");
    for (size_t i = 0; i < json_array_size(outcomes); i++) {
        const json_t *outcome = json_array_get(outcomes, i), *tick = json_object_get(outcome, "tick");
        const char *word = json_is_true(json_object_get(outcome, "held")) ? "yes" : "NO";
        json_object_set_new(row, json_member_text(outcome, "name"),
                            json_is_integer(tick) ? json_sprintf("%s (%lld)", word, json_integer_value(tick))
                                                  : json_string(word));
    }
    add_prefixed(row, "", json_object_get(result, "measures"));
    add_prefixed(row, "drift.", json_object_get(result, "drift"));
    json_object_set(row, "hash", json_object_get(result, "hash"));
    json_object_set(row, "problem", json_array_get(json_object_get(result, "problems"), 0));
    return row;
}

static TableCell cell_of(const json_t *value) {
    if (json_is_integer(value)) {
        return cell_integer(json_integer_value(value));
    }
    return json_is_real(value) ? cell_double(json_real_value(value)) : cell_text(json_string_value(value));
}

bool sweep_write_table(const json_t *results, TableFormat format, FILE *out, Error *error) {
    json_t *rows = json_array(), *names = json_object();
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_array_append_new(rows, flatten(json_array_get(results, i)));
        json_object_update(names, json_array_get(rows, i));
    }
    ARRAY(Column) columns = {0};
    for (void *name = json_object_iter(names); name; name = json_object_iter_next(names, name)) {
        ARRAY_PUSH(&columns, (Column){.name = json_object_iter_key(name)});
    }
    TableCell *cells = NEW_ARRAY(TableCell, columns.count);
    TableWriter writer = {
        .format = format, .file = out, .columns = columns.items, .column_count = columns.count};
    table_writer_start(&writer);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        for (size_t column = 0; column < columns.count; column++) {
            cells[column] = cell_of(json_object_get(json_array_get(rows, i), columns.items[column].name));
        }
        table_writer_add(&writer, cells);
    }
    bool written = table_writer_finish(&writer, error);
    free(cells);
    ARRAY_FREE(&columns);
    json_decref(names);
    json_decref(rows);
    return written;
}

static const json_t *outcome_of(const json_t *result, size_t expectation) {
    return json_array_get(json_object_get(result, "expectations"), expectation);
}

// It is fragile if a perturbed run ends otherwise than the plain one, which comes just before its trials.
static json_t *summarize_expectation(const json_t *results, size_t index) {
    const char *name = NULL;
    int held = 0, runs = 0;
    bool is_fragile = false;
    const json_t *plain = NULL;
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i), *outcome = outcome_of(result, index);
        json_int_t trial = json_integer_value(json_object_get(json_object_get(result, "values"), "trial"));
        json_int_t plain_index = json_integer_value(json_object_get(result, "index")) - trial;
        plain = trial == 0 ? result : plain;
        if (!outcome) {
            continue;
        }
        const json_t *holds = json_object_get(outcome, "held");
        name = json_member_text(outcome, "name");
        held += json_is_true(holds);
        runs++;
        is_fragile |= outcome_of(plain, index) &&
                      json_integer_value(json_object_get(plain, "index")) == plain_index &&
                      !json_equal(holds, json_object_get(outcome_of(plain, index), "held"));
    }
    return name ? json_pack("{s:s, s:i, s:i, s:b}", "name", name, "held", held, "runs", runs, "fragile",
                            is_fragile)
                : NULL;
}

// -1 if no run was perturbed.
static double worst_drift(const json_t *results, const char *key) {
    double worst = -1;
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *value = json_object_get(json_object_get(json_array_get(results, i), "drift"), key);
        if (value) {
            worst = fmax(worst, json_is_null(value) ? INFINITY : json_number_value(value));
        }
    }
    return worst;
}

static json_t *earliest_visible_tick(const json_t *results) {
    json_t *earliest = json_null();
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_t *tick = json_object_get(json_object_get(json_array_get(results, i), "drift"), "passes_1mm");
        if (json_is_integer(tick) &&
            (json_is_null(earliest) || json_integer_value(tick) < json_integer_value(earliest))) {
            earliest = tick;
        }
    }
    return earliest;
}

static void suggest(json_t *tolerance, const char *key, double drift, double most_useful) {
    if (drift <= most_useful) {
        double limit = round_up_plainly(fmax(drift * tolerance_margin, least_tolerance));
        json_object_set_new(tolerance, key, json_measured((float)limit));
    }
}

json_t *sweep_summarize(const json_t *results) {
    json_t *expectations = json_array(), *summary = json_pack("{s:o}", "expectations", expectations);
    for (json_t *one; (one = summarize_expectation(results, json_array_size(expectations)));) {
        json_array_append_new(expectations, one);
    }
    double position = worst_drift(results, "position"), rotation = worst_drift(results, "rotation");
    if (position < 0) {
        return summary;
    }
    json_object_set_new(summary, "drift",
                        json_pack("{s:o, s:o, s:O}", "position", json_measured(position), "rotation",
                                  json_measured(rotation), "passes_1mm", earliest_visible_tick(results)));
    json_t *tolerance = position <= most_useful_metres ? json_object() : json_null();
    suggest(tolerance, "position", position, most_useful_metres);
    suggest(tolerance, "rotation", rotation, most_useful_radians);
    json_object_set_new(summary, "tolerance", tolerance);
    return summary;
}

static void describe_drift(const json_t *drift, const json_t *tolerance, TextList *lines) {
    const json_t *position = json_object_get(drift, "position");
    text_list_add(lines, "perturbed runs drift by up to %.3g m and %.3g rad",
                  json_is_null(position) ? INFINITY : json_number_value(position),
                  json_number_value(json_object_get(drift, "rotation")));
    if (json_is_object(tolerance)) {
        char *text = json_tree_text(tolerance);
        text_list_add(lines, "suggested: \"tolerance\": %s", text);
        free(text);
    } else {
        text_list_add(
            lines,
            "no tolerance suits this scene: the drift passes 1 mm at tick %lld. End the test before "
            "that, name steadier \"bodies\" in the tolerance, or use expectations",
            json_integer_value(json_object_get(drift, "passes_1mm")));
    }
}

void sweep_summary_describe(const json_t *summary, TextList *lines) {
    const json_t *expectations = json_object_get(summary, "expectations");
    for (size_t i = 0; i < json_array_size(expectations); i++) {
        const json_t *one = json_array_get(expectations, i);
        text_list_add(lines, "%s: held in %lld of %lld%s", json_member_text(one, "name"),
                      json_integer_value(json_object_get(one, "held")),
                      json_integer_value(json_object_get(one, "runs")),
                      json_is_true(json_object_get(one, "fragile")) ? "; FRAGILE: a perturbation changes it"
                                                                    : "");
    }
    if (json_object_get(summary, "drift")) {
        describe_drift(json_object_get(summary, "drift"), json_object_get(summary, "tolerance"), lines);
    }
}
