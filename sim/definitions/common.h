// What all definitions share: how they refer to each other, where they came from, and which values are
// usable.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/list.h"
#include "base/text.h"
#include "sim/math/vector.h"

// No coordinate, size or speed may be larger: float32 has no useful precision left by then.
#define SCENE_MAX_MAGNITUDE 1e9

enum {
    LONGEST_NAME_BYTES = 255
};

// A body or a joint: {"crate"} by name, or {.id = 7}. The name counts if it has both. Zeroed, it is none.
typedef struct Reference {
    const char *name;
    uint32_t id;
} Reference;

static inline bool reference_is_set(Reference reference) {
    return reference.name || reference.id;
}

// The part of a document that something was read from, which only its format can look into. What has one was
// checked as it was read. What is built in code has none, and is checked as it enters a world; so clear the
// `source` of a copy that you change.
typedef struct Source Source;

// The same items, in the arena.
List list_copy(Arena *arena, List list, size_t item_size);

// Not empty, at most LONGEST_NAME_BYTES, and with no control characters.
bool scene_name_is_valid(const char *name);

// These fail with an error that starts with `what`. They accept only what a recording can store exactly.
bool require_name(const char *what, const char *name, Error *error);
bool require_numbers(const char *what, const float *values, size_t count, double low, double high,
                     Error *error);
bool require_finite(const char *what, const float *values, size_t count, Error *error);
bool require_coordinates(const char *what, const float *values, size_t count, Error *error);
// It must be as quat_normalize leaves it.
bool require_rotation(const char *what, Quat rotation, Error *error);
bool require_pose(const char *what, Pose pose, Error *error);
// Of const char *.
bool require_tags(List tags, Error *error);
