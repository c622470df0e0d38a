#include "sim/world/plan.h"

#include "base/memory_reserve.h"
#include "sim/definitions/stage.h"
#include "sim/world/gears.h"

// Looking further for a suggestion would slow a tick in which a rule keeps naming a missing body.
enum {
    MOST_NAMES_OFFERED = 2000
};

// Marks a name that the world has and the plan has freed.
static const char freed;

void plan_start(Plan *plan, const Scene *scene, const World *world) {
    *plan = (Plan){
        .scene = scene,
        .world = world,
        .stage = world ? world->stage : scene->stage,
        .body_count = world ? world->bodies.count : 0,
        .next_body_id = world ? world->next_body_id : 1,
        .next_joint_id = world ? world->next_joint_id : 1,
    };
}

void plan_finish(Plan *plan) {
    map_free(&plan->bodies);
    map_free(&plan->robots);
    map_free(&plan->joints);
    map_free(&plan->added_bodies);
    map_free(&plan->added_joints);
    map_free(&plan->removed_ids);
    arena_free(&plan->arena);
}

static const void *look_up(const Map *planned, const Map *present, const char *name) {
    const void *found = map_get_text(planned, name);
    if (!found && present) {
        found = map_get_text(present, name);
    }
    return found == &freed ? NULL : found;
}

static bool is_removed(const Plan *plan, uint32_t id) {
    return map_get(&plan->removed_ids, &id, sizeof id) != NULL;
}

static int compare_ids(const void *a, const void *b) {
    uint32_t a_id = (*(const Body *const *)a)->id;
    uint32_t b_id = (*(const Body *const *)b)->id;
    return (a_id > b_id) - (a_id < b_id);
}

bool plan_each_body(const Plan *plan, bool (*visit)(const Body *body, void *context), void *context) {
    ARRAY(const Body *) added = {0};
    uint32_t first_new_id = plan->world ? plan->world->next_body_id : 1;
    size_t position = 0;
    for (const Body *body; (body = map_next(&plan->bodies, &position));) {
        if ((const void *)body != &freed && body->id >= first_new_id) {
            ARRAY_PUSH(&added, body);
        }
    }
    if (added.count > 0) {
        qsort((void *)added.items, added.count, sizeof(const Body *), compare_ids);
    }
    bool goes_on = true;
    BodyCursor cursor = {0};
    for (const BodyState *state;
         goes_on && plan->world && (state = body_table_next(&plan->world->bodies, &cursor));) {
        goes_on = is_removed(plan, state->body->id) ||
                  visit(plan_find_body(plan, state->body->name, NULL), context);
    }
    for (size_t i = 0; goes_on && i < added.count; i++) {
        goes_on = visit(added.items[i], context);
    }
    ARRAY_FREE(&added);
    return goes_on;
}

typedef struct NameSearch {
    Suggestion suggestion;
    bool wants_robots;
    size_t offered;
} NameSearch;

static bool offer_name(const Body *body, void *context) {
    NameSearch *search = context;
    const char *name = search->wants_robots ? body->robot_traits.name : body->name;
    if (name) {
        suggestion_offer(&search->suggestion, name);
    }
    return ++search->offered < MOST_NAMES_OFFERED;
}

static void fail_unknown(const Plan *plan, const char *name, bool is_robot, Error *error) {
    NameSearch search = {.suggestion.word = name, .wants_robots = is_robot};
    plan_each_body(plan, offer_name, &search);
    suggestion_fail(&search.suggestion, ERROR_INVALID, is_robot ? "robot" : "body", error);
}

const Body *plan_find_body(const Plan *plan, const char *name, Error *error) {
    const Body *body = look_up(&plan->bodies, plan->world ? &plan->world->bodies_by_name : NULL, name);
    if (body || !error) {
        return body;
    }
    const Body *base = plan_find_robot(plan, name, NULL);
    if (base) {
        error_set(error, ERROR_INVALID, "\"%s\" is a robot, not a body; its base link is \"%s\"", name,
                  base->name);
    } else {
        fail_unknown(plan, name, false, error);
    }
    return NULL;
}

const Body *plan_find_robot(const Plan *plan, const char *name, Error *error) {
    const Body *base = look_up(&plan->robots, plan->world ? &plan->world->robots_by_name : NULL, name);
    if (!base && error) {
        fail_unknown(plan, name, true, error);
    }
    return base;
}

