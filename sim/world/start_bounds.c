#include "sim/world/start_bounds.h"

#include "sim/definitions/look.h"

static Bounds bounds_of_visuals(List list) {
    const Visual *visuals = list.items;
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < list.count; i++) {
        const Visual *visual = &visuals[i];
        Bounds own = bounds_of_visuals(visual->children);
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

Bounds start_bounds_measure(const BodyTable *bodies) {
    Bounds bounds = bounds_empty();
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(bodies, &cursor));) {
        const Body *body = state->body;
        Bounds own = bounds_union(bounds_of_visuals(body->look->visuals),
                                  body->shape ? body->shape->bounds : bounds_empty());
        bounds = bounds_union(bounds, bounds_transform(own, state->pose));
    }
    return bounds;
}
