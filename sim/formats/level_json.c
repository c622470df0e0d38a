#include "sim/formats/level_json.h"

#include "sim/assets/model_nodes.h"
#include "sim/formats/body_json.h"
#include "sim/formats/json_fields.h"
#include "sim/formats/model_placement_json.h"

// What becomes of one node.
typedef struct NodeRole {
    json_t *keys;        // from its entries, over those of the node above
    bool is_left_out;    // with all under it
    bool is_singled_out; // an entry names it outright, or gives it a shape
    bool moves;          // by its own entries, or those of its carrier
    uint32_t carrier;    // the node whose body it belongs to: itself, or one above that moves
    json_t *pieces;      // if it is a carrier: for each mesh of its body, a node's name and pose
} NodeRole;

typedef struct Level {
    float scale;
    UpAxis up;
    json_t *entries;

    JsonReader *reader;
    json_t *object;
    const Model *model;
    NodeRole *parts;
} Level;

static const Field level_fields[] = {
    {"file", FIELD_LATER, .json_schema = "{\"type\":\"string\"}",
     .help = "A glTF file, which gives a body for each node that has a mesh"},
    {"scale", FIELD_FLOAT, offsetof(Level, scale), .range = BETWEEN(1e-6, 1e6),
     .help = "Multiplies the file's size"},
    {"up", FIELD_CUSTOM, offsetof(Level, up), .read = model_placement_read_up,
     .json_schema = "{\"enum\":[\"y\",\"z\"]}", .help = "The file's up axis (y)"},
    {"nodes", FIELD_TREE, offsetof(Level, entries),
     .json_schema = "{\"type\":\"object\",\"additionalProperties\":{\"type\":[\"object\",\"boolean\"]}}",
     .help = "By a node's name or a pattern: body keys, or false to leave it out"},
    {0},
};

const Schema level_schema = {"level", level_fields, sizeof(Level), .defaults = &(Level){.scale = 1}};

static bool matches_a_node(const ModelTree *tree, const char *pattern) {
    for (uint32_t i = 0; i < tree->node_count; i++) {
        if (text_matches(tree->node_names[i], pattern)) {
            return true;
        }
    }
    return false;
}

static bool check_entry(const Level *level, const char *pattern, json_t *entry) {
    static const char *const of_the_node[] = {"name", "position", "rotation", "euler_deg", NULL};
    JsonReader *reader = level->reader;
    if (!json_is_object(entry) && !json_is_false(entry)) {
        return json_fail(reader, level->entries, pattern, "expected an object of body keys, or false");
    }
    for (const char *const *key = of_the_node; *key; key++) {
        if (json_has(entry, *key)) {
            return json_fail(reader, entry, *key, "a node's body takes this from the file");
        }
    }
    const json_t *shape = json_object_get(entry, "shape");
    if (json_is_string(shape) &&
        !text_is_one_of(json_string_value(shape), (const char *[]){"mesh", "hull", NULL})) {
        return json_fail(reader, entry, "shape", "expected \"mesh\", \"hull\", false or a shape");
    }
    return matches_a_node(level->model->tree, pattern) ||
           model_find_node(level->model, pattern, &(uint32_t){0}, reader->error) ||
           json_blame(reader, level->entries, pattern);
}

static bool check_entries(const Level *level) {
    if (level->entries && !json_is_object(level->entries)) {
        return json_fail(level->reader, level->object, "nodes",
                         "expected an object from node name to body keys");
    }
    const char *pattern;
    json_t *entry;
    json_object_foreach(level->entries, pattern, entry) {
        if (!check_entry(level, pattern, entry)) {
            return false;
        }
    }
    return true;
}

static bool says_it_moves(const json_t *keys) {
    const char *motion = json_string_value(json_object_get(keys, "motion"));
    return motion ? !text_equal(motion, "static")
                  : json_number_value(json_object_get(keys, "mass")) > 0 ||
                        json_number_value(json_object_get(keys, "density")) > 0;
}

