// Private to this folder: the changing values of nodes, which become one animation.
#pragma once

#include "render_offscreen/export/glb_file.h"

typedef struct Track {
    int node;
    ChannelPath path;
    size_t width;
    bool jumps; // from key to key, with nothing between
    ARRAY(float) times;
    ARRAY(float) values;
} Track;

typedef ARRAY(Track) Tracks;

// Gives its index.
size_t tracks_add(Tracks *tracks, int node, ChannelPath path, size_t width);
// Adds a node's translation, rotation and scale, and gives the index of the first.
size_t tracks_add_transform(Tracks *tracks, int node);
// Times must rise. Of a run of equal values, only the ends are kept.
void track_add_key(Track *track, float time, const float *value);
// To those three tracks.
void tracks_add_transform_key(Track *first, float time, NodeTransform transform);
// Gives each node its first values, writes the tracks that change, and frees them all.
void tracks_finish(Tracks *tracks, GlbFile *file);
