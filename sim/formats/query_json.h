// Queries (world/queries.h) and their answers in JSON.
#pragma once

#include "base/cancel.h"
#include "sim/formats/scene_reader.h"
#include "sim/world/queries.h"

// What any of the formats reads.
typedef struct Query {
    CastQuery common; // the filter, and the probe of a query that has only one
    List casts;       // of CastQuery
    const char *b;
    float max_distance;
} Query;

typedef struct QueryFormat {
    Schema schema; // of a Query. Its reader has to be a SceneReader
    // Writes the members of the answer. `cancel` may be NULL.
    bool (*answer)(const Query *query, const World *world, const Cancel *cancel, JsonWriter *json,
                   Error *error);
} QueryFormat;

extern const QueryFormat raycast_format, shapecast_format, overlap_format, closest_format;

// The keys of a BodyFilter, for a table that lists them in its `also`.
extern const Schema body_filter_schema;
// The members that read back to the filter.
void body_filter_to_json(const BodyFilter *filter, json_t *object);
