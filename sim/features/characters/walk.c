// The controller. The body stays dynamic, with no friction, so contacts, joints and impulses act on it as on
// any other. Each tick this only chooses its velocity, and lifts or lowers it over steps.
#include "sim/features/characters/footing.h"
#include "sim/math/libm.h"

#define LANDING_GAP 0.02F  // metres within which a falling character has landed
#define RESTING_GAP 0.004F // within which it is not pulled down to its ground
#define LEAVING_SPEED 0.3F // m/s away from the ground at which something has thrown it clear
#define GRACE_SECONDS 0.1F
#define FACING_SECONDS 0.07F // the time constant of turning to face where it goes

static float axis(const Walker *walker, const char *name) {
    float value = world_input_axis(walker->world, walker->character->player, name);
    return CLAMP(value, -1, 1);
}

// The nearest level direction to `direction`, or any if that is straight up.
static Vec3 level(Vec3 direction, Vec3 up) {
    Vec3 across = vec3_across(direction, up);
    if (vec3_length(across) < 1e-3F) {
        across = vec3_across(fabsf(up.y) < 0.5F ? vec3_make(0, 1, 0) : vec3_make(1, 0, 0), up);
    }
    return vec3_normalize(across);
}

// Levelling the old heading under the new up carries it along the surface, so forward follows a great circle.
static void orient(Walker *walker) {
    Character *character = walker->character;
    Vec3 gravity = vec3_scale(physics_gravity_at(walker->world->physics, walker->pose.position),
                              walker->body->properties.gravity_scale);
    walker->gravity = vec3_length(gravity);
    if (walker->gravity > 1e-4F) {
        character->up = vec3_normalize(vec3_scale(gravity, -1));
    }
    float turn = -axis(walker, "turn") * character->abilities.turn_speed_deg * (float)RADIANS_PER_DEGREE *
                 walker->seconds;
    character->heading =
        level(quat_rotate(quat_from_axis_angle(character->up, turn), character->heading), character->up);
}

static Vec3 wished_velocity(const Walker *walker) {
    const Character *character = walker->character;
    Vec3 right = vec3_cross(character->heading, character->up);
    Vec3 wish = vec3_along(vec3_scale(character->heading, axis(walker, "y")), right, axis(walker, "x"));
    return vec3_scale(vec3_limit(wish, 1), character->abilities.speed);
}

// The angular velocity that stands the body upright, and turns its X to where it should face.
// With nowhere to face, it turns as its ground does.
static Vec3 facing_spin(const Walker *walker, Vec3 wish, float ground_spin) {
    const Character *character = walker->character;
    Vec3 up = character->up;
    Quat tilt = quat_between(quat_rotate(walker->pose.rotation, vec3_make(0, 0, 1)), up);
    Vec3 forward = quat_rotate(tilt, quat_rotate(walker->pose.rotation, vec3_make(1, 0, 0)));
    Vec3 goal = character->faces == FACES_HEADING ? character->heading : wish;
    float angle = vec3_is_zero(goal)
                      ? 0
                      : (float)exact_atan2(vec3_dot(vec3_cross(forward, goal), up), vec3_dot(forward, goal));
    float seconds = MAX(walker->seconds, FACING_SECONDS);
    Vec3 righting = vec3_scale(vec3_make(tilt.x, tilt.y, tilt.z), 2 / seconds);
    float spin = angle / (character->faces == FACES_HEADING ? walker->seconds : seconds);
    return vec3_along(righting, up, vec3_is_zero(goal) ? ground_spin : spin);
}

// Along the chord that the point will travel this tick, so that a rider does not spiral off a turntable.
static Vec3 velocity_of_ground(const Walker *walker, const Nearby *ground) {
    PhysicsBodyState state = physics_body_state(walker->world->physics, ground->body);
    const BodyProperties *properties = &world_body(walker->world, ground->body)->body->properties;
    if (!vec3_is_zero(properties->surface_velocity)) {
        Vec3 belt = quat_rotate(state.pose.rotation, properties->surface_velocity);
        state.velocity = vec3_add(state.velocity, vec3_across(belt, ground->normal));
    }
    float spin = vec3_length(state.angular_velocity);
    if (spin < 1e-6F) {
        return state.velocity;
    }
    Vec3 center = pose_apply(state.pose, properties->center_of_mass);
    Vec3 arm = vec3_sub(ground->point, center);
    Quat turn = quat_from_axis_angle(vec3_normalize(state.angular_velocity), spin * walker->seconds);
    return vec3_along(state.velocity, vec3_sub(quat_rotate(turn, arm), arm), 1 / walker->seconds);
}