const Joint *plan_find_joint(const Plan *plan, const char *name, Error *error) {
    const Joint *joint = look_up(&plan->joints, plan->world ? &plan->world->joints_by_name : NULL, name);
    if (joint && !is_removed(plan, joint->a) && !is_removed(plan, joint->b) &&
        plan_keeps_geared(plan, joint)) {
        return joint;
    }
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; error && plan->world && i < MIN(plan->world->joints.count, MOST_NAMES_OFFERED); i++) {
        const char *known = plan->world->joints.items[i].joint->name;
        if (!text_equal(known, name)) {
            suggestion_offer(&suggestion, known);
        }
    }
    suggestion_fail(&suggestion, ERROR_INVALID, "joint", error);
    return NULL;
}

static const Surface *find_surface(const Scene *scene, const char *name, Error *error) {
    const NamedSurface *surfaces = scene->surfaces.items;
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < scene->surfaces.count; i++) {
        if (text_equal(surfaces[i].name, name)) {
            return &surfaces[i].surface;
        }
        suggestion_offer(&suggestion, surfaces[i].name);
    }
    suggestion_fail(&suggestion, ERROR_INVALID, "surface", error);
    return NULL;
}

bool plan_update_draft(Plan *plan, Body *draft, const BodyDefinition *change, Error *error) {
    const Surface *surface =
        change->surface_name ? find_surface(plan->scene, change->surface_name, error) : NULL;
    if (change->surface_name && !surface) {
        return false;
    }
    body_properties_update(&draft->given, change, surface);
    if (change->shape) {
        draft->shape = change->shape;
    }
    if (change->tags.count > 0 || (change->given & BODY_TAGS)) {
        draft->tags = change->tags.items;
        draft->tag_count = change->tags.count;
    }
    return plan_update_contact(plan, draft, change, error);
}

const Body *plan_replace_body(Plan *plan, const Body *draft, Error *error) {
    bool has_sound_look = plan->build_stage || stage_check_look(plan->stage, draft->look, error);
    const Body *body = has_sound_look ? body_create(draft, error) : NULL;
    if (!body) {
        return NULL;
    }
    arena_defer(&plan->arena, body_release_any, body);
    map_put_text(&plan->bodies, body->name, body);
    if (body->robot_traits.name) {
        map_put_text(&plan->robots, body->robot_traits.name, body);
    }
    return body;
}

const Body *plan_add_draft(Plan *plan, Body draft, const BodyDefinition *definition, Error *error) {
    if (plan_find_body(plan, draft.name, NULL)) {
        error_set(error, ERROR_INVALID, "there is a body named \"%s\" already", draft.name);
        return NULL;
    }
    if ((int64_t)plan->body_count >= plan->scene->limits->world.bodies || plan->next_body_id == UINT32_MAX) {
        error_set(error, ERROR_LIMIT, "past the limit of %lld bodies in a world (--max-bodies)",
                  (long long)plan->scene->limits->world.bodies);
        return NULL;
    }
    if (!memory_check(error)) {
        return NULL;
    }
    draft.id = plan->next_body_id;
    draft.look = definition->look ? definition->look : look_plain();
    draft.given = body_defaults.properties;
    const Body *body =
        plan_update_draft(plan, &draft, definition, error) ? plan_replace_body(plan, &draft, error) : NULL;
    // A scene refers to its bodies by name alone, but for the base of a link.
    if (body && (plan->world || body->robot == body->id)) {
        map_put(&plan->added_bodies, &body->id, sizeof body->id, body);
    }
    plan->next_body_id++;
    plan->body_count++;
    return body;
}

// STEM_ID, or the next such name that is free: a saved scene keeps its names, but not its ids.
static char *plan_numbered_name(const Plan *plan, const char *stem, uint32_t id, bool is_joint) {
    for (uint64_t number = id;; number++) {
        char *name = text_format("%s_%llu", stem, (unsigned long long)number);
        if (is_joint ? !plan_find_joint(plan, name, NULL) : !plan_find_body(plan, name, NULL)) {
            return name;
        }
        free(name);
    }
}

