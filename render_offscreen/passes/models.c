#include "render_offscreen/passes/models.h"

#include "render_offscreen/passes/instances.h"
#include "render_offscreen/passes/material_binding.h"
#include "render_offscreen/passes/plane_shade.h"
#include "render_offscreen/passes/sky.h"

// A key is the item's layer, then its batch, then whether it is faceted, then its level of detail.
enum {
    LEVEL_MASK = 7,
    FACETED_BIT = 8,
    BATCH_SHIFT = 4,
    LAYER_SHIFT = 30
};

_Static_assert(MESH_LEVEL_COUNT <= LEVEL_MASK + 1, "every level fits in a key");

// What moves is drawn first, and the ground last, since it is mostly behind the rest.
enum {
    LAYER_MOVING,
    LAYER_STATIC,
    LAYER_PLANES
};

enum {
    INDICES_A_DRAW = 1 << 20,
    FIRST_FLUSH = 96 // instances
};

// How far a coarser mesh may stray, in pixels.
static const float picture_tolerance = 0.4f;
static const float sensor_tolerance = 0.02f;

// How much the highlight may vary over a face that is lit as a whole, as a share of the sun's light.
static const float highlight_tolerance = 0.015f;

static const char *const fragment_shaders[] = {
    [MODEL_PASS_OPAQUE] = "color.frag",  [MODEL_PASS_TRANSPARENT] = "color.frag",
    [MODEL_PASS_SHADOW] = "shadow.frag", [MODEL_PASS_SENSOR] = "sensor.frag",
    [MODEL_PASS_MOTION] = "motion.frag",
};

typedef struct ModelPainter {
    Shot *shot;
    const RenderScene *scene;
    const Frustum *frustum;
    const DrawList *list;
    ModelPass pass;
    bool is_color;
    SortList draws;
    size_t next_flush; // after so many of them
    GLuint program;    // in use, and made from these:
    Variant variant;
    const NamedShader *shader;
} ModelPainter;

static bool belongs(const DrawMaterial *material, ModelPass pass) {
    bool is_blended = material->variant & VARIANT_BLENDED;
    if (pass == MODEL_PASS_SHADOW || pass == MODEL_PASS_SENSOR) {
        return pass == MODEL_PASS_SHADOW ? material->casts_shadows : material->is_sensed;
    }
    return is_blended == (pass == MODEL_PASS_TRANSPARENT);
}

// Passes that make no colour need a surface's texture and shader only to cut holes in it.
static Variant material_variant(const ModelPainter *painter, const DrawMaterial *material) {
    if (painter->is_color) {
        return material->variant;
    }
    Variant for_holes = VARIANT_CUTOUT | VARIANT_TEXTURED | VARIANT_TILED | VARIANT_VERTEX_COLORS |
                        VARIANT_USER_SURFACE | VARIANT_MAPPED;
    bool has_holes = material->variant & VARIANT_CUTOUT && !material->view;
    return material->variant &
           (VARIANT_DOUBLE_SIDED | VARIANT_FACE_NORMALS | VARIANT_SPLATS | (has_holes ? for_holes : 0));
}

static int choose_level(const ModelPainter *painter, const DrawItem *item) {
    const DrawBatch *batch = render_scene_batch(painter->scene, item);
    const Mesh *mesh = batch->mesh;
    if (variant_is_plain(material_variant(painter, &batch->material)) &&
        (mesh->type == SHAPE_BOX ||
         (mesh->type == SHAPE_SPHERE && item_is_traceable(item, painter->frustum)))) {
        return MESH_SHORTCUT;
    }
    bool is_sensor = painter->pass == MODEL_PASS_SENSOR;
    if (is_sensor && (mesh->type == SHAPE_MESH || mesh->type == SHAPE_HEIGHTFIELD)) {
        return 0;
    }
    float pixel = frustum_pixel_size(painter->frustum, extent_distance(item->extent, painter->frustum->eye));
    return mesh_choose_level(mesh, &item->transform,
                             pixel * (is_sensor ? sensor_tolerance : picture_tolerance));
}

