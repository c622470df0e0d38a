// What a capture publishes in its snapshots beside the bodies, joints and variables. The pose track stores
// these bytes, so a layout changes only with its version.
#pragma once

#include "sim/world/snapshot.h"

// What a capture may have been told beside positions. What it was not told is worked out, or is the scene's.
typedef enum CapturedPart {
    CAPTURED_ROTATIONS = 1 << 0,
    CAPTURED_VELOCITIES = 1 << 1,
    CAPTURED_ANGULAR_VELOCITIES = 1 << 2,
    CAPTURED_SLEEP = 1 << 3,
    CAPTURED_JOINTS = 1 << 4,
    CAPTURED_VARIABLES = 1 << 5,
    CAPTURED_CONTACTS = 1 << 6,
} CapturedPart;

typedef struct CapturedContact {
    uint32_t a, b;      // body ids
    Vec3 point, normal; // the normal points from a to b
    float distance, impulse;
    Vec3 friction_impulse; // on b
} CapturedContact;

// One item, a set of CapturedPart. Every snapshot of a capture has it, and no other.
static const FeatureDataType captured_parts_type = {"captured parts", 1, sizeof(uint32_t)};
static const FeatureDataType captured_contacts_type = {"contacts", 1, sizeof(CapturedContact)};

bool snapshot_is_captured(const Snapshot *snapshot);
// The set of CapturedPart that its engine did not tell. Empty unless it is captured.
unsigned snapshot_lacking_parts(const Snapshot *snapshot);

// The body that a spawn would add to a world of this scene with `body_count` bodies. The caller releases it.
const Body *captured_body_create(const Scene *scene, const BodyDefinition *definition, uint32_t id,
                                 size_t body_count, Error *error);
