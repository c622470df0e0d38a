#include "render_offscreen/visibility/occlusion.h"

#include "render_offscreen/visibility/sort.h"

enum {
    MIN_ITEMS_TO_CULL = 8,
    PREFETCH_DISTANCE = 8
};

// An item that is drawn, and will hide what lies beyond `far`.
typedef struct Occluder {
    float far;
    uint32_t silhouette;
} Occluder;

typedef struct Culler {
    int width, height;
    size_t row_words;
    uint64_t *covered;
    ARRAY(Silhouette) outlines;
    ARRAY(uint32_t) free_outlines;
    ARRAY(Occluder) waiting; // a heap, with the nearest on top
} Culler;

static float near_depth(const RenderScene *scene, const DrawItem *item, const Frustum *frustum) {
    const Mesh *mesh = render_scene_batch(scene, item)->mesh;
    const Vec3 *axes = item->transform.axes;
    Vec3 slopes = {vec3_dot(axes[0], frustum->forward), vec3_dot(axes[1], frustum->forward),
                   vec3_dot(axes[2], frustum->forward)};
    float reach = mesh->type == SHAPE_SPHERE ? vec3_length(slopes) : extent_reach(mesh->extent, slopes);
    return frustum_depth(frustum, item->extent.center) - reach;
}

static void sort_items(ItemList *items, const RenderScene *scene, const Frustum *frustum, bool near_first) {
    SortList keyed = {0};
    ARRAY_RESERVE(&keyed, items->count);
    for (; keyed.count < items->count; keyed.count++) {
        uint32_t index = items->items[keyed.count];
        const DrawItem *item = &scene->items.items[index];
        float depth =
            near_first ? near_depth(scene, item, frustum) : -frustum_depth(frustum, item->extent.center);
        keyed.items[keyed.count] = (SortEntry){sort_key_of_float(depth), index};
    }
    sort_by_key(&keyed);
    for (size_t i = 0; i < items->count; i++) {
        items->items[i] = keyed.items[i].index;
    }
    ARRAY_FREE(&keyed);
}

void items_sort_near_first(ItemList *items, const RenderScene *scene, const Frustum *frustum) {
    sort_items(items, scene, frustum, true);
}

void items_sort_far_first(ItemList *items, const RenderScene *scene, const Frustum *frustum) {
    sort_items(items, scene, frustum, false);
}

static uint64_t span_bits(PixelSpan span, int word) {
    uint64_t bits = ~(uint64_t)0;
    bits &= word == span.first >> 6 ? ~(uint64_t)0 << (span.first & 63) : bits;
    bits &= word == span.last >> 6 ? ~(uint64_t)0 >> (63 - (span.last & 63)) : bits;
    return bits;
}

static bool is_covered(const Culler *culler, int row, PixelSpan span) {
    const uint64_t *words = culler->covered + (size_t)row * culler->row_words;
    for (int word = span.first >> 6; span.first <= span.last && word <= span.last >> 6; word++) {
        if (span_bits(span, word) & ~words[word]) {
            return false;
        }
    }
    return true;
}

static bool is_hidden(const Culler *culler, const Silhouette *silhouette) {
    PixelSpan rows = silhouette_rows(silhouette, SILHOUETTE_OUTSIDE, culler->height);
    PixelSpan widest = silhouette_widest(silhouette, culler->width);
    for (int row = rows.first; row <= rows.last; row++) {
        if (!is_covered(culler, row, widest) &&
            !is_covered(culler, row,
                        silhouette_columns(silhouette, SILHOUETTE_OUTSIDE, row, culler->width))) {
            return false;
        }
    }
    return true;
}

// The least window round the pixels of the silhouette that are not covered. False if there are none.
static bool find_uncovered(const Culler *culler, const Silhouette *silhouette, PixelRect *rect) {
    PixelSpan rows = silhouette_rows(silhouette, SILHOUETTE_OUTSIDE, culler->height);
    PixelSpan widest = silhouette_widest(silhouette, culler->width);
    *rect = (PixelRect){{culler->width, -1}, {culler->height, -1}};
    for (int row = rows.first; row <= rows.last; row++) {
        if (is_covered(culler, row, widest)) {
            continue;
        }
        PixelSpan span = silhouette_columns(silhouette, SILHOUETTE_OUTSIDE, row, culler->width);
        const uint64_t *words = culler->covered + (size_t)row * culler->row_words;
        for (int word = span.first >> 6; span.first <= span.last && word <= span.last >> 6; word++) {
            uint64_t open = span_bits(span, word) & ~words[word];
            if (open) {
                rect->columns.first = MIN(rect->columns.first, 64 * word + __builtin_ctzll(open));
                rect->columns.last = MAX(rect->columns.last, 64 * word + 63 - __builtin_clzll(open));
                rect->rows = (PixelSpan){MIN(rect->rows.first, row), row};
            }
        }
    }
    return rect->rows.last >= 0;
}

