// A body's ContactRules as bytes, and as what the physics takes.
#pragma once

#include "sim/definitions/body.h"
#include "sim/world/archive.h"

// Every Reference in the rules has both a name and an id.
bool contact_rules_transfer(Archive *archive, ContactRules *rules);
bool contact_rules_are_empty(const ContactRules *rules);

typedef struct BodyGeoms {
    ContactRules rules;
    PhysicsGeom *geoms; // one for each of the rules' parts
    uint32_t *excluded;
} BodyGeoms;

// Copies the rules into the arena, which holds all the rest too. Fails if they do not suit the shape.
bool body_geoms_create(BodyGeoms *made, const ContactRules *rules, const Shape *shape, const Surface *surface,
                       Arena *arena, Error *error);
