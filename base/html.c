#include "base/html.h"

#include <string.h>

#include "base/base64.h"
#include "base/text.h"

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

static const char *escape_of(uint32_t code_point) {
    switch (code_point) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    case '\'':
        return "&#39;";
    case '\t':
    case '\n':
    case '\r':
        return NULL;
    default:
        return code_point < 0x20 || code_point == 0x7F ? REPLACEMENT_CHARACTER : NULL;
    }
}

static void html_text(Buffer *out, const char *text, size_t size) {
    size_t written = 0;
    for (size_t at = 0; at < size;) {
        uint32_t code_point = 0;
        size_t length = text_decode_utf8(text + at, size - at, &code_point);
        const char *escape = length ? escape_of(code_point) : REPLACEMENT_CHARACTER;
        if (escape) {
            buffer_append(out, text + written, at - written);
            buffer_append_text(out, escape);
            written = at + 1;
        }
        at += MAX(length, 1);
    }
    buffer_append(out, text + written, size - written);
}

// Writes one conversion, such as "%.3f", and returns the text after it.
static const char *write_conversion(Buffer *out, const char *start, va_list *arguments) {
    size_t length = 1 + strspn(start + 1, "-+ #0123456789.hlzj");
    char conversion[16] = {0};
    ASSERT(length + 1 < sizeof conversion);
    memcpy(conversion, start, length + 1);
    char kind = start[length];

    if (kind == '%') {
        buffer_append_char(out, '%');
    } else if (kind == 's') {
        ASSERT(length == 1);
        const char *text = va_arg(*arguments, const char *);
        html_text(out, text, strlen(text));
    } else if (strchr("feg", kind)) {
        double number = va_arg(*arguments, double);
        buffer_printf(out, conversion, number);
    } else if (strpbrk(conversion, "lzj")) {
        int64_t number = va_arg(*arguments, int64_t);
        buffer_printf(out, conversion, number);
    } else {
        ASSERT(strchr("diuxX", kind));
        buffer_printf(out, conversion, va_arg(*arguments, int));
    }
    return start + length + 1;
}

void html_format(Buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    while (*format) {
        size_t plain = strcspn(format, "%");
        buffer_append(out, format, plain);
        format += plain;
        if (*format) {
            format = write_conversion(out, format, &arguments);
        }
    }
    va_end(arguments);
}

void html_data_url(Buffer *out, const char *content_type, const void *bytes, size_t size) {
    html(out, "data:%s;base64,", content_type);
    base64_encode(bytes, size, out);
}
