#include "base/html.h"

#include <string.h>

#include "base/base64.h"
#include "base/escaping_format.h"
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

void html_escape(Buffer *out, const char *text) {
    size_t size = strlen(text), written = 0;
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

void html_format(Buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ASSERT(escaping_format(out, html_escape, format, arguments, NULL));
    va_end(arguments);
}

void html_data_url(Buffer *out, const char *content_type, const void *bytes, size_t size) {
    html(out, "data:%s;base64,", content_type);
    base64_encode(bytes, size, out);
}
