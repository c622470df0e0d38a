// Gives a Shape, whose plain keys have been read, its geometry: collider, bounds, mass and hash.
// Each of these is the `finish` of one of shape_schema's variants.
#pragma once

#include "sim/definitions/shape.h"

bool shape_finish_primitive(JsonReader *reader, json_t *object, void *target);
bool shape_finish_hull(JsonReader *reader, json_t *object, void *target);
bool shape_finish_mesh(JsonReader *reader, json_t *object, void *target);
bool shape_finish_heightfield(JsonReader *reader, json_t *object, void *target);
bool shape_finish_compound(JsonReader *reader, json_t *object, void *target);

// What those share. `geometry` is the hash of whatever the type's own keys say. A NULL collider means that
// making it has set the reader's error.
bool shape_adopt_collider(JsonReader *reader, json_t *object, Shape *shape, const Collider *collider,
                          Hash geometry);
// Reads a list of equally long lists of numbers. `*columns` is their length, or 0 to find it out.
float *shape_read_rows(JsonReader *reader, json_t *object, const char *key, size_t *rows, size_t *columns);
