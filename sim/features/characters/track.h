// Poses at times, and the path through them.
#pragma once

#include "base/buffer.h"
#include "sim/math/vector.h"

typedef struct Keyframe {
    float time; // seconds; each is later than the one before
    Pose pose;
} Keyframe;

typedef enum Repeat {
    REPEAT_ONCE,
    REPEAT_LOOP,
    REPEAT_BOUNCE,
} Repeat;

typedef enum Ease {
    EASE_LINEAR,
    EASE_SMOOTH, // comes to rest at each key
} Ease;

typedef struct Track {
    uint32_t body;
    int64_t ticks; // that it has played
    Repeat repeat;
    Ease ease;
    Keyframe *keys; // owned; at least one, and the first is at time 0
    size_t key_count;
} Track;

Pose track_pose(const Track *track, double seconds);
bool track_is_over(const Track *track, double seconds);
// Whether, between these times, a loop that ends in another pose than it starts in begins again.
bool track_jumps_back(const Track *track, double from, double to);

void track_save(const Track *track, Buffer *out);
// Bad bytes fail the cursor. The caller frees `keys` in any case.
Track track_load(Cursor *cursor);