static bool is_standing(const Walker *walker, const Footing *footing) {
    const Character *character = walker->character;
    if (!footing->ground) {
        return false;
    }
    Vec3 ground_velocity =
        character->is_grounded ? character->ground_velocity : velocity_of_ground(walker, footing->ground);
    Vec3 relative = vec3_sub(walker->velocity, ground_velocity);
    bool is_leaving = vec3_dot(relative, footing->ground->normal) > LEAVING_SPEED &&
                      vec3_dot(relative, character->up) > LEAVING_SPEED;
    if (!character->is_grounded) {
        return footing->drop < LANDING_GAP && !is_leaving;
    }
    // Its own stride takes it clear of the ground at every crest, and then it should follow the ground down.
    bool was_thrown =
        is_leaving && vec3_dot(walker->velocity, character->up) > character->rise + LEAVING_SPEED;
    return !was_thrown && footing->drop <= MAX(character->abilities.step_height, LANDING_GAP);
}

// How much of a level velocity would take it into something too steep to walk up, within this tick.
static Vec3 excess_into(const Walker *walker, const Nearby *nearby, Vec3 velocity) {
    Vec3 across = vec3_across(nearby->normal, walker->character->up);
    float squared = vec3_dot(across, across);
    float excess = -vec3_dot(velocity, across) - MAX(nearby->distance, 0) / walker->seconds;
    return nearby->is_gentle || excess <= 0 || squared < 0.01F ? vec3_make(0, 0, 0)
                                                               : vec3_scale(across, -excess / squared);
}

static bool is_blocked(const Walker *walker, const Footing *footing, Vec3 velocity, bool by_loose_only) {
    for (size_t i = 0; i < footing->nearby.count; i++) {
        const Nearby *nearby = &footing->nearby.items[i];
        if (!vec3_is_zero(excess_into(walker, nearby, velocity)) &&
            (!by_loose_only || nearby_is_loose(walker, nearby))) {
            return true;
        }
    }
    return false;
}

// Steep slopes count as upright walls here: with no friction, running at one would carry it up.
static Vec3 along_walls(const Walker *walker, const Footing *footing, Vec3 velocity) {
    for (size_t i = 0; i < footing->nearby.count; i++) {
        const Nearby *nearby = &footing->nearby.items[i];
        if (!nearby_is_loose(walker, nearby)) {
            velocity = vec3_sub(velocity, excess_into(walker, nearby, velocity));
        }
    }
    return velocity;
}

static Vec3 approach(Vec3 velocity, Vec3 goal, float most_change) {
    return vec3_add(velocity, vec3_limit(vec3_sub(goal, velocity), most_change));
}

// The least upward speed that keeps a level velocity clear of every slope that it can walk on.
static float climb_speed(const Walker *walker, const Footing *footing, Vec3 velocity) {
    float speed = footing->ground->is_gentle ? -INFINITY : 0;
    for (size_t i = 0; i < footing->nearby.count; i++) {
        const Nearby *nearby = &footing->nearby.items[i];
        if (nearby->is_gentle) {
            float slope = vec3_dot(nearby->normal, walker->character->up);
            float gap = MAX(0, nearby->distance / slope - footing->drop);
            speed = MAX(speed, -vec3_dot(velocity, nearby->normal) / slope - gap / walker->seconds);
        }
    }
    return speed;
}

static void shift(Walker *walker, float height) {
    walker->pose.position = vec3_along(walker->pose.position, walker->character->up, height);
    physics_set_pose(walker->world->physics, walker->body->id, walker->pose);
}

// Stands in for friction: turns its weight square on to the ground, and gives a loose ground the difference.
static void brace(const Walker *walker, const Nearby *ground) {
    Vec3 force = vec3_scale(vec3_sub(walker->character->up, ground->normal),
                            walker->body->properties.mass * walker->gravity);
    physics_apply_force(walker->world->physics, walker->body->id, force, vec3_make(0, 0, 0));
    if (nearby_is_loose(walker, ground)) {
        physics_apply_impulse(walker->world->physics, ground->body, vec3_scale(force, -walker->seconds),
                              &ground->point);
    }
}

