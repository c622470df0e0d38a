#include "sim/formats/placement_json.h"

#include "base/memory_reserve.h"
#include "base/path.h"
#include "sim/definitions/template.h"
#include "sim/formats/body_json.h"
#include "sim/formats/level_json.h"
#include "sim/formats/patterns.h"
#include "sim/formats/template_json.h"

// One entry of `at`.
typedef struct Spot {
    const char *name;
    Pose pose;
    json_t *overrides;
} Spot;

typedef struct Placement {
    const char *template, *name, *ground;
    List bodies; // in place of a template
    Pose pose;
    Vec3 velocity;
    List spots;
    Grid grid;
    Ring ring;
    Scatter scatter;
    bool random_rotation, random_yaw;
    json_t *overrides, *variations;
} Placement;

#define OVERRIDES_FIELD(offset)                                                                              \
    {                                                                                                        \
        "set", FIELD_TREE, offset, .json_schema = "{\"type\":\"object\"}",                                   \
                                   .help = "Body keys in place of the template's own"                        \
    }

static const Field spot_fields[] = {
    NAME_FIELD("name", offsetof(Spot, name), false, "In place of the numbered one"),
    POSE_FIELDS(offsetof(Spot, pose)),
    OVERRIDES_FIELD(offsetof(Spot, overrides)),
    {0},
};

static const Schema spot_schema = {"spot", spot_fields, sizeof(Spot),
                                   .defaults = &(Spot){.pose.rotation.w = 1}};

static bool read_spots(JsonReader *reader, const Field *field, json_t *object, void *target) {
    json_t *list = json_object_get(object, field->key);
    if (!json_is_array(list)) {
        return json_fail(reader, object, field->key,
                         "expected a list of positions, or of objects with a pose");
    }
    Spot *spots = arena_allocate(reader->arena, json_array_size(list), sizeof *spots);
    *(List *)target = (List){spots, json_array_size(list)};
    bool was_read = true;
    for (size_t i = 0; was_read && i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        json_t *spot = json_is_array(item) ? json_pack("{sO}", "position", item) : json_incref(item);
        was_read = json_read(reader, &spot_schema, spot, &spots[i]);
        json_decref(spot);
    }
    return was_read;
}

static const Field placement_fields[] = {
    NAME_FIELD("template", offsetof(Placement, template), false, "One of the scene's templates"),
    {"bodies", FIELD_LIST, offsetof(Placement, bodies), .schema = &body_schema,
     .help = "In place of a template: a group of bodies about its own origin"},
    NAME_FIELD("name", offsetof(Placement, name), false,
               "Copies are NAME_0, NAME_1 and so on; by default the template's"),
    POSE_FIELDS(offsetof(Placement, pose)),
    VECTOR_FIELD("velocity", offsetof(Placement, velocity), false, "Added to that of each body"),
    {"at", FIELD_CUSTOM, offsetof(Placement, spots), .read = read_spots, .schema = &spot_schema,
     .json_schema =
         "{\"type\":\"array\",\"items\":{\"anyOf\":[{\"type\":\"array\"},{\"$ref\":\"#/$defs/spot\"}]}}",
     .help = "A copy at each of these"},
    {"grid", FIELD_OBJECT, offsetof(Placement, grid), .schema = &grid_schema,
     .help = "Centred in X and Y, and rising from the position"},
    {"ring", FIELD_OBJECT, offsetof(Placement, ring), .schema = &ring_schema,
     .help = "About Z, each facing outward"},
    {"scatter", FIELD_OBJECT, offsetof(Placement, scatter), .schema = &scatter_schema,
     .help = "At random, from the scene's seed"},
    NAME_FIELD("on", offsetof(Placement, ground), false,
               "Moves each copy along its own Z, so that it stands on this body"),
    {"random_rotation", FIELD_BOOL, offsetof(Placement, random_rotation), .help = "Turns each copy any way"},
    {"random_yaw", FIELD_BOOL, offsetof(Placement, random_yaw), .help = "Turns each copy about its Z"},
    OVERRIDES_FIELD(offsetof(Placement, overrides)),
    {"vary", FIELD_TREE, offsetof(Placement, variations),
     .json_schema = "{\"type\":\"array\",\"items\":{\"type\":\"object\"}}",
     .help = "Each copy takes one of these sets of body keys, at random"},
    {0},
};

