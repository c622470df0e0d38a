// A contact cannot hold a character against what nothing can push, so something has to give. The floor never
// does.
#include "sim/features/characters/footing.h"

// As shares of its radius: how far it may be squeezed between two things that cannot be pushed, and how far
// a loose thing may be pressed into it, or it into one of those.
#define SQUEEZE 0.02F
#define PRESSING 0.1F

// The cosines of the angle between two normals. At the first they oppose each other, and at the second so
// squarely that it cannot slip out from between.
#define OPPOSED (-0.3F)
#define SQUARELY_OPPOSED (-0.9F)

static bool is_touching(const Walker *walker, const Nearby *nearby) {
    return nearby->distance < SQUEEZE * walker->radius;
}

// Toward the character.
static float approach_speed(const Walker *walker, const Nearby *nearby) {
    PhysicsBodyState state = physics_body_state(walker->world->physics, nearby->body);
    const Body *body = world_body(walker->world, nearby->body)->body;
    Vec3 arm = vec3_sub(nearby->point, pose_apply(state.pose, body->properties.center_of_mass));
    return vec3_dot(vec3_add(state.velocity, vec3_cross(state.angular_velocity, arm)), nearby->normal);
}

static bool is_caught(const Walker *walker, const Nearby *fixed, const Nearby *other) {
    float cosine = vec3_dot(fixed->normal, other->normal);
    if (fixed->body == other->body || cosine > OPPOSED) {
        return false;
    }
    float room = fixed->distance + other->distance;
    float least = -PRESSING * walker->radius;
    if (nearby_is_loose(walker, other)) {
        return room < least && is_touching(walker, fixed) && is_touching(walker, other);
    }
    float closing = approach_speed(walker, fixed) + approach_speed(walker, other);
    return closing > 0 &&
           (cosine < SQUARELY_OPPOSED ? room - closing * walker->seconds < -SQUEEZE * walker->radius
                                      : room < least);
}

// What is not under it; or of two walls, the one that comes at it.
static const Nearby *choose_crusher(const Walker *walker, const Nearby *fixed, const Nearby *other) {
    float fixed_slope = vec3_dot(fixed->normal, walker->character->up);
    float other_slope = vec3_dot(other->normal, walker->character->up);
    if (MAX(fixed_slope, other_slope) > 0.5F) {
        return fixed_slope > other_slope ? other : fixed;
    }
    return nearby_is_loose(walker, other) || approach_speed(walker, other) > approach_speed(walker, fixed)
               ? other
               : fixed;
}

// With whatever loose things the crusher drives before it.
static bool let_through(const Walker *walker, const Footing *footing, const Nearby *crusher) {
    World *world = walker->world;
    physics_let_pass(world->physics, walker->body->id, crusher->body);
    // It does not collide with a body that it is joined to, for one.
    if (!physics_is_passing(world->physics, walker->body->id, crusher->body)) {
        return false;
    }
    for (size_t i = 0; i < footing->nearby.count; i++) {
        const Nearby *nearby = &footing->nearby.items[i];
        if (nearby_is_loose(walker, nearby) && is_touching(walker, nearby) &&
            vec3_dot(nearby->normal, crusher->normal) > -SQUARELY_OPPOSED) {
            physics_let_pass(world->physics, walker->body->id, nearby->body);
        }
    }
    world_emit(world, EVENT_CRUSH, walker->body->name, world_body(world, crusher->body)->body->name, NULL);
    return true;
}

bool footing_give_way(const Walker *walker, const Footing *footing) {
    for (size_t i = 0; i < footing->nearby.count; i++) {
        const Nearby *fixed = &footing->nearby.items[i];
        bool is_fixed = !nearby_is_loose(walker, fixed);
        for (size_t k = 0; is_fixed && k < footing->nearby.count; k++) {
            const Nearby *other = &footing->nearby.items[k];
            if (is_caught(walker, fixed, other) &&
                let_through(walker, footing, choose_crusher(walker, fixed, other))) {
                return true;
            }
        }
    }
    return false;
}
