#include "render_offscreen/scene/render_scene.h"

#include "render_offscreen/scene/model_pose.h"
#include "sim/assets/hulls.h"
#include "sim/features/terrain/terrain.h"
#include "sim/features/terrain/terrain_view.h"

enum {
    MODELS_A_BODY = 20
};

typedef struct UsualBatch {
    const Mesh *mesh;
    uint32_t batch;
} UsualBatch;

typedef struct Gatherer {
    RenderScene *scene;
    Cache *meshes;
    const Stage *stage;
    Map batch_numbers;        // from a Batch to its index plus one
    const Snapshot *snapshot; // that poses models; NULL to leave them at rest
    const BodyState *state;
    const char *clip; // of the visual whose file is being added
    const char *hidden;
    Vec3 eye;
    bool hides_planes, is_ghost, is_terrain;

    // What the latest items came to, since most are like their neighbours.
    UsualBatch usual[SHAPE_COMPOUND];
    const Shape *shape;
    Geometry *shape_geometry;
    Vec3 shape_scale;
} Gatherer;

static bool is_full(const RenderScene *scene) {
    return scene->items.count > scene->most_items;
}

static uint32_t find_batch(Gatherer *gatherer, const DrawBatch *batch) {
    RenderScene *scene = gatherer->scene;
    uintptr_t number = (uintptr_t)map_get(&gatherer->batch_numbers, batch, sizeof *batch);
    if (number == 0) {
        ARRAY_PUSH(&scene->batches, *batch);
        number = scene->batches.count;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        map_put(&gatherer->batch_numbers, batch, sizeof *batch, (const void *)number);
    }
    return (uint32_t)number - 1;
}

static void paint_item(Gatherer *gatherer, DrawItem *item, Mesh *mesh, const Paint *paint) {
    const Body *body = item->state ? item->state->body : NULL;
    bool mirrored = affine_mirrors(&item->transform);
    bool is_usual = !gatherer->is_ghost && !mirrored &&
                    draw_material_is_usual(gatherer->stage, body, paint, mesh, item->color);
    if (is_usual && gatherer->usual[mesh->type].mesh == mesh) {
        item->batch = gatherer->usual[mesh->type].batch;
        return;
    }
    DrawBatch batch = {mesh, gatherer->is_ghost
                                 ? draw_material_ghost(mesh, item->color)
                                 : draw_material_resolve(gatherer->stage, body, paint, mesh, item->color)};
    batch.material.mirrored = mirrored;
    if (gatherer->is_terrain) {
        // Each chunk is open, but together they are closed.
        batch.material.variant &= ~(Variant)VARIANT_DOUBLE_SIDED;
    }
    item->batch = find_batch(gatherer, &batch);
    gatherer->scene->has_monitors = gatherer->scene->has_monitors || batch.material.view;
    if (is_usual) {
        gatherer->usual[mesh->type] = (UsualBatch){mesh, item->batch};
    }
}

static void add_geometry(Gatherer *gatherer, Geometry *geometry, const Affine *transform,
                         const Paint *paint) {
    RenderScene *scene = gatherer->scene;
    const Body *body = gatherer->state ? gatherer->state->body : NULL;
    DrawItem item = {.transform = *transform, .state = gatherer->state, .clip = gatherer->clip};
    item.is_static = !body || body->properties.motion == MOTION_STATIC;
    item.is_still = (item.is_static || gatherer->state->sleeping) && !geometry->posed;
    for (Mesh *mesh = geometry->meshes; mesh < geometry->meshes + geometry->mesh_count; mesh++) {
        item.extent = extent_transform(mesh->extent, transform);
        if (!vec3_is_finite(item.extent.center) || !vec3_is_finite(item.extent.half)) {
            continue;
        }
        paint_item(gatherer, &item, mesh, paint);
        if (mesh->type == SHAPE_PLANE) {
            ARRAY_PUSH(&scene->planes, (uint32_t)scene->items.count);
        }
        ARRAY_PUSH(&scene->items, item);
    }
}

static void add_model(Gatherer *gatherer, const Asset *asset, ModelPlacement placement, const Affine *parent,
                      const Paint *paint) {
    const Asset *model = asset->hulls ? asset->hulls->model : asset;
    ModelTransform placed = model_transform(model->model, placement);
    Affine transform = {.origin = parent->origin};
    for (int axis = 0; axis < 3; axis++) {
        Vec3 unit = {axis == 0, axis == 1, axis == 2};
        transform.axes[axis] = affine_direction(parent, model_transform_point(&placed, unit));
    }
    ShownModel shown = {model->model, gatherer->state, gatherer->clip, transform};
    TreePose pose;
    if (gatherer->snapshot && model_pose_find(gatherer->snapshot, &shown, &pose)) {
        add_geometry(gatherer, geometry_of_pose(gatherer->meshes, model, &pose), &transform, paint);
        tree_pose_free(&pose);
    } else {
        add_geometry(gatherer, geometry_of_model(gatherer->meshes, model), &transform, paint);
    }
}

typedef struct TerrainPlace {
    Gatherer *gatherer;
    const Affine *transform;
    const Paint *paint;
} TerrainPlace;

static void add_chunk(void *context, const Asset *model) {
    const TerrainPlace *place = context;
    add_geometry(place->gatherer, geometry_of_model(place->gatherer->meshes, model), place->transform,
                 place->paint);
}

static void add_terrain(Gatherer *gatherer, const Terrain *terrain, const Affine *transform,
                        const Paint *paint) {
    Vec3 eye = affine_unplace(transform, gatherer->eye);
    if (vec3_is_finite(eye)) {
        gatherer->is_terrain = true;
        bool as_splats = terrain->draws_splats && gatherer->snapshot;
        (as_splats ? terrain_visit_splats : terrain_visit_models)(
            terrain, eye, add_chunk, &(TerrainPlace){gatherer, transform, paint});
        gatherer->is_terrain = false;
    }
}

