// Errors that input or the environment can cause, and assertions for the ones that only a bug can.
//
// A function that can fail returns false or NULL, fills in the Error that is its last argument, and
// changes nothing else. The message names the cause in words that a user can act on.
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef enum ErrorKind {
    ERROR_NONE,
    ERROR_INVALID,      // bad input (HTTP 400)
    ERROR_FORBIDDEN,    // not allowed (403)
    ERROR_NOT_FOUND,    // no such thing, or not yet (404)
    ERROR_CONFLICT,     // not in this state (409)
    ERROR_LIMIT,        // past a stated limit, which the message names (413)
    ERROR_BUSY,         // try again shortly (503 with Retry-After)
    ERROR_UNAVAILABLE,  // something is not installed, or the server is stopping (503)
    ERROR_CANCELLED,    // the caller gave up
    ERROR_PRECONDITION, // a condition that came with the request does not hold (412)
    ERROR_MEMORY,       // memory ran out (503)
    ERROR_SYSTEM,       // the disk, the OS or a library failed (500)
} ErrorKind;

typedef struct Error {
    ErrorKind kind;
    char message[2048];
} Error;

// These return false, so that a function can end with `return error_set(...)`. `error` may be NULL.
bool error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);
bool error_vset(Error *error, ErrorKind kind, const char *format, va_list arguments);
// Appends ": " and the text of errno, and picks the kind from errno.
bool error_from_errno(Error *error, const char *format, ...) PRINTF_LIKE(2);
// Puts context and ": " in front of the message.
bool error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

__attribute__((noreturn)) void assertion_failed(const char *condition, const char *file, int line);

// Stays on in release builds. Never use it to check input.
#define ASSERT(condition) ((condition) ? (void)0 : assertion_failed(#condition, __FILE__, __LINE__))
