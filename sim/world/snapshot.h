// A world at one moment: immutable, reference-counted, and safe to read from any thread.
//
// Snapshots share whatever did not change between them, so taking one every tick costs only as much as
// the bodies that moved.
#pragma once

#include "sim/formats/scene_json.h"
#include "sim/world/body_table.h"

// Set by rules. Hashed, shown in the state document, and drawn by text overlays as "{name}".
typedef struct Variable {
    const char *name;
    double value;
} Variable;

// The flags of world_snapshot.
enum {
    SNAPSHOT_CONTACTS = 1,
    SNAPSHOT_SCENE_KEYS = 2, // for saving it as a scene
};

typedef struct Snapshot {
    int64_t tick;
    bool has_hash; // false if external commands have changed the world since its tick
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
    json_t *scene_keys; // what features would change in its scene; only with SNAPSHOT_SCENE_KEYS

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

// `from`, with each body that is also in `to` moved that fraction of the way. It has no hash.
const Snapshot *snapshot_interpolate(const Snapshot *from, const Snapshot *to, float fraction);

// A portable, versioned encoding that needs no physics engine to read: the pose track. With `previous`,
// only what differs from it is written, and decoding needs the same `previous`. Contacts are left out.
void snapshot_encode(const Snapshot *snapshot, const Snapshot *previous, Buffer *out);
const Snapshot *snapshot_decode(Cursor *cursor, const Scene *scene, const Snapshot *previous, Error *error);
