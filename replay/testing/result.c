#include "replay/testing/result.h"

#include <math.h>

#include "base/html.h"

static const struct {
    CheckStatus status;
    const char *word, *label;
} statuses[] = {
    {CHECK_PASSED, "passed", "ok  "},
    {CHECK_FAILED, "failed", "FAIL"},
    {CHECK_CANNOT_JUDGE, "cannot judge", "??  "},
    {CHECK_INTERRUPTED, "interrupted", "STOP"},
    {CHECK_ERROR, "error", "ERR "},
};

static size_t status_index(CheckStatus status) {
    size_t index = 0;
    while (index + 1 < COUNT_OF(statuses) && statuses[index].status != status) {
        index++;
    }
    return index;
}

const char *status_word(CheckStatus status) {
    return statuses[status_index(status)].word;
}

CheckStatus result_status(const json_t *result) {
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        if (text_equal(json_member_text(result, "status"), statuses[i].word)) {
            return statuses[i].status;
        }
    }
    return CHECK_ERROR;
}

// Frees the text.
static json_t *parse_written(Buffer *text) {
    json_t *tree = json_loadb(text->data, text->size, JSON_DECODE_ANY, NULL);
    buffer_free(text);
    return tree;
}

json_t *json_text(const char *text) {
    Buffer json = {0};
    jw_string(&(JsonWriter){.out = &json}, NULL, text);
    return parse_written(&json);
}

json_t *json_measured(double value) {
    if (!isfinite(value)) {
        return json_null();
    }
    return (float)value == value ? json_of_float((float)value) : json_real(value);
}

json_t *json_texts(const TextList *texts) {
    json_t *array = json_array();
    for (size_t i = 0; i < texts->count; i++) {
        json_array_append_new(array, json_text(texts->items[i]));
    }
    return array;
}

json_t *result_create(const char *name) {
    return json_pack("{s:o, s:s, s:[]}", "name", json_text(name), "status", status_word(CHECK_PASSED),
                     "checks");
}

json_t *result_add_check(json_t *result, const char *name, CheckStatus status, TextList *lines) {
    json_t *texts = json_texts(lines);
    text_list_free(lines);
    json_t *check =
        json_pack("{s:o, s:s, s:o}", "name", json_text(name), "status", status_word(status), "lines", texts);
    json_array_append_new(json_object_get(result, "checks"), check);
    json_object_set_new(result, "status",
                        json_string(status_word(check_status_worst(result_status(result), status))));
    return check;
}

void result_add_error(json_t *result, const char *name, const Error *error) {
    TextList lines = {0};
    text_list_add(&lines, "%s", error->message);
    result_add_check(result, name, error->kind == ERROR_CANCELLED ? CHECK_INTERRUPTED : CHECK_ERROR, &lines);
}

void result_add_changes(json_t *result, TextList *lines) {
    json_t *changes = json_texts(lines);
    text_list_free(lines);
    json_array_extend(changes, json_object_get(result, "changes"));
    json_object_set_new(result, "updated", json_true());
    json_object_set_new(result, "changes", changes);
}

static int reading_rank(const json_t *check) {
    const json_t *explanation = json_has(check, "comparison") ? json_object_get(check, "comparison") : check;
    if (result_status(check) == CHECK_PASSED) {
        return 3;
    }
    // What went wrong is told before the pictures of it.
    bool has_cause = json_array_size(json_object_get(explanation, "causes")) > 0;
    return !has_cause ? 1 : explanation != check ? 0 : 2;
}

json_t *result_checks_in_order(const json_t *result) {
    const json_t *checks = json_object_get(result, "checks");
    json_t *ordered = json_array();
    for (int rank = 0; json_array_size(ordered) < json_array_size(checks); rank++) {
        for (size_t i = 0; i < json_array_size(checks); i++) {
            if (reading_rank(json_array_get(checks, i)) == rank) {
                json_array_append(ordered, json_array_get(checks, i));
            }
        }
    }
    return ordered;
}

void check_add_causes(json_t *check, const Causes *causes) {
    Buffer text = {0};
    JsonWriter json = {.out = &text};
    jw_object(&json, NULL);
    causes_write(&json, causes);
    jw_end(&json);
    json_object_update_new(check, parse_written(&text));
}

void check_add_comparison(json_t *check, const Comparison *comparison) {
    Buffer text = {0};
    JsonWriter json = {.out = &text};
    jw_object(&json, NULL);
    comparison_write(&json, comparison);
    jw_array(&json, "curve");
    for (size_t i = 0; i < comparison->curve.count; i++) {
        const ErrorPoint *point = &comparison->curve.items[i];
        jw_array(&json, NULL);
        jw_int(&json, NULL, point->tick);
        jw_float(&json, NULL, (float)point->position);
        jw_float(&json, NULL, (float)point->rotation);
        jw_end(&json);
    }
    jw_end(&json);
    jw_end(&json);
    json_object_set_new(check, "comparison", parse_written(&text));
}

void check_add_picture(json_t *check, const char *caption, Picture picture) {
    Buffer png = {0}, url = {0};
    encode_png(picture, &png);
    html_data_url(&url, "image/png", png.data, png.size);
    if (!json_object_get(check, "pictures")) {
        json_object_set_new(check, "pictures", json_array());
    }
    json_array_append_new(json_object_get(check, "pictures"),
                          json_pack("{s:o, s:s}", "caption", json_text(caption), "url", url.data));
    buffer_free(&png);
    buffer_free(&url);
}

static void add_indented(const json_t *texts, int indent, TextList *lines) {
    for (size_t i = 0; i < json_array_size(texts); i++) {
        const char *text = json_string_value(json_array_get(texts, i));
        text_list_add(lines, "%*s%s", indent, "", text ? text : "");
    }
}

void result_describe(const json_t *result, TextList *lines) {
    text_list_add(lines, "%s %s (%.2f s)%s", statuses[status_index(result_status(result))].label,
                  json_member_text(result, "name"), json_number_value(json_object_get(result, "seconds")),
                  json_is_true(json_object_get(result, "updated")) ? ": baseline written" : "");
    add_indented(json_object_get(result, "changes"), 5, lines);
    json_t *checks = result_checks_in_order(result);
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        if (result_status(check) != CHECK_PASSED) {
            text_list_add(lines, "     %s: %s", json_member_text(check, "name"),
                          status_word(result_status(check)));
            add_indented(json_object_get(check, "lines"), 7, lines);
        }
    }
    json_decref(checks);
}
