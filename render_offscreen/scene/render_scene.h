// A snapshot as a flat list of things to draw, whatever the camera.
#pragma once

#include "render_offscreen/scene/draw_material.h"
#include "sim/world/snapshot.h"

// Items of one batch can share a draw.
typedef struct DrawBatch {
    Mesh *mesh;
    DrawMaterial material;
} DrawBatch;

// One mesh in one place.
typedef struct DrawItem {
    Affine transform;
    Extent extent;  // in the world; means nothing for a plane
    float color[4]; // linear, and alpha
    uint32_t batch;
    bool is_static;
    bool is_still;          // static or asleep
    const BodyState *state; // NULL for scenery that is no body
    const char *clip;       // of its visual, or NULL
} DrawItem;

// Indices of items.
typedef ARRAY(uint32_t) ItemList;

// Empty when zeroed. The order of everything follows from the snapshot alone.
typedef struct RenderScene {
    ARRAY(DrawBatch) batches;
    ARRAY(DrawItem) items;
    ItemList planes;
    bool has_monitors;
    size_t most_items;
} RenderScene;

typedef struct SceneSubject {
    const Snapshot *snapshot;
    const Snapshot *ghost; // or NULL
    const char *hidden;    // or NULL: a pattern for the names of bodies to leave out
    Vec3 eye;              // for scenery whose detail depends on where it is seen from
    bool hides_planes;
} SceneSubject;

// Replaces what it holds, which is then valid until the snapshots are released or the cache is swept.
bool render_scene_gather(RenderScene *scene, Cache *meshes, const SceneSubject *subject, Error *error);
// The same for one body, or for the scenery if `state` is NULL, with models at rest and terrain as triangles.
bool render_scene_gather_body(RenderScene *scene, Cache *meshes, const SceneSubject *subject,
                              const BodyState *state, Error *error);
void render_scene_free(RenderScene *scene);

static inline const DrawBatch *render_scene_batch(const RenderScene *scene, const DrawItem *item) {
    return &scene->batches.items[item->batch];
}
