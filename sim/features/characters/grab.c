// While "grab" is down, a character hangs from the nearest body tagged "rope", or carries the nearest loose
// one.
#include "sim/features/characters/character.h"
#include "sim/world/command_type.h"

#define CARRY_SECONDS 0.08F // the time constant with which a carried body closes on its place

typedef struct Search {
    const Walker *walker;
    Contact nearest;
} Search;

static bool is_rope(const Body *body) {
    return body_has_tag(body, "rope");
}

static Vec3 forward_of(const Walker *walker) {
    return quat_rotate(walker->pose.rotation, vec3_make(1, 0, 0));
}

static void consider(void *context, const Contact *contact) {
    Search *search = context;
    const Walker *walker = search->walker;
    const Body *body = world_body(walker->world, contact->b)->body;
    bool is_loose = body->properties.motion == MOTION_DYNAMIC && !body->robot && !body->properties.sensor;
    bool is_ahead = vec3_dot(contact->normal, forward_of(walker)) > 0.3F;
    if ((is_rope(body) || (is_loose && is_ahead)) && contact->distance < search->nearest.distance) {
        search->nearest = *contact;
    }
}

// Returns whether it now hangs.
static bool tie_on(const Walker *walker, const Body *rope, Vec3 point) {
    World *world = walker->world;
    AddJointCommand tie = {{&add_joint_type}, joint_defaults(JOINT_DISTANCE)};
    tie.joint.a.id = rope->id;
    tie.joint.b.id = walker->body->id;
    tie.joint.anchor = point;
    tie.joint.has_anchor = true;
    tie.joint.rope = true;
    tie.joint.physics.collide_connected = false;
    bool is_tied = commands_apply(world, (const Command *[]){&tie.command}, 1, NULL);
    walker->character->rope_joint = is_tied ? world->next_joint_id - 1 : 0;
    return is_tied;
}

static void take_hold(const Walker *walker) {
    Character *character = walker->character;
    Search search = {walker, {.distance = INFINITY}};
    QueryFilter filter = {.ignore = character->body, .sensors = true};
    physics_overlap(walker->world->physics, walker->body->shape->collider, walker->pose,
                    character->abilities.reach, &filter, consider, &search);
    const BodyState *found = search.nearest.b ? world_body(walker->world, search.nearest.b) : NULL;
    if (found && (!is_rope(found->body) || tie_on(walker, found->body, search.nearest.point))) {
        character->held = found->body->id;
        character->grab_spent = true;
    }
}

// Pulls with no more than its strength, so what is too heavy to lift is only dragged. Returns false if the
// body has been left behind.
static bool carry(const Walker *walker) {
    const Character *character = walker->character;
    const Body *load = world_body(walker->world, character->held)->body;
    if (load->properties.motion != MOTION_DYNAMIC || !load->shape) {
        return false;
    }
    PhysicsWorld *physics = walker->world->physics;
    PhysicsBodyState state = physics_body_state(physics, load->id);
    float extent = vec3_length(vec3_sub(load->shape->bounds.max, load->shape->bounds.min)) / 2;
    Vec3 place = vec3_along(walker->pose.position, forward_of(walker), walker->radius + extent);
    Vec3 way = vec3_sub(place, pose_apply(state.pose, load->properties.center_of_mass));
    if (vec3_length(way) > 2 * (walker->radius + extent + character->abilities.reach)) {
        return false;
    }
    float seconds = MAX(CARRY_SECONDS, walker->seconds);
    Vec3 change = vec3_sub(vec3_along(walker->velocity, way, 1 / seconds), state.velocity);
    Vec3 force =
        vec3_scale(vec3_along(vec3_scale(change, 1 / walker->seconds), character->up, walker->gravity),
                   load->properties.mass);
    physics_set_velocity(physics, load->id, state.velocity,
                         vec3_scale(state.angular_velocity, 1 - walker->seconds / seconds));
    physics_apply_force(physics, load->id, vec3_limit(force, character->abilities.strength),
                        vec3_make(0, 0, 0));
    return true;
}

// Returns false if the rope's joint or the load is lost.
static bool keep_hold(const Walker *walker) {
    uint32_t joint = walker->character->rope_joint;
    return joint ? world_joint(walker->world, joint) != NULL : carry(walker);
}

void character_let_go(World *world, Character *character) {
    if (character->rope_joint && world_joint(world, character->rope_joint)) {
        world_remove_joint(world, character->rope_joint);
    }
    character->held = character->rope_joint = 0;
}

void character_grab(Walker *walker) {
    Character *character = walker->character;
    bool is_down = world_input_button(walker->world, character->player, "grab");
    character->grab_spent &= is_down;
    if (is_down && !character->grab_spent) {
        take_hold(walker);
    }
    if (character->held && !(is_down && keep_hold(walker))) {
        character_let_go(walker->world, character);
    }
}
