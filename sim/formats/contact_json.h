// A body's `contact` and `exclude` in JSON.
#pragma once

#include "sim/definitions/contact.h"
#include "sim/formats/scene_reader.h"

extern const Schema contact_schema;

// Custom fields, for the `parts` and the `excluded` of ContactRules.
FieldRead contact_read_field, exclude_read_field;

// Names lose `prefix`, which may be NULL.
json_t *contacts_to_json(List parts, const char *prefix);
json_t *exclusions_to_json(List excluded, const char *prefix);
