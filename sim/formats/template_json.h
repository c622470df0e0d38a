// Templates in JSON.
//
//     "templates": {"crate": {"shape": {...}, "mass": 1},
//                   "cart": {"bodies": [...], "joints": [...], "robots": [...]}}
#pragma once

#include "sim/definitions/template.h"
#include "sim/formats/scene_reader.h"

extern const Schema template_group_schema;
// A custom field for a scene's `templates`: a List of Template.
FieldRead templates_read;

// A template like `original` whose bodies have the keys of `overrides` too. It lives in the reader's arena.
const Template *template_override(JsonReader *reader, const Template *original, json_t *overrides);
