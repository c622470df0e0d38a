#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "base/crash.h"

// Builds the message apart from the error, because an argument may be the error's own message.
static bool set_message(Error *error, ErrorKind kind, const char *suffix, const char *format,
                        va_list arguments) {
    if (!error) {
        return false;
    }
    Buffer message = {0};
    buffer_vprintf(&message, format, arguments);
    if (suffix) {
        buffer_printf(&message, ": %s", suffix);
    }
    error->kind = kind;
    snprintf(error->message, sizeof error->message, "%s", buffer_text(&message));
    buffer_free(&message);
    return false;
}

bool error_vset(Error *error, ErrorKind kind, const char *format, va_list arguments) {
    return set_message(error, kind, NULL, format, arguments);
}

bool error_set(Error *error, ErrorKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_vset(error, kind, format, arguments);
    va_end(arguments);
    return false;
}

static ErrorKind kind_of_errno(int number) {
    switch (number) {
    case ENOENT:
    case ENOTDIR:
        return ERROR_NOT_FOUND;
    case EACCES:
    case EPERM:
        return ERROR_FORBIDDEN;
    case ENOMEM:
        return ERROR_MEMORY;
    case EISDIR:
    case ENAMETOOLONG:
        return ERROR_INVALID;
    default:
        return ERROR_SYSTEM;
    }
}

bool error_from_errno(Error *error, const char *format, ...) {
    int number = errno;
    char reason[128];
    va_list arguments;
    va_start(arguments, format);
    set_message(error, kind_of_errno(number), strerror_r(number, reason, sizeof reason), format, arguments);
    va_end(arguments);
    return false;
}

bool error_prefix(Error *error, const char *format, ...) {
    if (!error) {
        return false;
    }
    va_list arguments;
    va_start(arguments, format);
    set_message(error, error->kind, error->message, format, arguments);
    va_end(arguments);
    return false;
}

void assertion_failed(const char *condition, const char *file, int line) {
    char reason[512];
    snprintf(reason, sizeof reason, "%s:%d: assertion failed: %s", file, line, condition);
    crash_abort(reason);
}
