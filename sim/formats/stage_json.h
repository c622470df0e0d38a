// The stage in JSON: views, lights, passes and text over the picture.
#pragma once

#include "sim/definitions/stage.h"
#include "sim/formats/look_json.h"

extern const Schema stage_schema;

extern const Schema view_schema;

extern const Schema light_schema, sky_schema, fog_schema;
// A custom field that stores a Sky, from its object or from one colour.
FieldRead sky_read_field;

extern const Schema pass_schema, shader_schema;
// A custom field that stores a List of Pass.
FieldRead frame_read_field;

extern const Schema hud_item_schema;

// `object` holds only keys of stage_schema, or none, and becomes `source`. The caller releases the result.
const Stage *stage_read(JsonReader *reader, json_t *object);

const char *pass_type_name(PassType type);

const char *effect_name(Effect effect);
