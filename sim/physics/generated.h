// A surface whose triangles are made when they are asked for, such as terrain too large to hold.
#pragma once

#include "sim/physics/collider.h"

// It pushes only toward the side that sees its corners anticlockwise.
typedef struct SurfaceTriangle {
    Vec3 corners[3];
    Vec3 wings[3]; // the far corner of the triangle across the edge from corner i to the next
    bool has_wing[3];
} SurfaceTriangle;

typedef void TriangleVisitor(void *context, const SurfaceTriangle *triangle);

typedef struct GeneratedSurface {
    Bounds bounds;
    float stride; // a ray or a sweep is asked about in pieces no longer than this
    // Visits every triangle that may meet the box. It must be thread-safe, and always give the same
    // triangles in the same order.
    void (*visit)(void *source, Bounds box, TriangleVisitor *visit, void *context);
    void (*release)(void *source); // once the collider's last owner has gone
    void *source;
} GeneratedSurface;

// It has no mass and no wireframe.
Collider *collider_generated(const GeneratedSurface *surface);
