#include "server/pages/format.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/text.h"

const char *format_count(Page *page, int64_t count) {
    if (count < 1000) {
        return page_text(page, "%" PRId64, count);
    }
    return page_text(page, "%s,%03d", format_count(page, count / 1000), (int)(count % 1000));
}

const char *format_counted(Page *page, int64_t count, const char *noun) {
    const char *number = format_count(page, count);
    if (count != 1 && text_ends_with(noun, "y")) {
        return page_text(page, "%s %.*sies", number, (int)strlen(noun) - 1, noun);
    }
    return page_text(page, "%s %s%s", number, noun, count == 1 ? "" : "s");
}

const char *format_bytes(Page *page, int64_t bytes) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 999.5 && unit + 1 < COUNT_OF(units); unit++) {
        amount /= 1000;
    }
    return page_text(page, "%.*f %s", unit > 0 && amount < 10, amount, units[unit]);
}

const char *format_number(Page *page, double number) {
    if (fabs(number) >= 1000 && fabs(number) < 1e15) {
        return page_text(page, "%s%s", number < 0 ? "-" : "", format_count(page, llround(fabs(number))));
    }
    return page_text(page, "%.4g", number + 0.0); // the sum turns -0 into 0
}

double rounded(double value, double parts_a_unit) {
    return round(value * parts_a_unit) / parts_a_unit + 0.0;
}

static void append_value(Page *page, const json_t *value, Buffer *text) {
    size_t index = 0;
    const char *key;
    json_t *member;
    if (json_is_array(value)) {
        json_array_foreach(value, index, member) {
            buffer_append_text(text, index > 0 ? ", " : "");
            append_value(page, member, text);
        }
    } else if (json_is_object(value)) {
        json_object_foreach((json_t *)value, key, member) {
            buffer_append_text(text, index++ > 0 ? " · " : "");
            if (!text_equal(key, "type")) {
                buffer_printf(text, "%s ", key);
            }
            append_value(page, member, text);
        }
    } else if (json_is_number(value)) {
        buffer_append_text(text, format_number(page, json_number_value(value)));
    } else if (json_is_boolean(value)) {
        buffer_append_text(text, json_is_true(value) ? "yes" : "no");
    } else {
        buffer_append_text(text, json_is_string(value) ? json_string_value(value) : "");
    }
}

const char *format_value(Page *page, const json_t *value) {
    enum {
        LONGEST = 300
    };
    Buffer text = {0};
    append_value(page, value, &text);
    const char *kept =
        page_text(page, "%.*s%s", LONGEST, text.size ? text.data : "—", text.size > LONGEST ? "…" : "");
    buffer_free(&text);
    return kept;
}

const char *format_time(Page *page, double unix_seconds, const char *pattern) {
    time_t seconds = (time_t)unix_seconds;
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    char text[64] = "";
    strftime(text, sizeof text, pattern, &parts);
    return page_text(page, "%s", text);
}

const char *format_pixel_size(Page *page, const json_t *picture) {
    return page_text(page, "%" PRId64 " × %" PRId64, int_at(picture, "width"), int_at(picture, "height"));
}
