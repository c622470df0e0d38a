// Picks the bodies that a query or an explosion is about.
#pragma once

#include "sim/world/world.h"

// Zeroed, it accepts every body but sensors. The lists are of const char *: a name, a robot's name, a pattern
// or a #tag.
typedef struct BodyFilter {
    List ignore;
    List only;                // if there are any, a body has to fit one
    uint32_t excluded_groups; // a body has to be in some other group; bit n is group n
    bool sensors;
} BodyFilter;

bool body_filter_accepts(const BodyFilter *filter, const World *world, const Body *body);
