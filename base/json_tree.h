// Small helpers for jansson's trees.
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/arena.h"

// Keeps `tree` alive as long as the arena, and returns it.
json_t *json_keep(Arena *arena, json_t *tree);
// The same, but takes over the caller's reference. Accepts NULL.
json_t *json_adopt(Arena *arena, json_t *tree);

// False if `object` is no object.
bool json_has(const json_t *object, const char *key);
// "" if the member is absent or no string.
const char *json_member_text(const json_t *object, const char *key);

// Visits every string value in order, until `visit` returns false. Returns whether it got to the end.
typedef bool JsonStringVisit(json_t *string, void *context);
bool json_each_string(json_t *tree, JsonStringVisit *visit, void *context);

// A number that reads back to the same bits, and prints as briefly as that allows. Null unless it is finite.
json_t *json_of_float(float value);
json_t *json_of_floats(const float *values, size_t count);
