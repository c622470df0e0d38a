// What a snapshot holds of animation. Clips and bones go by the hashes of their names, so the state never
// depends on a model's contents: a look can change without changing a hash.
#pragma once

#include "sim/world/snapshot.h"

enum {
    MOST_CLIPS_A_BODY = 8
};

// Each of these is listed in order of `body`.
typedef struct PlayingClip {
    uint32_t body, loops;
    Hash name;
    double time; // seconds into the clip, counting on past its end
    float speed, weight;
} PlayingClip;

// The bone is where it would be at rest if its body stood at `offset` in the frame of `leader`.
typedef struct PinnedBone {
    uint32_t body, leader;
    Hash name;
    Pose offset;
    uint32_t unused;
} PinnedBone;

extern const FeatureDataType playing_clip_type, pinned_bone_type;

static inline Hash animation_name_hash(const char *name) {
    return hash_string(0, name);
}

// The run of items of one of those two types that belongs to a body.
List snapshot_find_animation(const Snapshot *snapshot, const FeatureDataType *type, uint32_t body);
