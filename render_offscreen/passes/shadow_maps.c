#include "render_offscreen/passes/shadow_maps.h"

#include "render_offscreen/passes/models.h"
#include "render_offscreen/passes/shadow_fit.h"
#include "render_offscreen/passes/shadow_raster.h"

enum {
    SIZE_STEP = 128
};

// A camera and what casts shadows in its view. The lists are empty if nothing does.
typedef struct ShadowLayer {
    Frustum frustum;
    DrawList still, moving;
} ShadowLayer;

static void set_layer(ShadowLayer *layer, const Camera *camera, ItemList *casters, const RenderScene *scene) {
    layer->frustum = frustum_make(camera);
    for (size_t i = 0; i < casters->count; i++) {
        DrawList *list = scene->items.items[casters->items[i]].is_still ? &layer->still : &layer->moving;
        ARRAY_PUSH(&list->items, casters->items[i]);
    }
    casters->count = 0;
}

static Hash hash_frustum(const Frustum *frustum) {
    return hash_bytes(hash_bytes(0, frustum->to_clip, sizeof frustum->to_clip), &frustum->eye,
                      sizeof frustum->eye);
}

// By content, never by address: an address can come back as something else.
static Hash hash_batch(const FrameState *frame, const DrawBatch *batch) {
    const Geometry *geometry = batch->mesh->geometry;
    const DrawMaterial *material = &batch->material;
    Hash hash = hash_bytes((Hash)(batch->mesh - geometry->meshes), &geometry->entry.key, sizeof(CacheKey));
    hash = hash_u64(hash, material->variant);
    if (material->variant & VARIANT_CUTOUT) {
        hash = hash_bytes(hash, &material->variant, sizeof *material - offsetof(DrawMaterial, variant));
        const Asset *image = material->maps[MAP_COLOR];
        hash = image ? hash_bytes(hash, &image->id, sizeof(Digest)) : hash;
        hash = hash_u64(hash, material->mappings[MAP_COLOR] != NULL);
    }
    if (material->variant & VARIANT_CUTOUT && material->shader) {
        double time = snapshot_time(frame->snapshot);
        hash = hash_bytes(hash_string(hash, material->shader->shader.text), &time, sizeof time);
    }
    return hash;
}

// A sum, because the order of the items does not matter.
static Hash hash_casters(const FrameState *frame, const ItemList *items) {
    const RenderScene *scene = &frame->renderer->scene;
    Hash sum = 0;
    Hash batch_hash = 0;
    const DrawBatch *hashed_batch = NULL;
    for (size_t i = 0; i < items->count; i++) {
        const DrawItem *item = &scene->items.items[items->items[i]];
        if (render_scene_batch(scene, item) != hashed_batch) {
            hashed_batch = render_scene_batch(scene, item);
            batch_hash = hash_batch(frame, hashed_batch);
        }
        sum += hash_bytes(batch_hash, item, offsetof(DrawItem, batch));
    }
    return sum;
}

static void draw_casters(Shot *shot, const Frustum *frustum, DrawList *list) {
    FrameState *frame = shot->frame;
    items_sort_near_first(&list->items, &frame->renderer->scene, frustum);
    if (!frame->request->draw_everything) {
        draw_list_drop_hidden(list, &frame->renderer->scene, frustum);
    }
    frame->stats->shadow_casters_drawn += list->items.count;
    models_draw(shot, frustum, list, MODEL_PASS_SHADOW);
}

static void draw_still(Shot *shot, const Target *maps, int index, ShadowLayer *layer) {
    targets_bind(&shot->frame->renderer->targets, (Attachments){.depth = maps, .layer = index});
    target_clear_depth();
    draw_casters(shot, &layer->frustum, &layer->still);
}

static void draw_in_two_steps(Shot *shot, ShadowSet *set, int index, ShadowLayer *layer, Hash still) {
    FrameState *frame = shot->frame;
    set->filled[index].is_known = false;
    // A copy costs time too, so one is made only for what has been wanted twice running.
    if (!frame->request->draw_everything && layer->still.items.count > 0 &&
        set->wanted_still[index] == still) {
        if (!set->still_maps) {
            set->still_maps =
                target_create(FORMAT_DEPTH32F, set->maps->width, set->maps->height, set->maps->layers);
        }
        if (set->still_contents[index] == still) {
            frame->stats->shadow_maps_reused++;
        } else {
            draw_still(shot, set->still_maps, index, layer);
        }
        set->still_contents[index] = frame->failed ? 0 : still;
        target_copy_layer(&frame->renderer->targets, set->still_maps, set->maps, index);
    } else {
        draw_still(shot, set->maps, index, layer);
    }
    draw_casters(shot, &layer->frustum, &layer->moving);
}

