#include "sim/world/robot_parts.h"

// The physics has a link for each joint but the parts, and only the last of a body's has the body.
typedef struct Resolver {
    const RobotParts *parts;
    PhysicsLink *links;
    size_t count;
    Map by_body, by_joint; // PhysicsLink by name
    Map unjoined;          // Body by name: those that can only be part bodies
    Arena *arena;
    Error *error;
} Resolver;

static PhysicsLink link_of_joint(const Joint *joint) {
    static const LinkJointType types[] = {
        [URDF_FIXED] = LINK_FIXED,         [URDF_REVOLUTE] = LINK_REVOLUTE, [URDF_CONTINUOUS] = LINK_REVOLUTE,
        [URDF_PRISMATIC] = LINK_PRISMATIC, [URDF_SPHERICAL] = LINK_BALL,    [URDF_FLOATING] = LINK_FREE};
    const JointDefinition *definition = &joint->definition;
    PhysicsLink link = physics_link_defaults();
    link.joint_id = joint->id;
    link.type = types[definition->link_type];
    link.origin = definition->origin;
    link.axis = vec3_normalize(definition->axis);
    link.anchor = definition->anchor;
    link.reference = definition->reference;
    link.limits = (JointLimits){joint->limits[0], joint->limits[1]};
    link.limit_margin = definition->limit_margin;
    link.limit_softness = definition->limit_softness;
    link.stiffness = definition->physics.stiffness;
    link.spring_position = definition->spring_position;
    link.damping = definition->physics.damping;
    link.friction = definition->physics.friction;
    link.friction_softness = definition->friction_softness;
    link.armature = definition->armature;
    link.effort_limit = definition->max_effort;
    link.velocity_limit = definition->max_velocity;
    link.actuator_range = definition->actuator_range;
    link.mimic_multiplier = definition->mimic.multiplier;
    link.mimic_offset = definition->mimic.offset;
    return link;
}

static bool add_part(Resolver *resolver, const Joint *joint, bool follows_another) {
    PhysicsLink *whole = &resolver->links[resolver->count - 1];
    int part = joint->definition.part - 1;
    bool is_there = whole->type == LINK_FREE || (whole->type == LINK_BALL && part >= PART_YAW);
    if (!follows_another || !is_there || whole->part_ids[part] != 0 ||
        joint->type != (part >= PART_YAW ? JOINT_HINGE : JOINT_SLIDER)) {
        return error_set(resolver->error, ERROR_INVALID,
                         "the part \"%s\" must follow a ball or free joint that has it, and be of its type",
                         joint->name);
    }
    whole->part_ids[part] = joint->id;
    return true;
}

static void give_body(Resolver *resolver, const Body *body) {
    PhysicsLink *link = &resolver->links[resolver->count - 1];
    link->body_id = body->id;
    link->body = body_physics(body);
    map_put_text(&resolver->by_body, body->name, link);
}

static bool check_link_count(const Resolver *resolver) {
    return resolver->count <= ROBOT_MAX_LINKS ||
           error_set(resolver->error, ERROR_LIMIT, "past the limit of %d links in a robot", ROBOT_MAX_LINKS);
}

static bool add_joint(Resolver *resolver, const Joint *joint, bool follows_another) {
    if (joint->definition.part) {
        return add_part(resolver, joint, follows_another);
    }
    const Body *parent = resolver->parts->links[joint->a - joint->robot];
    PhysicsLink *link = &resolver->links[resolver->count++];
    const PhysicsLink *above = follows_another ? link - 1 : map_get_text(&resolver->by_body, parent->name);
    *link = link_of_joint(joint);
    link->parent = (int)(above - resolver->links);
    link->origin = follows_another ? pose_identity() : link->origin;
    map_put_text(&resolver->by_joint, joint->name, link);
    return check_link_count(resolver);
}

