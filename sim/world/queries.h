// Questions about what is where: rays, shape casts, overlaps and closest points.
//
//     RayHits hits = {0};
//     CastQuery look = {{.pose.position = eye, .has_position = true}, target, .filter.ignore = {names, 2}};
//     world_cast(world, &look, &hits, &error);
//
// None changes the world, and each has the same answer in a restored one. Bodies in the answers are valid
// until the world changes.
#pragma once

#include "sim/world/body_filter.h"

// Generated terrain has to be built wherever a query looks, so a shape that meets it may be this many metres
// across, and closest points are sought on it within half of that.
#define QUERY_TERRAIN_SPAN 50.0F

// The solid that a query is made with: a shape, or else a body's own, which then does not find itself.
typedef struct Probe {
    const Shape *shape;
    const char *body;
    Pose pose;
    bool has_position, has_rotation; // otherwise they are the body's, or none
} Probe;

// A ray from the probe's position, if that has neither a shape nor a body.
typedef struct CastQuery {
    Probe probe;
    Vec3 to;
    BodyFilter filter;
    bool all; // the first hit on each body, and not only the nearest
} CastQuery;

typedef ARRAY(RayHit) RayHits;

// Replaces the contents of `hits`, nearest first. A ray passes out of a solid that it starts in; a shape is
// stopped by what it starts in only if it moves further in.
bool world_cast(const World *world, const CastQuery *cast, RayHits *hits, Error *error);

typedef ARRAY(const Body *) Bodies;

// Replaces the contents of `found` with the bodies that the probe touches or overlaps, in order of id.
bool world_overlap(const World *world, const Probe *probe, const BodyFilter *filter, Bodies *found,
                   Error *error);

typedef struct Closest {
    const Body *body;              // NULL if there is none in range
    float distance;                // negative when they overlap
    Vec3 point_a, point_b, normal; // on the probe, on the body, and from the one to the other
} Closest;

// Between the probe and the body named `b`; or, if that is NULL, the nearest that the filter accepts.
bool world_closest(const World *world, const Probe *probe, const char *b, const BodyFilter *filter,
                   float max_distance, Closest *closest, Error *error);
