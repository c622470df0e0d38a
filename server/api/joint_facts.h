// A joint as JSON, with its settings and its motor.
#pragma once

#include "base/json_writer.h"
#include "sim/world/snapshot.h"

// Writes a whole object.
void joint_facts_write(JsonWriter *json, const Snapshot *snapshot, const JointState *state);