static void draw_from_cpu(Shot *shot, ShadowSet *set, int index, ShadowLayer *layer) {
    DrawList *casters = &layer->moving;
    for (size_t i = 0; i < layer->still.items.count; i++) {
        ARRAY_PUSH(&casters->items, layer->still.items.items[i]);
    }
    shadow_raster_draw(shot, &layer->frustum, &casters->items, set, index);
    if (casters->items.count > 0) {
        targets_bind(&shot->frame->renderer->targets, (Attachments){.depth = set->maps, .layer = index});
        draw_casters(shot, &layer->frustum, casters);
    }
}

static void draw_layer(Shot *shot, ShadowSet *set, int index, ShadowLayer *layer) {
    FrameState *frame = shot->frame;
    Hash still = hash_u64(hash_frustum(&layer->frustum), hash_casters(frame, &layer->still.items));
    Hash all = hash_u64(still, hash_casters(frame, &layer->moving.items));
    if (!frame->request->draw_everything && set->contents[index] == all) {
        frame->stats->shadow_maps_reused++;
        return;
    }
    if (shadow_raster_pays(frame, &layer->frustum, &layer->still.items, &layer->moving.items)) {
        draw_from_cpu(shot, set, index, layer);
    } else {
        draw_in_two_steps(shot, set, index, layer, still);
    }
    set->wanted_still[index] = still;
    set->contents[index] = frame->failed ? 0 : all;
}

// A map's coordinates are `scale` times a point less the eye, along the map's axes, plus `offset`.
static void find_mapping(const Frustum *map, Vec3 eye, Vec3 *scale, Vec3 *offset) {
    const Camera *camera = &map->camera;
    *scale =
        vec3_make(camera->fx / (float)camera->width, camera->fy / (float)camera->height, map->depth_scale);
    *offset = vec3_add(vec3_multiply(frustum_turn(map, vec3_sub(eye, map->eye)), *scale),
                       vec3_make(0.5f, 0.5f, map->depth_base));
}

static void describe_cascades(Shadows *shadows, const Cascades *cascades, const ShadowLayer *layers,
                              Vec3 eye) {
    const Frustum *first = &layers[0].frustum;
    Vec3 first_scale;
    Vec3 first_offset;
    find_mapping(first, eye, &first_scale, &first_offset);
    shadows->sun_rows[0] = (Vec4){vec3_scale(first->right, first_scale.x), first_offset.x};
    shadows->sun_rows[1] = (Vec4){vec3_scale(first->down, first_scale.y), first_offset.y};
    shadows->sun_rows[2] = (Vec4){vec3_scale(first->forward, first_scale.z), first_offset.z};
    shadows->cascade_count = cascades->count;
    for (int i = 0; i < SHADOW_MAX_CASCADES; i++) {
        int index = MIN(i, cascades->count - 1);
        const Frustum *map = &layers[index].frustum;
        Vec3 scale;
        Vec3 offset;
        find_mapping(map, eye, &scale, &offset);
        scale = vec3_make(scale.x / first_scale.x, scale.y / first_scale.y, scale.z / first_scale.z);
        shadows->cascade_scales[i] = (Vec4){scale, 1 / MIN(map->camera.fx, map->camera.fy)};
        shadows->cascade_offsets[i] =
            (Vec4){vec3_sub(offset, vec3_multiply(first_offset, scale)), cascades->ends[index + 1]};
    }
}

// A map need be no finer than the picture: this is the width of a pixel in the nearer part of a cascade.
static float texel_to_match(const Shot *shot, float near, float far) {
    float samples_a_side = (float)shot->frustum.camera.width / (float)shot->width;
    return frustum_pixel_size(&shot->frustum, MIN(sqrtf(near * far), 1.5f * near)) * samples_a_side;
}

