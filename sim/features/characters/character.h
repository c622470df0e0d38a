// One character, and what its files share during a tick.
#pragma once

#include "sim/world/world_state.h"

// A plain run of floats.
typedef struct Abilities {
    float speed, acceleration, air_acceleration;
    float jump_height, step_height, max_slope_deg;
    float turn_speed_deg;
    float strength, reach;
} Abilities;

typedef enum Facing {
    FACES_MOVEMENT,
    FACES_HEADING,
} Facing;

typedef struct Character {
    uint32_t body;
    char *player;
    Abilities abilities;
    Facing faces;

    Vec3 up, heading;
    Vec3 ground_velocity; // of what it last stood on
    float rise;           // the upward speed that it was last given
    bool is_grounded;
    uint32_t grace_ticks;        // for which it may still jump, after it has walked off an edge
    bool jump_spent, grab_spent; // the button must be let go before it works again
    uint32_t held, rope_joint;   // the body that it holds, and the joint that it hangs by; or 0
} Character;

// A character in its world, as a tick starts.
typedef struct Walker {
    World *world;
    Character *character;
    const Body *body;
    Pose pose;
    Vec3 velocity;
    float radius, half_height; // the second is from its centre to its foot
    float gravity;             // along -up
    float seconds;             // of a tick
} Walker;

static inline Vec3 vec3_along(Vec3 from, Vec3 direction, float distance) {
    return vec3_add(from, vec3_scale(direction, distance));
}

// The part of `v` at right angles to a unit vector.
static inline Vec3 vec3_across(Vec3 v, Vec3 unit) {
    return vec3_along(v, unit, -vec3_dot(v, unit));
}

static inline Vec3 vec3_limit(Vec3 v, float most) {
    float length = vec3_length(v);
    return length > most ? vec3_scale(v, most / length) : v;
}

// A capsule always has a collider, which the queries of footing and grabbing rely on. If a command makes a
// character's body unsuitable, it is left alone until it suits again.
static inline bool body_suits_character(const Body *body) {
    return !body->robot && body->properties.motion == MOTION_DYNAMIC && body->shape &&
           body->shape->type == SHAPE_CAPSULE;
}

// Turns the player's input into velocity, for one tick.
void character_walk(World *world, Character *character);

// Takes hold of a rope or a thing, carries it, or lets go.
void character_grab(Walker *walker);
void character_let_go(World *world, Character *character);
