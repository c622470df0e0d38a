// What model.vert is told about each copy of a mesh.
#pragma once

#include "render_offscreen/passes/frame_state.h"

typedef struct Instance {
    Affine transform; // to the world's axes, measured from the eye
    float color[4];
    Vec3 velocity, spin; // of the transform's origin, as the camera sees them
    uint32_t id;
    float rect[4]; // of a traced sphere: its left, top, right and bottom edges, in pixels
} Instance;

// `level` is the level of its mesh that will be drawn.
Affine instance_transform(const DrawItem *item, const Mesh *mesh, int level, const Frustum *frustum);
Instance instance_of_item(const DrawItem *item, const Mesh *mesh, int level, const Frustum *frustum);
void instance_set_rect(Instance *instance, PixelRect rect);

// The velocity of any point that moves with a body, or with a camera.
typedef struct RigidMotion {
    Vec3 center, velocity, spin;
} RigidMotion;

// `view` may be NULL.
RigidMotion motion_of_view(const Snapshot *snapshot, const View *view);
void instance_set_motion(Instance *instance, const DrawItem *item, const RigidMotion *camera);

// Points the bound vertex array at the bound buffer's instances, from `first` on.
void instances_bind(size_t first);