static void cover(Culler *culler, const Silhouette *silhouette) {
    PixelSpan rows = silhouette_rows(silhouette, SILHOUETTE_INSIDE, culler->height);
    for (int row = rows.first; row <= rows.last; row++) {
        PixelSpan span = silhouette_columns(silhouette, SILHOUETTE_INSIDE, row, culler->width);
        uint64_t *words = culler->covered + (size_t)row * culler->row_words;
        for (int word = span.first >> 6; span.first <= span.last && word <= span.last >> 6; word++) {
            words[word] |= span_bits(span, word);
        }
    }
}

static void push_occluder(Culler *culler, const Silhouette *silhouette) {
    if (culler->free_outlines.count == 0) {
        ARRAY_PUSH(&culler->free_outlines, (uint32_t)culler->outlines.count);
        ARRAY_PUSH(&culler->outlines, *silhouette);
    }
    Occluder added = {silhouette->far, culler->free_outlines.items[--culler->free_outlines.count]};
    culler->outlines.items[added.silhouette] = *silhouette;
    size_t place = culler->waiting.count;
    ARRAY_PUSH(&culler->waiting, added);
    Occluder *heap = culler->waiting.items;
    for (; place > 0 && heap[(place - 1) / 2].far > added.far; place = (place - 1) / 2) {
        heap[place] = heap[(place - 1) / 2];
    }
    heap[place] = added;
}

static void cover_with_nearest(Culler *culler) {
    Occluder *heap = culler->waiting.items;
    cover(culler, &culler->outlines.items[heap[0].silhouette]);
    ARRAY_PUSH(&culler->free_outlines, heap[0].silhouette);
    size_t count = --culler->waiting.count;
    size_t place = 0;
    for (size_t child = 1; child < count; child = 2 * place + 1) {
        child += child + 1 < count && heap[child + 1].far < heap[child].far;
        if (heap[child].far >= heap[count].far) {
            break;
        }
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = heap[count];
}

// The depth before which an occluder must end to win the depth test, whatever the rounding.
static float occluder_limit(const Frustum *frustum, float depth) {
    const Camera *camera = &frustum->camera;
    float rounding = camera->orthographic ? 1e-6f * (camera->far - camera->near) : 1e-4f * depth;
    return MIN(depth, camera->far) - rounding - frustum_pixel_size(frustum, depth);
}

// Sets `window` for a traceable sphere.
static bool may_show(Culler *culler, const RenderScene *scene, const DrawItem *item, const Frustum *frustum,
                     PixelRect *rect) {
    const DrawBatch *batch = render_scene_batch(scene, item);
    bool is_traced = batch->mesh->type == SHAPE_SPHERE && item_is_traceable(item, frustum);
    Silhouette silhouette;
    if (is_traced && !silhouette_of_sphere(item, frustum, &silhouette)) {
        *rect = rect_round_sphere(item, frustum);
        return true;
    }
    if (!is_traced &&
        (mesh_is_lines(batch->mesh) || !silhouette_of_box(item, batch->mesh, frustum, &silhouette))) {
        return true;
    }
    float limit = occluder_limit(frustum, near_depth(scene, item, frustum));
    while (culler->waiting.count > 0 && culler->waiting.items[0].far < limit) {
        cover_with_nearest(culler);
    }
    if (is_traced ? !find_uncovered(culler, &silhouette, rect) : is_hidden(culler, &silhouette)) {
        return false;
    }
    if (variant_is_solid(batch->material.variant) &&
        (batch->mesh->type == SHAPE_BOX || (is_traced && variant_is_plain(batch->material.variant)))) {
        push_occluder(culler, &silhouette);
    }
    return true;
}

void draw_list_drop_hidden(DrawList *list, const RenderScene *scene, const Frustum *frustum) {
    ItemList *items = &list->items;
    if (items->count < MIN_ITEMS_TO_CULL) {
        return;
    }
    Culler culler = {.width = frustum->camera.width, .height = frustum->camera.height};
    culler.row_words = ((size_t)culler.width + 63) / 64;
    culler.covered = NEW_ARRAY(uint64_t, culler.row_words * (size_t)culler.height);
    list->rects = memory_resize(list->rects, scene->items.count, sizeof *list->rects);
    size_t kept = 0;
    for (size_t i = 0; i < items->count; i++) {
        const DrawItem *coming =
            &scene->items.items[items->items[MIN(i + PREFETCH_DISTANCE, items->count - 1)]];
        __builtin_prefetch(coming);
        __builtin_prefetch(&coming->batch);
        uint32_t index = items->items[i];
        if (may_show(&culler, scene, &scene->items.items[index], frustum, &list->rects[index])) {
            items->items[kept++] = index;
        }
    }
    items->count = kept;
    free(culler.covered);
    ARRAY_FREE(&culler.outlines);
    ARRAY_FREE(&culler.free_outlines);
    ARRAY_FREE(&culler.waiting);
}

PixelRect draw_list_rect(const DrawList *list, uint32_t index, const RenderScene *scene,
                         const Frustum *frustum) {
    return list->rects ? list->rects[index] : rect_round_sphere(&scene->items.items[index], frustum);
}

void draw_list_free(DrawList *list) {
    ARRAY_FREE(&list->items);
    free(list->rects);
    list->rects = NULL;
}
