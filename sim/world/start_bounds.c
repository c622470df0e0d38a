#include "sim/world/start_bounds.h"

#include "sim/definitions/look.h"
#include "sim/math/bounds.h"

Bounds start_bounds_measure(const BodyTable *bodies) {
    Bounds bounds = bounds_empty();
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(bodies, &cursor));) {
        const Body *body = state->body;
        Bounds own = bounds_union(visuals_bounds(body->look->visuals),
                                  body->shape ? body->shape->bounds : bounds_empty());
        bounds = bounds_union(bounds, bounds_transform(own, state->pose));
    }
    return bounds;
}
