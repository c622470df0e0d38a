// Before each step, has the chunks that moving bodies are about to need built on the world's task pool.
#include "sim/features/terrain/terrain_solid.h"
#include "sim/math/bounds.h"
#include "sim/world/feature.h"

// The ids of the bodies that were terrain when the world was made. One that is spawned later works too, but
// builds each chunk only as physics asks for it.
typedef ARRAY(uint32_t) Grounds;

static void *create(World *world, const void *definition, bool restoring) {
    (void)definition;
    (void)restoring;
    Grounds grounds = {0};
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&world->bodies, &cursor));) {
        if (state->body->shape && state->body->shape->terrain) {
            ARRAY_PUSH(&grounds, state->body->id);
        }
    }
    return grounds.count > 0 ? memory_copy(&grounds, sizeof grounds) : NULL;
}

static void destroy(void *state) {
    ARRAY_FREE((Grounds *)state);
    free(state);
}

static void prepare_ground(World *world, const BodyState *ground) {
    const Terrain *terrain = ground->body->shape->terrain;
    Pose to_ground = pose_invert(ground->pose);
    ARRAY(Bounds) boxes = {0};
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&world->bodies, &cursor));) {
        const Body *body = state->body;
        if (body->properties.motion == MOTION_DYNAMIC && body->shape && !state->sleeping) {
            float margin =
                vec3_length(state->velocity) / (float)world->scene->settings.rate + terrain->field.cell;
            ARRAY_PUSH(&boxes, bounds_grow(bounds_transform(body->shape->bounds,
                                                            pose_compose(to_ground, state->pose)),
                                           margin));
        }
    }
    terrain_prepare(terrain, boxes.items, boxes.count, world->pool);
    ARRAY_FREE(&boxes);
}

static void before_step(World *world, void *state) {
    const Grounds *grounds = state;
    for (size_t i = 0; i < grounds->count; i++) {
        const BodyState *ground = world_body(world, grounds->items[i]);
        if (ground && ground->body->shape && ground->body->shape->terrain) {
            prepare_ground(world, ground);
        }
    }
}

const Feature terrain_feature = {"terrain", .create = create, .destroy = destroy, .before_step = before_step};
