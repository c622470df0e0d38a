#include "sim/formats/query_json.h"

#include "sim/formats/body_json.h"
#include "sim/formats/json_fields.h"
#include "sim/formats/shape_json.h"

static bool read_met_groups(JsonReader *reader, const Field *field, json_t *object, void *target) {
    uint32_t met = 0;
    bool is_read = body_read_groups(reader, field, object, &met);
    *(uint32_t *)target = ~met;
    return is_read;
}

static const Field filter_fields[] = {
    {"ignore", FIELD_STRINGS, offsetof(BodyFilter, ignore),
     .help = "Bodies to pass over: names, robots, patterns or #tags"},
    {"only", FIELD_STRINGS, offsetof(BodyFilter, only), .help = "Likewise, the only ones to find"},
    {"collides_with", FIELD_CUSTOM, offsetof(BodyFilter, excluded_groups), .read = read_met_groups,
     .json_schema = GROUPS_SCHEMA, .help = "The groups that it finds (all)"},
    {"sensors", FIELD_BOOL, offsetof(BodyFilter, sensors), .help = "Find trigger volumes too"},
    {0},
};

const Schema body_filter_schema = {"body_filter", filter_fields, sizeof(BodyFilter)};

void body_filter_to_json(const BodyFilter *filter, json_t *object) {
    if (filter->ignore.count > 0) {
        json_object_set_new(object, "ignore", json_of_strings(filter->ignore));
    }
    if (filter->only.count > 0) {
        json_object_set_new(object, "only", json_of_strings(filter->only));
    }
    if (filter->excluded_groups) {
        json_object_set_new(object, "collides_with", body_groups_to_json(~filter->excluded_groups));
    }
    if (filter->sensors) {
        json_object_set_new(object, "sensors", json_true());
    }
}

static const Schema *const with_filter[] = {&body_filter_schema, NULL};

#define PROBE(member) offsetof(CastQuery, probe.member)

// clang-format off
#define ALL_FIELD \
    {"all", FIELD_BOOL, offsetof(CastQuery, all), .help = "A list of the first hit on each body, in place of the nearest"}
#define SOLID_FIELDS(body_key) \
    {"shape", FIELD_CUSTOM, PROBE(shape), .read = shape_read_field, .schema = &shape_schema, \
     .help = "Made of convex solids"}, \
    NAME_FIELD(body_key, PROBE(body), false, "In place of a shape: that body's, where it is unless told otherwise"), \
    {"rotation", FIELD_CUSTOM, PROBE(pose.rotation), .help = "A quaternion, [x, y, z, w]", \
     .read = scene_read_rotation, .json_schema = JSON_SCHEMA_NUMBERS(4)}, \
    {"euler_deg", FIELD_CUSTOM, PROBE(pose.rotation), .help = "Roll, pitch and yaw in degrees", \
     .read = scene_read_euler_deg, .json_schema = JSON_SCHEMA_NUMBERS(3)}
// clang-format on

static bool read_filter(JsonReader *reader, json_t *object, CastQuery *cast) {
    return json_read_part(reader, &body_filter_schema, object, &cast->filter);
}

static bool finish_ray(JsonReader *reader, json_t *object, void *target) {
    ((CastQuery *)target)->probe.has_position = true;
    return json_object_size(object) == 2 || read_filter(reader, object, target);
}

static bool finish_solid(JsonReader *reader, json_t *object, CastQuery *cast, const char *body_key,
                         const char *position_key) {
    Probe *probe = &cast->probe;
    probe->has_position = json_has(object, position_key);
    probe->has_rotation = json_has(object, "rotation") || json_has(object, "euler_deg");
    if (!probe->shape == !probe->body) {
        return json_fail(reader, object, NULL, "give either \"shape\" or \"%s\"", body_key);
    }
    return read_filter(reader, object, cast);
}

static bool finish_shape_cast(JsonReader *reader, json_t *object, void *target) {
    return finish_solid(reader, object, target, "body", "from") &&
           (json_has(object, "from") || json_has(object, "body") ||
            json_fail(reader, object, NULL, "\"from\" is missing"));
}

static const Field ray_fields[] = {
    VEC3_FIELD("from", PROBE(pose.position), true, "Where it starts"),
    VEC3_FIELD("to", offsetof(CastQuery, to), true, "Where it ends"),
    ALL_FIELD,
    {0},
};
static const Schema ray_schema = {"ray", ray_fields, sizeof(CastQuery), .finish = finish_ray,
                                  .also = with_filter};

static const Field shape_cast_fields[] = {
    SOLID_FIELDS("body"),
    VEC3_FIELD("from", PROBE(pose.position), false, "Where its origin starts"),
    VEC3_FIELD("to", offsetof(CastQuery, to), true, "Where that ends"),
    ALL_FIELD,
    {0},
};
static const Schema shape_cast_schema = {"shape_cast", shape_cast_fields, sizeof(CastQuery),
                                         .finish = finish_shape_cast, .also = with_filter};

