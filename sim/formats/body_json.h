// Bodies in JSON.
#pragma once

#include "sim/definitions/body.h"
#include "sim/definitions/look.h"
#include "sim/formats/scene_reader.h"

// A body is read from several tables. Each of these fills a BodyDefinition, but for the last.
extern const Schema body_schema;
extern const Schema body_physical_schema; // the shape, tags and properties, which a robot's link has too
extern const Schema body_motion_schema;   // `motion`, the pose and the velocities
extern const Schema surface_schema;

// A custom field that stores a bit for each collision group, and the value that reads back to those.
FieldRead body_read_groups;
json_t *body_groups_to_json(uint32_t bits);
#define GROUPS_SCHEMA                                                                                        \
    "{\"type\":[\"integer\",\"array\"],\"items\":{\"type\":\"integer\",\"minimum\":0,\"maximum\":31}}"

// Reads the keys of body_physical_schema and of a look over what `body` holds, and sets its `source`.
// `moves` says that the body is dynamic whatever its keys are.
bool body_read_parts(JsonReader *reader, json_t *object, bool moves, BodyDefinition *body);
// Reads the keys of a look in `object`. The reader's arena keeps the result alive.
const Look *body_read_look(JsonReader *reader, json_t *object);

// A new object with what the definition gives, which reads back to the same.
json_t *body_to_json(const BodyDefinition *body);
// The value of one field, given or not.
json_t *body_field_to_json(const BodyDefinition *body, const BodyField *field);
// Lays `overrides` over a body's keys, and drops those that they replace in other words, as `mass` does
// `density`.
void body_keys_update(json_t *keys, json_t *overrides);
