// The stated limits. They belong to a context, such as an asset library, a host or an HTTP server, and never
// to the process. Input past one is refused with ERROR_LIMIT and a message that names the limit and its flag.
//
// To add one, give it a member, a default and an entry in `limit_kinds`. That reads its flag, and stores it
// with each run if it has a `stored_name`.
#pragma once

#include <stddef.h>
#include <stdint.h>

// These can refuse a scene, or a command in the middle of a run, so the trajectory depends on them.
typedef struct WorldLimits {
    int64_t bodies;
    int64_t triangles; // in one mesh
    int64_t lsystem_symbols;
    int64_t image_side;
    int64_t view_side; // the size that a scene's view may state
} WorldLimits;

typedef struct Limits {
    WorldLimits world;
    int64_t frame_side; // of a frame that is drawn
    int64_t file_bytes; // of one scene or asset file
    int64_t request_bytes;
    int64_t worlds;
    int64_t connections;
    int64_t long_seeks; // at once
} Limits;

extern const Limits default_limits;

typedef struct LimitKind {
    const char *flag;        // without its dashes
    size_t offset;           // in Limits
    int64_t most;            // the least is 1
    const char *stored_name; // what recordings call it; NULL unless it is in WorldLimits
} LimitKind;

// Ends with a zeroed entry.
extern const LimitKind limit_kinds[];

int64_t limit_get(const Limits *limits, const LimitKind *kind);
void limit_set(Limits *limits, const LimitKind *kind, int64_t value);
