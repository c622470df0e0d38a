#include "replay/testing/engine_drift.h"

#include "base/html.h"

#define TITLE "How far the exact tests are from the baselines of another engine"

enum {
    COLUMN_COUNT = 7
};

static const char *const headings[COLUMN_COUNT] = {"metres",       "radians", "at tick", "past 1 mm at",
                                                   "other checks", "body",    "test"};

typedef struct DriftRow {
    size_t index;
    double metres;
    TextList cells;
} DriftRow;

typedef ARRAY(DriftRow) DriftRows;

static double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static void add_tick(TextList *cells, const json_t *milestone) {
    if (json_is_object(milestone)) {
        text_list_add(cells, "%.0f", number_at(milestone, "tick"));
    } else {
        text_list_add(cells, "-");
    }
}

// Whether its tolerances and expectations still hold.
static const char *verdict_of_the_rest(const json_t *result) {
    return result_status(result) == CHECK_CANNOT_JUDGE ? "hold" : "FAIL";
}

static DriftRow make_row(size_t index, const json_t *result, const json_t *comparison) {
    const json_t *worst = json_object_get(comparison, "worst");
    DriftRow row = {index, number_at(worst, "error")};
    text_list_add(&row.cells, "%.3g", row.metres);
    text_list_add(&row.cells, "%.3g", number_at(comparison, "worst_rotation"));
    add_tick(&row.cells, worst);
    add_tick(&row.cells, json_object_get(comparison, "passes_1mm"));
    text_list_add(&row.cells, "%s", verdict_of_the_rest(result));
    text_list_add(&row.cells, "%s", json_is_object(worst) ? json_member_text(worst, "body") : "-");
    text_list_add(&row.cells, "%s", json_member_text(result, "name"));
    return row;
}

static int compare_rows(const void *first, const void *second) {
    const DriftRow *a = first, *b = second;
    int order = (a->metres < b->metres) - (a->metres > b->metres);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static DriftRows gather_rows(const json_t *results) {
    DriftRows rows = {0};
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i), *checks = json_object_get(result, "checks");
        for (size_t j = 0; j < json_array_size(checks); j++) {
            const json_t *check = json_array_get(checks, j);
            if (text_equal(json_member_text(check, "name"), "exact") && json_has(check, "comparison") &&
                result_status(check) == CHECK_CANNOT_JUDGE) {
                ARRAY_PUSH(&rows, make_row(i, result, json_object_get(check, "comparison")));
            }
        }
    }
    if (rows.count > 0) {
        qsort(rows.items, rows.count, sizeof *rows.items, compare_rows);
    }
    return rows;
}

static void free_rows(DriftRows *rows) {
    for (size_t i = 0; i < rows->count; i++) {
        text_list_free(&rows->items[i].cells);
    }
    ARRAY_FREE(rows);
}

static void describe_row(const char *const *cells, const size_t *widths, TextList *lines) {
    Buffer line = {0};
    for (int i = 0; i < COLUMN_COUNT; i++) {
        buffer_printf(&line, "  %-*s", i + 1 < COLUMN_COUNT ? (int)widths[i] : 0, cells[i]);
    }
    ARRAY_PUSH(lines, buffer_take(&line));
}

void engine_drift_describe(const json_t *results, TextList *lines) {
    DriftRows rows = gather_rows(results);
    size_t widths[COLUMN_COUNT];
    for (int i = 0; i < COLUMN_COUNT; i++) {
        widths[i] = strlen(headings[i]);
        for (size_t row = 0; row < rows.count; row++) {
            widths[i] = MAX(widths[i], strlen(rows.items[row].cells.items[i]));
        }
    }
    if (rows.count > 0) {
        text_list_add(lines, TITLE " (--update accepts this one):");
        describe_row(headings, widths, lines);
    }
    for (size_t row = 0; row < rows.count; row++) {
        describe_row((const char *const *)rows.items[row].cells.items, widths, lines);
    }
    free_rows(&rows);
}

static void write_row(const char *element, const char *const *cells, Buffer *page) {
    html(page, "<tr>");
    for (int i = 0; i < COLUMN_COUNT; i++) {
        html(page, "<%s>%s</%s>", element, cells[i], element);
    }
    html(page, "</tr>\n");
}

void engine_drift_write_html(const json_t *results, Buffer *page) {
    DriftRows rows = gather_rows(results);
    if (rows.count > 0) {
        html(page, "<table><caption>" TITLE "</caption>\n");
        write_row("th", headings, page);
        for (size_t row = 0; row < rows.count; row++) {
            write_row("td", (const char *const *)rows.items[row].cells.items, page);
        }
        html(page, "</table>\n");
    }
    free_rows(&rows);
}
