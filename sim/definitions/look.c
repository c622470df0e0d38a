#include "sim/definitions/look.h"

#include "sim/definitions/shape.h"
#include "sim/math/bounds.h"

const Look *look_plain(void) {
    static Look plain; // its first owner never lets go
    return &plain;
}

static float clamp_channel(float value) {
    return value > 0 ? MIN(value, 1) : 0;
}

const Look *look_of_color(Color color) {
    Look *look = NEW(Look);
    look->paint.has_color = true;
    look->paint.color = (Color){clamp_channel(color.r), clamp_channel(color.g), clamp_channel(color.b),
                                clamp_channel(color.a)};
    look->parts = 1U << LOOK_COLOR;
    return look;
}

// It borrows from the look that first had the part, so that a body that keeps changing builds no chain.
static void borrow_part(Look *look, const Look *from, LookPart part) {
    const Look *lender = from->lenders[part] ? from->lenders[part] : from;
    look->lenders[part] = look_retain(lender);
    look->parts |= 1U << part;
    if (part == LOOK_COLOR) {
        look->paint.has_color = true;
        look->paint.color = lender->paint.color;
    } else if (part == LOOK_TEXTURE) {
        look->paint.texture = lender->paint.texture;
    } else if (part == LOOK_MATERIAL) {
        look->paint.material_name = lender->paint.material_name;
        look->paint.material = lender->paint.material;
    } else {
        look->has_visuals = lender->has_visuals;
        look->visuals = lender->visuals;
    }
}

const Look *look_merge(const Look *look, const Look *change, unsigned cleared) {
    if (!change->parts && !cleared) {
        return look_retain(look);
    }
    Look *merged = NEW(Look);
    for (LookPart part = 0; part < LOOK_PART_COUNT; part++) {
        const Look *from = change->parts >> part & 1 ? change : look;
        if ((from->parts & ~cleared) >> part & 1) {
            borrow_part(merged, from, part);
        }
    }
    return merged;
}

const Look *look_retain(const Look *look) {
    if (look) {
        refcount_retain(&look->references);
    }
    return look;
}

void look_release(const Look *look) {
    if (!look || !refcount_release(&look->references)) {
        return;
    }
    Look *owned = (Look *)look;
    for (LookPart part = 0; part < LOOK_PART_COUNT; part++) {
        look_release(owned->lenders[part]);
    }
    free(owned->stored_text);
    arena_free(&owned->arena);
    free(owned);
}

void look_release_any(const void *look) {
    look_release(look);
}

Bounds visuals_bounds(List list) {
    const Visual *visuals = list.items;
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < list.count; i++) {
        const Visual *visual = &visuals[i];
        Bounds own = visuals_bounds(visual->children);
        if (visual->shape) {
            own = bounds_union(own, visual->shape->bounds);
        }
        if (!bounds_is_empty(own)) {
            ModelTransform scaling =
                model_transform(&(Model){0}, (ModelPlacement){.scale = visual->placement.scale});
            own = model_transform_bounds(&scaling, own);
        }
        if (visual->model) {
            ModelTransform transform = model_transform(visual->model->model, visual->placement);
            own = bounds_union(own, model_transform_bounds(&transform, visual->model->model->bounds));
        }
        bounds = bounds_union(bounds, bounds_transform(own, visual->pose));
    }
    return bounds;
}
