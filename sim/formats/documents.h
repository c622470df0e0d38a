// Snapshots as the JSON that the API and the command line give. These write members into an open object.
#pragma once

#include "base/json_writer.h"
#include "sim/world/snapshot.h"

// Keeps the things whose name matches one of the patterns, in which `*` and `?` are wild. A NULL filter,
// or one with no patterns, keeps all.
typedef struct NameFilter {
    const char *const *patterns;
    size_t count;
} NameFilter;

// False for a NULL name, unless the filter keeps all.
bool name_filter_keeps(const NameFilter *filter, const char *name);

// The state document but for "run": the head, bodies, joints, sensors, actuators, tendons and variables.
void document_write_state(JsonWriter *writer, const Snapshot *snapshot);

// "tick", "time" and "hash".
void document_write_head(JsonWriter *writer, const Snapshot *snapshot);
void document_write_bodies(JsonWriter *writer, const Snapshot *snapshot, const NameFilter *filter);
void document_write_joints(JsonWriter *writer, const Snapshot *snapshot, const NameFilter *filter);
void document_write_contacts(JsonWriter *writer, const Snapshot *snapshot, const NameFilter *filter);
void document_write_sensors(JsonWriter *writer, const Snapshot *snapshot, const NameFilter *filter);
void document_write_actuators(JsonWriter *writer, const Snapshot *snapshot, const NameFilter *filter);
void document_write_tendons(JsonWriter *writer, const Snapshot *snapshot, const NameFilter *filter);
void document_write_variables(JsonWriter *writer, const Snapshot *snapshot);
// Nothing if there are none.
void document_write_watches(JsonWriter *writer, const Snapshot *snapshot);

// The members of one entry of "bodies".
void document_write_body(JsonWriter *writer, const BodyState *state);
// Those, and all else about it: properties, inertia, shape, look, and contacts if the snapshot has them.
void document_write_body_details(JsonWriter *writer, const Snapshot *snapshot, const BodyState *state);
