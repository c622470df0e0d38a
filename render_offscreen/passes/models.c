#include "render_offscreen/passes/models.h"

#include "render_offscreen/passes/instances.h"
#include "render_offscreen/passes/monitors.h"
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
    [PURPOSE_OPAQUE] = "color.frag",  [PURPOSE_TRANSPARENT] = "color.frag", [PURPOSE_SHADOW] = "shadow.frag",
    [PURPOSE_SENSOR] = "sensor.frag", [PURPOSE_MOTION] = "motion.frag",
};

typedef struct Painter {
    Shot *shot;
    const Scenery *scenery;
    const Lens *lens;
    const DrawList *list;
    Purpose purpose;
    bool is_color;
    KeyedList draws;
    size_t next_flush; // after so many of them
    GLuint program;    // in use, and made from these:
    unsigned features;
    const NamedShader *shader;
} Painter;

static bool belongs(const Finish *finish, Purpose purpose) {
    bool is_blended = finish->features & FEATURE_BLENDED;
    if (purpose == PURPOSE_SHADOW || purpose == PURPOSE_SENSOR) {
        return purpose == PURPOSE_SHADOW ? finish->casts_shadows : finish->is_sensed;
    }
    return is_blended == (purpose == PURPOSE_TRANSPARENT);
}

// Passes that make no colour need a surface's texture and shader only to cut holes in it.
static unsigned finish_features(const Painter *painter, const Finish *finish) {
    if (painter->is_color) {
        return finish->features;
    }
    unsigned for_holes =
        FEATURE_CUTOUT | FEATURE_TEXTURED | FEATURE_TILED | FEATURE_VERTEX_COLORS | FEATURE_USER_SURFACE;
    bool has_holes = finish->features & FEATURE_CUTOUT && !finish->view;
    return finish->features & (FEATURE_DOUBLE_SIDED | (has_holes ? for_holes : 0));
}

static int choose_level(const Painter *painter, const Item *item) {
    const Batch *batch = scenery_batch(painter->scenery, item);
    const Mesh *mesh = batch->mesh;
    if (features_are_plain(finish_features(painter, &batch->finish)) &&
        (mesh->type == SHAPE_BOX || (mesh->type == SHAPE_SPHERE && item_is_traceable(item, painter->lens)))) {
        return MESH_SHORTCUT;
    }
    bool is_sensor = painter->purpose == PURPOSE_SENSOR;
    if (is_sensor && (mesh->type == SHAPE_MESH || mesh->type == SHAPE_HEIGHTFIELD)) {
        return 0;
    }
    float pixel = lens_pixel_size(painter->lens, extent_distance(item->extent, painter->lens->eye));
    return mesh_choose_level(mesh, &item->transform,
                             pixel * (is_sensor ? sensor_tolerance : picture_tolerance));
}

// Whether a plain plane, or each face of a plain box, has one colour, shadows aside.
static bool is_faceted(const Painter *painter, uint32_t index) {
    const Shot *shot = painter->shot;
    const Item *item = &painter->scenery->items.items[index];
    const Batch *batch = scenery_batch(painter->scenery, item);
    const Finish *finish = &batch->finish;
    bool is_plane = batch->mesh->type == SHAPE_PLANE;
    if (painter->purpose != PURPOSE_OPAQUE || (!is_plane && batch->mesh->type != SHAPE_BOX) ||
        finish->features & ~(unsigned)(FEATURE_SPECULAR | FEATURE_SHININESS_32 | FEATURE_EMISSIVE) ||
        shot->frame->stage->fog.distance > 0 || shot->lights.sun_count > 1 ||
        lights_reaching(&shot->lights, index)) {
        return false;
    }
    if (is_plane) {
        return !(finish->features & FEATURE_SPECULAR);
    }
    // The halfway vector turns half as fast as the line of sight, and cos^n has a slope of 0.6 root n at
    // most.
    float change = 0.3f * finish->specular * sqrtf(finish->shininess) * vec3_length(item->extent.half);
    return painter->lens->camera.orthographic ||
           change <= highlight_tolerance * extent_distance(item->extent, painter->lens->eye);
}

static void add_draw(Painter *painter, uint32_t index, uint32_t layer) {
    const Item *item = &painter->scenery->items.items[index];
    uint32_t level = layer == LAYER_PLANES ? 0 : (uint32_t)choose_level(painter, item);
    uint32_t style = level | (is_faceted(painter, index) ? FACETED_BIT : 0);
    ARRAY_PUSH(&painter->draws, (Keyed){layer << LAYER_SHIFT | item->batch << BATCH_SHIFT | style, index});
}

static void list_planes(Painter *painter) {
    const Scenery *scenery = painter->scenery;
    const Lens *lens = painter->lens;
    for (size_t i = 0; i < scenery->planes.count; i++) {
        const Item *item = &scenery->items.items[scenery->planes.items[i]];
        Vec3 to_eye = lens->camera.orthographic ? vec3_scale(lens->forward, -1)
                                                : vec3_sub(lens->eye, item->transform.origin);
        if (belongs(&scenery_batch(scenery, item)->finish, painter->purpose) &&
            vec3_dot(plane_normal(&item->transform), to_eye) > 1e-6f) {
            add_draw(painter, scenery->planes.items[i], LAYER_PLANES);
        }
    }
}

