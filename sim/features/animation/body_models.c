#include "sim/features/animation/body_models.h"

#include "sim/assets/hulls.h"
#include "sim/definitions/look.h"

static void add_asset(ModelList *models, const Asset *asset) {
    const Model *model = !asset ? NULL : asset->hulls ? asset->hulls->model->model : asset->model;
    if (model && model->tree) {
        ARRAY_PUSH(models, model);
    }
}

static void add_shape(ModelList *models, const Shape *shape) {
    add_asset(models, shape ? shape->file : NULL);
    for (size_t i = 0; shape && shape->type == SHAPE_COMPOUND && i < shape->children.count; i++) {
        add_shape(models, ((const ShapeChild *)shape->children.items)[i].shape);
    }
}

static void add_visuals(ModelList *models, List visuals) {
    for (size_t i = 0; i < visuals.count; i++) {
        const Visual *visual = (const Visual *)visuals.items + i;
        add_asset(models, visual->model);
        add_shape(models, visual->shape);
        add_visuals(models, visual->children);
    }
}

ModelList body_models(const Body *body) {
    ModelList models = {0};
    add_shape(&models, body->shape);
    add_visuals(&models, body->look->visuals);
    return models;
}
