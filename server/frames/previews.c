// Pictures of one mesh or one material. Each is a small scene of its own, so it is drawn as a world would be.
#include "render_offscreen/overlay/overlay.h"
#include "server/frames/frame_request.h"
#include "sim/assets/hulls.h"
#include "sim/definitions/stage.h"
#include "sim/formats/shape_json.h"
#include "sim/math/bounds.h"

#define PREVIEW_VIEW "preview"

static const float preview_fov_deg = 30;
static const char *const up_axis_names[] = {"y", "z", NULL};

typedef struct Preview {
    FrameOrder order;
    double yaw_deg, pitch_deg;
    bool shows_collider;
    int up_axis; // an index in up_axis_names, or -1
} Preview;

// On failure it has replied.
static bool read_preview(HttpRequest *request, const App *app, Preview *preview) {
    *preview = (Preview){.yaw_deg = 35, .pitch_deg = 20, .up_axis = -1};
    if (!frame_request_read(request, app, FRAME_PNG, &preview->order)) {
        return false;
    }
    FrameParameters *parameters = &preview->order.parameters;
    if (!http_query(request, "aa")) {
        parameters->aa = 2;
    }
    Error error;
    if (!http_query_double(request, "yaw_deg", -1e6, 1e6, &preview->yaw_deg, &error) ||
        !http_query_double(request, "pitch_deg", -90, 90, &preview->pitch_deg, &error) ||
        !http_query_choice(request, "up_axis", up_axis_names, &preview->up_axis, &error) ||
        !http_query_bool(request, "collider", &preview->shows_collider, &error)) {
        http_reply_error(request, &error);
        return false;
    }
    parameters->overlays = preview->shows_collider ? OVERLAY_COLLIDERS : 0;
    return true;
}

static json_t *json_vector(Vec3 v) {
    return json_pack("[fff]", v.x, v.y, v.z);
}

// A scene with no bodies whose view circles a sphere, lit from over the camera's left shoulder.
static json_t *make_studio(const Preview *preview, Vec3 center, float radius) {
    Quat turn =
        quat_from_euler(-preview->pitch_deg * RADIANS_PER_DEGREE, 0, preview->yaw_deg * RADIANS_PER_DEGREE);
    const CameraOverrides *size = &preview->order.parameters.camera;
    float narrowing =
        size->width && size->height > size->width ? (float)size->height / (float)size->width : 1;
    float distance = 1.04f * narrowing * radius / sinf((float)(preview_fov_deg * RADIANS_PER_DEGREE / 2));
    Vec3 eye = vec3_add(center, quat_rotate(turn, vec3_make(0, -distance, 0)));
    json_t *view =
        json_pack("{ss so so so sf si si sf}", "name", PREVIEW_VIEW, "eye", json_vector(eye), "target",
                  json_vector(center), "up", json_vector(quat_rotate(turn, vec3_make(0, 0, 1))), "fov_deg",
                  preview_fov_deg, "width", 256, "height", 256, "near", (distance - radius) / 2);
    return json_pack("{s[o] s[{ss so}] ss s[]}", "views", view, "lights", "type", "sun", "direction",
                     json_vector(quat_rotate(turn, vec3_make(0.5f, 0.65f, -0.55f))), "sky", "#8d96a3",
                     "bodies");
}

static const Snapshot *first_snapshot(json_t *source, AssetLibrary *library, Error *error) {
    AssetLoader loader = {.library = library};
    const Scene *scene = scene_read(NULL, source, &loader, error);
    asset_loader_finish(&loader);
    if (!scene) {
        return NULL;
    }
    World *world = world_try_create(scene, NULL, error);
    scene_release(scene);
    const Snapshot *snapshot = world ? world_snapshot(world, 0) : NULL;
    world_destroy(world);
    return snapshot;
}

