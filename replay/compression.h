// The blobs of a recording: one Zstandard frame each, with its size and a checksum.
#pragma once

#include <zstd.h>

#include "base/buffer.h"

// For one thread at a time. Ready when zeroed.
typedef struct Compressor {
    ZSTD_CCtx *context;
    Buffer packed;
    bool is_hurried; // gives up some of the gain for speed
} Compressor;

// Valid until the next call.
const Buffer *compressor_pack(Compressor *compressor, const void *bytes, size_t size);
void compressor_free(Compressor *compressor);

// Replaces the contents of `bytes`. Returns false if the blob is damaged.
bool blob_unpack(const Buffer *packed, Buffer *bytes);
