#include "render_offscreen/camera/outline.h"

#include "sim/assets/hulls.h"
#include "sim/assets/model_tree.h"
#include "sim/math/affine.h"
#include "sim/math/bounds.h"

enum {
    RIM_CORNERS = 24,
    MOST_BALLS = 1 << 20 // past this, models count as boxes, and stretched balls as round
};

static void add_point(Outline *outline, const Affine *transform, Vec3 point) {
    ARRAY_PUSH(outline, (Ball){affine_point(transform, point), 0});
}

static void add_box(Outline *outline, const Affine *transform, Bounds bounds) {
    for (int i = 0; i < 8 && !bounds_is_empty(bounds); i++) {
        add_point(outline, transform, bounds_corner(bounds, i));
    }
}

// The polygon round a circle about Z.
static void add_rim(Outline *outline, const Affine *transform, float radius, float z) {
    float step = (float)(2 * PI / RIM_CORNERS);
    float reach = radius / cosf(step / 2);
    for (int i = 0; i < RIM_CORNERS; i++) {
        float angle = step * (float)i;
        add_point(outline, transform, vec3_make(reach * cosf(angle), reach * sinf(angle), z));
    }
}

// With its centre on Z. One that is stretched becomes its circles of latitude.
static void add_ball(Outline *outline, const Affine *transform, float z, float radius) {
    Vec3 scale = {vec3_length(transform->axes[0]), vec3_length(transform->axes[1]),
                  vec3_length(transform->axes[2])};
    float greatest = MAX(scale.x, MAX(scale.y, scale.z));
    if (greatest <= 1.02f * MIN(scale.x, MIN(scale.y, scale.z)) || outline->count > MOST_BALLS) {
        ARRAY_PUSH(outline, (Ball){affine_point(transform, vec3_make(0, 0, z)), radius * greatest});
        return;
    }
    for (int i = 0; i <= RIM_CORNERS; i++) {
        float angle = (float)(PI * i / RIM_CORNERS);
        add_rim(outline, transform, radius * sinf(angle), z + radius * cosf(angle));
    }
}

static void add_model(Outline *outline, const Affine *transform, const Asset *asset,
                      ModelPlacement placement) {
    const Model *model = (asset->hulls ? asset->hulls->model : asset)->model;
    ModelTransform placed = model_transform(model, placement);
    bool has_clips = model->tree && model->tree->clip_count > 0;
    if (has_clips || outline->count + model->vertex_count > MOST_BALLS) {
        add_box(outline, transform, model_transform_bounds(&placed, model->bounds));
        return;
    }
    for (uint32_t i = 0; i < model->vertex_count; i++) {
        add_point(outline, transform, model_transform_point(&placed, model->vertices[i].position));
    }
}

static void add_shape(Outline *outline, const Affine *transform, const Shape *shape) {
    float top = shape->height / 2;
    if (shape->file && shape->type != SHAPE_HEIGHTFIELD) {
        add_model(outline, transform, shape->file, shape->placement);
    } else if (shape->type == SHAPE_COMPOUND) {
        const ShapeChild *children = shape->children.items;
        for (size_t i = 0; i < shape->children.count; i++) {
            Affine moved = affine_move(transform, children[i].pose);
            add_shape(outline, &moved, children[i].shape);
        }
    } else if (shape->type == SHAPE_SPHERE) {
        add_ball(outline, transform, 0, shape->radius);
    } else if (shape->type == SHAPE_CAPSULE) {
        add_ball(outline, transform, -top, shape->radius);
        add_ball(outline, transform, top, shape->radius);
    } else if (shape->type == SHAPE_CYLINDER || shape->type == SHAPE_CONE) {
        add_rim(outline, transform, shape->radius, -top);
        add_rim(outline, transform, shape->type == SHAPE_CONE ? 0 : shape->radius, top);
    } else if (shape->type == SHAPE_HULL) {
        for (size_t i = 0; i < shape->points.count; i++) {
            add_point(outline, transform, ((const Vec3 *)shape->points.items)[i]);
        }
    } else {
        add_box(outline, transform, shape->bounds);
    }
}

static void add_visuals(Outline *outline, const Affine *parent, List visuals) {
    for (size_t i = 0; i < visuals.count; i++) {
        const Visual *visual = (const Visual *)visuals.items + i;
        Affine moved = affine_move(parent, visual->pose);
        Affine scaled = affine_scale(&moved, visual->placement.scale);
        if (visual->model) {
            add_model(outline, &moved, visual->model, visual->placement);
        } else if (visual->shape) {
            add_shape(outline, &scaled, visual->shape);
        }
        add_visuals(outline, &scaled, visual->children);
    }
}

void outline_add_body(Outline *outline, const BodyState *state) {
    const Body *body = state->body;
    Affine transform = affine_from_pose(state->pose);
    if (body->look->has_visuals) {
        add_visuals(outline, &transform, body->look->visuals);
    } else if (body->shape) {
        add_shape(outline, &transform, body->shape);
    }
}
