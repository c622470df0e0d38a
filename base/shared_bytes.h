// Immutable bytes with a count of owners, so that many replies can send one document without copying it.
#pragma once

#include "base/buffer.h"
#include "base/memory.h"

typedef struct SharedBytes {
    RefCount owners;
    char *data; // followed by a NUL
    size_t size;
} SharedBytes;

// Leaves the buffer empty.
const SharedBytes *shared_bytes_take(Buffer *buffer);
const SharedBytes *shared_bytes_retain(const SharedBytes *bytes);
// Accepts NULL.
void shared_bytes_release(const SharedBytes *bytes);
