// Collision shapes. A collider is immutable and counts its owners, so bodies, worlds and threads share it.
// The functions that make one copy what they are given. Lengths must be positive and all numbers finite.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "sim/math/vector.h"

typedef struct Collider Collider;

// Local z = 0, solid below.
Collider *collider_plane(void);
// `size` is the full extent.
Collider *collider_box(Vec3 size);
Collider *collider_sphere(float radius);
// These three lie along Z, centred between their ends. A capsule's height is its straight part and may
// be 0. A cone's tip is at +Z.
Collider *collider_capsule(float radius, float height);
Collider *collider_cylinder(float radius, float height);
Collider *collider_cone(float radius, float height);
// Fails if the points enclose no volume.
Collider *collider_hull(const Vec3 *points, size_t count, Error *error);
// Three indices a triangle. Both sides collide, and vertices at the same place count as one. Fails on an
// index out of range, or if no triangle has an area.
Collider *collider_mesh(const Vec3 *vertices, size_t vertex_count, const uint32_t *indices,
                        size_t triangle_count, Error *error);
// Row 0 is at -Y and column 0 at -X; the grid is centred in X and Y, and at least 2 by 2. Each cell is
// cut along the diagonal from (row, column) to (row + 1, column + 1).
Collider *collider_heightfield(const float *heights, size_t rows, size_t columns, float size_x, float size_y,
                               Error *error);

typedef struct ColliderChild {
    const Collider *collider;
    Pose pose;
} ColliderChild;

#define COLLIDER_MAX_PARTS 65536

// Children may be of any kind, compounds too. Fails with none, or with too many once flattened.
Collider *collider_compound(const ColliderChild *children, size_t count, Error *error);

// Both accept NULL.
const Collider *collider_retain(const Collider *collider);
void collider_release(const Collider *collider);

// Made of convex solids alone: no plane, mesh or heightfield. Only such a collider suits a dynamic body
// or a query.
bool collider_is_solid(const Collider *collider);

// A plane's reach PHYSICS_RANGE.
Bounds collider_bounds(const Collider *collider);

typedef struct MassProperties {
    float mass;
    Vec3 center;           // of mass, in the body's frame
    Vec3 inertia;          // principal moments about the centre
    Quat inertia_rotation; // from the principal axes to the body's frame
} MassProperties;

// At a density of 1, so `mass` is the volume. Parts that overlap count twice. A mesh counts as the solid
// that it encloses; planes and heightfields count for nothing.
MassProperties collider_mass(const Collider *collider);
// The same distribution with another total. `properties.mass` must be positive.
MassProperties mass_properties_scale(MassProperties properties, float mass);
// `tensor` is xx, yy, zz, xy, xz, yz about the centre, in the body's frame.
MassProperties mass_properties_from_tensor(float mass, Vec3 center, const double tensor[6]);

// Visits the edges, or a cage for round shapes, in the collider's frame.
typedef void LineVisitor(void *context, Vec3 from, Vec3 to);
void collider_wireframe(const Collider *collider, LineVisitor *visit, void *context);
