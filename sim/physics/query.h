// Questions about a world. None changes a trajectory, and each has the same answer in a restored world, so
// simulation code may act on them. Of equally good hits, the lowest id wins.
#pragma once

#include "sim/physics/physics.h"

typedef struct Contact {
    uint32_t a, b;
    Vec3 point, normal;    // the normal points from a to b
    float distance;        // negative when they overlap
    float impulse;         // along the normal, summed over the substeps of the last tick that it was awake
    Vec3 friction_impulse; // on b, summed likewise: the share of its manifold's that goes with its load
} Contact;

typedef void ContactVisitor(void *context, const Contact *contact);

// The contact points of the last step, sleepers' too, with a < b, in order of a, then b. `body` picks
// those of one body; 0 is all.
void physics_contacts(const PhysicsWorld *world, uint32_t body, ContactVisitor *visit, void *context);
// Whether the last event of these two, in either order, was a touch or an enter.
bool physics_touching(const PhysicsWorld *world, uint32_t a, uint32_t b);

// Zeroed, it accepts every body but sensors.
typedef struct QueryFilter {
    uint32_t ignore;      // a body
    uint32_t group, mask; // as a body's; not applied if `group` is 0
    bool sensors;
    bool (*accept)(void *context, uint32_t body); // optional
    void *context;
} QueryFilter;

typedef struct Hit {
    uint32_t body;
    float fraction;     // of the way
    Vec3 point, normal; // on the body that was hit, pointing out of it
} Hit;

// `filter` may be NULL in all of these. A ray that starts inside a solid does not hit it.
bool physics_raycast(const PhysicsWorld *world, Vec3 from, Vec3 to, const QueryFilter *filter, Hit *hit);
// Moves a solid collider, without turning it, until it touches something. What it touches or overlaps at
// the start stops it only if it is moving further in.
bool physics_sweep(const PhysicsWorld *world, const Collider *collider, Pose from, Vec3 to,
                   const QueryFilter *filter, Hit *hit);

typedef void HitVisitor(void *context, const Hit *hit);

// These two visit the first hit on each body, nearest first.
void physics_raycast_all(const PhysicsWorld *world, Vec3 from, Vec3 to, const QueryFilter *filter,
                         HitVisitor *visit, void *context);
void physics_sweep_all(const PhysicsWorld *world, const Collider *collider, Pose from, Vec3 to,
                       const QueryFilter *filter, HitVisitor *visit, void *context);

// The nearest points of a collider and a body. If they overlap, these are the deepest of any two parts.
typedef struct Approach {
    uint32_t body;
    float distance;        // negative when they overlap
    Vec3 own_point, point; // on the collider, and on the body
    Vec3 normal;           // from the collider to the body
} Approach;

typedef void ApproachVisitor(void *context, const Approach *approach);

// Visits each body that is within `margin` of a solid collider, in id order. A mesh is its surface alone.
void physics_nearby(const PhysicsWorld *world, const Collider *collider, Pose pose, float margin,
                    const QueryFilter *filter, ApproachVisitor *visit, void *context);
// The nearest of those, at a cost that goes by how far it is, and not by `margin`.
bool physics_nearest(const PhysicsWorld *world, const Collider *collider, Pose pose, float margin,
                     const QueryFilter *filter, Approach *nearest);

// Visits the deepest point of each part of each body (of each triangle, for a mesh) within `margin` of a
// solid collider, in id order. `a` is 0 and `b` the body: move by normal * distance to get clear.
void physics_overlap(const PhysicsWorld *world, const Collider *collider, Pose pose, float margin,
                     const QueryFilter *filter, ContactVisitor *visit, void *context);
// Visits the deepest point of each pair of bodies that would collide and that now overlap by more than
// `depth`. It needs no step first.
void physics_penetrations(const PhysicsWorld *world, float depth, ContactVisitor *visit, void *context);
