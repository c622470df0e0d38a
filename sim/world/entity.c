#include "sim/world/entity.h"

#include <string.h>

#include "sim/definitions/look.h"
#include "sim/world/body_facts.h"

// Of water, for a body that is called dynamic and given no mass.
static const float default_density = 1000;

static MassProperties distribute_mass(const BodyProperties *given, const Shape *shape) {
    MassProperties unit = shape ? shape->unit_mass : (MassProperties){.inertia_rotation.w = 1};
    float mass = given->mass > 0 ? given->mass : given->density * unit.mass;
    MassProperties result = {.mass = mass, .inertia_rotation.w = 1};
    if (unit.mass > 0 && mass > 0) {
        result = mass_properties_scale(unit, mass);
    }
    if (given->has_center_of_mass) {
        result.center = given->center_of_mass;
    }
    if (given->has_inertia) {
        result.inertia = given->inertia;
        result.inertia_rotation = given->inertia_rotation;
    }
    return result;
}

static bool check_can_move(const Body *body, MassProperties mass, Error *error) {
    const Shape *shape = body->shape;
    if (shape && shape->collider && !collider_is_solid(shape->collider) && !body->robot_traits.fixed) {
        return error_set(
            error, ERROR_INVALID,
            "\"%s\" cannot be dynamic with this %s shape, which is not made of convex solids; use a "
            "\"hull\", a \"compound\" or a mesh with \"decompose\": true, or make it \"kinematic\"",
            body->name, shape_type_name(shape->type));
    }
    if (!isfinite(mass.mass) || !vec3_is_finite(mass.inertia)) {
        return error_set(error, ERROR_INVALID,
                         "the mass or inertia of \"%s\" is too large for a 32-bit float", body->name);
    }
    float least = MIN(MIN(mass.inertia.x, mass.inertia.y), MIN(mass.inertia.z, mass.mass));
    return body->robot || least >= 1e-30F ||
           error_set(error, ERROR_INVALID,
                     "\"%s\" is dynamic, so its mass and its three moments of inertia must be more than 0",
                     body->name);
}

static bool work_out_properties(Body *body, Error *error) {
    BodyProperties *properties = &body->properties;
    *properties = body->given;
    if (body->robot) {
        properties->motion = body->robot_traits.fixed ? MOTION_STATIC : MOTION_DYNAMIC;
    } else if (properties->motion == MOTION_DYNAMIC && properties->mass == 0 && properties->density == 0) {
        properties->density = default_density;
    }
    MassProperties mass = {.inertia_rotation.w = 1};
    if (properties->motion == MOTION_DYNAMIC || body->robot) {
        mass = distribute_mass(properties, body->shape);
        if (!check_can_move(body, mass, error)) {
            return false;
        }
    }
    properties->mass = mass.mass;
    properties->center_of_mass = mass.center;
    properties->inertia = mass.inertia;
    properties->inertia_rotation = mass.inertia_rotation;
    return true;
}

static bool work_out_contact(Body *body, Error *error) {
    ContactRules rules = body->contact.rules;
    body->contact = (BodyGeoms){0};
    return contact_rules_are_empty(&rules) ||
           body_geoms_create(&body->contact, &rules, body->shape, &body->properties.surface, &body->arena,
                             error) ||
           error_prefix(error, "\"%s\"", body->name);
}

char *robot_part_name(const RobotTraits *robot, const char *part) {
    const char *prefix = robot->rig ? robot->rig->definition.prefix : NULL;
    return prefix ? text_format("%s%s", prefix, part) : text_format("%s/%s", robot->name, part);
}

static Hash hash_body(const Body *body) {
    Buffer bytes = {0};
    body_encode_facts(body, &bytes);
    Hash hash = hash_bytes(body->shape ? body->shape->hash : 0, bytes.data, bytes.size);
    buffer_free(&bytes);
    return hash + (body->robot_traits.rig ? body->robot_traits.rig->hash : 0);
}

static const char *place_text(char **room, const char *text) {
    const char *placed = *room;
    *room = stpcpy(*room, text) + 1;
    return placed;
}

// One allocation holds the body, its tags and all of its text.
static Body *copy_with_text(const Body *draft) {
    const char *robot_name = draft->robot_traits.name;
    size_t text_size = strlen(draft->name) + 1 + (robot_name ? strlen(robot_name) + 1 : 0);
    for (size_t i = 0; i < draft->tag_count; i++) {
        text_size += strlen(draft->tags[i]) + 1;
    }
    Body *body = memory_zeroed(1, sizeof(Body) + draft->tag_count * sizeof(char *) + text_size);
    const char **tags = (const char **)(body + 1);
    char *room = (char *)(tags + draft->tag_count);
    *body = body_draft(draft);
    body->name = place_text(&room, draft->name);
    body->robot_traits.name = robot_name ? place_text(&room, robot_name) : NULL;
    for (size_t i = 0; i < draft->tag_count; i++) {
        tags[i] = place_text(&room, draft->tags[i]);
    }
    body->tags = tags;
    return body;
}