// Each cast takes from the query the keys that it does not give itself.
static bool finish_casts(JsonReader *reader, json_t *object, void *target) {
    Query *query = target;
    const CastQuery *common = &query->common;
    const json_t *items = json_object_get(object, json_has(object, "rays") ? "rays" : "casts");
    if (!read_filter(reader, object, &query->common)) {
        return false;
    }
    for (size_t i = 0; i < query->casts.count; i++) {
        CastQuery *cast = (CastQuery *)query->casts.items + i;
        BodyFilter *filter = &cast->filter;
        const json_t *item = json_array_get(items, i);
        bool has_more = json_object_size(item) > 2;
        filter->ignore = has_more && json_has(item, "ignore") ? filter->ignore : common->filter.ignore;
        filter->only = has_more && json_has(item, "only") ? filter->only : common->filter.only;
        filter->excluded_groups = has_more && json_has(item, "collides_with")
                                      ? filter->excluded_groups
                                      : common->filter.excluded_groups;
        filter->sensors = has_more && json_has(item, "sensors") ? filter->sensors : common->filter.sensors;
        cast->all = has_more && json_has(item, "all") ? cast->all : common->all;
    }
    return true;
}

static void write_hit(JsonWriter *json, const RayHit *hit) {
    jw_object(json, NULL);
    jw_string(json, "body", hit->body->name);
    jw_int(json, "id", hit->body->id);
    jw_floats(json, "point", &hit->point.x, 3);
    jw_floats(json, "normal", &hit->normal.x, 3);
    jw_float(json, "fraction", hit->fraction);
    jw_end(json);
}

static void write_hits(JsonWriter *json, const RayHits *hits, bool all) {
    if (all) {
        jw_array(json, NULL);
    }
    for (size_t i = 0; i < hits->count; i++) {
        write_hit(json, &hits->items[i]);
    }
    if (all) {
        jw_end(json);
    } else if (hits->count == 0) {
        jw_null(json, NULL);
    }
}

static bool answer_casts(const Query *query, const World *world, const Cancel *cancel, JsonWriter *json,
                         Error *error) {
    const CastQuery *casts = query->casts.items;
    RayHits hits = {0};
    bool is_answered = true;
    jw_array(json, "hits");
    for (size_t i = 0; is_answered && i < query->casts.count && !cancel_requested(cancel); i++) {
        is_answered = world_cast(world, &casts[i], &hits, error) || error_prefix(error, "casts[%zu]", i);
        write_hits(json, &hits, casts[i].all);
    }
    jw_end(json);
    ARRAY_FREE(&hits);
    return is_answered;
}

static const Field raycast_fields[] = {
    {"rays", FIELD_LIST, offsetof(Query, casts), "Each gives the nearest body, or null", .required = true,
     .schema = &ray_schema},
    ALL_FIELD,
    {0},
};

const QueryFormat raycast_format = {
    {"raycast", raycast_fields, sizeof(Query), .finish = finish_casts, .also = with_filter}, answer_casts};

static const Field shapecast_fields[] = {
    {"casts", FIELD_LIST, offsetof(Query, casts), "Each gives the first body that it meets, or null",
     .required = true, .schema = &shape_cast_schema},
    ALL_FIELD,
    {0},
};

const QueryFormat shapecast_format = {
    {"shapecast", shapecast_fields, sizeof(Query), .finish = finish_casts, .also = with_filter},
    answer_casts};

static bool finish_overlap(JsonReader *reader, json_t *object, void *target) {
    return finish_solid(reader, object, &((Query *)target)->common, "body", "position");
}

static bool answer_overlap(const Query *query, const World *world, const Cancel *cancel, JsonWriter *json,
                           Error *error) {
    (void)cancel;
    Bodies found = {0};
    bool is_answered = world_overlap(world, &query->common.probe, &query->common.filter, &found, error);
    jw_array(json, "bodies");
    for (size_t i = 0; i < found.count; i++) {
        jw_string(json, NULL, found.items[i]->name);
    }
    jw_end(json);
    ARRAY_FREE(&found);
    return is_answered;
}

static const Field overlap_fields[] = {
    SOLID_FIELDS("body"),
    VEC3_FIELD("position", PROBE(pose.position), false, "Of its origin"),
    {0},
};

const QueryFormat overlap_format = {
    {"overlap", overlap_fields, sizeof(Query), .finish = finish_overlap, .also = with_filter},
    answer_overlap};

static bool finish_closest(JsonReader *reader, json_t *object, void *target) {
    return finish_solid(reader, object, &((Query *)target)->common, "a", "position");
}

static void write_point(JsonWriter *json, const char *key, const Closest *closest, const Vec3 *point) {
    if (closest->body) {
        jw_floats(json, key, &point->x, 3);
    } else {
        jw_null(json, key);
    }
}

static bool answer_closest(const Query *query, const World *world, const Cancel *cancel, JsonWriter *json,
                           Error *error) {
    (void)cancel;
    Closest closest;
    if (!world_closest(world, &query->common.probe, query->b, &query->common.filter, query->max_distance,
                       &closest, error)) {
        return false;
    }
    jw_string(json, "b", closest.body ? closest.body->name : NULL);
    jw_float(json, "distance", closest.body ? closest.distance : NAN);
    write_point(json, "point_a", &closest, &closest.point_a);
    write_point(json, "point_b", &closest, &closest.point_b);
    write_point(json, "normal", &closest, &closest.normal);
    return true;
}

static const Field closest_fields[] = {
    SOLID_FIELDS("a"),
    VEC3_FIELD("position", PROBE(pose.position), false, "Of its origin"),
    NAME_FIELD("b", offsetof(Query, b), false,
               "The other body; by default the nearest that the filters leave"),
    {"max_distance", FIELD_FLOAT, offsetof(Query, max_distance), .range = AT_LEAST(0),
     .help = "Beyond this, the answer is null"},
    {0},
};

const QueryFormat closest_format = {{"closest", closest_fields, sizeof(Query),
                                     &(Query){.max_distance = INFINITY}, .finish = finish_closest,
                                     .also = with_filter},
                                    answer_closest};
