// What a host program shows beside a world: watched numbers, debug lines and text. Snapshots and the pose
// track carry them, so they can be plotted and seen at past ticks. They are no part of the state: no hash
// covers them, nothing in a step reads them, and a restored world has none.
#pragma once

#include "sim/world/snapshot.h"

enum {
    MOST_WATCHES = 256,
    MOST_DEBUG_LINES = 65536,
    MOST_DEBUG_TEXTS = 1024,
};

// These three are stored as they lie. Their texts are padded with zeros, and have no NUL if they are full.
typedef struct Watch {
    char name[56];
    double value;
} Watch;

typedef struct DebugLine {
    Vec3 from, to;
    uint32_t color; // 0xRRGGBB
} DebugLine;

typedef struct DebugText {
    Vec3 position;
    uint32_t color;
    uint32_t has_position; // otherwise it is listed in a corner of the picture
    char text[108];
} DebugText;

// Things that each last through a tick of their own.
typedef struct Expiring {
    Buffer items;
    ARRAY(int64_t) last_ticks;
    int64_t swept_before; // none is left whose last tick is earlier than this
} Expiring;

// Empty when zeroed.
typedef struct Annotations {
    ARRAY(Watch) watches;
    Expiring lines, texts;
} Annotations;

// The value holds until the next.
bool annotations_watch(Annotations *annotations, const char *name, double value, Error *error);
// These show from `now` through `ticks` more. Each first drops what would end at `now`, so that what is drawn
// anew every `ticks` ticks never shows twice and never flickers.
bool annotations_add_line(Annotations *annotations, DebugLine line, int64_t now, int64_t ticks, Error *error);
// `position` may be NULL. Text that is too long is cut.
bool annotations_add_text(Annotations *annotations, const Vec3 *position, const char *text, uint32_t color,
                          int64_t now, int64_t ticks, Error *error);
void annotations_clear_drawing(Annotations *annotations);
void annotations_free(Annotations *annotations);

void annotations_publish(const Annotations *annotations, Snapshot *snapshot);
// Of Watch, DebugLine and DebugText.
List snapshot_watches(const Snapshot *snapshot);
List snapshot_debug_lines(const Snapshot *snapshot);
List snapshot_debug_texts(const Snapshot *snapshot);
// NULL if there is none.
const Watch *snapshot_find_watch(const Snapshot *snapshot, const char *name);
// Tells apart two snapshots of one tick that were annotated differently.
Hash snapshot_drawing_hash(Hash seed, const Snapshot *snapshot);
