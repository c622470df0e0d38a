// What can be said of bodies, joints and players. A NODE_ANY above each has chosen one body for each
// selector.
#include "sim/features/characters/characters.h"
#include "sim/features/rules/expression.h"

typedef struct Overlap {
    uint32_t wanted;
    bool is_found;
} Overlap;

static bool is_wanted(void *overlap, uint32_t body) {
    return body == ((const Overlap *)overlap)->wanted;
}

static void note_overlap(void *overlap, const Contact *contact) {
    (void)contact;
    ((Overlap *)overlap)->is_found = true;
}

static bool has_collider(const Body *body) {
    return body->shape && body->shape->collider;
}

// The physics makes no contacts where nothing can give way, as when a keyframed arm sweeps through a table.
static bool may_lack_contacts(const Body *a, const Body *b) {
    const BodyProperties *first = &a->properties;
    const BodyProperties *second = &b->properties;
    bool gives_way =
        (first->motion == MOTION_DYNAMIC && !a->robot) || (second->motion == MOTION_DYNAMIC && !b->robot);
    bool moves = first->motion != MOTION_STATIC || second->motion != MOTION_STATIC;
    return moves && !gives_way && has_collider(a) && has_collider(b) && !first->sensor && !second->sensor &&
           (!a->robot || a->robot != b->robot);
}

static bool shapes_overlap(const BodyState *solid, const BodyState *other, Scope *scope) {
    const Body *body = solid->body;
    Overlap overlap = {other->body->id};
    QueryFilter filter = {body->id, body->properties.groups, body->properties.collides_with,
                          .accept = is_wanted, .context = &overlap};
    if (collider_is_solid(body->shape->collider)) {
        physics_overlap(scope->world->physics, body->shape->collider, solid->pose, 0, &filter, note_overlap,
                        &overlap);
    }
    scope->work += QUERY_WORK;
    return overlap.is_found;
}

static bool touches(const Node *node, Scope *scope) {
    const BodyState *a = selector_body(node->subject, scope);
    const BodyState *b = selector_body(node->object, scope);
    if (a == b || world_touching(scope->world, a, b)) {
        return a != b;
    }
    if (!may_lack_contacts(a->body, b->body)) {
        return false;
    }
    return a->body->properties.motion != MOTION_STATIC && collider_is_solid(a->body->shape->collider)
               ? shapes_overlap(a, b, scope)
               : shapes_overlap(b, a, scope);
}

static bool is_within(Vec3 point, Bounds bounds) {
    return point.x >= bounds.min.x && point.x <= bounds.max.x && point.y >= bounds.min.y &&
           point.y <= bounds.max.y && point.z >= bounds.min.z && point.z <= bounds.max.z;
}

// A sensor knows what overlaps it. Anything else, such as an open bin, holds what is within its own box.
static bool is_in(const Node *node, Scope *scope) {
    const BodyState *thing = selector_body(node->subject, scope);
    const BodyState *holder = selector_body(node->object, scope);
    if (holder->body->properties.sensor) {
        return touches(node, scope);
    }
    return thing != holder && holder->body->shape &&
           is_within(pose_apply(pose_invert(holder->pose), thing->pose.position),
                     holder->body->shape->bounds);
}

static bool carries(const Node *node, Scope *scope) {
    return character_held_body(scope->world, selector_body(node->subject, scope)->body->id) ==
           selector_body(node->object, scope)->body->id;
}

static bool is_same(const Node *node, Scope *scope) {
    return selector_body(node->subject, scope) == selector_body(node->object, scope);
}

static bool exists(const Node *node, Scope *scope) {
    return selector_body(node->subject, scope) != NULL;
}

static bool is_asleep(const Node *node, Scope *scope) {
    return selector_body(node->subject, scope)->sleeping;
}

static bool is_awake(const Node *node, Scope *scope) {
    return !is_asleep(node, scope);
}

static bool is_grounded(const Node *node, Scope *scope) {
    return character_is_grounded(scope->world, selector_body(node->subject, scope)->body->id);
}

static bool is_broken(const Node *node, Scope *scope) {
    for (size_t i = 0; i < scope->world->joints.count; i++, scope->work++) {
        const JointState *state = &scope->world->joints.items[i];
        if (state->broken && selector_matches(node->subject, scope, state->joint->name)) {
            return true;
        }
    }
    return false;
}

static bool holds_button(const Node *node, Scope *scope) {
    return world_input_button(scope->world, node->subject->text, node->text);
}

#define ON(type) (1U << EVENT_##type)

// The first whose words match is taken, so the longer come first.
const Relation relation_table[] = {
    {"touches", OF_TWO_BODIES, touches, ON(TOUCH) | ON(ENTER)},
    {"enters", OF_TWO_BODIES, NULL, ON(ENTER)},
    {"leaves", OF_TWO_BODIES, NULL, ON(PART) | ON(EXIT)},
    {"exits", OF_TWO_BODIES, NULL, ON(EXIT)},
    {"crushes", OF_TWO_BODIES, NULL, ON(CRUSH)},
    {"in", OF_TWO_BODIES, is_in},
    {"carries", OF_TWO_BODIES, carries, .is_of_character = true},
    {"exists", OF_BODY, exists},
    {"sleeps", OF_BODY, NULL, ON(SLEEP)},
    {"wakes", OF_BODY, NULL, ON(WAKE)},
    {"breaks", OF_JOINT, NULL, ON(BREAK)},
    {"holds", OF_BUTTON, holds_button},
    {"presses", OF_BUTTON, NULL, .button_edge = 1},
    {"releases", OF_BUTTON, NULL, .button_edge = -1},
    {"is touching", OF_TWO_BODIES, touches},
    {"is in", OF_TWO_BODIES, is_in},
    {"is asleep", OF_BODY, is_asleep},
    {"is awake", OF_BODY, is_awake},
    {"is grounded", OF_BODY, is_grounded, .is_of_character = true},
    {"is broken", OF_JOINT, is_broken},
    {"is", OF_TWO_BODIES, is_same},
    {"signal", OF_SIGNAL, NULL, ON(SIGNAL)},
    {"timer", OF_SIGNAL, NULL, ON(SIGNAL)},
    {0},
};