// Later entries win.
static NodeRole choose_part(const Level *level, uint32_t node) {
    const ModelTree *tree = level->model->tree;
    uint32_t parent = tree->nodes[node].parent;
    const NodeRole *above = parent == TREE_NONE ? &(NodeRole){0} : &level->parts[parent];
    NodeRole part = {above->keys && !above->moves ? json_copy(above->keys) : json_object(),
                     above->is_left_out};
    const char *pattern;
    json_t *entry;
    json_object_foreach(level->entries, pattern, entry) {
        if (text_matches(tree->node_names[node], pattern)) {
            part.is_left_out = above->is_left_out || json_is_false(entry);
            part.is_singled_out |= text_equal(tree->node_names[node], pattern) ||
                                   json_is_object(json_object_get(entry, "shape"));
            body_keys_update(part.keys, entry);
        }
    }
    part.carrier = above->moves && !says_it_moves(part.keys) ? above->carrier : node;
    part.moves = above->moves || says_it_moves(part.keys);
    return part;
}

static Pose pose_of(const Level *level, uint32_t node) {
    return model_node_pose(
        level->model, node,
        (ModelPlacement){.scale = {level->scale, level->scale, level->scale}, .up = level->up});
}

static void add_piece(const Level *level, uint32_t node) {
    uint32_t carrier = level->parts[node].carrier;
    json_t *piece = json_pack("{ss}", "node", level->model->tree->node_names[node]);
    if (carrier != node) {
        json_set_pose(piece, pose_compose(pose_invert(pose_of(level, carrier)), pose_of(level, node)));
    }
    NodeRole *part = &level->parts[carrier];
    part->pieces = part->pieces ? part->pieces : json_array();
    json_array_append_new(part->pieces, piece);
}

// Adds the keys that name the file, and gives `object` back.
static json_t *with_file(const Level *level, json_t *object) {
    for (const char *const *key = (const char *[]){"file", "scale", "up", NULL}; *key; key++) {
        // A copy, since each is pinned in place. jansson passes over NULL.
        json_object_set_new(object, *key, json_copy(json_object_get(level->object, *key)));
    }
    return object;
}

static json_t *visuals_of(const Level *level, const json_t *pieces) {
    json_t *visuals = json_array();
    for (size_t i = 0; i < json_array_size(pieces); i++) {
        json_array_append_new(visuals, with_file(level, json_copy(json_array_get(pieces, i))));
    }
    return visuals;
}

static json_t *shape_of(const Level *level, const json_t *pieces, const char *type) {
    json_t *children = json_array();
    for (size_t i = 0; i < json_array_size(pieces); i++) {
        json_t *child = json_copy(json_array_get(pieces, i));
        json_t *shape = json_pack("{ss sO}", "type", type, "node", json_object_get(child, "node"));
        json_object_del(child, "node");
        json_object_set_new(child, "shape", with_file(level, shape));
        json_array_append_new(children, child);
    }
    const json_t *first = json_array_get(children, 0);
    bool is_alone = json_array_size(children) == 1 && json_object_size(first) == 1;
    json_t *shape = is_alone ? json_incref(json_object_get(first, "shape"))
                             : json_pack("{ss sO}", "type", "compound", "children", children);
    json_decref(children);
    return shape;
}

static json_t *body_of(const Level *level, uint32_t node) {
    const NodeRole *part = &level->parts[node];
    json_t *body = json_pack("{ss}", "name", level->model->tree->node_names[node]);
    json_set_pose(body, pose_of(level, node));
    json_object_update(body, part->keys);
    const json_t *shape = json_object_get(body, "shape");
    bool has_mesh = json_array_size(part->pieces) > 0;
    if (has_mesh && (!shape || json_is_string(shape))) {
        json_object_set_new(body, "shape",
                            shape_of(level, part->pieces, shape ? json_string_value(shape) : "mesh"));
        return body;
    }
    if (json_is_false(shape) || json_is_string(shape)) {
        json_object_del(body, "shape");
    }
    if (!json_has(body, "visual")) {
        json_object_set_new(body, "visual", has_mesh ? visuals_of(level, part->pieces) : json_false());
    }
    return body;
}