static void list_draws(Painter *painter) {
    const ItemList *items = &painter->list->items;
    const Scenery *scenery = painter->scenery;
    ItemList chosen = {0};
    for (size_t i = 0; i < items->count; i++) {
        if (belongs(&scenery_batch(scenery, &scenery->items.items[items->items[i]])->finish,
                    painter->purpose)) {
            ARRAY_PUSH(&chosen, items->items[i]);
        }
    }
    list_planes(painter);
    if (painter->purpose == PURPOSE_TRANSPARENT) {
        items_sort_far_first(&chosen, scenery, painter->lens);
    }
    for (size_t i = 0; i < chosen.count; i++) {
        add_draw(painter, chosen.items[i],
                 scenery->items.items[chosen.items[i]].is_static ? LAYER_STATIC : LAYER_MOVING);
    }
    if (painter->purpose != PURPOSE_TRANSPARENT) {
        sort_keyed(&painter->draws);
    }
    ARRAY_FREE(&chosen);
}

static int level_of(Keyed draw) {
    return (int)(draw.key & LEVEL_MASK);
}

static void upload_instances(const Painter *painter) {
    const Frame *frame = painter->shot->frame;
    Renderer *renderer = frame->renderer;
    bool has_motion = painter->purpose == PURPOSE_MOTION;
    Movement camera = movement_of_view(frame->snapshot, has_motion ? painter->shot->view : NULL);
    buffer_truncate(&renderer->instances, 0);
    Instance *instances = buffer_extend(&renderer->instances, painter->draws.count * sizeof *instances);
    for (size_t i = 0; i < painter->draws.count; i++) {
        Keyed draw = painter->draws.items[i];
        const Item *item = &painter->scenery->items.items[draw.index];
        const Mesh *mesh = scenery_batch(painter->scenery, item)->mesh;
        instances[i] = instance_of_item(item, mesh, level_of(draw), painter->lens);
        if (mesh->type == SHAPE_SPHERE && level_of(draw) == MESH_SHORTCUT) {
            instance_set_window(&instances[i],
                                draw_list_window(painter->list, draw.index, painter->scenery, painter->lens));
        }
        if (has_motion) {
            instance_set_motion(&instances[i], item, &camera);
        }
    }
    gl.BindBuffer(GL_ARRAY_BUFFER, renderer->stream_buffer);
    gl.BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)renderer->instances.size, instances, GL_STREAM_DRAW);
}

static LampSet lamps_of(const Painter *painter, Keyed draw) {
    return painter->is_color ? lights_reaching(&painter->shot->lights, draw.index) : 0;
}

static unsigned choose_features(const Painter *painter, const Batch *batch, int level, LampSet lamps) {
    const Shot *shot = painter->shot;
    unsigned features = finish_features(painter, &batch->finish);
    if (batch->mesh->type == SHAPE_PLANE) {
        features = (features | FEATURE_PLANE) & ~(unsigned)FEATURE_DOUBLE_SIDED;
    } else if (level == MESH_SHORTCUT) {
        features |= batch->mesh->type == SHAPE_BOX ? FEATURE_BOX : FEATURE_SPHERE;
    }
    features |= painter->purpose == PURPOSE_OPAQUE && shot->is_srgb ? FEATURE_SRGB_OUTPUT : 0;
    features |= painter->is_color ? sky_features(shot) : 0;
    if (painter->is_color && !(features & FEATURE_UNLIT)) {
        features |= shadows_features(&shot->shadows, lamps) | (lamps ? FEATURE_LAMPS : 0);
        features |= shot->lights.sun_count > 1 ? FEATURE_MORE_SUNS : 0;
    }
    if (painter->purpose == PURPOSE_SHADOW && !(features & FEATURE_CUTOUT)) {
        features &= FEATURE_SPHERE;
    }
    return features;
}

static void use_program(Painter *painter, unsigned features, const NamedShader *shader) {
    if (painter->program && painter->features == features && painter->shader == shader) {
        return;
    }
    const Shot *shot = painter->shot;
    const char *fragment = features & FEATURE_FACETED ? "facet.frag" : fragment_shaders[painter->purpose];
    ProgramRecipe recipe = {"model.vert", fragment, features, shader ? shader->name : NULL,
                            shader ? &shader->shader : NULL};
    painter->program = frame_use_program(shot->frame, painter->lens, recipe);
    painter->features = features;
    painter->shader = shader;
    if (painter->program && painter->is_color) {
        sky_set_uniforms(shot, painter->program);
        lights_set_sun_uniforms(&shot->lights, painter->program);
        shadows_set_sun_uniforms(&shot->shadows, painter->program);
    }
}

