#include "render_offscreen/export/glb_export.h"

#include "base/memory_reserve.h"
#include "base/text.h"
#include "render_offscreen/camera/view_camera.h"
#include "render_offscreen/export/glb_figure.h"
#include "render_offscreen/export/glb_meshes.h"
#include "sim/features/animation/animation_data.h"
#include "sim/math/bounds.h"

static const float least_plane_reach = 50; // metres

// A body, or the scenery, while it keeps one appearance.
typedef struct Actor {
    const Body *body; // retained; NULL for the scenery
    Hash appearance;
    size_t first_track; // of its transform
    ARRAY(Figure) figures;
    int64_t last_seen; // tick
} Actor;

struct GlbExport {
    const char *const *patterns;
    size_t pattern_count;
    GlbFile file;
    Tracks tracks;
    int root;
    size_t camera_track; // SIZE_MAX for none
    Map actors;          // by body id; 0 is the scenery
    ARRAY(Actor *) cast; // the same, in the order that they came

    const Snapshot *first, *latest;
    float time;   // of the snapshot that is being added
    Vec3 eye;     // at the first, which gives terrain its detail
    Cache meshes; // never swept, so a mesh or a file's material is known by its address
    RenderScene scene;
};

GlbExport *glb_export_create(const char *const *patterns, size_t pattern_count) {
    GlbExport *export = NEW(GlbExport);
    *export = (GlbExport){patterns, pattern_count, glb_file_create(), .camera_track = SIZE_MAX};
    NodeTransform to_y_up = {.rotation = {-(float)M_SQRT1_2, 0, 0, (float)M_SQRT1_2}, .scale = {1, 1, 1}};
    export->root = glb_add_node(&export->file, -1, "world", to_y_up);
    return export;
}

static bool is_wanted(const GlbExport *export, const Body *body) {
    for (size_t i = 0; body && i < export->pattern_count; i++) {
        if (text_matches(body->name, export->patterns[i])) {
            return true;
        }
    }
    return export->pattern_count == 0;
}

static bool has_bones(const Snapshot *snapshot, const Body *body) {
    return body && snapshot_find_animation(snapshot, &pinned_bone_type, body->id).count > 0;
}

// How many of the items from `first` on make up a model that can be posed; or 0.
static size_t figure_length(const RenderScene *scene, size_t first, bool is_boned) {
    const Mesh *mesh = render_scene_batch(scene, &scene->items.items[first])->mesh;
    const ModelTree *tree = mesh->model ? mesh->model->tree : NULL;
    size_t count =
        tree && (tree->clip_count > 0 || tree->skin_count > 0 || is_boned) ? mesh->model->part_count : 0;
    for (size_t i = 0; i < count; i++) {
        if (first + i == scene->items.count ||
            render_scene_batch(scene, &scene->items.items[first + i])->mesh->part != &mesh->model->parts[i]) {
            return 0;
        }
    }
    return count;
}

static Hash hash_appearance(const RenderScene *scene, bool is_boned) {
    Hash hash = 0;
    for (size_t i = 0; i < scene->items.count; i++) {
        const DrawItem *item = &scene->items.items[i];
        const DrawBatch *batch = render_scene_batch(scene, item);
        DrawMaterial material = batch->material;
        material.view = NULL;
        material.shader = NULL;
        hash = hash_bytes(hash_u64(hash, (uintptr_t)batch->mesh), &material, sizeof material);
        hash = hash_string(hash_bytes(hash, item, offsetof(DrawItem, batch)), item->clip ? item->clip : "");
        hash = hash_u64(hash, figure_length(scene, i, is_boned));
    }
    return hash;
}

static void set_presence(GlbExport *export, const Actor *actor, float time, bool is_present) {
    float scale = is_present ? 1 : 0;
    track_add_key(&export->tracks.items[actor->first_track + CHANNEL_SCALE], time,
                  (float[]){scale, scale, scale});
}

static void free_figures(Actor *actor) {
    for (size_t i = 0; i < actor->figures.count; i++) {
        figure_free(&actor->figures.items[i]);
    }
    ARRAY_FREE(&actor->figures);
}

// Gives the actor a new node, which shows what has been gathered.
static void dress(GlbExport *export, Actor *actor, const char *name, bool is_boned) {
    const RenderScene *scene = &export->scene;
    GlbFile *file = &export->file;
    Bounds start = export->first->start_bounds;
    float reach =
        MAX(least_plane_reach,
            bounds_is_empty(start) ? 0 : 4 * (vec3_length(bounds_middle(start)) + bounds_radius(start)));
    int node = glb_add_node(file, export->root, name, (NodeTransform){.rotation.w = 1, .scale = {1, 1, 1}});
    actor->first_track = tracks_add_transform(&export->tracks, node);
    export->tracks.items[actor->first_track + CHANNEL_SCALE].jumps = true;
    set_presence(export, actor, 0, export->time == 0);
    free_figures(actor);
    for (size_t i = 0; i < scene->items.count; i++) {
        const DrawItem *item = &scene->items.items[i];
        size_t length = figure_length(scene, i, is_boned);
        if (length > 0) {
            ARRAY_PUSH(&actor->figures, figure_add(file, &export->tracks, node, scene, item));
            i += length - 1;
            continue;
        }
        GlbShown shown = glb_add_item(file, render_scene_batch(scene, item), item, reach);
        if (shown.mesh >= 0) {
            char *part_name = text_format("%s mesh", name);
            json_object_set_new(glb_item(file, "nodes", glb_add_node(file, node, part_name, shown.transform)),
                                "mesh", json_integer(shown.mesh));
            free(part_name);
        }
    }
}