// Returns the size of the maps, which is `size` unless the pass leaves it open and less will do.
static int fit_cascades(Shot *shot, const Pass *pass, int size, ShadowLayer *layers) {
    const CellTree *cells = &shot->frame->renderer->cells;
    Vec3 direction = shot->lights.suns[0].direction;
    Cascades cascades = cascades_choose(pass, &shot->frustum, cells, &shot->in_view, direction);
    ItemList casters[SHADOW_MAX_CASCADES] = {0};
    SunBox boxes[SHADOW_MAX_CASCADES];
    float texels[SHADOW_MAX_CASCADES];
    float needed = shot->lights.shadowed_lamp_count > 0 || pass->size ? (float)size : 1;
    size_t caster_count = 0;
    for (int i = 0; i < cascades.count; i++) {
        boxes[i] = sun_box_fit(&shot->frustum, cascades.ends[i], cascades.ends[i + 1], cells, direction,
                               &casters[i]);
        texels[i] = pass->size ? 0 : texel_to_match(shot, cascades.ends[i], cascades.ends[i + 1]);
        needed = pass->size ? needed : MAX(needed, sun_box_width(&boxes[i]) / texels[i]);
        caster_count += casters[i].count;
    }
    size = needed < (float)size ? MIN(size, SIZE_STEP * (int)ceilf(needed / SIZE_STEP)) : size;
    for (int i = 0; i < cascades.count && caster_count > 0; i++) {
        Camera camera = sun_box_camera(&boxes[i], size, texels[i]);
        set_layer(&layers[i], &camera, &casters[i], cells->scene);
    }
    if (caster_count > 0) {
        describe_cascades(&shot->shadows, &cascades, layers, shot->frustum.eye);
    }
    for (int i = 0; i < cascades.count; i++) {
        ARRAY_FREE(&casters[i]);
    }
    return size;
}

// Their layers follow the cascades'. Returns how many there are in all.
static int fit_lamps(Shot *shot, int size, ShadowLayer *layers) {
    const CellTree *cells = &shot->frame->renderer->cells;
    Shadows *shadows = &shot->shadows;
    ItemList casters = {0};
    int count = shadows->cascade_count;
    shadows->lamp_count = shot->lights.shadowed_lamp_count;
    for (size_t i = 0; i < shadows->lamp_count; i++) {
        const PlacedLight *lamp = &shot->lights.lamps[i];
        bool is_point = lamp->light->type == LIGHT_POINT;
        int first = count;
        for (int face = 0; face < (is_point ? CUBE_FACES : 1); face++) {
            Camera camera;
            shadow_fit_lamp(lamp, face, cells, size, &camera, &casters);
            set_layer(&layers[count++], &camera, &casters, cells->scene);
        }
        shadows->lamps[i] = (LampShadow){layers[first].frustum, first, is_point};
    }
    ARRAY_FREE(&casters);
    return count;
}

void shadows_draw(Shot *shot, const Pass *pass) {
    Renderer *renderer = shot->frame->renderer;
    Shadows *shadows = &shot->shadows;
    int side = MAX(shot->width, shot->height);
    int size = pass->size ? pass->size : side <= 320 ? 512 : side <= 1024 ? 1024 : 2048;
    ShadowLayer layers[MAX_SHADOW_LAYERS] = {0};
    if (shot->lights.sun_count > 0 && shot->lights.suns[0].light->shadows) {
        size = fit_cascades(shot, pass, size, layers);
    }
    int layer_count = fit_lamps(shot, size, layers);
    if (layer_count == 0) {
        return;
    }
    Hash owner = hash_string((Hash)size, shot->view ? shot->view->name : "");
    ShadowSet *set = shadow_cache_take(&renderer->shadows, owner, size, layer_count);
    texture_bind(&renderer->samplers, UNIT_SHADOWS, 0, SAMPLING_SHADOW);
    frame_set_state(DEPTH_TEST_AND_WRITE, false);
    for (int i = 0; i < layer_count; i++) {
        draw_layer(shot, set, i, &layers[i]);
        draw_list_free(&layers[i].still);
        draw_list_free(&layers[i].moving);
    }
    texture_bind(&renderer->samplers, UNIT_SHADOWS, set->maps->texture, SAMPLING_SHADOW);
    shot_name_target(shot, set->maps, "shadows");
    shadows->maps = set->maps;
    shadows->soft = pass->soft;
}
