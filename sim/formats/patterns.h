// Where the copies of a template go: grids, rings and seeded scatters, about the origin.
#pragma once

#include "sim/formats/scene_reader.h"
#include "sim/math/random.h"

typedef struct Grid {
    int counts[3];
    Vec3 spacing;
} Grid;

typedef struct Ring {
    int count;
    float radius, rise;
} Ring;

typedef struct Scatter {
    int count;
    Vec3 size;
    float radius, spacing;
} Scatter;

extern const Schema grid_schema, ring_schema, scatter_schema;

typedef ARRAY(Pose) PoseList;

// Centred in X and Y, and rising from z = 0. X varies fastest.
void grid_poses(const Grid *grid, PoseList *poses);
// About Z, from +X, each turned so that its X points outward.
void ring_poses(const Ring *ring, PoseList *poses);
// In a box that is centred in X and Y and rises from z = 0, or on a sphere with each one's Z outward.
// Fails if they cannot be kept `spacing` apart.
bool scatter_poses(const Scatter *scatter, Random *random, PoseList *poses, Error *error);
