// What model.vert is told about each copy of a mesh.
#pragma once

#include "render_offscreen/passes/frame.h"

typedef struct Instance {
    Affine transform; // to the world's axes, measured from the eye
    float color[4];
    Vec3 velocity, spin; // of the transform's origin, as the camera sees them
    uint32_t id;
    float window[4]; // of a traced sphere: its left, top, right and bottom edges, in pixels
} Instance;

// `level` is the level of its mesh that will be drawn.
Instance instance_of_item(const Item *item, const Mesh *mesh, int level, const Lens *lens);
void instance_set_window(Instance *instance, Window window);

// The velocity of any point that moves with a body, or with a camera.
typedef struct Movement {
    Vec3 center, velocity, spin;
} Movement;

// `view` may be NULL.
Movement movement_of_view(const Snapshot *snapshot, const View *view);
void instance_set_motion(Instance *instance, const Item *item, const Movement *camera);

// Points the bound vertex array at the bound buffer's instances, from `first` on.
void instances_bind(size_t first);
