// spawn, remove and set.
#include "sim/definitions/look.h"
#include "sim/world/command_type.h"
#include "sim/world/removal.h"

static bool check_spawn(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const SpawnCommand *spawn = (const SpawnCommand *)command;
    if (spawn->robot.links.count > 0) {
        prepared->other = plan_add_robot(plan, &spawn->robot, error);
        return prepared->other && plan_check_robot_sensors(plan, prepared->other, error);
    }
    prepared->body = plan_add_body(plan, &spawn->body, error);
    return prepared->body != NULL;
}

static void apply_spawn(World *world, const Command *command, const Prepared *prepared) {
    const SpawnCommand *spawn = (const SpawnCommand *)command;
    if (spawn->robot.links.count > 0) {
        world_add_robot(world, prepared->other, &spawn->robot);
    } else {
        world_add_body(world, prepared->body, &spawn->body);
    }
}

static bool check_remove(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const RemoveCommand *remove = (const RemoveCommand *)command;
    bool is_body = reference_is_set(remove->body);
    if (is_body == reference_is_set(remove->robot)) {
        return error_set(error, ERROR_INVALID, "give either \"body\" or \"robot\"");
    }
    prepared->body = is_body ? plan_body(plan, remove->body, error) : plan_robot(plan, remove->robot, error);
    if (!prepared->body) {
        return false;
    }
    if (is_body && prepared->body->robot) {
        return error_set(error, ERROR_INVALID, "\"%s\" is a link; remove its whole \"robot\"",
                         prepared->body->name);
    }
    plan_remove_body(plan, prepared->body);
    return true;
}

static void apply_remove(World *world, const Command *command, const Prepared *prepared) {
    (void)command;
    world_detach_body(world, prepared->body->id);
}

static const Look *look_of_change(const SetCommand *set) {
    return set->change.look ? set->change.look : look_plain();
}

static bool check_placing(const SetCommand *set, const Body *body, Error *error) {
    bool pushes = !vec3_is_zero(set->change.velocity) || !vec3_is_zero(set->change.angular_velocity);
    uint32_t keys = body_given_keys(&set->change);
    bool places = keys & (BODY_POSITION | BODY_ROTATION | BODY_VELOCITY | BODY_ANGULAR_VELOCITY);
    if (body->robot && body->robot != body->id && places) {
        return error_set(error, ERROR_INVALID,
                         "\"%s\" is a link, which its joints place; use set_joint, or set the base link",
                         body->name);
    }
    if (body->robot && (keys & BODY_MOTION)) {
        return error_set(error, ERROR_INVALID, "\"%s\" is a link, and takes no \"motion\"", body->name);
    }
    return !pushes || body->properties.motion != MOTION_STATIC ||
           error_set(
               error, ERROR_INVALID,
               "\"%s\" is static, so it takes no velocity; give it a \"mass\", or \"motion\": \"kinematic\"",
               body->name);
}

static bool check_set(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const SetCommand *set = (const SetCommand *)command;
    const Body *body = plan_body(plan, set->body, error);
    if (!body || (!set->change.source && !body_definition_check(&set->change, error))) {
        return false;
    }
    Body draft = body_draft(body);
    draft.look = look_merge(body->look, look_of_change(set), set->cleared_looks);
    arena_defer(&plan->arena, look_release_any, draft.look);
    if (!plan_update_draft(plan, &draft, &set->change, error)) {
        return false;
    }
    if (!draft.shape && !draft.robot && !draft.look->has_visuals) {
        return error_set(error, ERROR_INVALID, "\"%s\" has no shape, so it needs its \"visual\"", body->name);
    }
    prepared->body = plan_replace_body(plan, &draft, error);
    return prepared->body && check_placing(set, prepared->body, error);
}

static void apply_set(World *world, const Command *command, const Prepared *prepared) {
    const SetCommand *set = (const SetCommand *)command;
    const BodyDefinition *change = &set->change;
    uint32_t keys = body_given_keys(change);
    uint32_t id = prepared->body->id;
    world_replace_body(world, prepared->body);
    PhysicsBodyState now = physics_body_state(world->physics, id);
    if (keys & (BODY_POSITION | BODY_ROTATION)) {
        physics_set_pose(world->physics, id,
                         (Pose){keys & BODY_POSITION ? change->pose.position : now.pose.position,
                                keys & BODY_ROTATION ? change->pose.rotation : now.pose.rotation});
    }
    if (keys & (BODY_VELOCITY | BODY_ANGULAR_VELOCITY)) {
        physics_set_velocity(world->physics, id, keys & BODY_VELOCITY ? change->velocity : now.velocity,
                             keys & BODY_ANGULAR_VELOCITY ? change->angular_velocity : now.angular_velocity);
    }
    bool is_only_looks = !keys && (look_of_change(set)->parts || set->cleared_looks);
    if (!is_only_looks) {
        physics_wake(world->physics, id);
    }
}

const CommandType spawn_type = {"spawn", check_spawn, apply_spawn};
const CommandType remove_type = {"remove", check_remove, apply_remove};
const CommandType set_type = {"set", check_set, apply_set};
