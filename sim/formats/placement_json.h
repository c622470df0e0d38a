// A scene's `place` key: copies of templates, by list, grid, ring or scatter.
//
//     "place": [{"template": "crate", "position": [0, 0, 1], "random_rotation": true,
//                "grid": {"count": [10, 10, 10], "spacing": 1.75},
//                "set": {"mass": 2}, "vary": [{"color": "#c33"}, {"color": "#36c"}]}]
#pragma once

#include "sim/formats/scene_json.h"

extern const Schema placement_schema;

// Adds the copies to the scene's bodies, robots and joints, after its own. `object` is the scene's JSON.
bool placements_expand(JsonReader *reader, json_t *object, Scene *scene);