static size_t pattern_count(const json_t *object) {
    static const char *const keys[] = {"at", "grid", "ring", "scatter"};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        count += json_has(object, keys[i]);
    }
    return count;
}

static bool finish_placement(JsonReader *reader, json_t *object, void *target) {
    const Placement *placement = target;
    if (json_has(object, "template") == json_has(object, "bodies")) {
        return json_fail(reader, object, NULL, "give one of \"template\", \"file\" and \"bodies\"");
    }
    if (!placement->template && !placement->name) {
        return json_fail(reader, object, NULL, "\"bodies\" need a \"name\" for their group");
    }
    return (!placement->variations || json_expect_objects(reader, object, "vary")) &&
           (pattern_count(object) <= 1 ||
            json_fail(reader, object, NULL, "give only one of \"at\", \"grid\", \"ring\" and \"scatter\""));
}

const Schema placement_schema = {"placement",
                                 placement_fields,
                                 sizeof(Placement),
                                 .defaults = &(Placement){.pose.rotation.w = 1},
                                 .finish = finish_placement,
                                 .also = (const Schema *const[]){&level_schema, NULL}};

typedef struct Expansion {
    JsonReader *reader;
    const Scene *scene;
    Copies copies;
    Map next_numbers; // by name, so that two placements of one template never repeat a name

    // Of the placement in hand.
    json_t *object;
    Placement placement;
    Template own_bodies;
    PoseList poses;
    ARRAY(const Template *) variants;
    BodyDefinition ground; // with no shape if there is none
} Expansion;

static const Template *with_overrides(JsonReader *reader, const Template *template, json_t *overrides) {
    if (overrides && !json_is_object(overrides)) {
        json_fail(reader, overrides, NULL, "\"set\" takes an object of body keys, not %s",
                  json_type_name(overrides));
        return NULL;
    }
    if (json_object_get(overrides, "name")) {
        json_fail(reader, overrides, "name",
                  "a copy takes its name from its placement, or from its entry in \"at\"");
        return NULL;
    }
    return template ? template_override(reader, template, overrides) : NULL;
}

static bool read_variants(Expansion *expansion) {
    JsonReader *reader = expansion->reader;
    const Placement *placement = &expansion->placement;
    expansion->own_bodies = (Template){placement->name, .is_group = true, .bodies = placement->bodies};
    const Template *template = placement->template
                                   ? template_find(expansion->scene, placement->template, reader->error)
                                   : &expansion->own_bodies;
    if (!template) {
        return json_blame(reader, expansion->object, "template");
    }
    template = with_overrides(reader, template, placement->overrides);
    for (size_t i = 0; i < MAX(json_array_size(placement->variations), 1); i++) {
        const Template *variant = with_overrides(reader, template, json_array_get(placement->variations, i));
        if (!variant) {
            return false;
        }
        ARRAY_PUSH(&expansion->variants, variant);
    }
    return true;
}

static bool check_count(const Expansion *expansion) {
    const Placement *placement = &expansion->placement;
    const Template *template = expansion->variants.items[0];
    const int *counts = placement->grid.counts;
    double copies = (double)counts[0] * counts[1] * counts[2] + placement->ring.count +
                    placement->scatter.count + (double)placement->spots.count;
    size_t parts = MAX(MAX(template->bodies.count + template->robots.count, template->joints.count), 1);
    size_t so_far =
        MAX(expansion->copies.bodies.count + expansion->copies.robots.count, expansion->copies.joints.count);
    int64_t most = scene_reader_limits(expansion->reader)->bodies;
    if (MAX(copies, 1) * (double)parts + (double)so_far <= (double)most) {
        // The list of them doubles as it grows.
        size_t count = (size_t)copies * parts + so_far;
        return memory_check_large(count * (2 * sizeof(BodyDefinition) + sizeof(Pose)),
                                  expansion->reader->error);
    }
    error_set(expansion->reader->error, ERROR_LIMIT,
              "%.0f copies are past the limit of %lld bodies in a world (--max-bodies)", copies,
              (long long)most);
    return json_blame(expansion->reader, expansion->object, NULL);
}

