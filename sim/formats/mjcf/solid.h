// Distributions of mass, which add up. They are kept as moments about the origin of their frame.
#pragma once

#include "sim/physics/collider.h"

typedef struct Solid {
    double mass;
    double first[3];     // the integral of x dm
    double second[3][3]; // of x x' dm
} Solid;

// Centred, with these integrals of x^2, y^2 and z^2 for each unit of mass.
Solid solid_centered(double mass, double xx, double yy, double zz);
Solid solid_of_properties(MassProperties properties);
// Adds `part`, which lies at `pose`, with its mass multiplied by `factor`.
void solid_add(Solid *sum, const Solid *part, Pose pose, double factor);
// The mass must be positive.
MassProperties solid_properties(const Solid *solid);
// The moment of inertia about an axis through the origin.
double solid_inertia_about(const Solid *solid, Vec3 unit_axis);

// How a mesh's triangles stand for a mass, in the order of MJCF's words for it.
typedef enum MeshFill {
    FILL_CONVEX, // the caller gives the hull's triangles
    FILL_EXACT,
    FILL_LEGACY, // every triangle's pyramid counts as positive, which overcounts a concave mesh
    FILL_SHELL,
} MeshFill;

// At a density of 1. `corners` has three points for each triangle.
Solid solid_of_triangles(const Vec3 *corners, size_t triangle_count, MeshFill fill);
