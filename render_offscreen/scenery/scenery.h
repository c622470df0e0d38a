// A snapshot as a flat list of things to draw, whatever the camera.
#pragma once

#include "render_offscreen/scenery/finish.h"
#include "sim/world/snapshot.h"

// Items of one batch can share a draw.
typedef struct Batch {
    Mesh *mesh;
    Finish finish;
} Batch;

// One mesh in one place.
typedef struct Item {
    Affine transform;
    Extent extent;  // in the world; means nothing for a plane
    float color[4]; // linear, and alpha
    uint32_t batch;
    bool is_static;
    bool is_still;          // static or asleep
    const BodyState *state; // NULL for scenery that is no body
} Item;

// Indices of items.
typedef ARRAY(uint32_t) ItemList;

// Empty when zeroed. The order of everything follows from the snapshot alone.
typedef struct Scenery {
    ARRAY(Batch) batches;
    ARRAY(Item) items;
    ItemList planes;
    bool has_monitors;
} Scenery;

// Replaces what it holds, which is then valid until the snapshots are released or the cache is swept.
// `ghost` may be NULL. `eye` is for scenery whose detail depends on where it is seen from.
bool scenery_gather(Scenery *scenery, Cache *meshes, const Snapshot *snapshot, const Snapshot *ghost,
                    Vec3 eye, Error *error);
void scenery_free(Scenery *scenery);

static inline const Batch *scenery_batch(const Scenery *scenery, const Item *item) {
    return &scenery->batches.items[item->batch];
}