static bool add_links(Resolver *resolver) {
    const RobotParts *parts = resolver->parts;
    resolver->links[resolver->count++] = physics_link_defaults();
    give_body(resolver, parts->links[0]);
    size_t next = 0;
    for (size_t i = 1; i < parts->link_count; i++) {
        const Body *body = parts->links[i];
        size_t first = next;
        for (; next < parts->joint_count && parts->joints[next]->b == body->id; next++) {
            const Joint *joint = parts->joints[next];
            if (joint->a < body->robot || joint->a >= joint->b || joint->a != parts->joints[first]->a ||
                !map_get_text(&resolver->by_body, parts->links[joint->a - body->robot]->name)) {
                break;
            }
            if (!add_joint(resolver, joint, next > first)) {
                return false;
            }
        }
        if (next == first) {
            map_put_text(&resolver->unjoined, body->name, body);
        } else {
            give_body(resolver, body);
        }
    }
    return next == parts->joint_count || error_set(resolver->error, ERROR_INVALID, "the joints make no tree");
}

// They come after all other links, whose indices therefore follow from the joints alone.
static bool add_part_bodies(Resolver *resolver) {
    const RobotParts *parts = resolver->parts;
    size_t expected = resolver->count + resolver->unjoined.count;
    int whole = 0;
    for (size_t i = 0; i < parts->joint_count; i++) {
        const Joint *joint = parts->joints[i];
        int part = joint->definition.part - 1;
        whole += part < 0;
        const Body *body = part < 0 ? NULL : map_get_text(&resolver->unjoined, joint->name);
        if (body) {
            PhysicsLink *link = &resolver->links[resolver->count++];
            *link = physics_link_defaults();
            link->parent = whole;
            link->part_ids[part] = joint->id;
            give_body(resolver, body);
        }
    }
    return (resolver->count == expected ||
            error_set(resolver->error, ERROR_INVALID, "a link has no joint")) &&
           check_link_count(resolver);
}

// These give an index, or -1 with the error set.
static int find_link(const Resolver *resolver, const Map *names, const char *thing, const char *name) {
    const PhysicsLink *link = map_get_text(names, name);
    if (!link) {
        error_set(resolver->error, ERROR_INVALID, "the robot has no %s named \"%s\"", thing, name);
    }
    return link ? (int)(link - resolver->links) : -1;
}

static int find_joint(const Resolver *resolver, const char *name, bool may_turn_freely) {
    int index = find_link(resolver, &resolver->by_joint, "joint", name);
    LinkJointType type = resolver->links[MAX(index, 0)].type;
    if (index >= 0 && (type == LINK_FIXED || (type >= LINK_BALL && !may_turn_freely))) {
        error_set(resolver->error, ERROR_INVALID, "the joint \"%s\" must be revolute or prismatic", name);
        return -1;
    }
    return index;
}

static int find_tendon(const Resolver *resolver, const char *name) {
    int index = rig_find_tendon(resolver->parts->links[0]->robot_traits.rig, name);
    if (index < 0) {
        error_set(resolver->error, ERROR_INVALID, "the robot has no tendon named \"%s\"", name);
    }
    return index;
}

static bool resolve_mimics(const Resolver *resolver) {
    const RobotParts *parts = resolver->parts;
    for (size_t i = 0; i < parts->joint_count; i++) {
        const Joint *joint = parts->joints[i];
        const char *followed = joint->definition.mimic.joint;
        if (!followed) {
            continue;
        }
        char *name = robot_part_name(&parts->links[0]->robot_traits, followed);
        int follower = find_joint(resolver, joint->name, false);
        int leader = follower < 0 ? -1 : find_joint(resolver, name, false);
        free(name);
        if (leader < 0) {
            return false;
        }
        resolver->links[follower].mimic = leader;
    }
    return true;
}

static bool resolve_step(const Resolver *resolver, const TendonStepDefinition *definition, TendonStep *step) {
    static const TendonStepType places[] = {TENDON_SITE, TENDON_SPHERE, TENDON_CYLINDER};
    *step = definition->physics;
    step->type = definition->joint        ? TENDON_JOINT
                 : definition->pulley > 0 ? TENDON_PULLEY
                                          : places[definition->wrap];
    step->factor = step->type == TENDON_PULLEY ? definition->pulley : step->factor;
    step->link = definition->joint  ? find_joint(resolver, definition->joint, false)
                 : definition->link ? find_link(resolver, &resolver->by_body, "link", definition->link)
                                    : LINK_WORLD;
    return step->link >= 0 || (!definition->joint && !definition->link);
}