static bool make_poses(Expansion *expansion, Random *random) {
    const Placement *placement = &expansion->placement;
    const Spot *spots = placement->spots.items;
    for (size_t i = 0; i < placement->spots.count; i++) {
        ARRAY_PUSH(&expansion->poses, spots[i].pose);
    }
    if (pattern_count(expansion->object) == 0) {
        ARRAY_PUSH(&expansion->poses, pose_identity());
    }
    grid_poses(&placement->grid, &expansion->poses);
    ring_poses(&placement->ring, &expansion->poses);
    return scatter_poses(&placement->scatter, random, &expansion->poses, expansion->reader->error) ||
           json_blame(expansion->reader, expansion->object, "scatter");
}

static bool search_grounds(Expansion *expansion, const BodyDefinition *bodies, size_t count,
                           Suggestion *suggestion) {
    for (size_t i = 0; i < count; i++) {
        if (!bodies[i].name || !bodies[i].shape) {
            continue;
        }
        if (text_equal(bodies[i].name, expansion->placement.ground)) {
            expansion->ground = bodies[i];
            return true;
        }
        suggestion_offer(suggestion, bodies[i].name);
    }
    return false;
}

// Among the scene's bodies, and the copies that earlier placements made.
static bool find_ground(Expansion *expansion) {
    const List *own = &expansion->scene->bodies;
    const Copies *copies = &expansion->copies;
    Suggestion suggestion = {.word = expansion->placement.ground};
    expansion->ground.shape = NULL;
    return !expansion->placement.ground || search_grounds(expansion, own->items, own->count, &suggestion) ||
           search_grounds(expansion, copies->bodies.items, copies->bodies.count, &suggestion) ||
           suggestion_fail(&suggestion, ERROR_INVALID, "body", expansion->reader->error) ||
           json_blame(expansion->reader, expansion->object, "on");
}

static bool stand_on_ground(const Expansion *expansion, const char *name, Pose *pose) {
    const BodyDefinition *ground = &expansion->ground;
    if (!ground->shape->collider) {
        return json_fail(expansion->reader, expansion->object, "on",
                         "\"%s\" is only drawn, so nothing can stand on it", ground->name);
    }
    Pose local = pose_compose(pose_invert(ground->pose), *pose);
    Vec3 up = quat_rotate(local.rotation, vec3_make(0, 0, 1));
    Vec3 point;
    if (!shape_top_along(ground->shape, local.position, up, &point)) {
        return json_fail(expansion->reader, expansion->object, "on",
                         "\"%s\" is neither above nor below \"%s\"", name, ground->name);
    }
    pose->position = pose_apply(ground->pose, point);
    return true;
}

static char *copy_name(Expansion *expansion, const Spot *spot) {
    const Placement *placement = &expansion->placement;
    const char *name = placement->name ? placement->name : placement->template;
    if (pattern_count(expansion->object) == 0 && placement->name) {
        return text_copy(name);
    }
    size_t *next = map_get_text(&expansion->next_numbers, name);
    if (!next) {
        next = arena_allocate(expansion->reader->arena, 1, sizeof *next);
        map_put_text(&expansion->next_numbers, name, next);
    }
    size_t number = (*next)++;
    return spot && spot->name ? text_copy(spot->name) : text_format("%s_%zu", name, number);
}

