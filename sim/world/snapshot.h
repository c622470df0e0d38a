// A world at one moment: immutable, reference-counted, and safe to read from any thread.
//
// Snapshots share whatever did not change between them, so taking one every tick costs only as much as
// the bodies that moved.
#pragma once

#include "sim/definitions/scene.h"
#include "sim/definitions/stage.h"
#include "sim/world/body_table.h"

// Names the layout of what a feature publishes: an array of plain structs with no pointers and no padding,
// since the pose track stores its bytes. Raise `version` when the layout changes.
typedef struct FeatureDataType {
    const char *name;
    uint32_t version;
    size_t item_size;
} FeatureDataType;

typedef struct FeatureData {
    FeatureDataType type;
    List items;
} FeatureData;

// The flags of world_snapshot.
enum {
    SNAPSHOT_CONTACTS = 1,
    SNAPSHOT_SCENE_KEYS = 2, // for saving it as a scene
};

typedef struct Snapshot {
    int64_t tick;
    float tick_fraction; // how far snapshot_interpolate has taken it toward the next
    bool has_hash;       // false if external commands have changed the world since its tick
    Hash hash;
    const Scene *scene;
    const Stage *stage; // views, lights and materials as commands have left them
    Vec3 gravity;
    Bounds start_bounds; // of the finite bodies at tick 0, for the default view; may be empty

    BodyTable bodies;
    JointState *joints; // in order of id
    size_t joint_count;
    Variable *variables; // in order of name
    size_t variable_count;
    bool has_contacts; // only if it was taken with SNAPSHOT_CONTACTS
    Contact *contacts;
    size_t contact_count;
    ARRAY(FeatureData) published; // in the order of the features

    RefCount references;
    Arena arena;
} Snapshot;

// Both accept NULL.
const Snapshot *snapshot_retain(const Snapshot *snapshot);
void snapshot_release(const Snapshot *snapshot);

// Seconds of simulated time.
double snapshot_time(const Snapshot *snapshot);
// These return NULL if there is none. They search: prefer body_table_find where the id is known.
const BodyState *snapshot_find_body(const Snapshot *snapshot, const char *name);
const JointState *snapshot_find_joint(const Snapshot *snapshot, const char *name);
const Variable *snapshot_find_variable(const Snapshot *snapshot, const char *name);

// Empty if the snapshot has nothing of that name, version and item size.
List snapshot_find_data(const Snapshot *snapshot, const FeatureDataType *type);

// `from`, with each body that is also in `to` moved that fraction of the way. It has no hash.
const Snapshot *snapshot_interpolate(const Snapshot *from, const Snapshot *to, float fraction);
