// explode.
#include "sim/world/command_type.h"

// The radius of the sphere that stands for the centre.
#define SPECK 1e-4F

typedef struct Blast {
    const World *world;
    const ExplodeCommand *command;
    ARRAY(Approach) reached;
} Blast;

static bool check_selectors(const char *what, List selectors, Error *error) {
    for (size_t i = 0; i < selectors.count; i++) {
        if (!require_name(what, ((const char *const *)selectors.items)[i], error)) {
            return false;
        }
    }
    return true;
}

static bool check_explode(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    (void)plan;
    (void)prepared;
    const ExplodeCommand *blast = (const ExplodeCommand *)command;
    return require_coordinates("position", &blast->position.x, 3, error) &&
           require_numbers("radius", &blast->radius, 1, SHAPE_MIN_LENGTH, SCENE_MAX_MAGNITUDE, error) &&
           require_finite("impulse", &blast->impulse, 1, error) &&
           require_finite("speed", &blast->speed, 1, error) &&
           check_selectors("ignore", blast->filter.ignore, error) &&
           check_selectors("only", blast->filter.only, error);
}

static bool is_pushed(void *context, uint32_t id) {
    const Blast *blast = context;
    const Body *body = world_body(blast->world, id)->body;
    return body->properties.motion == MOTION_DYNAMIC &&
           body_filter_accepts(&blast->command->filter, blast->world, body);
}

static void note_reached(void *context, const Approach *approach) {
    ARRAY_PUSH(&((Blast *)context)->reached, *approach);
}

// A body that holds the centre is thrown as a whole, away from it or else straight up.
static void push(World *world, const ExplodeCommand *blast, const Approach *approach) {
    const BodyProperties *properties = &world_body(world, approach->body)->body->properties;
    bool is_outside = approach->distance > SPECK;
    Vec3 direction = approach->normal;
    if (!is_outside) {
        Pose pose = physics_body_state(world->physics, approach->body).pose;
        Vec3 away = vec3_sub(pose_apply(pose, properties->center_of_mass), blast->position);
        direction = vec3_length(away) > SPECK ? vec3_normalize(away) : vec3_make(0, 0, 1);
    }
    double share = 1 - MAX(approach->distance, 0) / (double)blast->radius;
    double impulse = share * (blast->impulse + (double)blast->speed * properties->mass);
    physics_apply_impulse(world->physics, approach->body,
                          vec3_scale(direction, (float)CLAMP(impulse, -1e30, 1e30)),
                          is_outside ? &approach->point : NULL);
}

static void apply_explode(World *world, const Command *command, const Prepared *prepared) {
    (void)prepared;
    Blast blast = {world, (const ExplodeCommand *)command};
    Collider *center = collider_sphere(SPECK);
    QueryFilter filter = {.sensors = true, .accept = is_pushed, .context = &blast};
    physics_nearby(world->physics, center, (Pose){blast.command->position, quat_identity()},
                   blast.command->radius, &filter, note_reached, &blast);
    for (size_t i = 0; i < blast.reached.count; i++) {
        Approach approach = blast.reached.items[i];
        approach.distance = MIN(approach.distance + SPECK, blast.command->radius);
        push(world, blast.command, &approach);
    }
    ARRAY_FREE(&blast.reached);
    collider_release(center);
}

const CommandType explode_type = {"explode", check_explode, apply_explode};
