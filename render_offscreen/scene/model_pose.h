// The pose of a glTF model at the moment of a snapshot.
#pragma once

#include "sim/assets/tree_pose.h"
#include "sim/world/snapshot.h"

typedef struct ShownModel {
    const Model *model;
    const BodyState *state; // NULL for scenery
    const char *clip;       // as in Visual; it plays unless commands have chosen clips for the body
    Affine transform;       // from the model's frame to the world's
} ShownModel;

// False if it is at rest. Otherwise `pose` is composed, and the caller frees it.
bool model_pose_find(const Snapshot *snapshot, const ShownModel *shown, TreePose *pose);