static void add_shape(Gatherer *gatherer, const Shape *shape, const Affine *parent, const Paint *paint) {
    if (shape->file && shape->type != SHAPE_HEIGHTFIELD) {
        add_model(gatherer, shape->file, shape->placement, parent, paint);
    } else if (shape->type == SHAPE_TERRAIN) {
        add_terrain(gatherer, shape->terrain, parent, paint);
    } else if (shape->type == SHAPE_COMPOUND) {
        const ShapeChild *children = shape->children.items;
        for (size_t i = 0; i < shape->children.count; i++) {
            Affine transform = affine_move(parent, children[i].pose);
            add_shape(gatherer, children[i].shape, &transform, paint);
        }
    } else if (shape->type != SHAPE_PLANE || !gatherer->hides_planes) {
        if (gatherer->shape != shape) {
            gatherer->shape = shape;
            gatherer->shape_geometry = geometry_of_shape(gatherer->meshes, shape, &gatherer->shape_scale);
        }
        Affine transform = affine_scale(parent, gatherer->shape_scale);
        add_geometry(gatherer, gatherer->shape_geometry, &transform, paint);
    }
}

static void add_visuals(Gatherer *gatherer, List visuals, const Affine *parent, const Paint *parent_paint) {
    for (size_t i = 0; i < visuals.count && !is_full(gatherer->scene); i++) {
        const Visual *visual = (const Visual *)visuals.items + i;
        Paint paint = paint_inherit(parent_paint, &visual->paint);
        Affine moved = affine_move(parent, visual->pose);
        Affine scaled = affine_scale(&moved, visual->placement.scale);
        if (visual->model) {
            gatherer->clip = visual->clip;
            add_model(gatherer, visual->model, visual->placement, &moved, &paint);
            gatherer->clip = NULL;
        } else if (visual->shape) {
            add_shape(gatherer, visual->shape, &scaled, &paint);
        }
        add_visuals(gatherer, visual->children, &scaled, &paint);
    }
}

static void add_body(Gatherer *gatherer, const BodyState *state) {
    if (gatherer->hidden && text_matches(state->body->name, gatherer->hidden)) {
        return;
    }
    const Look *look = state->body->look;
    Affine transform = affine_from_pose(state->pose);
    gatherer->state = state;
    if (look->has_visuals) {
        add_visuals(gatherer, look->visuals, &transform, &look->paint);
    } else if (state->body->shape) {
        add_shape(gatherer, state->body->shape, &transform, &look->paint);
    }
}

static bool same_pose(Pose a, Pose b) {
    return vec3_is_zero(vec3_sub(a.position, b.position)) && a.rotation.x == b.rotation.x &&
           a.rotation.y == b.rotation.y && a.rotation.z == b.rotation.z && a.rotation.w == b.rotation.w;
}

static void add_ghost(const BodyState *real, const BodyState *ghost, void *gatherer) {
    if (ghost && !is_full(((Gatherer *)gatherer)->scene) && !(real && same_pose(real->pose, ghost->pose))) {
        add_body(gatherer, ghost);
    }
}

static Gatherer start_gathering(RenderScene *scene, Cache *meshes, const SceneSubject *subject) {
    scene->batches.count = scene->items.count = scene->planes.count = 0;
    scene->has_monitors = false;
    scene->most_items = (size_t)subject->snapshot->scene->limits->world.bodies * MODELS_A_BODY;
    return (Gatherer){.scene = scene,
                      .meshes = meshes,
                      .stage = subject->snapshot->stage,
                      .hidden = subject->hidden,
                      .hides_planes = subject->hides_planes,
                      .eye = subject->eye};
}

static void add_scenery(Gatherer *gatherer) {
    gatherer->state = NULL;
    Affine identity = affine_identity();
    add_visuals(gatherer, gatherer->stage->models, &identity, &(Paint){0});
}

static bool finish_gathering(Gatherer *gatherer, Error *error) {
    map_free(&gatherer->batch_numbers);
    return !is_full(gatherer->scene) ||
           error_set(error, ERROR_LIMIT,
                     "a frame has at most %lld models, %d for each body allowed (--max-bodies)",
                     (long long)gatherer->scene->most_items, MODELS_A_BODY);
}

bool render_scene_gather(RenderScene *scene, Cache *meshes, const SceneSubject *subject, Error *error) {
    const Snapshot *snapshot = subject->snapshot;
    Gatherer gatherer = start_gathering(scene, meshes, subject);
    gatherer.snapshot = snapshot;
    BodyCursor cursor = {0};
    for (const BodyState *state; !is_full(scene) && (state = body_table_next(&snapshot->bodies, &cursor));) {
        add_body(&gatherer, state);
    }
    add_scenery(&gatherer);
    if (subject->ghost) {
        gatherer.is_ghost = true;
        gatherer.snapshot = subject->ghost;
        body_table_compare(&snapshot->bodies, &subject->ghost->bodies, add_ghost, &gatherer);
    }
    return finish_gathering(&gatherer, error);
}

bool render_scene_gather_body(RenderScene *scene, Cache *meshes, const SceneSubject *subject,
                              const BodyState *state, Error *error) {
    Gatherer gatherer = start_gathering(scene, meshes, subject);
    if (state) {
        add_body(&gatherer, state);
    } else {
        add_scenery(&gatherer);
    }
    return finish_gathering(&gatherer, error);
}

void render_scene_free(RenderScene *scene) {
    ARRAY_FREE(&scene->batches);
    ARRAY_FREE(&scene->items);
    ARRAY_FREE(&scene->planes);
}
