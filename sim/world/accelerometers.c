// The physics keeps the acceleration of links. This does so for the other bodies that the scene's sensors ask
// it of, as the change in their velocities over the last tick.
#include "sim/world/feature.h"
#include "sim/world/sensor_readers.h"

typedef struct Tracked {
    const char *body;
    Vec3 velocity, angular_velocity; // as the step began
    LinkAcceleration acceleration;
} Tracked;

typedef ARRAY(Tracked) TrackedList;

static Tracked *find_tracked(const TrackedList *list, const char *body) {
    for (size_t i = 0; list && i < list->count; i++) {
        if (text_equal(list->items[i].body, body)) {
            return &list->items[i];
        }
    }
    return NULL;
}

static void *create(World *world, const void *definition, bool restoring) {
    (void)definition, (void)restoring;
    TrackedList list = {0};
    for (size_t i = 0; i < world->scene->sensors.count; i++) {
        const SensorDefinition *sensor = (const SensorDefinition *)world->scene->sensors.items + i;
        bool needs_it = sensor->type == SENSOR_ACCELEROMETER || sensor->type == SENSOR_ACCELERATION ||
                        sensor->type == SENSOR_ANGULAR_ACCELERATION;
        if (needs_it && sensor->frame.body && !find_tracked(&list, sensor->frame.body)) {
            ARRAY_PUSH(&list, (Tracked){sensor->frame.body});
        }
    }
    return list.count > 0 ? memory_copy(&list, sizeof list) : NULL;
}

static void destroy(void *state) {
    ARRAY_FREE((TrackedList *)state);
    free(state);
}

// At rest if it is a link, or is gone.
static BodyState motion_of(const World *world, const Tracked *tracked) {
    const BodyState *state = world_find_body(world, tracked->body);
    return state && !state->body->robot ? *state : (BodyState){0};
}

static void before_step(World *world, void *state) {
    TrackedList *list = state;
    for (size_t tracked_index = 0; tracked_index < list->count; tracked_index++) {
        Tracked *tracked = &list->items[tracked_index];
        BodyState now = motion_of(world, tracked);
        tracked->velocity = now.velocity;
        tracked->angular_velocity = now.angular_velocity;
    }
}

static void after_step(World *world, void *state) {
    TrackedList *list = state;
    float rate = (float)world->scene->settings.rate;
    for (size_t tracked_index = 0; tracked_index < list->count; tracked_index++) {
        Tracked *tracked = &list->items[tracked_index];
        BodyState now = motion_of(world, tracked);
        tracked->acceleration.linear = vec3_scale(vec3_sub(now.velocity, tracked->velocity), rate);
        tracked->acceleration.angular =
            vec3_scale(vec3_sub(now.angular_velocity, tracked->angular_velocity), rate);
    }
}

static void save(const void *state, Buffer *out) {
    const TrackedList *list = state;
    for (size_t i = 0; i < list->count; i++) {
        buffer_put_floats(out, &list->items[i].acceleration.linear.x, 3);
        buffer_put_floats(out, &list->items[i].acceleration.angular.x, 3);
    }
}

static void load(World *world, void *state, Cursor *cursor) {
    (void)world;
    TrackedList *list = state;
    for (size_t i = 0; i < list->count; i++) {
        cursor_floats(cursor, &list->items[i].acceleration.linear.x, 3);
        cursor_floats(cursor, &list->items[i].acceleration.angular.x, 3);
    }
}

const Feature accelerometers_feature = {
    "accelerometers", create, destroy, before_step, after_step, .save = save, .load = load,
};

LinkAcceleration body_acceleration(const World *world, const Body *body) {
    if (body->robot) {
        return physics_link_acceleration(world->physics, body->id);
    }
    const Tracked *tracked = find_tracked(feature_state(world, &accelerometers_feature), body->name);
    return tracked ? tracked->acceleration : (LinkAcceleration){0};
}