// Each is read here, while a fault in its keys still has a place in the document.
static bool list_bodies(const Level *level, json_t *bodies) {
    JsonReader *reader = level->reader;
    int64_t most = scene_reader_limits(reader)->bodies;
    for (uint32_t node = 0; node < level->model->tree->node_count; node++) {
        if (!level->parts[node].pieces) {
            continue;
        }
        if ((int64_t)json_array_size(bodies) == most) {
            error_set(reader->error, ERROR_LIMIT,
                      "its nodes are past the limit of %lld bodies in a world (--max-bodies)",
                      (long long)most);
            return json_blame(reader, level->object, "file");
        }
        json_t *body = body_of(level, node);
        json_array_append_new(bodies, body);
        if (!json_read(reader, &body_schema, body, &(BodyDefinition){0})) {
            Error cause = *reader->error;
            error_set(reader->error, cause.kind, "%s (in the node \"%s\")", cause.message,
                      level->model->tree->node_names[node]);
            return json_blame(reader, level->object, level->entries ? "nodes" : "file");
        }
    }
    return true;
}

static void add_pieces(const Level *level) {
    const ModelTree *tree = level->model->tree;
    bool *has_surface = model_find_surfaces(level->model);
    for (uint32_t node = 0; node < tree->node_count; node++) {
        const NodeRole *part = &level->parts[node];
        if (part->is_left_out) {
            continue;
        }
        if (has_surface[node]) {
            add_piece(level, node);
        } else if (model_node_has_mesh(level->model, node)) {
            scene_warn(level->reader, level->object, "file",
                       "the mesh of the node \"%s\" has no area, so it is left out", tree->node_names[node]);
        }
    }
    free(has_surface);
}

// Empty nodes stand for spawn points and triggers. Children come after their parents.
static void add_markers(const Level *level) {
    const ModelTree *tree = level->model->tree;
    bool *holds_mesh = NEW_ARRAY(bool, tree->node_count);
    for (uint32_t node = tree->node_count; node-- > 0;) {
        NodeRole *part = &level->parts[node];
        holds_mesh[node] |= model_node_has_mesh(level->model, node);
        if (tree->nodes[node].parent != TREE_NONE) {
            holds_mesh[tree->nodes[node].parent] |= holds_mesh[node];
        }
        if (part->is_singled_out && !holds_mesh[node] && !part->is_left_out && part->carrier == node) {
            part->pieces = json_array();
        }
    }
    free(holds_mesh);
}

static bool take_apart(Level *level, json_t *bodies) {
    uint32_t count = level->model->tree->node_count;
    level->parts = NEW_ARRAY(NodeRole, count);
    for (uint32_t node = 0; node < count; node++) {
        level->parts[node] = choose_part(level, node);
    }
    add_pieces(level);
    add_markers(level);
    bool is_valid = list_bodies(level, bodies);
    for (uint32_t node = 0; node < count; node++) {
        json_decref(level->parts[node].keys);
        json_decref(level->parts[node].pieces);
    }
    free(level->parts);
    return is_valid;
}

static bool check_unused(JsonReader *reader, json_t *object) {
    for (const Field *field = level_fields; field->key; field++) {
        if (json_has(object, field->key)) {
            return json_fail(reader, object, field->key, "this goes with a \"file\"");
        }
    }
    return true;
}

bool level_expand(JsonReader *reader, json_t *object) {
    if (!json_has(object, "file")) {
        return check_unused(reader, object);
    }
    if (json_has(object, "bodies")) {
        return json_fail(reader, object, "bodies", "give \"file\" or \"bodies\", not both");
    }
    Level level;
    const Asset *asset = json_read_part(reader, &level_schema, object, &level)
                             ? scene_read_asset(reader, object, "file", ASSET_MODEL)
                             : NULL;
    if (!asset) {
        return false;
    }
    if (!asset->model->tree) {
        return json_fail(reader, object, "file",
                         "only a glTF 2.0 file has nodes; give this one to a body's \"shape\"");
    }
    level.reader = reader;
    level.object = object;
    level.model = asset->model;
    json_t *bodies = json_array();
    bool is_valid = check_entries(&level) && take_apart(&level, bodies);
    for (const Field *field = level_fields; is_valid && field->key; field++) {
        json_object_del(object, field->key);
    }
    json_object_set_new(object, "bodies", bodies);
    return is_valid;
}
