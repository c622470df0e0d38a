#include "sim/world/opening.h"

#include "sim/looks/look.h"
#include "sim/world/plan.h"

// Adds to `world` too, unless it is NULL. Returns the source of the first definition that fails, or NULL.
static const json_t *plan_opening(Plan *plan, World *world, Error *error) {
    const Scene *scene = plan->scene;
    const BodyDefinition *bodies = scene->bodies.items;
    for (size_t i = 0; i < scene->bodies.count; i++) {
        const Body *body = plan_add_body(plan, &bodies[i], error);
        if (!body) {
            return bodies[i].source;
        }
        if (world) {
            world_add_body(world, body, &bodies[i]);
        }
    }
    const RobotDefinition *robots = scene->robots.items;
    for (size_t i = 0; i < scene->robots.count; i++) {
        const PlannedRobot *robot = plan_add_robot(plan, &robots[i], error);
        if (!robot) {
            return robots[i].source;
        }
        if (world) {
            world_add_robot(world, robot, &robots[i]);
        }
    }
    const JointDefinition *joints = scene->joints.items;
    for (size_t i = 0; i < scene->joints.count; i++) {
        const Joint *joint = plan_add_joint(plan, &joints[i], error);
        if (!joint) {
            return joints[i].source;
        }
        if (world) {
            world_add_joint(world, joint, &joints[i]);
        }
    }
    return NULL;
}

static const json_t *open_scene(const Scene *scene, World *world, Error *error) {
    Plan plan;
    plan_start(&plan, scene, NULL);
    const json_t *culprit = plan_opening(&plan, world, error);
    plan_finish(&plan);
    return culprit;
}

bool opening_check(JsonReader *reader, const Scene *scene) {
    const json_t *culprit = open_scene(scene, NULL, reader->error);
    return !culprit || json_blame(reader, culprit, NULL);
}

bool opening_add(World *world, Error *error) {
    return open_scene(world->scene, world, error) == NULL;
}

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

Bounds opening_bounds(const World *world) {
    Bounds bounds = bounds_empty();
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&world->bodies, &cursor));) {
        const Body *body = state->body;
        Bounds own = bounds_union(bounds_of_visuals(body->look->visuals),
                                  body->shape ? body->shape->bounds : bounds_empty());
        bounds = bounds_union(bounds, bounds_transform(own, state->pose));
    }
    return bounds;
}
