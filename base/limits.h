// The stated limits. Flags may change them at start-up, before any thread runs; they are constant after.
// Input past one is refused with ERROR_LIMIT and a message that names the limit and its flag.
#pragma once

#include <stdint.h>

typedef struct Limits {
    int64_t request_bytes;   // --max-request-bytes
    int64_t bodies;          // --max-bodies, in one world
    int64_t worlds;          // --max-worlds
    int64_t connections;     // --max-connections
    int64_t long_seeks;      // --max-long-seeks, at once
    int64_t frame_side;      // --max-frame-side
    int64_t image_side;      // --max-image-side
    int64_t triangles;       // --max-triangles, in one mesh
    int64_t lsystem_symbols; // --max-symbols
    int64_t file_bytes;      // --max-file-bytes, of one scene or asset file
} Limits;

extern Limits limits;
