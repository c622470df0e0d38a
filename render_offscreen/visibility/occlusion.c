#include "render_offscreen/visibility/occlusion.h"

#include "render_offscreen/visibility/sort.h"

enum {
    MIN_ITEMS_TO_CULL = 8,
    PREFETCH_DISTANCE = 8
};

// An item that is drawn, and will hide what lies beyond `far`.
typedef struct Occluder {
    float far;
    uint32_t outline;
} Occluder;

typedef struct Culler {
    int width, height;
    size_t row_words;
    uint64_t *covered;
    ARRAY(Outline) outlines;
    ARRAY(uint32_t) free_outlines;
    ARRAY(Occluder) waiting; // a heap, with the nearest on top
} Culler;

static float near_depth(const Scenery *scenery, const Item *item, const Lens *lens) {
    const Mesh *mesh = scenery_batch(scenery, item)->mesh;
    const Vec3 *axes = item->transform.axes;
    Vec3 slopes = {vec3_dot(axes[0], lens->forward), vec3_dot(axes[1], lens->forward),
                   vec3_dot(axes[2], lens->forward)};
    float reach = mesh->type == SHAPE_SPHERE ? vec3_length(slopes) : extent_reach(mesh->extent, slopes);
    return lens_depth(lens, item->extent.center) - reach;
}

static void sort_items(ItemList *items, const Scenery *scenery, const Lens *lens, bool near_first) {
    KeyedList keyed = {0};
    ARRAY_RESERVE(&keyed, items->count);
    for (; keyed.count < items->count; keyed.count++) {
        uint32_t index = items->items[keyed.count];
        const Item *item = &scenery->items.items[index];
        float depth = near_first ? near_depth(scenery, item, lens) : -lens_depth(lens, item->extent.center);
        keyed.items[keyed.count] = (Keyed){sort_key_of_float(depth), index};
    }
    sort_keyed(&keyed);
    for (size_t i = 0; i < items->count; i++) {
        items->items[i] = keyed.items[i].index;
    }
    ARRAY_FREE(&keyed);
}

void items_sort_near_first(ItemList *items, const Scenery *scenery, const Lens *lens) {
    sort_items(items, scenery, lens, true);
}

void items_sort_far_first(ItemList *items, const Scenery *scenery, const Lens *lens) {
    sort_items(items, scenery, lens, false);
}

static uint64_t span_bits(Span span, int word) {
    uint64_t bits = ~(uint64_t)0;
    bits &= word == span.first >> 6 ? ~(uint64_t)0 << (span.first & 63) : bits;
    bits &= word == span.last >> 6 ? ~(uint64_t)0 >> (63 - (span.last & 63)) : bits;
    return bits;
}

static bool is_covered(const Culler *culler, int row, Span span) {
    const uint64_t *words = culler->covered + (size_t)row * culler->row_words;
    for (int word = span.first >> 6; span.first <= span.last && word <= span.last >> 6; word++) {
        if (span_bits(span, word) & ~words[word]) {
            return false;
        }
    }
    return true;
}

static bool is_hidden(const Culler *culler, const Outline *outline) {
    Span rows = outline_rows(outline, OUTLINE_OUTSIDE, culler->height);
    Span widest = outline_widest(outline, culler->width);
    for (int row = rows.first; row <= rows.last; row++) {
        if (!is_covered(culler, row, widest) &&
            !is_covered(culler, row, outline_columns(outline, OUTLINE_OUTSIDE, row, culler->width))) {
            return false;
        }
    }
    return true;
}

// The least window round the pixels of the outline that are not covered. False if there are none.
static bool find_uncovered(const Culler *culler, const Outline *outline, Window *window) {
    Span rows = outline_rows(outline, OUTLINE_OUTSIDE, culler->height);
    Span widest = outline_widest(outline, culler->width);
    *window = (Window){{culler->width, -1}, {culler->height, -1}};
    for (int row = rows.first; row <= rows.last; row++) {
        if (is_covered(culler, row, widest)) {
            continue;
        }
        Span span = outline_columns(outline, OUTLINE_OUTSIDE, row, culler->width);
        const uint64_t *words = culler->covered + (size_t)row * culler->row_words;
        for (int word = span.first >> 6; span.first <= span.last && word <= span.last >> 6; word++) {
            uint64_t open = span_bits(span, word) & ~words[word];
            if (open) {
                window->columns.first = MIN(window->columns.first, 64 * word + __builtin_ctzll(open));
                window->columns.last = MAX(window->columns.last, 64 * word + 63 - __builtin_clzll(open));
                window->rows = (Span){MIN(window->rows.first, row), row};
            }
        }
    }
    return window->rows.last >= 0;
}

