// What every writer of scene JSON shares. All numbers read back to the same bits.
#pragma once

#include "base/json_reader.h"
#include "sim/math/vector.h"

void json_set_floats(json_t *object, const char *key, const float *values, size_t count);
// `position` and `rotation`.
void json_set_pose(json_t *object, Pose pose);
// Those of `fields` that are flags, floats or lists of floats, unless they are as in `defaults`. Either of
// those may be NULL.
void json_set_plain_fields(json_t *object, const Field *fields, const void *values, const void *defaults);
// Of const char *.
json_t *json_of_strings(List strings);
