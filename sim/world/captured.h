// What a capture publishes in its snapshots beside the bodies, joints and variables. The pose track stores
// these bytes, so a layout changes only with its version.
#pragma once

#include "sim/world/snapshot.h"

typedef struct CapturedContact {
    uint32_t a, b;      // body ids
    Vec3 point, normal; // the normal points from a to b
    float distance, impulse;
} CapturedContact;

// The first item is zeroed, so that a tick with no contacts differs from one whose contacts were not
// captured.
static const FeatureDataType captured_contacts_type = {"contacts", 1, sizeof(CapturedContact)};
