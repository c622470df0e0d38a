#include "server/api/asset_users.h"

#include "sim/assets/library.h"
#include "sim/assets/loading/loader.h"
#include "sim/definitions/stage.h"
#include "sim/formats/scene_reader.h"

enum {
    USERS_TO_NAME = 12
};

typedef struct AssetUser {
    const char *world;
    const char *type; // "body", "material" and so on
    const char *name;
} AssetUser;

typedef struct Uses {
    AssetUser first[USERS_TO_NAME];
    AssetUser latest;
    size_t count;
} Uses;

// One user's things are all noted together, so that it counts once for each.
typedef struct UsageWalk {
    Map *by_thing;
    const Stage *stage;
    AssetUser user;
    AssetLibrary *library;
} UsageWalk;

static Uses *uses_of(const Map *by_thing, const void *thing) {
    return map_get(by_thing, &thing, sizeof thing);
}

static void note(UsageWalk *walk, const void *thing) {
    if (!thing) {
        return;
    }
    Uses *uses = uses_of(walk->by_thing, thing);
    if (!uses) {
        uses = NEW(Uses);
        map_put(walk->by_thing, &thing, sizeof thing, uses);
    }
    if (uses->latest.name == walk->user.name && uses->latest.world == walk->user.world) {
        return;
    }
    if (uses->count < USERS_TO_NAME) {
        uses->first[uses->count] = walk->user;
    }
    uses->latest = walk->user;
    uses->count++;
}

static void note_asset(UsageWalk *walk, const Asset *asset) {
    note(walk, asset);
    for (size_t i = 0; asset && i < asset->dependency_count; i++) {
        note_asset(walk, asset->dependencies[i]);
    }
}

static void note_texture(UsageWalk *walk, TextureSource source) {
    source = stage_resolve_texture(walk->stage, source);
    note(walk, source.image);
    note(walk, source.view ? stage_find_view(walk->stage, source.view, NULL) : NULL);
}

static void note_shader(UsageWalk *walk, const char *name) {
    note(walk, name ? stage_find_shader(walk->stage, name, NULL) : NULL);
}

static void note_material(UsageWalk *walk, const Material *material) {
    if (material) {
        note_texture(walk, material->texture);
        for (MapKind kind = 0; kind < MAP_COUNT; kind++) {
            note_texture(walk, material->maps[kind]);
        }
        note_shader(walk, material->shader);
    }
}

static void note_paint(UsageWalk *walk, const Paint *paint) {
    const char *name = paint->material_name;
    const Material *material = name ? stage_find_material(walk->stage, name, NULL) : paint->material;
    note(walk, material);
    note_material(walk, material);
    note_texture(walk, paint->texture);
}

// The shape keeps the heights alone, so its picture is found by the name that it was read from.
static void note_heightmap(UsageWalk *walk, const Shape *shape) {
    Digest id;
    if (asset_pin_parse(json_member_text(source_json(shape->source), "file"), &id, NULL)) {
        const Asset *picture = asset_library_find(walk->library, id);
        note(walk, picture);
        asset_release(picture);
    }
}

// A model stands for the collider that its own triangles make.
static void note_triangle_collider(UsageWalk *walk, const Shape *shape) {
    if (shape && shape->type == SHAPE_MESH && shape->file && !shape->decompose) {
        note(walk, shape->file->model);
    }
}

static void note_shape(UsageWalk *walk, const Shape *shape) {
    if (!shape) {
        return;
    }
    note_asset(walk, shape->file);
    if (shape->type == SHAPE_HEIGHTFIELD) {
        note_heightmap(walk, shape);
    }
    const ShapeChild *children = shape->children.items;
    for (size_t i = 0; i < shape->children.count; i++) {
        note_shape(walk, children[i].shape);
    }
}

static void note_visuals(UsageWalk *walk, List list) {
    const Visual *visuals = list.items;
    for (size_t i = 0; i < list.count; i++) {
        note_shape(walk, visuals[i].shape);
        note_asset(walk, visuals[i].model);
        note_paint(walk, &visuals[i].paint);
        note_visuals(walk, visuals[i].children);
    }
}

static void note_stage(UsageWalk *walk) {
    const Stage *stage = walk->stage;
    const char *world = walk->user.world;
    const NamedMaterial *materials = stage->materials.items;
    for (size_t i = 0; i < stage->materials.count; i++) {
        walk->user = (AssetUser){world, "material", materials[i].name};
        note_material(walk, &materials[i].material);
    }
    walk->user = (AssetUser){world, "texture", "sky"};
    note(walk, stage->sky.image);
    const NamedTexture *textures = stage->textures.items;
    for (size_t i = 0; i < stage->textures.count; i++) {
        walk->user = (AssetUser){world, "texture", textures[i].name};
        note_texture(walk, textures[i].source);
    }
    walk->user = (AssetUser){world, "stage", "scenery"};
    note_visuals(walk, stage->models);
    walk->user = (AssetUser){world, "stage", "frame"};
    const Pass *passes = stage->frame.items;
    for (size_t i = 0; i < stage->frame.count; i++) {
        note_shader(walk, passes[i].shader);
    }
}

static void note_world(Map *by_thing, WorldNow world) {
    UsageWalk walk = {
        by_thing, world.snapshot->stage, {world.name, "body", NULL}, world.snapshot->scene->library};
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&world.snapshot->bodies, &cursor));) {
        walk.user.name = state->body->name;
        note_shape(&walk, state->body->shape);
        note_triangle_collider(&walk, state->body->shape);
        note_paint(&walk, &state->body->look->paint);
        note_visuals(&walk, state->body->look->visuals);
    }
    note_stage(&walk);
}

void asset_users_gather(AssetUsers *users, Host *host) {
    *users = (AssetUsers){.hosted = host_list_worlds(host)};
    for (size_t i = 0; i < users->hosted.count; i++) {
        HostedWorld *hosted = users->hosted.items[i];
        WorldNow world = {hosted_world_name(hosted), hosted_world_latest(hosted, NULL)};
        ARRAY_PUSH(&users->worlds, world);
        note_world(&users->by_thing, world);
    }
}

void asset_users_free(AssetUsers *users) {
    size_t position = 0;
    for (Uses *uses; (uses = map_next(&users->by_thing, &position));) {
        free(uses);
    }
    map_free(&users->by_thing);
    for (size_t i = 0; i < users->worlds.count; i++) {
        snapshot_release(users->worlds.items[i].snapshot);
    }
    ARRAY_FREE(&users->worlds);
    world_list_free(&users->hosted);
}

bool asset_users_exist(const AssetUsers *users, const void *thing) {
    return uses_of(&users->by_thing, thing) != NULL;
}

void asset_users_write(const AssetUsers *users, const void *thing, JsonWriter *json) {
    const Uses *uses = uses_of(&users->by_thing, thing);
    size_t count = uses ? uses->count : 0;
    jw_int(json, "user_count", (int64_t)count);
    jw_array(json, "users");
    for (size_t i = 0; i < MIN(count, USERS_TO_NAME); i++) {
        jw_object(json, NULL);
        jw_string(json, "world", uses->first[i].world);
        jw_string(json, "type", uses->first[i].type);
        jw_string(json, "name", uses->first[i].name);
        jw_end(json);
    }
    jw_end(json);
}
