// Private to sim/assets: text files as any system saves them.
#pragma once

#include "base/buffer.h"

// Fills an empty buffer with what text_decode_file gives, but with LF in place of each CRLF or lone CR.
void text_decode_lines(const void *bytes, size_t size, Buffer *text);
