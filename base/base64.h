// Base64, as in RFC 4648, with padding and no line breaks. Both append to `out`.
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

void base64_encode(const void *bytes, size_t size, Buffer *out);
bool base64_decode(const char *text, Buffer *out);
