// Two versions of a JSON tree, joined where they agree, from which any mixture of the two can be made.
#pragma once

#include "base/json_tree.h"
#include "base/list.h"

// In place of the index of a change.
enum {
    CHANGE_NONE = -1,  // always A's side
    CHANGE_LOOKS = -2, // all that is only drawn, as one
};

typedef enum BlendKind {
    BLEND_VALUE,
    BLEND_OBJECT,
    BLEND_ARRAY,
} BlendKind;

typedef struct Blend {
    BlendKind kind;
    int change;        // chooses between the two values, or an array's two orders
    const char *key;   // in its object
    json_t *values[2]; // borrowed; NULL on the side that lacks it
    List children[2];  // of Blend *. An array has them all in A's order and in B's, an object only once
} Blend;

// Which changes take B's side.
typedef struct Selection {
    const bool *changes;
    bool looks;
} Selection;

// NULL if the chosen side lacks it. The caller releases the result, which shares parts with both trees.
json_t *blend_mix(const Blend *blend, Selection selection);
