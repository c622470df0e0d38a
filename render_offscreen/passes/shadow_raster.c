#include "render_offscreen/passes/shadow_raster.h"

#include <stdatomic.h>

#include "base/text.h"
#include "render_offscreen/passes/instances.h"
#include "render_offscreen/passes/models.h"
#include "render_offscreen/visibility/depth_raster.h"

enum {
    MAX_THREADS = 4,
    STRIPS_A_BAND = 6,
    BAND_ROWS = STRIPS_A_BAND * SHADOW_STRIP_ROWS,
    MAX_BANDS = (DEPTH_RASTER_MAX_SIZE + BAND_ROWS - 1) / BAND_ROWS,
    // In floats. An odd number of cache lines a row keeps a column's texels from sharing one set of the
    // cache.
    CACHE_LINE = 16
};

// Rough costs in nanoseconds, of which only the ratios matter.
static const float gl_texel_cost = 3; // for each in a footprint, which the caster half fills
static const float gl_triangle_cost = 150;
static const float handover_texel_cost = 2;
static const float cpu_share = 0.2f; // of OpenGL's cost

typedef struct Caster {
    const DrawItem *item;
    const DrawBatch *batch;
    int level;
    const SmallMesh *mesh; // NULL if the CPU cannot draw it
    PixelRect footprint;
} Caster;

typedef enum BandState {
    BAND_EMPTY,
    BAND_DRAWN,
    BAND_HANDED_OVER
} BandState;

typedef struct MapDrawing {
    Shot *shot;
    DepthBand whole;
    ARRAY(Caster) casters;
    const Target *maps;
    int layer;
    // By strip, the columns that are filled now or were before. Handing over a texel takes Mesa as long as
    // drawing it takes here, so the rest are left alone.
    PixelSpan changed[MAX_SHADOW_STRIPS];
    int strip_count, band_count;
    _Atomic BandState bands[MAX_BANDS];
} MapDrawing;

typedef struct Range {
    float low, high;
} Range;

static Range clip_range(const Frustum *frustum, Extent extent, int axis) {
    const float *row = frustum->to_clip[axis];
    Vec3 direction = {row[0], row[1], row[2]};
    float middle = vec3_dot(direction, vec3_sub(extent.center, frustum->eye)) + row[3];
    float reach = extent_reach(extent, direction);
    return (Range){middle - reach, middle + reach};
}

// With a texel to spare on each side.
static PixelSpan span_in_map(Range clip, Range w, int size) {
    float half = (float)size / 2;
    float low = clip.low / (clip.low < 0 ? w.low : w.high) * half + half - 1;
    float high = clip.high / (clip.high > 0 ? w.low : w.high) * half + half + 1;
    if (!(w.low > 0 && low <= high)) {
        return (PixelSpan){0, size - 1};
    }
    return (PixelSpan){(int)CLAMP(low, 0, (float)size - 1), (int)CLAMP(high, 0, (float)size - 1)};
}

static int length_of(PixelSpan span) {
    return MAX(span.last + 1 - span.first, 0);
}

static PixelSpan join(PixelSpan a, PixelSpan b) {
    return (PixelSpan){MIN(a.first, b.first), MAX(a.last, b.last)};
}

static float area_of(PixelRect rect) {
    return (float)(length_of(rect.columns) * length_of(rect.rows));
}

static Caster describe(const RenderScene *scene, const Frustum *frustum, uint32_t index) {
    const DrawItem *item = &scene->items.items[index];
    Range w = clip_range(frustum, item->extent, 3);
    Caster caster = {
        item, render_scene_batch(scene, item), models_shadow_level(scene, item, frustum),
        .footprint = {span_in_map(clip_range(frustum, item->extent, 0), w, frustum->camera.width),
                      span_in_map(clip_range(frustum, item->extent, 1), w, frustum->camera.height)}};
    bool is_traced = caster.batch->mesh->type == SHAPE_SPHERE && caster.level == MESH_SHORTCUT;
    if (!is_traced && !(caster.batch->material.variant & VARIANT_CUTOUT) &&
        frustum_clip(frustum, item->extent, FRUSTUM_ALL_SIDES) == 0) {
        const SmallMesh *copy = &mesh_level(caster.batch->mesh, caster.level)->copy;
        caster.mesh = copy->positions ? copy : NULL;
    }
    return caster;
}