static bool resolve_tendons(const Resolver *resolver, List list, PhysicsRobot *robot) {
    PhysicsTendon *tendons = arena_allocate(resolver->arena, list.count, sizeof *tendons);
    robot->tendons = tendons;
    robot->tendon_count = list.count;
    for (size_t i = 0; i < list.count; i++) {
        const TendonDefinition *definition = (const TendonDefinition *)list.items + i;
        TendonStep *steps = arena_allocate(resolver->arena, definition->path.count, sizeof *steps);
        tendons[i] = definition->physics;
        tendons[i].steps = steps;
        tendons[i].step_count = definition->path.count;
        for (size_t j = 0; j < definition->path.count; j++) {
            if (!resolve_step(resolver, (const TendonStepDefinition *)definition->path.items + j,
                              &steps[j])) {
                return error_prefix(resolver->error, "the tendon \"%s\"", definition->name);
            }
        }
    }
    return true;
}

static int find_coupled(const Resolver *resolver, bool is_tendon, const char *name) {
    return is_tendon ? find_tendon(resolver, name) : find_joint(resolver, name, false);
}

static bool resolve_couplings(const Resolver *resolver, List list, PhysicsRobot *robot) {
    PhysicsCoupling *couplings = arena_allocate(resolver->arena, list.count, sizeof *couplings);
    robot->couplings = couplings;
    robot->coupling_count = list.count;
    for (size_t i = 0; i < list.count; i++) {
        const CouplingDefinition *definition = (const CouplingDefinition *)list.items + i;
        PhysicsCoupling *coupling = &couplings[i];
        *coupling = definition->physics;
        coupling->of_tendons = definition->tendon != NULL;
        coupling->follower = find_coupled(resolver, coupling->of_tendons,
                                          coupling->of_tendons ? definition->tendon : definition->joint);
        coupling->leader =
            definition->leader ? find_coupled(resolver, coupling->of_tendons, definition->leader) : -1;
        if (coupling->follower < 0 || (definition->leader && coupling->leader < 0)) {
            return error_prefix(resolver->error, "couplings[%zu]", i);
        }
    }
    return true;
}

static bool resolve_actuators(const Resolver *resolver, List list, PhysicsRobot *robot) {
    PhysicsActuator *actuators = arena_allocate(resolver->arena, list.count, sizeof *actuators);
    robot->actuators = actuators;
    robot->actuator_count = list.count;
    for (size_t i = 0; i < list.count; i++) {
        const ActuatorDefinition *definition = (const ActuatorDefinition *)list.items + i;
        PhysicsActuator *actuator = &actuators[i];
        *actuator = definition->physics;
        if (definition->tendon) {
            actuator->transmission = TRANSMISSION_TENDON;
            actuator->target = find_tendon(resolver, definition->tendon);
        } else if (definition->link) {
            actuator->transmission = TRANSMISSION_SITE;
            actuator->target = find_link(resolver, &resolver->by_body, "link", definition->link);
        } else {
            actuator->transmission = TRANSMISSION_JOINT;
            actuator->target = definition->joint ? find_joint(resolver, definition->joint, true) : 0;
        }
        if (actuator->target < 0) {
            return error_prefix(resolver->error, "the actuator \"%s\"", definition->name);
        }
    }
    return true;
}

static bool resolve_rig(const Resolver *resolver, const RigDefinition *rig, PhysicsRobot *robot) {
    robot->base_meets_children = rig->base_meets_children;
    robot->parents_meet_children = rig->parents_meet_children;
    robot->integrator = rig->integrator;
    robot->fluid = rig->fluid;
    return resolve_tendons(resolver, rig->tendons, robot) &&
           resolve_couplings(resolver, rig->couplings, robot) &&
           resolve_actuators(resolver, rig->actuators, robot);
}

bool robot_parts_resolve(RobotParts *parts, Arena *arena, Error *error) {
    const RobotTraits *traits = &parts->links[0]->robot_traits;
    Resolver resolver = {parts, arena_allocate(arena, parts->joint_count + 1, sizeof(PhysicsLink)),
                         .arena = arena, .error = error};
    bool is_valid = add_links(&resolver) && add_part_bodies(&resolver) && resolve_mimics(&resolver);
    parts->physics = (PhysicsRobot){resolver.links, resolver.count, traits->fixed, traits->self_collision};
    is_valid =
        is_valid && (!traits->rig || resolve_rig(&resolver, &traits->rig->definition, &parts->physics));
    map_free(&resolver.by_body);
    map_free(&resolver.by_joint);
    map_free(&resolver.unjoined);
    return is_valid;
}
