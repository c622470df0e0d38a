// A robot of a snapshot as the JSON of one that starts where it is.
#pragma once

#include <jansson.h>

#include "sim/world/readings.h"

// Adds its rig, links and joints to `robot`. What a scene cannot say of its start, it adds to `commands`.
void export_robot_parts(const Snapshot *snapshot, const Readings *readings, const Body *base, json_t *robot,
                        json_t *commands);