static void stride(Walker *walker, const Footing *footing, Vec3 wish) {
    Character *character = walker->character;
    const Abilities *abilities = &character->abilities;
    Vec3 ground_velocity = velocity_of_ground(walker, footing->ground);
    // Against the ground's last velocity, so that a platform's changes of speed carry it without a slip.
    Vec3 before = vec3_across(
        vec3_sub(walker->velocity, character->is_grounded ? character->ground_velocity : ground_velocity),
        character->up);
    Vec3 velocity = approach(before, wish, abilities->acceleration * walker->seconds);

    float lift = is_blocked(walker, footing, velocity, false)
                     ? footing_step_height(walker, footing, vec3_scale(velocity, walker->seconds))
                     : 0;
    if (lift > 0) {
        shift(walker, lift);
    } else {
        if (is_blocked(walker, footing, wish, true)) {
            float pushing = abilities->strength / walker->body->properties.mass;
            velocity = approach(before, wish, MIN(abilities->acceleration, pushing) * walker->seconds);
        }
        velocity = along_walls(walker, footing, velocity);
        velocity = vec3_along(velocity, character->up, climb_speed(walker, footing, velocity));
        if (footing->drop > RESTING_GAP) {
            shift(walker, -footing->drop);
        }
        brace(walker, footing->ground);
    }
    character->ground_velocity = ground_velocity;
    walker->velocity = vec3_add(ground_velocity, velocity);
}

static void fly(Walker *walker, const Footing *footing, Vec3 wish) {
    const Character *character = walker->character;
    float change = character->abilities.air_acceleration * walker->seconds;
    if (character->rope_joint) {
        // Pumping a swing: weak enough against gravity that it hangs at 15 degrees, not out sideways.
        float pumping = MIN(change, 0.27F * walker->gravity * walker->seconds);
        walker->velocity = vec3_along(walker->velocity, vec3_normalize(wish), pumping);
    } else if (!vec3_is_zero(wish)) {
        Vec3 before = vec3_across(vec3_sub(walker->velocity, character->ground_velocity), character->up);
        walker->velocity = vec3_add(
            walker->velocity, along_walls(walker, footing, vec3_sub(approach(before, wish, change), before)));
    }
}

// A press is kept until it can be used, so one that comes just before landing is not lost.
static void jump(Walker *walker) {
    Character *character = walker->character;
    bool is_down = world_input_button(walker->world, character->player, "jump");
    character->jump_spent &= is_down;
    bool hangs = character->rope_joint != 0;
    if (!is_down || character->jump_spent || !(character->grace_ticks > 0 || hangs) ||
        character->abilities.jump_height == 0) {
        return;
    }
    float rise = vec3_dot(walker->velocity, character->up);
    float base = hangs ? MAX(rise, 0) : vec3_dot(character->ground_velocity, character->up);
    float speed = base + sqrtf(2 * walker->gravity * character->abilities.jump_height);
    walker->velocity = vec3_along(walker->velocity, character->up, MAX(0, speed - rise));
    character->jump_spent = true;
    character->is_grounded = false;
    character->grace_ticks = 0;
    if (hangs) {
        character_let_go(walker->world, character);
    }
}

// Returns how fast the ground turns about its up. A heading that it does not face is a fixed camera's, and
// stays.
static float turn_with_ground(const Walker *walker, const Nearby *ground) {
    Character *character = walker->character;
    float spin =
        vec3_dot(physics_body_state(walker->world->physics, ground->body).angular_velocity, character->up);
    if (character->faces == FACES_HEADING && spin != 0) {
        Quat turn = quat_from_axis_angle(character->up, spin * walker->seconds);
        character->heading = level(quat_rotate(turn, character->heading), character->up);
    }
    return spin;
}

void character_walk(World *world, Character *character) {
    const BodyState *state = world_body(world, character->body);
    const Shape *shape = state->body->shape;
    if (!body_suits_character(state->body)) {
        character->is_grounded = false;
        return;
    }
    Walker walker = {world,
                     character,
                     state->body,
                     state->pose,
                     state->velocity,
                     shape->radius,
                     shape->radius + shape->height / 2,
                     .seconds = 1.0F / (float)world->scene->settings.rate};
    orient(&walker);
    character_grab(&walker);

    Vec3 wish = wished_velocity(&walker);
    float margin =
        MAX(character->abilities.step_height, character->abilities.speed * walker.seconds) + LANDING_GAP;
    Footing footing = footing_find(&walker, margin);
    while (footing_give_way(&walker, &footing)) {
        ARRAY_FREE(&footing.nearby);
        footing = footing_find(&walker, margin);
    }
    bool stands = is_standing(&walker, &footing);
    float ground_spin = stands ? turn_with_ground(&walker, footing.ground) : 0;
    if (stands) {
        stride(&walker, &footing, wish);
        character->grace_ticks = 1 + (uint32_t)(GRACE_SECONDS / walker.seconds);
    } else {
        fly(&walker, &footing, wish);
        character->grace_ticks -= character->grace_ticks > 0;
    }
    ARRAY_FREE(&footing.nearby);
    character->is_grounded = stands;
    jump(&walker);
    character->rise = vec3_dot(walker.velocity, character->up);
    physics_set_velocity(world->physics, character->body, walker.velocity,
                         facing_spin(&walker, wish, ground_spin));
}