static bool add_copy(Expansion *expansion, size_t index, Random *turns, Random *choices) {
    const Placement *placement = &expansion->placement;
    const Spot *spot = placement->spots.count > 0 ? (const Spot *)placement->spots.items + index : NULL;
    const Template *template =
        expansion->variants.items[random_below(choices, (uint32_t)expansion->variants.count)];
    template = with_overrides(expansion->reader, template, spot ? spot->overrides : NULL);
    char *name = copy_name(expansion, spot);
    Pose pose = pose_compose(placement->pose, expansion->poses.items[index]);
    bool is_placed = template && (!expansion->ground.shape || stand_on_ground(expansion, name, &pose));
    if (placement->random_rotation) {
        pose.rotation = random_rotation(turns);
    } else if (placement->random_yaw) {
        pose.rotation =
            quat_multiply(pose.rotation, quat_from_euler(0, 0, random_between(turns, 0, 2 * (float)PI)));
    }
    if (is_placed) {
        template_copy(template, (Copy){name, pose, placement->velocity}, expansion->reader->arena,
                      &expansion->copies);
    }
    free(name);
    return is_placed;
}

// A file's bodies are named after it, unless the placement has a name.
static bool expand_file(JsonReader *reader, json_t *object) {
    const char *file = json_string_value(json_object_get(object, "file"));
    if (file && !json_has(object, "name")) {
        const char *name = path_file_name(file);
        name = strchr(name, ':') ? strchr(name, ':') + 1 : name; // past a root
        json_object_set_new(object, "name", json_stringn(name, strcspn(name, ".")));
    }
    return level_expand(reader, object);
}

static bool expand_placement(Expansion *expansion, uint64_t seed) {
    // Separate streams, so that adding colours moves nothing.
    Random positions = random_stream(seed, "positions");
    Random turns = random_stream(seed, "turns");
    Random choices = random_stream(seed, "choices");
    expansion->poses.count = 0;
    expansion->variants.count = 0;
    bool is_valid =
        expand_file(expansion->reader, expansion->object) &&
        json_read(expansion->reader, &placement_schema, expansion->object, &expansion->placement) &&
        read_variants(expansion) && check_count(expansion) && find_ground(expansion) &&
        make_poses(expansion, &positions);
    for (size_t i = 0; is_valid && i < expansion->poses.count; i++) {
        is_valid = add_copy(expansion, i, &turns, &choices);
    }
    return is_valid;
}

static void append_items(Arena *arena, List *list, const void *items, size_t count, size_t size) {
    if (count == 0) {
        return;
    }
    char *joined = arena_allocate(arena, list->count + count, size);
    if (list->count > 0) {
        memcpy(joined, list->items, list->count * size);
    }
    memcpy(joined + list->count * size, items, count * size);
    *list = (List){joined, list->count + count};
}

bool placements_expand(JsonReader *reader, json_t *object, Scene *scene) {
    const json_t *list = json_object_get(object, "place");
    Expansion expansion = {.reader = reader, .scene = scene};
    bool is_valid = !list || json_expect_objects(reader, object, "place");
    for (size_t i = 0; is_valid && i < json_array_size(list); i++) {
        expansion.object = json_array_get(list, i);
        is_valid = expand_placement(&expansion, hash_u64((uint64_t)scene->settings.seed, i));
    }
    const Copies *copies = &expansion.copies;
    append_items(reader->arena, &scene->bodies, copies->bodies.items, copies->bodies.count,
                 sizeof(BodyDefinition));
    append_items(reader->arena, &scene->robots, copies->robots.items, copies->robots.count,
                 sizeof(RobotDefinition));
    append_items(reader->arena, &scene->joints, copies->joints.items, copies->joints.count,
                 sizeof(JointDefinition));
    copies_free(&expansion.copies);
    map_free(&expansion.next_numbers);
    ARRAY_FREE(&expansion.poses);
    ARRAY_FREE(&expansion.variants);
    return is_valid;
}