static void apply_finish(const Painter *painter, const Finish *finish) {
    Frame *frame = painter->shot->frame;
    GLuint program = painter->program;
    uniform_vec2(program, "uv_scale", finish->uv_scale[0], finish->uv_scale[1]);
    uniform_float(program, "handedness", finish->mirrored ? -1 : 1);
    uniform_float(program, "specular", finish->specular);
    uniform_float(program, "shininess", finish->shininess);
    uniform_float(program, "reflection", finish->reflection);
    uniform_float(program, "cutoff", finish->cutoff);
    uniform_vec3(program, "emissive", finish->emissive);
    uniform_floats(program, "parameters", finish->parameters, SHADER_PARAMETER_COUNT);
    if (painter->features & (FEATURE_TEXTURED | FEATURE_USER_SURFACE)) {
        GLuint texture = finish->image ? texture_of_image(&frame->renderer->textures, finish->image)
                                       : monitor_texture(frame, finish->view);
        Sampling smooth = finish->view ? SAMPLING_CLAMPED : SAMPLING_SMOOTH;
        texture_bind(&frame->renderer->samplers, UNIT_IMAGE, texture,
                     finish->pixelated ? SAMPLING_PIXELATED : smooth);
    }
    bool is_square = painter->features & (FEATURE_PLANE | FEATURE_SPHERE);
    gl_switch(GL_CULL_FACE, !is_square && !(finish->features & FEATURE_DOUBLE_SIDED));
    // Clip space has y down, which turns every triangle round.
    gl.FrontFace(finish->mirrored ? GL_CCW : GL_CW);
}

// llvmpipe's threads fill no pixel before a flush. Early ones let them work while this thread places
// vertices, and each wakes them anew, which parts any that Linux has put on one core. They are not free,
// so each waits for twice as many instances as the last.
static void flush_if_due(Painter *painter, size_t instances_drawn) {
    if (instances_drawn == painter->next_flush) {
        gl.Flush();
        painter->next_flush *= 2;
    }
}

// In pieces, between which a long frame can be given up.
static void draw_instances(Painter *painter, Mesh *mesh, int level_index, size_t first, size_t count) {
    Frame *frame = painter->shot->frame;
    const MeshLevel *level = mesh_level(mesh, level_index);
    bool is_lines = mesh_is_lines(mesh);
    size_t most = 1 + INDICES_A_DRAW / ((size_t)level->index_count + 1);
    gl.BindVertexArray(level->vertex_array);
    gl.BindBuffer(GL_ARRAY_BUFFER, frame->renderer->stream_buffer);
    for (size_t start = first; start < first + count && frame_goes_on(frame);) {
        size_t end = MIN(first + count, MIN(start + most, painter->next_flush));
        instances_bind(start);
        gl.DrawElementsInstanced(is_lines ? GL_LINES : GL_TRIANGLES, level->index_count, GL_UNSIGNED_INT,
                                 NULL, (GLsizei)(end - start));
        frame->stats->draws++;
        flush_if_due(painter, end);
        start = end;
    }
    frame->stats->triangles += is_lines ? 0 : count * (size_t)level->index_count / 3;
}

static void draw_run(Painter *painter, size_t first, size_t count) {
    Frame *frame = painter->shot->frame;
    Keyed draw = painter->draws.items[first];
    const Batch *batch = scenery_batch(painter->scenery, &painter->scenery->items.items[draw.index]);
    LampSet lamps = lamps_of(painter, draw);
    unsigned features = choose_features(painter, batch, level_of(draw), lamps);
    features |= draw.key & FACETED_BIT ? FEATURE_FACETED : 0;
    use_program(painter, features, features & FEATURE_USER_SURFACE ? batch->finish.shader : NULL);
    if (!painter->program) {
        return;
    }
    apply_finish(painter, &batch->finish);
    if (features & FEATURE_LAMPS) {
        lights_set_lamp_uniforms(&painter->shot->lights, lamps, painter->lens->eye, painter->program);
        shadows_set_spot_uniforms(&painter->shot->shadows, lamps, painter->program);
        frame->stats->light_links += count * (size_t)__builtin_popcountll(lamps);
    }
    draw_instances(painter, batch->mesh, level_of(draw), first, count);
}

void models_draw(Shot *shot, const Lens *lens, const DrawList *list, Purpose purpose) {
    Painter painter = {.shot = shot,
                       .scenery = &shot->frame->renderer->scenery,
                       .lens = lens,
                       .list = list,
                       .next_flush = FIRST_FLUSH,
                       .purpose = purpose,
                       .is_color = purpose == PURPOSE_OPAQUE || purpose == PURPOSE_TRANSPARENT};
    list_draws(&painter);
    if (painter.draws.count > 0) {
        upload_instances(&painter);
    }
    const Keyed *draws = painter.draws.items;
    for (size_t first = 0, end = 1; first < painter.draws.count && !shot->frame->failed; first = end++) {
        while (end < painter.draws.count && draws[end].key == draws[first].key &&
               lamps_of(&painter, draws[end]) == lamps_of(&painter, draws[first])) {
            end++;
        }
        draw_run(&painter, first, end - first);
    }
    ARRAY_FREE(&painter.draws);
}
