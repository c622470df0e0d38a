// Gives a Shape, whose plain keys have been read, its geometry: collider, bounds, mass and hash.
// Each of these is the `finish` of one of shape_schema's variants.
#pragma once

#include "sim/scene/shape.h"

bool shape_finish_primitive(JsonReader *reader, json_t *object, void *target);
bool shape_finish_hull(JsonReader *reader, json_t *object, void *target);
bool shape_finish_mesh(JsonReader *reader, json_t *object, void *target);
bool shape_finish_heightfield(JsonReader *reader, json_t *object, void *target);
bool shape_finish_compound(JsonReader *reader, json_t *object, void *target);
