// The bodies that a table may name: those that a scene starts with, those that its commands spawn or place,
// and numbered copies of its templates.
#pragma once

#include "sim/world/snapshot.h"

typedef struct CastMember {
    const char *name;
    BodyState start;                  // its `body` is NULL unless the scene starts with it
    const BodyDefinition *definition; // otherwise
    size_t index;                     // in the cast
} CastMember;

typedef struct Cast {
    const Snapshot *start;
    ARRAY(CastMember *) members;
    Map by_name, by_plain_name;
    Arena arena;
} Cast;

void cast_start(Cast *cast, const Scene *scene);
// Where no name is just the same, spaces around it and the way that its accents are encoded do not count.
const CastMember *cast_find(Cast *cast, const char *name, Error *error);
void cast_free(Cast *cast);
