// A glTF file as a body for each of its nodes, in a template or a placement.
//
//     {"file": "level.glb", "nodes": {"Crate*": {"mass": 5, "shape": "hull"}, "Ice": {"friction": 0}}}
#pragma once

#include "sim/formats/scene_reader.h"

extern const Schema level_schema;

// If `object` has a "file", puts "bodies" in the place of the level's keys. So a stored scene lists its
// bodies, and never needs the file taken apart again.
bool level_expand(JsonReader *reader, json_t *object);
