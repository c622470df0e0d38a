// printf for a language in which text must be escaped, such as HTML or JSON.
#pragma once

#include "base/buffer.h"

typedef void Escape(Buffer *out, const char *text);

// Each plain %s goes through `escape`. It takes all of printf's decimal and hexadecimal numbers, but no `*`.
// Any other conversion is an error, and leaves `out` as it was.
bool escaping_format(Buffer *out, Escape *escape, const char *format, va_list arguments, Error *error);