Body body_draft(const Body *body) {
    Body draft = {0};
    memcpy(&draft, body, offsetof(Body, references));
    return draft;
}

const Body *body_create(const Body *draft, Error *error) {
    Body *body = copy_with_text(draft);
    if (!work_out_properties(body, error) || !work_out_contact(body, error)) {
        arena_free(&body->arena);
        free(body);
        return NULL;
    }
    shape_retain(body->shape);
    look_retain(body->look);
    rig_retain(body->robot_traits.rig);
    body->hash = hash_body(body);
    return body;
}

PhysicsBody body_physics(const Body *body) {
    const BodyProperties *properties = &body->properties;
    return (PhysicsBody){
        .collider = body->shape ? body->shape->collider : NULL,
        .motion = properties->motion,
        .mass = {properties->mass, properties->center_of_mass, properties->inertia,
                 properties->inertia_rotation},
        .friction = properties->surface.friction,
        .restitution = properties->surface.restitution,
        .rolling_friction = properties->surface.rolling_friction,
        .spinning_friction = properties->surface.spinning_friction,
        .linear_damping = properties->linear_damping,
        .angular_damping = properties->angular_damping,
        .group = properties->groups,
        .mask = properties->collides_with,
        .gravity_scale = properties->gravity_scale,
        .surface_velocity = properties->surface_velocity,
        .ccd = properties->ccd,
        .sensor = properties->sensor,
        .can_sleep = properties->can_sleep,
        .lock_rotation = properties->fixed_rotation,
        .geoms = body->contact.geoms,
        .geom_count = body->contact.rules.parts.count,
        .excluded = body->contact.excluded,
        .excluded_count = body->contact.rules.excluded.count,
    };
}

const Body *body_retain(const Body *body) {
    if (body) {
        refcount_retain(&body->references);
    }
    return body;
}

void body_release(const Body *body) {
    if (body && refcount_release(&body->references)) {
        shape_release(body->shape);
        look_release(body->look);
        rig_release(body->robot_traits.rig);
        arena_free(&((Body *)body)->arena);
        free((Body *)body);
    }
}

void body_release_any(const void *body) {
    body_release(body);
}

bool body_has_tag(const Body *body, const char *tag) {
    for (size_t i = 0; i < body->tag_count; i++) {
        if (text_equal(body->tags[i], tag)) {
            return true;
        }
    }
    return false;
}

const Joint *joint_create(const Joint *draft) {
    Joint *joint = NEW(Joint);
    *joint = (Joint){.id = draft->id,
                     .a = draft->a,
                     .b = draft->b,
                     .robot = draft->robot,
                     .definition = draft->definition};
    Arena *arena = &joint->arena;
    JointDefinition *definition = &joint->definition;
    joint->name = arena_copy_text(arena, draft->name);
    definition->name = joint->robot ? arena_copy_optional(arena, definition->name) : NULL;
    definition->a = (Reference){arena_copy_optional(arena, definition->a.name)};
    definition->b = (Reference){arena_copy_optional(arena, definition->b.name)};
    definition->mimic.joint = arena_copy_optional(arena, definition->mimic.joint);
    definition->geared[0] = arena_copy_optional(arena, definition->geared[0]);
    definition->geared[1] = arena_copy_optional(arena, definition->geared[1]);
    definition->source = NULL;

    PhysicsJoint physics = joint_as_physics(joint);
    joint->type = physics.type;
    joint->type_name =
        joint->robot ? link_joint_names[definition->link_type] : joint_kinds[physics.type].name;
    joint->frame_a = physics.frame_a;
    joint->frame_b = physics.frame_b;
    joint->has_limits = physics.limits.low <= physics.limits.high;
    joint->limits[0] = physics.limits.low;
    joint->limits[1] = physics.limits.high;
    // The physics hashes the rest.
    joint->hash = hash_string(joint->id, joint->name);
    return joint;
}

PhysicsJoint joint_as_physics(const Joint *joint) {
    PhysicsJoint physics = joint_physics(&joint->definition, joint->robot != 0);
    physics.a = joint->a;
    physics.b = joint->b;
    return physics;
}

bool joint_can_move(const Joint *joint) {
    return (joint_kinds[joint->type].options & JOINT_TAKES_MOTOR) &&
           joint->definition.link_type != URDF_FLOATING;
}

bool joint_takes_motor(const Joint *joint, MotorMode mode) {
    bool turns = joint->type == JOINT_BALL && !joint->robot;
    return mode == MOTOR_ROTATION ? turns : joint_can_move(joint) || (turns && mode == MOTOR_OFF);
}

const Joint *joint_retain(const Joint *joint) {
    if (joint) {
        refcount_retain(&joint->references);
    }
    return joint;
}

void joint_release(const Joint *joint) {
    if (joint && refcount_release(&joint->references)) {
        free(joint->stored_text);
        arena_free(&((Joint *)joint)->arena);
        free((Joint *)joint);
    }
}

void joint_release_any(const void *joint) {
    joint_release(joint);
}
