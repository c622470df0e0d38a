// JSON in which any value may be {"uniform": [low, high]}, {"normal": [mean, deviation]} or {"choice":
// [...]}.
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "sim/math/random.h"

// A new tree with a draw in the place of each. NULL if one is malformed.
json_t *random_values_draw(const json_t *tree, Random *random, Error *error);
