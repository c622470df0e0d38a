#include "base/escaping_format.h"

#include <string.h>

// `conversion` is such as "%.3f".
static bool write_conversion(Buffer *out, Escape *escape, const char *conversion, va_list *arguments) {
    size_t length = strlen(conversion);
    char kind = conversion[length - 1];
    if (length == 2 && kind == '%') {
        buffer_append_char(out, '%');
    } else if (length == 2 && kind == 's') {
        const char *text = va_arg(*arguments, const char *);
        escape(out, text ? text : "");
    } else if (strchr("feg", kind)) {
        double number = va_arg(*arguments, double);
        buffer_printf(out, conversion, number);
    } else if (!strchr("diuxX", kind)) {
        return false;
    } else if (strpbrk(conversion, "lzj")) {
        int64_t number = va_arg(*arguments, int64_t);
        buffer_printf(out, conversion, number);
    } else {
        buffer_printf(out, conversion, va_arg(*arguments, int));
    }
    return true;
}

bool escaping_format(Buffer *out, Escape *escape, const char *format, va_list arguments, Error *error) {
    size_t start = out->size;
    char conversion[16];
    bool is_written = true;
    va_list rest;
    va_copy(rest, arguments);
    while (is_written && *format) {
        size_t length = strcspn(format, "%");
        buffer_append(out, format, length);
        format += length;
        if (*format) {
            length = strnlen(format, 2 + strspn(format + 1, "-+ #0123456789.hlzj"));
            length = length < sizeof conversion ? length : sizeof conversion - 1;
            *(char *)mempcpy(conversion, format, length) = '\0';
            is_written = write_conversion(out, escape, conversion, &rest);
            format += length;
        }
    }
    va_end(rest);
    if (!is_written) {
        buffer_truncate(out, start);
        return error_set(error, ERROR_INVALID, "a format takes %%s, %%%% and numbers, but not \"%s\"",
                         conversion);
    }
    return true;
}