// Takes the scene. A gallery asks for many at once, so this waits for room in the render queue.
static void order_preview(HttpRequest *request, App *app, Preview *preview, json_t *scene) {
    Error error;
    FrameContent content = {.snapshot = first_snapshot(scene, app->library, &error)};
    json_decref(scene);
    if (!content.snapshot) {
        http_reply_error(request, &error);
        return;
    }
    preview->order.may_wait = true;
    frame_service_order(app->frames, &preview->order, &content, frame_request_reply, request);
    frame_content_free(&content);
}

static const Shape *shape_from(const Shape *shape, const Asset *model) {
    if (!shape || (shape->file && digest_equal(shape->file->id, model->id))) {
        return shape;
    }
    const Shape *found = NULL;
    const ShapeChild *children = shape->children.items;
    for (size_t i = 0; !found && i < shape->children.count; i++) {
        found = shape_from(children[i].shape, model);
    }
    return found;
}

// The first shape in any world that is made from the model, or NULL. The caller releases it.
static const Shape *find_use(Host *host, const Asset *model) {
    const Shape *found = NULL;
    WorldList worlds = host_list_worlds(host);
    for (size_t i = 0; !found && i < worlds.count; i++) {
        const Snapshot *snapshot = hosted_world_latest(worlds.items[i], NULL);
        BodyCursor cursor = {0};
        for (const BodyState *state; !found && (state = body_table_next(&snapshot->bodies, &cursor));) {
            found = shape_from(state->body->shape, model);
        }
        if (found) {
            shape_retain(found);
        }
        snapshot_release(snapshot);
    }
    world_list_free(&worlds);
    return found;
}

// The shape that collides by these hulls of the model, or by its triangles if `collider` is the model itself.
static json_t *shape_with_collider(const Asset *collider) {
    json_t *shape = json_pack("{ss ss+}", "type", collider->kind == ASSET_HULL ? "hull" : "mesh", "file",
                              "mesh#", digest_text(collider->id).text);
    if (collider->kind == ASSET_DECOMPOSITION) {
        json_object_set_new(shape, "decompose", json_true());
    }
    return shape;
}

// Unless `collider` is given, a mesh is shown as a world uses it: the same way up, and with the same
// collider. One that is only drawn has none. One that is grown has no file to turn, and only the collider
// that grew with it.
static json_t *mesh_scene(const Preview *preview, Host *host, const Asset *asset, const Asset *collider) {
    const Model *model = asset->model;
    const Shape *use = find_use(host, asset);
    bool is_grown = use && !use->asset;
    ModelPlacement placement = use ? use->placement : (ModelPlacement){0};
    if (collider && !is_grown) {
        placement = (ModelPlacement){.up = placement.up};
    }
    if (preview->up_axis >= 0 && !is_grown) {
        placement.up = preview->up_axis == 0 ? UP_Y : UP_Z;
    }
    ModelTransform transform = model_transform(model, placement);
    Bounds bounds = model_transform_bounds(&transform, model->bounds);
    json_t *scene = make_studio(preview, bounds_middle(bounds), MAX(bounds_radius(bounds), 1e-6f));

    json_t *mesh = collider && !is_grown ? shape_with_collider(collider)
                   : use                 ? shape_to_json(use)
                                         : json_pack("{ss+}", "file", "mesh#", digest_text(asset->id).text);
    if (!is_grown) {
        json_object_set_new(mesh, "up", json_string(transform.y_up ? "y" : "z"));
    }
    json_t *body = json_pack("{so}", use || collider ? "shape" : "visual", mesh);
    shape_release(use);
    if (model->parts[0].material.is_default && !model->has_vertex_colors) {
        json_object_set_new(body, "color", json_string("#d8d4cc"));
    }
    json_array_append_new(json_object_get(scene, "bodies"), body);
    return scene;
}

// The caller releases it. NULL if there is none, or no `id`.
static const Asset *find_asset(const App *app, const char *id) {
    Digest digest;
    return id && digest_parse(id, &digest) ? asset_library_find(app->library, digest) : NULL;
}