// Whether a plain plane, or each face of a plain box, has one colour, shadows aside.
static bool is_faceted(const ModelPainter *painter, uint32_t index) {
    const Shot *shot = painter->shot;
    const DrawItem *item = &painter->scene->items.items[index];
    const DrawBatch *batch = render_scene_batch(painter->scene, item);
    const DrawMaterial *material = &batch->material;
    bool is_plane = batch->mesh->type == SHAPE_PLANE;
    if (painter->pass != MODEL_PASS_OPAQUE || (!is_plane && batch->mesh->type != SHAPE_BOX) ||
        material->variant & ~(Variant)(VARIANT_SPECULAR | VARIANT_SHININESS_32 | VARIANT_EMISSIVE) ||
        shot->frame->stage->fog.distance > 0 || shot->frame->stage->sky.image || shot->lights.sun_count > 1 ||
        lights_reaching(&shot->lights, index)) {
        return false;
    }
    if (is_plane) {
        return !(material->variant & VARIANT_SPECULAR);
    }
    // The halfway vector turns half as fast as the line of sight, and cos^n has a slope of 0.6 root n at
    // most.
    float change = 0.3f * material->specular * sqrtf(material->shininess) * vec3_length(item->extent.half);
    return painter->frustum->camera.orthographic ||
           change <= highlight_tolerance * extent_distance(item->extent, painter->frustum->eye);
}

static void add_draw(ModelPainter *painter, uint32_t index, uint32_t layer) {
    const DrawItem *item = &painter->scene->items.items[index];
    uint32_t level = layer == LAYER_PLANES ? 0 : (uint32_t)choose_level(painter, item);
    uint32_t style = level | (is_faceted(painter, index) ? FACETED_BIT : 0);
    ARRAY_PUSH(&painter->draws,
               (SortEntry){layer << LAYER_SHIFT | item->batch << BATCH_SHIFT | style, index});
}

static void list_planes(ModelPainter *painter) {
    const RenderScene *scene = painter->scene;
    const Frustum *frustum = painter->frustum;
    for (size_t i = 0; i < scene->planes.count; i++) {
        const DrawItem *item = &scene->items.items[scene->planes.items[i]];
        Vec3 to_eye = frustum->camera.orthographic ? vec3_scale(frustum->forward, -1)
                                                   : vec3_sub(frustum->eye, item->transform.origin);
        if (belongs(&render_scene_batch(scene, item)->material, painter->pass) &&
            vec3_dot(plane_normal(&item->transform), to_eye) > 1e-6f) {
            add_draw(painter, scene->planes.items[i], LAYER_PLANES);
        }
    }
}

static void list_draws(ModelPainter *painter) {
    const ItemList *items = &painter->list->items;
    const RenderScene *scene = painter->scene;
    ItemList chosen = {0};
    for (size_t i = 0; i < items->count; i++) {
        if (belongs(&render_scene_batch(scene, &scene->items.items[items->items[i]])->material,
                    painter->pass)) {
            ARRAY_PUSH(&chosen, items->items[i]);
        }
    }
    list_planes(painter);
    if (painter->pass == MODEL_PASS_TRANSPARENT) {
        items_sort_far_first(&chosen, scene, painter->frustum);
    }
    for (size_t i = 0; i < chosen.count; i++) {
        add_draw(painter, chosen.items[i],
                 scene->items.items[chosen.items[i]].is_static ? LAYER_STATIC : LAYER_MOVING);
    }
    if (painter->pass != MODEL_PASS_TRANSPARENT) {
        sort_by_key(&painter->draws);
    }
    ARRAY_FREE(&chosen);
}

static int level_of(SortEntry draw) {
    return (int)(draw.key & LEVEL_MASK);
}

static void upload_instances(const ModelPainter *painter) {
    const FrameState *frame = painter->shot->frame;
    Renderer *renderer = frame->renderer;
    bool has_motion = painter->pass == MODEL_PASS_MOTION;
    RigidMotion camera = motion_of_view(frame->snapshot, has_motion ? painter->shot->view : NULL);
    buffer_truncate(&renderer->instances, 0);
    Instance *instances = buffer_extend(&renderer->instances, painter->draws.count * sizeof *instances);
    for (size_t i = 0; i < painter->draws.count; i++) {
        SortEntry draw = painter->draws.items[i];
        const DrawItem *item = &painter->scene->items.items[draw.index];
        const Mesh *mesh = render_scene_batch(painter->scene, item)->mesh;
        instances[i] = instance_of_item(item, mesh, level_of(draw), painter->frustum);
        if (mesh->type == SHAPE_SPHERE && level_of(draw) == MESH_SHORTCUT) {
            instance_set_rect(&instances[i],
                              draw_list_rect(painter->list, draw.index, painter->scene, painter->frustum));
        }
        if (has_motion) {
            instance_set_motion(&instances[i], item, &camera);
        }
    }
    gl.BindBuffer(GL_ARRAY_BUFFER, renderer->stream_buffer);
    gl.BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)renderer->instances.size, instances, GL_STREAM_DRAW);
}

