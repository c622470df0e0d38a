// A turtle in 3D, which starts at the origin heading along +Z and draws branches and leaves.
//
//     F G   draw a step         f    move a step          L    a leaf
//     + -   turn                & ^  pitch down and up    \ /  roll       |   turn round
//     [ ]   start, end a branch !    thin the branch      "    shorten the step
//
// Other symbols do nothing.
#pragma once

#include "sim/assets/model.h"
#include "sim/math/random.h"

typedef struct TurtleStyle {
    float step, angle_deg, jitter_deg;
    float radius;         // 0 draws lines
    float taper, shorten; // what ! and " multiply by
    float droop;          // how far each step bends toward -Z; negative bends up
    float leaf_size;
    int sides;
    Color color, leaf_color;
} TurtleStyle;

typedef struct Branch {
    Pose start; // its Z is the branch's direction
    float length, start_radius, end_radius;
} Branch;

typedef struct Leaf {
    Pose pose;
    float shade; // in 0..1, for variety
} Leaf;

// Empty when zeroed.
typedef struct Plant {
    ARRAY(Branch) branches;
    ARRAY(Leaf) leaves;
} Plant;

// Fails if the brackets do not match, past the limit on triangles, or for lack of memory.
bool turtle_draw(const char *word, const TurtleStyle *style, int64_t most_triangles, Random *random,
                 Plant *plant, Error *error);
// The caller releases it.
const Asset *plant_model(const Plant *plant, const TurtleStyle *style, AssetLibrary *library, Error *error);
void plant_free(Plant *plant);