static bool check_new_body(const BodyDefinition *body, Error *error) {
    return body_definition_check(body, error) &&
           (body->shape || (body->look && body->look->has_visuals) ||
            error_set(error, ERROR_INVALID, "a body needs a shape, unless it is only a visual"));
}

const Body *plan_add_body(Plan *plan, const BodyDefinition *definition, Error *error) {
    if (!definition->source && !check_new_body(definition, error)) {
        return NULL;
    }
    char *numbered = definition->name ? NULL : plan_numbered_name(plan, "body", plan->next_body_id, false);
    const Body *body =
        plan_add_draft(plan, (Body){.name = numbered ? numbered : definition->name}, definition, error);
    free(numbered);
    return body;
}

void world_add_body(World *world, const Body *body, const BodyDefinition *definition) {
    world_insert_body(world, body, definition->pose, definition->velocity, definition->angular_velocity);
}

const Joint *plan_add_joint_draft(Plan *plan, Joint draft, Error *error) {
    if (plan_find_joint(plan, draft.name, NULL)) {
        error_set(error, ERROR_INVALID, "there is a joint named \"%s\" already", draft.name);
        return NULL;
    }
    draft.id = plan->next_joint_id++;
    const Joint *joint = joint_create(&draft);
    arena_defer(&plan->arena, joint_release_any, joint);
    map_put_text(&plan->joints, joint->name, joint);
    map_put(&plan->added_joints, &joint->id, sizeof joint->id, joint);
    return joint;
}

// Gives one end of a joint both its body's name and its id.
static bool resolve_end(const Plan *plan, Reference *end, Error *error) {
    if (!reference_is_set(*end)) {
        return true;
    }
    const Body *body = plan_body(plan, *end, error);
    if (!body) {
        return false;
    }
    *end = (Reference){body->name, body->id};
    // A checkpoint names it, and the name of a copy's part can be longer than a document may hold.
    return scene_name_is_valid(body->name) || require_name("a joint's body", body->name, error);
}

const Joint *plan_add_joint(Plan *plan, const JointDefinition *definition, Error *error) {
    Joint draft = {.definition = *definition};
    if ((!definition->source && !joint_definition_check(definition, error)) ||
        (definition->physics.type == JOINT_GEAR && !plan_resolve_gear(plan, &draft.definition, error)) ||
        !resolve_end(plan, &draft.definition.a, error) || !resolve_end(plan, &draft.definition.b, error)) {
        return NULL;
    }
    draft.a = draft.definition.a.id;
    draft.b = draft.definition.b.id;
    if (draft.a == draft.b) {
        error_set(error, ERROR_INVALID, "a joint needs two different bodies, or a body and the world");
        return NULL;
    }
    char *name = definition->name ? text_copy(definition->name)
                                  : plan_numbered_name(plan, "joint", plan->next_joint_id, true);
    draft.name = name;
    const Joint *joint = plan_add_joint_draft(plan, draft, error);
    free(name);
    return joint;
}

static Pose pose_of(const World *world, uint32_t id) {
    return id ? physics_body_state(world->physics, id).pose : pose_identity();
}

void world_add_joint(World *world, const Joint *planned, const JointDefinition *definition) {
    Joint draft = {.id = planned->id, .name = planned->name, .a = planned->a, .b = planned->b};
    draft.definition = joint_with_frames(definition, pose_of(world, planned->a), pose_of(world, planned->b));
    draft.definition.a = planned->definition.a;
    draft.definition.b = planned->definition.b;
    const Joint *joint = joint_create(&draft);
    world_insert_joint(world, joint);
    joint_release(joint);
}

static void forget_body(Plan *plan, const Body *body) {
    map_put_text(&plan->bodies, body->name, &freed);
    map_put(&plan->removed_ids, &body->id, sizeof body->id, &freed);
    plan->body_count--;
}

void plan_remove_body(Plan *plan, const Body *body) {
    if (body->robot) {
        map_put_text(&plan->robots, body->robot_traits.name, &freed);
        // Its links have the ids that follow.
        for (const Body *link = body; link && link->robot == body->id;
             link = plan_body(plan, (Reference){.id = link->id + 1}, NULL)) {
            forget_body(plan, link);
        }
    } else {
        forget_body(plan, body);
    }
}

void plan_remove_joint(Plan *plan, const Joint *joint) {
    map_put_text(&plan->joints, joint->name, &freed);
}
