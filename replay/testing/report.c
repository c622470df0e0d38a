#include "replay/testing/report.h"

#include "base/embedded.h"
#include "base/html.h"
#include "replay/testing/engine_drift.h"

Tally results_tally(const json_t *results) {
    Tally tally = {0};
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        CheckStatus status = result_status(result);
        tally.passed += status == CHECK_PASSED;
        tally.failed += status == CHECK_FAILED;
        tally.errors += status == CHECK_ERROR || status == CHECK_INTERRUPTED;
        tally.unjudged += status == CHECK_CANNOT_JUDGE;
        tally.seconds += json_number_value(json_object_get(result, "seconds"));
        tally.status = check_status_worst(tally.status, status);
    }
    return tally;
}

void tally_describe(const Tally *tally, Buffer *text) {
    buffer_printf(text, "%zu passed", tally->passed);
    if (tally->failed > 0) {
        buffer_printf(text, ", %zu failed", tally->failed);
    }
    if (tally->errors > 0) {
        buffer_printf(text, ", %zu could not run", tally->errors);
    }
    if (tally->unjudged > 0) {
        buffer_printf(text, ", %zu could not be judged", tally->unjudged);
    }
}

static const json_t *first_check_with(const json_t *result, CheckStatus status) {
    json_t *checks = result_checks_in_order(result);
    const json_t *found = NULL;
    for (size_t i = 0; !found && i < json_array_size(checks); i++) {
        found = result_status(json_array_get(checks, i)) == status ? json_array_get(checks, i) : NULL;
    }
    json_decref(checks);
    return found;
}

static const char *line_of(const json_t *check, size_t index) {
    const char *text = json_string_value(json_array_get(json_object_get(check, "lines"), index));
    return text ? text : "";
}

// A test that cannot be judged is an error, since CI servers count a skipped one as a success.
static void write_test_case(const json_t *result, Buffer *xml) {
    CheckStatus status = result_status(result);
    html(xml, "    <testcase classname=\"orrery\" name=\"%s\" time=\"%.3f\"",
         json_member_text(result, "name"), json_number_value(json_object_get(result, "seconds")));
    if (status == CHECK_PASSED) {
        html(xml, "/>\n");
        return;
    }
    const char *element = status == CHECK_FAILED ? "failure" : "error";
    const json_t *check = first_check_with(result, status);
    html(xml, ">\n      <%s type=\"%s\" message=\"%s: %s\">", element, status_word(status),
         json_member_text(check, "name"), line_of(check, 0));
    TextList lines = {0};
    result_describe(result, &lines);
    for (size_t i = 0; i < lines.count; i++) {
        html(xml, "%s\n", lines.items[i]);
    }
    text_list_free(&lines);
    html(xml, "</%s>\n    </testcase>\n", element);
}

void report_write_junit(const json_t *results, Buffer *xml) {
    Tally tally = results_tally(results);
    html(xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    html(xml, "  <testsuite name=\"orrery\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\">\n",
         json_array_size(results), tally.failed, tally.errors + tally.unjudged, tally.seconds);
    for (size_t i = 0; i < json_array_size(results); i++) {
        write_test_case(json_array_get(results, i), xml);
    }
    html(xml, "  </testsuite>\n</testsuites>\n");
}

static void write_badge(const json_t *result, Buffer *page) {
    CheckStatus status = result_status(result);
    const char *mood = status == CHECK_PASSED ? "good" : status == CHECK_CANNOT_JUDGE ? "unsure" : "bad";
    html(page, "<span class=\"badge %s\">%s</span>", mood, status_word(status));
}

static void write_pictures(const json_t *pictures, Buffer *page) {
    for (size_t i = 0; i < json_array_size(pictures); i++) {
        const json_t *picture = json_array_get(pictures, i);
        const char *url = json_member_text(picture, "url"), *caption = json_member_text(picture, "caption");
        // Merged results come from files, and the page must never fetch anything.
        if (text_starts_with(url, "data:image/png;base64,")) {
            html(page, "<figure><img src=\"%s\" alt=\"%s\"><figcaption>%s</figcaption></figure>\n", url,
                 caption, caption);
        }
    }
}

// The first cause stands out, and changed lines are coloured as in a diff.
static void write_lines(const json_t *lines, Buffer *page) {
    bool has_led = false;
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const char *text = json_string_value(json_array_get(lines, i));
        text = text ? text : "";
        bool leads = !has_led && text_starts_with(text, "cause (");
        has_led |= leads;
        const char *kind = leads                            ? "lead"
                           : text_starts_with(text, "  - ") ? "bad"
                           : text_starts_with(text, "  + ") ? "good"
                                                            : "";
        html(page, "<pre class=\"%s\">%s</pre>\n", kind, text);
    }
}

static void write_check(const json_t *check, Buffer *page) {
    html(page, "<section><h3>");
    write_badge(check, page);
    html(page, " %s</h3>\n", json_member_text(check, "name"));
    write_lines(json_object_get(check, "lines"), page);
    html(page, "<div class=\"figures\">");
    write_pictures(json_object_get(check, "pictures"), page);
    report_write_plot(json_object_get(check, "comparison"), page);
    html(page, "</div></section>\n");
}

static void write_changes(const json_t *result, Buffer *page) {
    html(page, "<section><h3>The baseline was written</h3>\n");
    write_lines(json_object_get(result, "changes"), page);
    report_write_plot(json_object_get(result, "comparison"), page);
    html(page, "</section>\n");
}

static void write_test(const json_t *result, Buffer *page) {
    bool is_updated = json_has(result, "changes");
    html(page, "<details%s><summary>", result_status(result) == CHECK_PASSED && !is_updated ? "" : " open");
    write_badge(result, page);
    html(page, " <h2>%s</h2> <span class=\"time\">%.2f s</span></summary>\n",
         json_member_text(result, "name"), json_number_value(json_object_get(result, "seconds")));
    if (is_updated) {
        write_changes(result, page);
    }
    json_t *checks = result_checks_in_order(result);
    for (size_t i = 0; i < json_array_size(checks); i++) {
        write_check(json_array_get(checks, i), page);
    }
    json_decref(checks);
    html(page, "</details>\n");
}

void report_write_html(const json_t *results, const char *engine, Buffer *page) {
    Tally tally = results_tally(results);
    Buffer summary = {0};
    tally_describe(&tally, &summary);
    html(page,
         "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
         "<meta http-equiv=\"Content-Security-Policy\" "
         "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
         "<title>%s · Orrery tests</title>\n<style>\n",
         summary.data);
    buffer_append_text(page, embedded_find("replay/testing/report.css")->text);
    html(page, "</style>\n<main>\n<h1>%s</h1>\n<p>Orrery tests, on engine <code>%s</code>, in %.1f s</p>\n",
         summary.data, engine, tally.seconds);
    engine_drift_write_html(results, page);
    for (int passed = 0; passed < 2; passed++) {
        for (size_t i = 0; i < json_array_size(results); i++) {
            if ((result_status(json_array_get(results, i)) == CHECK_PASSED) == passed) {
                write_test(json_array_get(results, i), page);
            }
        }
    }
    html(page, "</main>\n</html>\n");
    buffer_free(&summary);
}
