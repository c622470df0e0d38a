// Finds whether a model is a list of convex solids, as decomposition tools and modellers of colliders write.
#pragma once

#include "sim/assets/decompose.h"

typedef enum ModelParts {
    PARTS_ONE,    // one closed surface, or an open one
    PARTS_CONVEX, // several closed surfaces, one after another, that are all convex
    PARTS_OTHER,  // several, of which one is concave or open, or too many
} ModelParts;

// Adds the parts to `hulls` if they are convex. `hulls` may be NULL.
ModelParts model_convex_parts(const Model *model, ConvexHullList *hulls);
