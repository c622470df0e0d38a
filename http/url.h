// Percent-encoding.
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

// Encodes all but letters, digits and "-._~", so the result suits one path segment or one query value.
void url_encode(Buffer *out, const char *text);

// Like printf, for these only: %s is encoded by url_encode, %p likewise but for its slashes, %r is raw
// text, and %d is an int64_t.
void url_format(Buffer *out, const char *format, ...);
void url_vformat(Buffer *out, const char *format, va_list arguments);

// Decodes in place. Returns false for a broken escape, or one that gives NUL.
bool url_decode(char *text, bool plus_is_space);