static float gl_cost(const Caster *caster) {
    float triangles = (float)mesh_level(caster->batch->mesh, caster->level)->index_count / 3;
    return gl_texel_cost * area_of(caster->footprint) + gl_triangle_cost * triangles;
}

bool shadow_raster_pays(const FrameState *frame, const Frustum *frustum, const ItemList *still,
                        const ItemList *moving) {
    const RenderScene *scene = &frame->renderer->scene;
    int size = frustum->camera.width;
    if (frame->request->shadows_by_gl || size > DEPTH_RASTER_MAX_SIZE || !depth_raster_is_supported() ||
        !text_starts_with(gl_context_facts(frame->renderer->context)->renderer, "llvmpipe")) {
        return false;
    }
    // Gains and losses are weighed in turn, so that the longer list need not be read to its end.
    float gain = -handover_texel_cost * (float)(size * size);
    for (size_t next_moving = 0, next_still = 0;;) {
        if (gain < 0 && next_moving < moving->count) {
            Caster caster = describe(scene, frustum, moving->items[next_moving++]);
            gain += caster.mesh ? (1 - cpu_share) * gl_cost(&caster) : 0;
        } else if (gain >= 0 && next_still < still->count) {
            Caster caster = describe(scene, frustum, still->items[next_still++]);
            gain -= caster.mesh ? cpu_share * gl_cost(&caster) : gl_cost(&caster);
        } else {
            return gain >= 0;
        }
    }
}

static PixelSpan rows_of_strips(const MapDrawing *drawing, int first, int count) {
    return (PixelSpan){first * SHADOW_STRIP_ROWS,
                       MIN((first + count) * SHADOW_STRIP_ROWS - 1, drawing->whole.rows.last)};
}

static void hand_over_drawn_bands(MapDrawing *drawing) {
    for (int band = 0; band < drawing->band_count; band++) {
        if (drawing->bands[band] != BAND_DRAWN) {
            continue;
        }
        for (int i = band * STRIPS_A_BAND; i < MIN((band + 1) * STRIPS_A_BAND, drawing->strip_count); i++) {
            PixelSpan rows = rows_of_strips(drawing, i, 1);
            PixelSpan columns = drawing->changed[i];
            target_write_depths(drawing->maps, drawing->layer, columns.first, rows.first, length_of(columns),
                                length_of(rows), drawing->whole.depths, drawing->whole.stride);
        }
        drawing->bands[band] = BAND_HANDED_OVER;
    }
}

static void draw_band(MapDrawing *drawing, int index) {
    DepthBand band = drawing->whole;
    band.rows = rows_of_strips(drawing, index * STRIPS_A_BAND, STRIPS_A_BAND);
    for (int row = band.rows.first; row <= band.rows.last; row++) {
        PixelSpan columns = drawing->changed[row / SHADOW_STRIP_ROWS];
        memset(band.depths + (size_t)row * band.stride + columns.first, 0,
               (size_t)length_of(columns) * sizeof *band.depths);
    }
    for (size_t i = 0; i < drawing->casters.count; i++) {
        const Caster *caster = &drawing->casters.items[i];
        if (caster->mesh && caster->footprint.rows.first <= band.rows.last &&
            caster->footprint.rows.last >= band.rows.first) {
            Affine transform =
                instance_transform(caster->item, caster->batch->mesh, caster->level, band.frustum);
            depth_raster_draw(&band, caster->mesh, &transform, &caster->batch->material);
        }
    }
    drawing->bands[index] = BAND_DRAWN;
}

// The first task, which the caller takes as the helpers wake, is for the picture. Each of the rest is a band.
static void run_task(void *context, size_t index, int worker) {
    MapDrawing *drawing = context;
    if (index == 0) {
        shot_choose_drawn(drawing->shot);
    } else {
        draw_band(drawing, (int)index - 1);
    }
    // Only the caller's thread has the GL context.
    if (worker == 0) {
        hand_over_drawn_bands(drawing);
    }
}

