// Causes in words and as JSON.
#include <inttypes.h>
#include <math.h>

#include "replay/diff/causes.h"

enum {
    MOST_CAUSES_DESCRIBED = 10,
    MOST_LINES_SHOWN = 8,
    LONGEST_VALUE_SHOWN = 160,
    // Of what two long values have in common, this much is shown before they part.
    CONTEXT_SHOWN = 40,
};

// Where to start showing two texts, so that their first difference is in view.
static size_t start_of_interest(const char *a, const char *b) {
    size_t common = 0;
    while (a && b && a[common] && a[common] == b[common]) {
        common++;
    }
    size_t start = common + CONTEXT_SHOWN > LONGEST_VALUE_SHOWN ? common - CONTEXT_SHOWN : 0;
    while (start > 0 && (a[start] & 0xC0) == 0x80) {
        start--;
    }
    return start;
}

static void append_excerpt(Buffer *out, const char *text, size_t size, size_t start) {
    size_t end = start = MIN(start, size);
    while (end < MIN(size, start + LONGEST_VALUE_SHOWN)) {
        end += text_character_size(text + end);
    }
    buffer_printf(out, "%s%.*s%s", start > 0 ? "..." : "", (int)(end - start), text + start,
                  end < size ? "..." : "");
}

static void describe_values(const DivergenceCause *cause, const char *const labels[2], Buffer *text) {
    char *values[2];
    for (int side = 0; side < 2; side++) {
        values[side] = cause->values[side] ? json_tree_text(cause->values[side]) : NULL;
    }
    size_t start = start_of_interest(values[0], values[1]);
    for (int side = 0; side < 2; side++) {
        const char *value = values[side] ? values[side] : "absent";
        buffer_append_text(text, side == 0 ? " is " : " and ");
        append_excerpt(text, value, strlen(value), start);
        buffer_printf(text, " in %s", labels[side]);
        free(values[side]);
    }
}

// As a unified diff has them, each with its number.
static void describe_lines(const DivergenceCause *cause, TextList *lines) {
    const char *const texts[2] = {json_string_value(cause->values[0]), json_string_value(cause->values[1])};
    bool is_one_line = texts[0] && texts[1] && !strchr(texts[0], '\n') && !strchr(texts[1], '\n');
    size_t start = is_one_line ? start_of_interest(texts[0], texts[1]) : 0;
    for (int side = 0; side < 2; side++) {
        const char *line = texts[side];
        for (size_t i = 0; line && i < MOST_LINES_SHOWN; i++) {
            size_t length = strcspn(line, "\n");
            Buffer text = {0};
            buffer_printf(&text, "  %c %zu: ", side ? '+' : '-', cause->lines[side] + i);
            append_excerpt(&text, line, length, start);
            ARRAY_PUSH(lines, buffer_take(&text));
            line = line[length] ? line + length + 1 : NULL;
        }
        if (line) {
            text_list_add(lines, "  %c ...", side ? '+' : '-');
        }
    }
}

static void describe_share(const Causes *causes, const DivergenceCause *cause, Buffer *text) {
    if (cause->share < 0) {
        buffer_append_text(text, ", not tried");
    } else if (cause->share == 0) {
        buffer_append_text(text, ", moves nothing");
    } else if (causes->list.count > 1) {
        const char *bound = cause->share < 0.01                       ? "under "
                            : cause->share > 0.99 && cause->share < 1 ? "over "
                                                                      : "";
        double percent = cause->share < 1 ? CLAMP(round(100 * cause->share), 1, 99) : 100;
        buffer_printf(text, ", %s%.0f%% of the error", bound, percent);
        if (cause->alone >= 0) {
            buffer_printf(text, cause->alone < 1000 ? ", %.3g %s alone" : ", %.0f %s alone", cause->alone,
                          causes->unit);
        }
    }
}

static void describe_cause(const Causes *causes, const DivergenceCause *cause, const char *const labels[2],
                           TextList *lines) {
    Buffer text = {0};
    buffer_printf(&text, "cause (%s", cause->kind);
    if (cause->tick >= 0) {
        buffer_printf(&text, " at tick %" PRId64, cause->tick);
    }
    describe_share(causes, cause, &text);
    buffer_printf(&text, "): %s", cause->path);
    if (cause->lines[0] > 0) {
        buffer_printf(&text, " has other lines in %s (-) and %s (+)", labels[0], labels[1]);
    } else {
        describe_values(cause, labels, &text);
    }
    if (cause->count > 1) {
        buffer_printf(&text, ", with %zu more like it", cause->count - 1);
    }
    if (cause->last_tick > cause->tick) {
        buffer_printf(&text, " through tick %" PRId64, cause->last_tick);
    }
    ARRAY_PUSH(lines, buffer_take(&text));
    if (cause->lines[0] > 0) {
        describe_lines(cause, lines);
    }
}

void causes_describe(const Causes *causes, const char *const labels[2], TextList *lines) {
    size_t shown = MIN(causes->list.count, MOST_CAUSES_DESCRIBED);
    for (size_t i = 0; i < shown; i++) {
        describe_cause(causes, &causes->list.items[i], labels, lines);
    }
    if (shown < causes->list.count) {
        text_list_add(lines, "and %zu more causes", causes->list.count - shown + causes->left_out);
    }
    if (causes->harmless > 0) {
        text_list_add(lines, "%zu %sdifference%s nothing to this", causes->harmless,
                      shown > 0 ? "other " : "", causes->harmless == 1 ? " adds" : "s add");
    }
    if (causes->is_over_budget) {
        text_list_add(
            lines,
            "the search stopped after %d experiments: --experiments and --experiment-seconds allow more",
            causes->experiments);
    }
}

static void write_if_known(JsonWriter *writer, const char *key, double value) {
    jw_float(writer, key, value < 0 ? NAN : (float)value);
}

static void write_cause(JsonWriter *writer, const DivergenceCause *cause) {
    jw_string(writer, "kind", cause->kind);
    if (cause->tick >= 0) {
        jw_int(writer, "tick", cause->tick);
        jw_int(writer, "last_tick", cause->last_tick);
    }
    jw_string(writer, "path", cause->path);
    jw_tree(writer, "a", cause->values[0]);
    jw_tree(writer, "b", cause->values[1]);
    if (cause->lines[0] > 0) {
        jw_array(writer, "lines");
        jw_int(writer, NULL, (int64_t)cause->lines[0]);
        jw_int(writer, NULL, (int64_t)cause->lines[1]);
        jw_end(writer);
    }
    jw_int(writer, "count", (int64_t)cause->count);
    write_if_known(writer, "share", cause->share);
    write_if_known(writer, "alone", cause->alone);
}

void causes_write(JsonWriter *writer, const Causes *causes) {
    jw_array(writer, "causes");
    for (size_t i = 0; i < causes->list.count; i++) {
        jw_object(writer, NULL);
        write_cause(writer, &causes->list.items[i]);
        jw_end(writer);
    }
    jw_end(writer);
    jw_int(writer, "causes_left_out", (int64_t)causes->left_out);
    jw_int(writer, "harmless", (int64_t)causes->harmless);
    jw_int(writer, "experiments", causes->experiments);
    jw_bool(writer, "over_budget", causes->is_over_budget);
}
