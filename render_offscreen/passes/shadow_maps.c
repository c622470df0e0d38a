#include "render_offscreen/passes/shadow_maps.h"

#include "render_offscreen/passes/models.h"

enum {
    MAX_IDLE_FRAMES = 100,
    SIZE_STEP = 128
};

// A camera and what casts shadows in its view. The lists are empty if nothing does.
typedef struct Layer {
    Lens lens;
    DrawList still, moving;
} Layer;

static void set_layer(Layer *layer, const Camera *camera, ItemList *casters, const Scenery *scenery) {
    layer->lens = lens_make(camera);
    for (size_t i = 0; i < casters->count; i++) {
        DrawList *list = scenery->items.items[casters->items[i]].is_still ? &layer->still : &layer->moving;
        ARRAY_PUSH(&list->items, casters->items[i]);
    }
    casters->count = 0;
}

static Hash hash_lens(const Lens *lens) {
    return hash_bytes(hash_bytes(0, lens->to_clip, sizeof lens->to_clip), &lens->eye, sizeof lens->eye);
}

// By content, never by address: an address can come back as something else.
static Hash hash_batch(const Frame *frame, const Batch *batch) {
    const Geometry *geometry = batch->mesh->geometry;
    const Finish *finish = &batch->finish;
    Hash hash = hash_bytes((Hash)(batch->mesh - geometry->meshes), &geometry->entry.key, sizeof(CacheKey));
    hash = hash_u64(hash, finish->features);
    if (finish->features & FEATURE_CUTOUT) {
        hash = hash_bytes(hash, &finish->features, sizeof *finish - offsetof(Finish, features));
        hash = finish->image ? hash_bytes(hash, &finish->image->id, sizeof(Digest)) : hash;
    }
    if (finish->features & FEATURE_CUTOUT && finish->shader) {
        double time = snapshot_time(frame->snapshot);
        hash = hash_bytes(hash_string(hash, finish->shader->shader.text), &time, sizeof time);
    }
    return hash;
}

// A sum, because the order of the items does not matter.
static Hash hash_casters(const Frame *frame, const ItemList *items) {
    const Scenery *scenery = &frame->renderer->scenery;
    Hash sum = 0;
    Hash batch_hash = 0;
    const Batch *hashed_batch = NULL;
    for (size_t i = 0; i < items->count; i++) {
        const Item *item = &scenery->items.items[items->items[i]];
        if (scenery_batch(scenery, item) != hashed_batch) {
            hashed_batch = scenery_batch(scenery, item);
            batch_hash = hash_batch(frame, hashed_batch);
        }
        sum += hash_bytes(batch_hash, item, offsetof(Item, batch));
    }
    return sum;
}

static void draw_casters(Shot *shot, const Lens *lens, DrawList *list) {
    Frame *frame = shot->frame;
    items_sort_near_first(&list->items, &frame->renderer->scenery, lens);
    if (!frame->request->draw_everything) {
        draw_list_drop_hidden(list, &frame->renderer->scenery, lens);
    }
    frame->stats->shadow_casters_drawn += list->items.count;
    models_draw(shot, lens, list, PURPOSE_SHADOW);
}

static void draw_still(Shot *shot, const Target *maps, int index, Layer *layer) {
    targets_bind(&shot->frame->renderer->targets, (Attachments){.depth = maps, .layer = index});
    target_clear_depth();
    draw_casters(shot, &layer->lens, &layer->still);
}