static void list_casters(MapDrawing *drawing, const RenderScene *scene, ItemList *items) {
    items_sort_near_first(items, scene, drawing->whole.frustum);
    ARRAY_RESERVE(&drawing->casters, items->count);
    for (size_t i = 0; i < items->count; i++) {
        drawing->casters.items[drawing->casters.count++] =
            describe(scene, drawing->whole.frustum, items->items[i]);
    }
}

static bool is_hidden(const DepthBand *map, const Caster *caster) {
    Range z = clip_range(map->frustum, caster->item->extent, 2);
    Range w = clip_range(map->frustum, caster->item->extent, 3);
    return w.low > 0 && z.high > 0 &&
           depth_raster_hides(map, caster->footprint, z.high / w.low, z.low / w.high);
}

// Counts those that are drawn, and takes them from the list, with those that they hide.
static void leave_the_rest(const MapDrawing *drawing, FrameState *frame, ItemList *items) {
    size_t left = 0;
    for (size_t i = 0; i < items->count; i++) {
        const Caster *caster = &drawing->casters.items[i];
        if (caster->mesh) {
            frame->stats->shadow_casters_drawn++;
            frame->stats->triangles += caster->mesh->index_count / 3;
        } else if (frame->request->draw_everything || !is_hidden(&drawing->whole, caster)) {
            items->items[left++] = items->items[i];
        }
    }
    items->count = left;
}

// Brings `filled` up to date too.
static void find_changed_columns(MapDrawing *drawing, FilledColumns *filled) {
    int size = drawing->maps->width;
    for (int i = 0; i < drawing->strip_count; i++) {
        drawing->changed[i] = filled->is_known ? filled->strips[i] : (PixelSpan){0, size - 1};
        filled->strips[i] = (PixelSpan){size, -1};
    }
    filled->is_known = true;
    for (size_t i = 0; i < drawing->casters.count; i++) {
        PixelRect rect = drawing->casters.items[i].footprint;
        for (int strip = rect.rows.first / SHADOW_STRIP_ROWS; strip <= rect.rows.last / SHADOW_STRIP_ROWS;
             strip++) {
            filled->strips[strip] = join(filled->strips[strip], rect.columns);
        }
    }
    for (int i = 0; i < drawing->strip_count; i++) {
        drawing->changed[i] = join(drawing->changed[i], filled->strips[i]);
    }
}

// All rows of the map, each at the start of a cache line. What they hold is undefined.
static DepthBand take_scratch(Renderer *renderer, const Frustum *frustum) {
    size_t size = (size_t)frustum->camera.width;
    size_t stride = ((size + CACHE_LINE - 1) / CACHE_LINE | 1) * CACHE_LINE;
    ARRAY_RESERVE(&renderer->shadow_depths, stride * size + CACHE_LINE);
    float *depths = renderer->shadow_depths.items;
    size_t to_next_line = CACHE_LINE - (uintptr_t)depths / sizeof *depths % CACHE_LINE;
    return (DepthBand){frustum, depths + to_next_line, stride, {0, (int)size - 1}};
}

void shadow_raster_draw(Shot *shot, const Frustum *frustum, ItemList *casters, ShadowSet *set, int layer) {
    Renderer *renderer = shot->frame->renderer;
    int size = set->maps->width;
    MapDrawing drawing = {.shot = shot,
                          .whole = take_scratch(renderer, frustum),
                          .maps = set->maps,
                          .layer = layer,
                          .strip_count = (size + SHADOW_STRIP_ROWS - 1) / SHADOW_STRIP_ROWS,
                          .band_count = (size + BAND_ROWS - 1) / BAND_ROWS};
    list_casters(&drawing, &renderer->scene, casters);
    if (frame_goes_on(shot->frame)) {
        if (!renderer->helpers) {
            renderer->helpers = task_pool_create(MIN(cpu_count(), MAX_THREADS));
        }
        find_changed_columns(&drawing, &set->filled[layer]);
        task_pool_for(renderer->helpers, 1 + (size_t)drawing.band_count, run_task, &drawing);
        hand_over_drawn_bands(&drawing);
        leave_the_rest(&drawing, shot->frame, casters);
    }
    ARRAY_FREE(&drawing.casters);
}