static void get_mesh_preview(HttpRequest *request, void *context) {
    App *app = context;
    Preview preview;
    if (!read_preview(request, app, &preview)) {
        return;
    }
    const char *id = http_path_value(request, "id"), *collider_id = http_query(request, "collider_id");
    const Asset *asset = find_asset(app, id), *collider = find_asset(app, collider_id);
    if (!asset || !asset->model) {
        http_reply_problem(request, 404, "there is no mesh with the id \"%s\"", id);
    } else if (collider_id && collider != asset &&
               !(collider && collider->hulls && collider->hulls->model == asset)) {
        http_reply_problem(request, 404, "this mesh has no collider with the id \"%s\"", collider_id);
    } else {
        order_preview(request, app, &preview, mesh_scene(&preview, app->host, asset, collider));
    }
    asset_release(collider);
    asset_release(asset);
}

// A monitor's view cannot see its world from here, so a view of that name shows the sky.
static void add_stand_in_views(json_t *scene, const Stage *stage) {
    const View *views = stage->views.items;
    for (size_t i = 0; i < stage->views.count; i++) {
        if (!text_equal(views[i].name, PREVIEW_VIEW)) {
            json_t *view = json_pack("{ss s[iii] s[iii] si si}", "name", views[i].name, "eye", 0, 0, 10,
                                     "target", 0, 1, 10, "width", 16, "height", 16);
            json_array_append_new(json_object_get(scene, "views"), view);
        }
    }
}

static json_t *material_scene(const Preview *preview, const Stage *stage, const char *material) {
    static const char *const shared_keys[] = {"materials", "textures", "shaders"};
    json_t *scene = make_studio(preview, vec3_make(0, 0, 0), 0.56f);
    for (size_t i = 0; i < COUNT_OF(shared_keys); i++) {
        const json_t *value = json_object_get(source_json(stage->source), shared_keys[i]);
        if (value) {
            json_object_set_new(scene, shared_keys[i], json_deep_copy(value));
        }
    }
    add_stand_in_views(scene, stage);
    json_t *ball = json_pack("{s{ss sf} ss}", "shape", "type", "sphere", "radius", 0.5, "material", material);
    json_array_append_new(json_object_get(scene, "bodies"), ball);
    return scene;
}

static void get_material_preview(HttpRequest *request, void *app) {
    Preview preview;
    HostedWorld *world = route_world(request, app);
    if (!world || !read_preview(request, app, &preview)) {
        return;
    }
    const Snapshot *snapshot = hosted_world_latest(world, NULL);
    const char *name = http_path_value(request, "name");
    Error error;
    if (stage_find_material(snapshot->stage, name, &error)) {
        order_preview(request, app, &preview, material_scene(&preview, snapshot->stage, name));
    } else {
        http_reply_problem(request, 404, "%s", error.message);
    }
    snapshot_release(snapshot);
}

static const HttpParameter preview_parameters[] = {
    {"collider", HTTP_BOOLEAN, "Whether to draw the collider's wireframe (0)"},
    {"collider_id", HTTP_STRING,
     "Which of a mesh's colliders; its own id for its triangles (as a world first uses it)"},
    {"up_axis", HTTP_STRING, "The axis that points up in a mesh's file, y or z (as a world uses it)"},
    {"yaw_deg", HTTP_NUMBER, "How far the camera has gone round, anticlockwise from the front (35)"},
    {"pitch_deg", HTTP_NUMBER, "How far it looks down (20)"},
    {"width", HTTP_INTEGER, "Pixels (256)"},
    {"height", HTTP_INTEGER, "Pixels (256)"},
    {"aa", HTTP_INTEGER, "Samples along each side of a pixel, 1 or 2 (2)"},
    {0},
};

static const HttpRoute preview_routes[] = {
    {HTTP_GET, "/api/meshes/{id}/preview.png", get_mesh_preview, "A picture of a mesh", preview_parameters,
     .content_type = "image/png", .blocking = true},
    {HTTP_GET, WORLD_ROUTE("/materials/{name}/preview.png"), get_material_preview,
     "A picture of a ball in one of the world's materials", preview_parameters, .content_type = "image/png",
     .blocking = true},
    {0},
};

void previews_add_routes(App *app) {
    http_router_add(&app->router, "Frames", preview_routes, app);
}
