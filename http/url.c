#include "http/url.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define UNRESERVED "-._~"

static void encode_except(Buffer *out, const char *text, const char *kept) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if ((*at < 0x80 && isalnum(*at)) || strchr(kept, *at)) {
            buffer_append_char(out, (char)*at);
        } else {
            buffer_printf(out, "%%%02X", *at);
        }
    }
}

void url_encode(Buffer *out, const char *text) {
    encode_except(out, text, UNRESERVED);
}

void url_vformat(Buffer *out, const char *format, va_list arguments) {
    for (const char *at = format; *at; at++) {
        if (*at != '%') {
            buffer_append_char(out, *at);
            continue;
        }
        at++;
        if (*at == 's') {
            url_encode(out, va_arg(arguments, const char *));
        } else if (*at == 'p') {
            encode_except(out, va_arg(arguments, const char *), UNRESERVED "/");
        } else if (*at == 'r') {
            buffer_append_text(out, va_arg(arguments, const char *));
        } else {
            ASSERT(*at == 'd');
            buffer_printf(out, "%" PRId64, va_arg(arguments, int64_t));
        }
    }
}

void url_format(Buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    url_vformat(out, format, arguments);
    va_end(arguments);
}

bool url_decode(char *text, bool plus_is_space) {
    char *out = text;
    for (const char *at = text; *at; at++, out++) {
        if (*at != '%') {
            *out = (char)(plus_is_space && *at == '+' ? ' ' : *at);
            continue;
        }
        if (!isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2])) {
            return false;
        }
        char digits[] = {at[1], at[2], '\0'};
        *out = (char)strtol(digits, NULL, 16);
        if (*out == '\0') {
            return false;
        }
        at += 2;
    }
    *out = '\0';
    return true;
}