static LampSet lamps_of(const ModelPainter *painter, SortEntry draw) {
    return painter->is_color ? lights_reaching(&painter->shot->lights, draw.index) : 0;
}

static Variant choose_variant(const ModelPainter *painter, const DrawBatch *batch, int level, LampSet lamps) {
    const Shot *shot = painter->shot;
    Variant variant = material_variant(painter, &batch->material);
    if (batch->mesh->type == SHAPE_PLANE) {
        variant = (variant | VARIANT_PLANE) & ~(Variant)VARIANT_DOUBLE_SIDED;
    } else if (level == MESH_SHORTCUT) {
        variant |= batch->mesh->type == SHAPE_BOX ? VARIANT_BOX : VARIANT_SPHERE;
    }
    variant |= painter->pass == MODEL_PASS_OPAQUE && shot->is_srgb ? VARIANT_SRGB_OUTPUT : 0;
    variant |= painter->is_color ? sky_variant(shot) : 0;
    if (painter->is_color && !(variant & VARIANT_UNLIT)) {
        variant |= shadows_variant(&shot->shadows, lamps) | (lamps ? VARIANT_LAMPS : 0);
        variant |= shot->lights.sun_count > 1 ? VARIANT_MORE_SUNS : 0;
    }
    if (painter->pass == MODEL_PASS_SHADOW && !(variant & VARIANT_CUTOUT)) {
        variant &= VARIANT_SPHERE | VARIANT_SPLATS;
    }
    return variant;
}

static void use_program(ModelPainter *painter, Variant variant, const NamedShader *shader) {
    if (painter->program && painter->variant == variant && painter->shader == shader) {
        return;
    }
    const Shot *shot = painter->shot;
    const char *fragment = variant & VARIANT_FACETED ? "facet.frag" : fragment_shaders[painter->pass];
    ProgramRecipe recipe = {"model.vert", fragment, variant, shader ? shader->name : NULL,
                            shader ? &shader->shader : NULL};
    painter->program = frame_use_program(shot->frame, painter->frustum, recipe);
    painter->variant = variant;
    painter->shader = shader;
    if (painter->program && painter->is_color) {
        sky_set_uniforms(shot, painter->program);
        lights_set_sun_uniforms(&shot->lights, painter->program);
        shadows_set_sun_uniforms(&shot->shadows, painter->program);
    }
}

static void apply_material(const ModelPainter *painter, const DrawMaterial *material) {
    material_bind(painter->shot->frame, material, painter->variant, painter->program);
    bool is_square = painter->variant & (VARIANT_PLANE | VARIANT_SPHERE | VARIANT_SPLATS);
    gl_switch(GL_CULL_FACE, !is_square && !(material->variant & VARIANT_DOUBLE_SIDED));
    // Clip space has y down, which turns every triangle round.
    gl.FrontFace(material->mirrored ? GL_CCW : GL_CW);
}

// llvmpipe's threads fill no pixel before a flush. Early ones let them work while this thread places
// vertices, and each wakes them anew, which parts any that Linux has put on one core. They are not free,
// so each waits for twice as many instances as the last.
static void flush_if_due(ModelPainter *painter, size_t instances_drawn) {
    if (instances_drawn == painter->next_flush) {
        gl.Flush();
        painter->next_flush *= 2;
    }
}

static void issue_draw(const ModelPainter *painter, const Mesh *mesh, const MeshLevel *level,
                       GLsizei instances) {
    if (!level->splats) {
        gl.DrawElementsInstanced(mesh_is_lines(mesh) ? GL_LINES : GL_TRIANGLES, level->index_count,
                                 GL_UNSIGNED_INT, NULL, instances);
        return;
    }
    uniform_vec3(painter->program, "splat_center", mesh->extent.center);
    uniform_vec3(painter->program, "splat_reach", mesh->extent.half);
    gl.ActiveTexture(GL_TEXTURE0 + UNIT_SPLATS);
    gl.BindTexture(GL_TEXTURE_BUFFER, level->splats);
    gl.DrawArraysInstanced(GL_TRIANGLES, 0, level->index_count, instances);
}

