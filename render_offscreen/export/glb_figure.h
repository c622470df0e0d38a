// Private to this folder: a model that can be posed, written with its own nodes, skins and morph targets.
#pragma once

#include "render_offscreen/export/glb_tracks.h"
#include "render_offscreen/scene/render_scene.h"

typedef struct Figure {
    const Model *model;
    char *clip;            // as in ShownModel
    Affine transform;      // to its body's frame
    size_t first_track;    // of each node's transform in turn
    size_t *weight_tracks; // for each node, or SIZE_MAX
} Figure;

// `items` are those of the model's parts, in order and in the frame of the node `parent`.
Figure figure_add(GlbFile *file, Tracks *tracks, int parent, const RenderScene *scene, const DrawItem *items);
// `state` is its body's, or NULL for scenery.
void figure_add_keys(const Figure *figure, Tracks *tracks, const Snapshot *snapshot, const BodyState *state,
                     float time);
void figure_free(Figure *figure);