static bool update_appearance(GlbExport *export, Actor *actor, const Snapshot *snapshot,
                              const BodyState *state, Error *error) {
    const Body *body = state ? state->body : NULL;
    BodyState at_origin = {body, pose_identity()};
    SceneSubject subject = {snapshot,
                            .eye = state ? pose_apply(pose_invert(state->pose), export->eye) : export->eye};
    if (!render_scene_gather_body(&export->scene, &export->meshes, &subject, state ? &at_origin : NULL,
                                  error)) {
        return false;
    }
    bool is_boned = has_bones(snapshot, body);
    Hash appearance = hash_appearance(&export->scene, is_boned);
    bool is_new = actor->first_track == SIZE_MAX;
    if (!is_new && appearance != actor->appearance) {
        set_presence(export, actor, export->time, false);
    }
    if (is_new || appearance != actor->appearance) {
        dress(export, actor, body ? body->name : "scenery", is_boned);
    }
    actor->appearance = appearance;
    if (body) {
        body_retain(body);
        body_release(actor->body);
        actor->body = body;
    }
    return true;
}

static bool add_actor_keys(GlbExport *export, const Snapshot *snapshot, const BodyState *state,
                           Error *error) {
    const Body *body = state ? state->body : NULL;
    uint32_t id = body ? body->id : 0;
    Actor *actor = map_get(&export->actors, &id, sizeof id);
    bool is_new = !actor;
    if (is_new) {
        actor = memory_copy(&(Actor){.first_track = SIZE_MAX}, sizeof *actor);
        map_put(&export->actors, &id, sizeof id, actor);
        ARRAY_PUSH(&export->cast, actor);
    }
    bool may_differ = is_new || actor->body != body || snapshot->stage != export->latest->stage ||
                      has_bones(snapshot, body) != has_bones(export->latest, body);
    if (may_differ && !update_appearance(export, actor, snapshot, state, error)) {
        return false;
    }
    Pose pose = state ? state->pose : pose_identity();
    tracks_add_transform_key(&export->tracks.items[actor->first_track], export->time,
                             (NodeTransform){pose.position, pose.rotation, {1, 1, 1}});
    for (size_t i = 0; i < actor->figures.count; i++) {
        figure_add_keys(&actor->figures.items[i], &export->tracks, snapshot, state, export->time);
    }
    actor->last_seen = snapshot->tick;
    return glb_has_room(&export->file, 0) || memory_fail(error);
}

static json_t *describe_camera(const Camera *camera) {
    double half_width = camera->width / (2.0 * camera->fx);
    double half_height = camera->height / (2.0 * camera->fy);
    if (camera->orthographic) {
        return json_pack("{ss s{sf sf sf sf}}", "type", "orthographic", "orthographic", "xmag", half_width,
                         "ymag", half_height, "znear", (double)camera->near, "zfar", (double)camera->far);
    }
    return json_pack("{ss s{sf sf sf sf}}", "type", "perspective", "perspective", "aspectRatio",
                     half_width / half_height, "yfov", 2 * atan(half_height), "znear", (double)camera->near,
                     "zfar", (double)camera->far);
}

// The scene's first view. glTF's cameras look along -Z with Y up: half a turn about X from ours.
static void add_camera_key(GlbExport *export, const Snapshot *snapshot) {
    Camera camera;
    if (!view_camera(snapshot, NULL, NULL, &camera, NULL)) {
        return;
    }
    NodeTransform transform = {
        camera.pose.position, quat_multiply(camera.pose.rotation, (Quat){1, 0, 0, 0}), {1, 1, 1}};
    if (export->camera_track == SIZE_MAX) {
        int node = glb_add_node(&export->file, export->root, "camera", transform);
        json_object_set_new(glb_item(&export->file, "nodes", node), "camera",
                            json_integer(glb_append(&export->file, "cameras", describe_camera(&camera))));
        export->camera_track = tracks_add_transform(&export->tracks, node);
        export->eye = camera.pose.position;
    }
    tracks_add_transform_key(&export->tracks.items[export->camera_track], export->time, transform);
}

bool glb_export_add(GlbExport *export, const Snapshot *snapshot, Error *error) {
    if (!export->first) {
        export->first = snapshot_retain(snapshot);
        export->latest = snapshot_retain(snapshot);
    }
    export->time = (float)(snapshot_time(snapshot) - snapshot_time(export->first));
    add_camera_key(export, snapshot);
    bool ok = !is_wanted(export, NULL) || snapshot->stage->models.count == 0 ||
              add_actor_keys(export, snapshot, NULL, error);
    BodyCursor cursor = {0};
    for (const BodyState *state; ok && (state = body_table_next(&snapshot->bodies, &cursor));) {
        ok = !is_wanted(export, state->body) || add_actor_keys(export, snapshot, state, error);
    }
    for (size_t i = 0; ok && i < export->cast.count; i++) {
        const Actor *actor = export->cast.items[i];
        if (actor->last_seen == export->latest->tick && actor->last_seen != snapshot->tick) {
            set_presence(export, actor, export->time, false);
        }
    }
    snapshot_release(export->latest);
    export->latest = snapshot_retain(snapshot);
    return ok;
}

bool glb_export_finish(GlbExport *export, Buffer *out, Error *error) {
    tracks_finish(&export->tracks, &export->file);
    bool written = !out || glb_file_write(&export->file, out, error);
    for (size_t i = 0; i < export->cast.count; i++) {
        Actor *actor = export->cast.items[i];
        body_release(actor->body);
        free_figures(actor);
        free(actor);
    }
    ARRAY_FREE(&export->cast);
    map_free(&export->actors);
    glb_file_free(&export->file);
    render_scene_free(&export->scene);
    cache_free(&export->meshes);
    snapshot_release(export->first);
    snapshot_release(export->latest);
    free(export);
    return written;
}
