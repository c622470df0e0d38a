// How the importers write numbers into scene JSON: rounded to float32, in the shortest decimal form of that.
#pragma once

#include "base/json_tree.h"
#include "sim/math/vector.h"

json_t *json_rounded(double value);
json_t *json_rounded_list(const double *values, int count);
json_t *json_float_list(const float *values, int count);

void json_put_number(json_t *object, const char *key, double value);
// Leaves out a value of 0.
void json_put_nonzero(json_t *object, const char *key, double value);
void json_put_vector(json_t *object, const char *key, Vec3 vector);
void json_put_text(json_t *object, const char *key, const char *text);
// Sets `position` and `rotation`, unless they are the defaults.
void json_put_pose(json_t *object, Pose pose);
// Takes over `item`, and makes the list if there is none.
void json_put_item(json_t *object, const char *key, json_t *item);