// In pieces, between which a long frame can be given up.
static void draw_instances(ModelPainter *painter, Mesh *mesh, int level_index, size_t first, size_t count) {
    FrameState *frame = painter->shot->frame;
    const MeshLevel *level = mesh_level(mesh, level_index);
    size_t most = 1 + INDICES_A_DRAW / ((size_t)level->index_count + 1);
    gl.BindVertexArray(level->vertex_array);
    gl.BindBuffer(GL_ARRAY_BUFFER, frame->renderer->stream_buffer);
    for (size_t start = first; start < first + count && frame_goes_on(frame);) {
        size_t end = MIN(first + count, MIN(start + most, painter->next_flush));
        instances_bind(start);
        issue_draw(painter, mesh, level, (GLsizei)(end - start));
        frame->stats->draws++;
        flush_if_due(painter, end);
        start = end;
    }
    frame->stats->triangles += mesh_is_lines(mesh) ? 0 : count * (size_t)level->index_count / 3;
}

static void draw_in_variant(ModelPainter *painter, Variant variant, size_t first, size_t count) {
    FrameState *frame = painter->shot->frame;
    SortEntry draw = painter->draws.items[first];
    const DrawBatch *batch = render_scene_batch(painter->scene, &painter->scene->items.items[draw.index]);
    LampSet lamps = lamps_of(painter, draw);
    use_program(painter, variant, variant & VARIANT_USER_SURFACE ? batch->material.shader : NULL);
    if (!painter->program) {
        return;
    }
    apply_material(painter, &batch->material);
    if (variant & VARIANT_LAMPS) {
        lights_set_lamp_uniforms(&painter->shot->lights, lamps, painter->frustum->eye, painter->program);
        shadows_set_lamp_uniforms(&painter->shot->shadows, lamps, painter->program);
        frame->stats->light_links += count * (size_t)__builtin_popcountll(lamps);
    }
    draw_instances(painter, batch->mesh, level_of(draw), first, count);
}

static void draw_within(ModelPainter *painter, Variant variant, size_t index, PixelRect rect) {
    gl.Enable(GL_SCISSOR_TEST);
    gl.Scissor(rect.columns.first, rect.rows.first, rect.columns.last + 1 - rect.columns.first,
               rect.rows.last + 1 - rect.rows.first);
    draw_in_variant(painter, variant, index, 1);
    gl.Disable(GL_SCISSOR_TEST);
}

static void draw_run(ModelPainter *painter, size_t first, size_t count) {
    SortEntry draw = painter->draws.items[first];
    const DrawItem *item = &painter->scene->items.items[draw.index];
    Variant variant = choose_variant(painter, render_scene_batch(painter->scene, item), level_of(draw),
                                     lamps_of(painter, draw));
    variant |= draw.key & FACETED_BIT ? VARIANT_FACETED : 0;
    bool is_shaded_plane = count == 1 && variant & VARIANT_PLANE && variant & VARIANT_SUN_SHADOWS;
    PlaneShade shade;
    if (!is_shaded_plane || !plane_shade_find(painter->shot, item, &shade)) {
        draw_in_variant(painter, variant, first, count);
        return;
    }
    draw_within(painter, variant, first, shade.shaded);
    for (size_t i = 0; i < shade.sunlit_count; i++) {
        draw_within(painter, variant & ~(Variant)(VARIANT_SUN_SHADOWS | VARIANT_CASCADES), first,
                    shade.sunlit[i]);
    }
}

int models_shadow_level(const RenderScene *scene, const DrawItem *item, const Frustum *frustum) {
    return choose_level(&(ModelPainter){.scene = scene, .frustum = frustum, .pass = MODEL_PASS_SHADOW}, item);
}

void models_draw(Shot *shot, const Frustum *frustum, const DrawList *list, ModelPass pass) {
    ModelPainter painter = {.shot = shot,
                            .scene = &shot->frame->renderer->scene,
                            .frustum = frustum,
                            .list = list,
                            .next_flush = FIRST_FLUSH,
                            .pass = pass,
                            .is_color = pass == MODEL_PASS_OPAQUE || pass == MODEL_PASS_TRANSPARENT};
    list_draws(&painter);
    if (painter.draws.count > 0) {
        upload_instances(&painter);
    }
    const SortEntry *draws = painter.draws.items;
    for (size_t first = 0, end = 1; first < painter.draws.count && !shot->frame->failed; first = end++) {
        while (end < painter.draws.count && draws[end].key == draws[first].key &&
               lamps_of(&painter, draws[end]) == lamps_of(&painter, draws[first])) {
            end++;
        }
        draw_run(&painter, first, end - first);
    }
    ARRAY_FREE(&painter.draws);
}