static void draw_layer(Shot *shot, ShadowSet *set, int index, Layer *layer) {
    Frame *frame = shot->frame;
    bool may_reuse = !frame->request->draw_everything;
    Hash still = hash_u64(hash_lens(&layer->lens), hash_casters(frame, &layer->still.items));
    Hash all = hash_u64(still, hash_casters(frame, &layer->moving.items));
    if (may_reuse && set->contents[index] == all) {
        frame->stats->shadow_maps_reused++;
        return;
    }
    // A copy costs time too, so one is made only for what has been wanted twice running.
    if (may_reuse && layer->still.items.count > 0 && set->wanted_still[index] == still) {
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
    draw_casters(shot, &layer->lens, &layer->moving);
    set->wanted_still[index] = still;
    set->contents[index] = frame->failed ? 0 : all;
}

static void clear_set(ShadowSet *set) {
    target_destroy(set->maps);
    target_destroy(set->still_maps);
    *set = (ShadowSet){0};
}

static ShadowSet *take_set(ShadowCache *cache, Hash owner, int size, int layers) {
    ShadowSet *chosen = &cache->sets[0];
    for (ShadowSet *set = cache->sets; set < cache->sets + KEPT_SHADOW_SETS && chosen->owner != owner;
         set++) {
        chosen = set->owner == owner || set->last_used < chosen->last_used ? set : chosen;
    }
    if (!chosen->maps || chosen->maps->width != size || chosen->maps->layers < layers) {
        clear_set(chosen);
        chosen->maps = target_create(FORMAT_DEPTH32F, size, size, layers);
    }
    chosen->owner = owner;
    chosen->last_used = cache->frame;
    chosen->layers_in_use = layers;
    return chosen;
}

// A map's coordinates are `scale` times a point less the eye, along the map's axes, plus `offset`.
static void find_mapping(const Lens *map, Vec3 eye, Vec3 *scale, Vec3 *offset) {
    const Camera *camera = &map->camera;
    *scale =
        vec3_make(camera->fx / (float)camera->width, camera->fy / (float)camera->height, map->depth_scale);
    *offset = vec3_add(vec3_multiply(lens_turn(map, vec3_sub(eye, map->eye)), *scale),
                       vec3_make(0.5f, 0.5f, map->depth_base));
}

static void describe_cascades(Shadows *shadows, const Cascades *cascades, const Layer *layers, Vec3 eye) {
    const Lens *first = &layers[0].lens;
    Vec3 first_scale;
    Vec3 first_offset;
    find_mapping(first, eye, &first_scale, &first_offset);
    shadows->sun_rows[0] = (Vec4){vec3_scale(first->right, first_scale.x), first_offset.x};
    shadows->sun_rows[1] = (Vec4){vec3_scale(first->down, first_scale.y), first_offset.y};
    shadows->sun_rows[2] = (Vec4){vec3_scale(first->forward, first_scale.z), first_offset.z};
    shadows->cascade_count = cascades->count;
    for (int i = 0; i < SHADOW_MAX_CASCADES; i++) {
        int index = MIN(i, cascades->count - 1);
        const Lens *map = &layers[index].lens;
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
    float samples_a_side = (float)shot->lens.camera.width / (float)shot->width;
    return lens_pixel_size(&shot->lens, MIN(sqrtf(near * far), 1.5f * near)) * samples_a_side;
}

// Returns the size of the maps, which is `size` unless the pass leaves it open and less will do.
static int fit_cascades(Shot *shot, const Pass *pass, int size, Layer *layers) {
    const CellTree *cells = &shot->frame->renderer->cells;
    Vec3 direction = shot->lights.suns[0].direction;
    Cascades cascades = cascades_choose(pass, &shot->lens, cells, &shot->in_view, direction);
    ItemList casters[SHADOW_MAX_CASCADES] = {0};
    SunBox boxes[SHADOW_MAX_CASCADES];
    float texels[SHADOW_MAX_CASCADES];
    float needed = shot->lights.shadowed_lamp_count > 0 || pass->size ? (float)size : 1;
    size_t caster_count = 0;
    for (int i = 0; i < cascades.count; i++) {
        boxes[i] =
            sun_box_fit(&shot->lens, cascades.ends[i], cascades.ends[i + 1], cells, direction, &casters[i]);
        texels[i] = pass->size ? 0 : texel_to_match(shot, cascades.ends[i], cascades.ends[i + 1]);
        needed = pass->size ? needed : MAX(needed, sun_box_width(&boxes[i]) / texels[i]);
        caster_count += casters[i].count;
    }
    size = needed < (float)size ? MIN(size, SIZE_STEP * (int)ceilf(needed / SIZE_STEP)) : size;
    for (int i = 0; i < cascades.count && caster_count > 0; i++) {
        Camera camera = sun_box_camera(&boxes[i], size, texels[i]);
        set_layer(&layers[i], &camera, &casters[i], cells->scenery);
    }
    if (caster_count > 0) {
        describe_cascades(&shot->shadows, &cascades, layers, shot->lens.eye);
    }
    for (int i = 0; i < cascades.count; i++) {
        ARRAY_FREE(&casters[i]);
    }
    return size;
}

static void fit_spots(Shot *shot, int size, Layer *layers) {
    const CellTree *cells = &shot->frame->renderer->cells;
    ItemList casters = {0};
    shot->shadows.spot_count = shot->lights.shadowed_lamp_count;
    for (size_t i = 0; i < shot->shadows.spot_count; i++) {
        Camera camera;
        shadow_fit_spot(&shot->lights.lamps[i], cells, size, &camera, &casters);
        set_layer(&layers[i], &camera, &casters, cells->scenery);
        shot->shadows.spots[i] = layers[i].lens;
    }
    ARRAY_FREE(&casters);
}

void shadows_draw(Shot *shot, const Pass *pass) {
    Renderer *renderer = shot->frame->renderer;
    Shadows *shadows = &shot->shadows;
    int side = MAX(shot->width, shot->height);
    int size = pass->size ? pass->size : side <= 320 ? 512 : side <= 1024 ? 1024 : 2048;
    Layer layers[MAX_SHADOW_LAYERS] = {0};
    if (shot->lights.sun_count > 0 && shot->lights.suns[0].light->shadows) {
        size = fit_cascades(shot, pass, size, layers);
    }
    fit_spots(shot, size, layers + shadows->cascade_count);
    int layer_count = shadows->cascade_count + (int)shadows->spot_count;
    if (layer_count == 0) {
        return;
    }
    Hash owner = hash_string((Hash)size, shot->view ? shot->view->name : "");
    ShadowSet *set = take_set(&renderer->shadows, owner, size, layer_count);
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

static LampSet shadowed_lamps(const Shadows *shadows, LampSet lamps) {
    return lamps & (((LampSet)1 << shadows->spot_count) - 1);
}

unsigned shadows_features(const Shadows *shadows, LampSet lamps) {
    unsigned features = shadows->cascade_count > 0 ? FEATURE_SUN_SHADOWS : 0;
    features |= shadows->cascade_count > 1 ? FEATURE_CASCADES : 0;
    features |= shadowed_lamps(shadows, lamps) ? FEATURE_SPOT_SHADOWS : 0;
    return features && shadows->soft ? features | FEATURE_SOFT_SHADOWS : features;
}

void shadows_set_sun_uniforms(const Shadows *shadows, GLuint program) {
    if (shadows->maps) {
        uniform_float(program, "shadow_texel", 1 / (float)shadows->maps->width);
        uniform_vec4s(program, "sun_rows", shadows->sun_rows, 3);
        uniform_vec2(program, "first_cascade", shadows->cascade_scales[0].w, shadows->cascade_offsets[0].w);
        uniform_vec4s(program, "cascade_scales", shadows->cascade_scales + 1, SHADOW_MAX_CASCADES - 1);
        uniform_vec4s(program, "cascade_offsets", shadows->cascade_offsets + 1, SHADOW_MAX_CASCADES - 1);
    }
}

void shadows_set_spot_uniforms(const Shadows *shadows, LampSet lamps, GLuint program) {
    float matrices[MAX_SPOT_SHADOWS][4][4];
    Vec4 terms[MAX_SPOT_SHADOWS];
    size_t count = 0;
    for (LampSet rest = shadowed_lamps(shadows, lamps); rest; rest &= rest - 1, count++) {
        int index = __builtin_ctzll(rest);
        const Lens *map = &shadows->spots[index];
        memcpy(matrices[count], map->to_clip, sizeof map->to_clip);
        terms[count] = (Vec4){.xyz = {(float)(shadows->cascade_count + index), 1 / map->camera.fx, 0}};
    }
    uniform_int(program, "shadowed_lamp_count", (int)count);
    uniform_matrices(program, "spot_to_clip", matrices, count);
    uniform_vec4s(program, "spot_terms", terms, count);
}

void shadow_cache_start_frame(ShadowCache *cache) {
    cache->frame++;
    for (ShadowSet *set = cache->sets; set < cache->sets + KEPT_SHADOW_SETS; set++) {
        set->layers_in_use = 0;
        if (cache->frame - set->last_used > MAX_IDLE_FRAMES) {
            clear_set(set);
        }
    }
}

size_t shadow_cache_bytes(const ShadowCache *cache) {
    size_t bytes = 0;
    for (const ShadowSet *set = cache->sets; set < cache->sets + KEPT_SHADOW_SETS; set++) {
        bytes +=
            (set->maps ? target_bytes(set->maps) : 0) + (set->still_maps ? target_bytes(set->still_maps) : 0);
    }
    return bytes;
}

void shadow_cache_free(ShadowCache *cache) {
    for (int i = 0; i < KEPT_SHADOW_SETS; i++) {
        clear_set(&cache->sets[i]);
    }
}
