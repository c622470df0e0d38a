// The routes that list textures, meshes, materials and shaders, and who uses each.
#include "base/embedded.h"
#include "base/text.h"
#include "http/reply.h"
#include "render_offscreen/renderer.h"
#include "server/api/asset_facts.h"
#include "server/api/asset_users.h"
#include "server/api/routes.h"
#include "server/api/thumbnail.h"
#include "server/app/app.h"
#include "sim/assets/hulls.h"

// What the lists are written from.
typedef struct Inventory {
    AssetSet assets;
    AssetUsers users;
    JsonWriter json;
} Inventory;

static void reply_inventory(HttpRequest *request, const App *app, void (*write)(Inventory *inventory)) {
    Buffer body = {0};
    Inventory inventory = {.json = {.out = &body}};
    asset_library_list(app->library, &inventory.assets);
    asset_users_gather(&inventory.users, app->host);
    jw_object(&inventory.json, NULL);
    write(&inventory);
    jw_end(&inventory.json);
    asset_users_free(&inventory.users);
    asset_set_free(&inventory.assets);
    http_reply_json(request, &body);
}

static void begin_asset(Inventory *inventory, const Asset *asset) {
    JsonWriter *json = &inventory->json;
    jw_object(json, NULL);
    jw_string(json, "id", digest_text(asset->id).text);
    jw_string(json, "name", asset->name);
    jw_int(json, "memory", (int64_t)asset_memory_size(asset));
    asset_users_write(&inventory->users, asset, json);
}

// Opens the object of something that a world's stage names.
static void begin_named(Inventory *inventory, const WorldNow *world, const char *name, const void *thing) {
    jw_object(&inventory->json, NULL);
    jw_string(&inventory->json, "world", world->name);
    jw_string(&inventory->json, "name", name);
    asset_users_write(&inventory->users, thing, &inventory->json);
}

static void write_for_each_world(Inventory *inventory, const char *key,
                                 void (*write)(Inventory *inventory, const WorldNow *world)) {
    jw_array(&inventory->json, key);
    for (size_t i = 0; i < inventory->users.worlds.count; i++) {
        write(inventory, &inventory->users.worlds.items[i]);
    }
    jw_end(&inventory->json);
}

static int count_mip_levels(const Image *image) {
    int levels = 0;
    for (int side = MAX(image->width, image->height); side > 0; side /= 2) {
        levels++;
    }
    return levels;
}

static void write_monitors(Inventory *inventory, const WorldNow *world) {
    List list = world->snapshot->stage->views;
    for (size_t i = 0; i < list.count; i++) {
        const View *view = (const View *)list.items + i;
        if (asset_users_exist(&inventory->users, view)) {
            begin_named(inventory, world, view->name, view);
            jw_int(&inventory->json, "width", view->width);
            jw_int(&inventory->json, "height", view->height);
            jw_end(&inventory->json);
        }
    }
}

static void write_textures(Inventory *inventory) {
    JsonWriter *json = &inventory->json;
    jw_array(json, "textures");
    for (size_t i = 0; i < inventory->assets.count; i++) {
        const Image *image = inventory->assets.items[i]->image;
        if (!image) {
            continue;
        }
        begin_asset(inventory, inventory->assets.items[i]);
        image_facts_write(json, image);
        jw_int(json, "mip_levels", count_mip_levels(image));
        jw_end(json);
    }
    jw_end(json);
    write_for_each_world(inventory, "monitors", write_monitors);
}

static void write_colliders(Inventory *inventory, const Asset *model) {
    JsonWriter *json = &inventory->json;
    jw_array(json, "colliders");
    for (size_t i = 0; i < inventory->assets.count; i++) {
        const Asset *asset = inventory->assets.items[i];
        if (!asset->hulls || asset->hulls->model != model) {
            continue;
        }
        int64_t points = 0;
        for (uint32_t hull = 0; hull < asset->hulls->count; hull++) {
            points += asset->hulls->items[hull].point_count;
        }
        jw_object(json, NULL);
        jw_string(json, "id", digest_text(asset->id).text);
        jw_string(json, "type", asset->kind == ASSET_HULL ? "hull" : "pieces");
        jw_int(json, "hulls", asset->hulls->count);
        jw_int(json, "points", points);
        jw_end(json);
    }
    jw_end(json);
}

static void write_parts(JsonWriter *json, const Model *model) {
    jw_array(json, "parts");
    for (uint32_t i = 0; i < model->part_count; i++) {
        const ModelMaterial *material = &model->parts[i].material;
        jw_object(json, NULL);
        jw_string(json, "material", material->name);
        jw_string(json, "texture", material->texture ? digest_text(material->texture->id).text : NULL);
        jw_end(json);
    }
    jw_end(json);
}