static void cover(Culler *culler, const Outline *outline) {
    Span rows = outline_rows(outline, OUTLINE_INSIDE, culler->height);
    for (int row = rows.first; row <= rows.last; row++) {
        Span span = outline_columns(outline, OUTLINE_INSIDE, row, culler->width);
        uint64_t *words = culler->covered + (size_t)row * culler->row_words;
        for (int word = span.first >> 6; span.first <= span.last && word <= span.last >> 6; word++) {
            words[word] |= span_bits(span, word);
        }
    }
}

static void push_occluder(Culler *culler, const Outline *outline) {
    if (culler->free_outlines.count == 0) {
        ARRAY_PUSH(&culler->free_outlines, (uint32_t)culler->outlines.count);
        ARRAY_PUSH(&culler->outlines, *outline);
    }
    Occluder added = {outline->far, culler->free_outlines.items[--culler->free_outlines.count]};
    culler->outlines.items[added.outline] = *outline;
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
    cover(culler, &culler->outlines.items[heap[0].outline]);
    ARRAY_PUSH(&culler->free_outlines, heap[0].outline);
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
static float occluder_limit(const Lens *lens, float depth) {
    const Camera *camera = &lens->camera;
    float rounding = camera->orthographic ? 1e-6f * (camera->far - camera->near) : 1e-4f * depth;
    return MIN(depth, camera->far) - rounding - lens_pixel_size(lens, depth);
}

// Sets `window` for a traceable sphere.
static bool may_show(Culler *culler, const Scenery *scenery, const Item *item, const Lens *lens,
                     Window *window) {
    const Batch *batch = scenery_batch(scenery, item);
    bool is_traced = batch->mesh->type == SHAPE_SPHERE && item_is_traceable(item, lens);
    Outline outline;
    if (is_traced && !outline_of_sphere(item, lens, &outline)) {
        *window = window_round_sphere(item, lens);
        return true;
    }
    if (!is_traced && (mesh_is_lines(batch->mesh) || !outline_of_box(item, batch->mesh, lens, &outline))) {
        return true;
    }
    float limit = occluder_limit(lens, near_depth(scenery, item, lens));
    while (culler->waiting.count > 0 && culler->waiting.items[0].far < limit) {
        cover_with_nearest(culler);
    }
    if (is_traced ? !find_uncovered(culler, &outline, window) : is_hidden(culler, &outline)) {
        return false;
    }
    if (features_are_solid(batch->finish.features) &&
        (batch->mesh->type == SHAPE_BOX || (is_traced && features_are_plain(batch->finish.features)))) {
        push_occluder(culler, &outline);
    }
    return true;
}

void draw_list_drop_hidden(DrawList *list, const Scenery *scenery, const Lens *lens) {
    ItemList *items = &list->items;
    if (items->count < MIN_ITEMS_TO_CULL) {
        return;
    }
    Culler culler = {.width = lens->camera.width, .height = lens->camera.height};
    culler.row_words = ((size_t)culler.width + 63) / 64;
    culler.covered = NEW_ARRAY(uint64_t, culler.row_words * (size_t)culler.height);
    list->windows = memory_resize(list->windows, scenery->items.count, sizeof *list->windows);
    size_t kept = 0;
    for (size_t i = 0; i < items->count; i++) {
        const Item *coming =
            &scenery->items.items[items->items[MIN(i + PREFETCH_DISTANCE, items->count - 1)]];
        __builtin_prefetch(coming);
        __builtin_prefetch(&coming->batch);
        uint32_t index = items->items[i];
        if (may_show(&culler, scenery, &scenery->items.items[index], lens, &list->windows[index])) {
            items->items[kept++] = index;
        }
    }
    items->count = kept;
    free(culler.covered);
    ARRAY_FREE(&culler.outlines);
    ARRAY_FREE(&culler.free_outlines);
    ARRAY_FREE(&culler.waiting);
}

Window draw_list_window(const DrawList *list, uint32_t index, const Scenery *scenery, const Lens *lens) {
    return list->windows ? list->windows[index] : window_round_sphere(&scenery->items.items[index], lens);
}

void draw_list_free(DrawList *list) {
    ARRAY_FREE(&list->items);
    free(list->windows);
    list->windows = NULL;
}