static void write_meshes(Inventory *inventory) {
    JsonWriter *json = &inventory->json;
    jw_array(json, "meshes");
    for (size_t i = 0; i < inventory->assets.count; i++) {
        const Asset *asset = inventory->assets.items[i];
        const Model *model = asset->model;
        if (!model) {
            continue;
        }
        bool is_lines = model->primitive == MODEL_LINES;
        begin_asset(inventory, asset);
        model_facts_write(json, model, model->bounds);
        jw_int(json, "triangles", is_lines ? 0 : model->index_count / 3);
        jw_int(json, "lines", is_lines ? model->index_count / 2 : 0);
        write_parts(json, model);
        write_colliders(inventory, asset);
        jw_bool(json, "collides_as_triangles", asset_users_exist(&inventory->users, model));
        jw_end(json);
    }
    jw_end(json);
}

static void write_world_materials(Inventory *inventory, const WorldNow *world) {
    const Stage *stage = world->snapshot->stage;
    const NamedMaterial *materials = stage->materials.items;
    JsonWriter *json = &inventory->json;
    for (size_t i = 0; i < stage->materials.count; i++) {
        const Material *material = &materials[i].material;
        const Asset *image = stage_texture_image(stage, material->texture);
        begin_named(inventory, world, materials[i].name, material);
        jw_string(json, "texture", image ? digest_text(image->id).text : NULL);
        jw_string(json, "shader", material->shader);
        jw_float(json, "specular", material->specular);
        jw_float(json, "shininess", material->shininess);
        jw_float(json, "reflection", material->reflection);
        jw_end(json);
    }
}

static void write_materials(Inventory *inventory) {
    write_for_each_world(inventory, "materials", write_world_materials);
}

static void write_world_shaders(Inventory *inventory, const WorldNow *world) {
    List list = world->snapshot->stage->shaders;
    const NamedShader *shaders = list.items;
    for (size_t i = 0; i < list.count; i++) {
        const Shader *shader = &shaders[i].shader;
        begin_named(inventory, world, shaders[i].name, shader);
        jw_string(&inventory->json, "type", shader->type == SHADER_EFFECT ? "effect" : "material");
        jw_string(&inventory->json, "source", shader->text);
        jw_end(&inventory->json);
    }
}

static void write_shaders(Inventory *inventory) {
    JsonWriter *json = &inventory->json;
    write_for_each_world(inventory, "shaders", write_world_shaders);
    jw_array(json, "built_in");
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (text_starts_with(file->path, RENDERER_SHADER_FOLDER)) {
            jw_object(json, NULL);
            jw_string(json, "name", file->path + sizeof RENDERER_SHADER_FOLDER - 1);
            jw_string(json, "source", file->text);
            jw_end(json);
        }
    }
    jw_end(json);
}

static void list_textures(HttpRequest *request, void *app) {
    reply_inventory(request, app, write_textures);
}

static void list_meshes(HttpRequest *request, void *app) {
    reply_inventory(request, app, write_meshes);
}

static void list_materials(HttpRequest *request, void *app) {
    reply_inventory(request, app, write_materials);
}

static void list_shaders(HttpRequest *request, void *app) {
    reply_inventory(request, app, write_shaders);
}

static void get_texture(HttpRequest *request, void *context) {
    const App *app = context;
    Error error;
    int64_t side = INT32_MAX;
    int channel = 0;
    if (!http_query_int(request, "thumbnail", 1, THUMBNAIL_MAX_SIDE, &side, &error) ||
        !http_query_choice(request, "channel", thumbnail_channels, &channel, &error)) {
        http_reply_error(request, &error);
        return;
    }
    const char *text = http_path_value(request, "id");
    Digest id;
    const Asset *asset = digest_parse(text, &id) ? asset_library_find(app->library, id) : NULL;
    if (!asset || !asset->image) {
        http_reply_problem(request, 404, "no texture has the id \"%s\"", text);
    } else if (!http_reply_if_unchanged(request, text)) {
        Buffer png = {0};
        thumbnail_write_png(asset->image, (int)side, channel, &png);
        http_reply(request, 200, "image/png", &png);
    }
    asset_release(asset);
}

static const HttpParameter texture_parameters[] = {
    {"thumbnail", HTTP_INTEGER, "Shrink it to at most this many pixels a side"},
    {"channel", HTTP_STRING, "r, g, b or a, alone and in grey"},
    {0},
};

const HttpRoute asset_routes[] = {
    {HTTP_GET, "/api/textures", list_textures, "The textures in memory, and the views used as textures",
     .blocking = true},
    {HTTP_GET, "/api/textures/{id}.png", get_texture, "A texture's decoded pixels",
     .parameters = texture_parameters, .content_type = "image/png", .blocking = true},
    {HTTP_GET, "/api/meshes", list_meshes, "The meshes in memory, with their colliders", .blocking = true},
    {HTTP_GET, "/api/materials", list_materials, "Every world's named materials", .blocking = true},
    {HTTP_GET, "/api/shaders", list_shaders, "Every world's shaders, and the built-in ones",
     .blocking = true},
    {0},
};
