#include "sim/world/posed_world.h"

#include "sim/world/captured.h"
#include "sim/world/feature.h"

// Where the physics ends a touch.
static const float TOUCHING_GAP = 0.001F;

// The physics holds each body as a static one, even a robot's link, so that nothing rounds its pose.
static void stand_bodies(World *world, const Snapshot *stored) {
    world->bodies = body_table_copy(&stored->bodies);
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&stored->bodies, &cursor));) {
        const Body *body = state->body;
        PhysicsBody standing = body_physics(body);
        standing.motion = MOTION_STATIC;
        physics_add_body(world->physics, body->id, &standing, state->pose);
        map_put_text(&world->bodies_by_name, body->name, body);
        if (body->robot_traits.name) {
            map_put_text(&world->robots_by_name, body->robot_traits.name, body);
        }
        if (body->robot_traits.rig) {
            ARRAY_PUSH(&world->rigged, body->id);
        }
        world->next_body_id = body->id + 1;
    }
}

World *world_posed(const Snapshot *stored, const Event *events, size_t event_count) {
    World *world = world_create_empty(stored->scene, NULL);
    world->stored = snapshot_retain(stored);
    world->halt_reason = text_copy("another engine simulated this tick, so it can only be read");
    world->hash = stored->hash;
    world_load_head(world, stored);
    stand_bodies(world, stored);
    for (size_t i = 0; i < stored->joint_count; i++) {
        const Joint *joint = joint_retain(stored->joints[i].joint);
        ARRAY_PUSH(&world->joints, stored->joints[i]);
        map_put_text(&world->joints_by_name, joint->name, joint);
    }
    world_replace_events(world, events, event_count);
    features_create(world, true);
    return world;
}

// A capture may know only that a body moves, and not its mass, which leaves it kinematic.
static bool seeks_contacts(const Body *body, bool is_captured) {
    Motion motion = body->properties.motion;
    return (motion == MOTION_DYNAMIC || (is_captured && motion == MOTION_KINEMATIC)) &&
           !body->properties.sensor && shape_is_solid(body->shape);
}

typedef struct PairKey {
    uint32_t low, high;
} PairKey;

static PairKey pair_key(uint32_t a, uint32_t b) {
    return (PairKey){MIN(a, b), MAX(a, b)};
}

typedef struct ContactSearch {
    const World *world;
    bool is_captured;
    Map joined; // the pairs that a joint keeps from colliding
    const Body *body;
    ContactVisitor *visit;
    void *context;
} ContactSearch;

static bool may_meet(void *context, uint32_t id) {
    const ContactSearch *search = context;
    const Body *body = search->body, *other = world_body(search->world, id)->body;
    const BodyState *base = body->robot == other->robot ? world_body(search->world, body->robot) : NULL;
    PairKey key = pair_key(body->id, id);
    bool is_found_from_other = id < body->id && seeks_contacts(other, search->is_captured);
    return !is_found_from_other && !map_get(&search->joined, &key, sizeof key) &&
           (!base || base->body->robot_traits.self_collision);
}

static void pass_contact_on(void *context, const Contact *overlap) {
    ContactSearch *search = context;
    Contact contact = *overlap;
    PairKey key = pair_key(search->body->id, overlap->b);
    contact.a = key.low;
    contact.b = key.high;
    contact.normal = key.high == overlap->b ? overlap->normal : vec3_sub(vec3_make(0, 0, 0), overlap->normal);
    search->visit(search->context, &contact);
}

static int compare_pairs(const void *first, const void *second) {
    const Contact *x = first, *y = second;
    return x->a != y->a ? (x->a > y->a) - (x->a < y->a) : (x->b > y->b) - (x->b < y->b);
}

static QueryFilter filter_for(const Body *body) {
    return (QueryFilter){
        .ignore = body->id, .group = body->properties.groups, .mask = body->properties.collides_with};
}

static void visit_geometric_contacts(const World *world, ContactVisitor *visit, void *context) {
    ContactSearch search = {world, snapshot_is_captured(world->stored), .visit = visit, .context = context};
    for (size_t i = 0; i < world->joints.count; i++) {
        const Joint *joint = world->joints.items[i].joint;
        if (!world->joints.items[i].broken && (joint->robot || !joint_as_physics(joint).collide_connected)) {
            PairKey key = pair_key(joint->a, joint->b);
            map_put(&search.joined, &key, sizeof key, joint);
        }
    }
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&world->bodies, &cursor));) {
        search.body = state->body;
        if (seeks_contacts(state->body, search.is_captured) && state->body->properties.groups) {
            QueryFilter filter = filter_for(state->body);
            filter.accept = may_meet;
            filter.context = &search;
            physics_overlap(world->physics, state->body->shape->collider, state->pose, TOUCHING_GAP, &filter,
                            pass_contact_on, &search);
        }
    }
    map_free(&search.joined);
}

// Returns false if none were captured. They come from a file, so they may name any body.
static bool visit_captured_contacts(const Snapshot *stored, ContactVisitor *visit, void *context) {
    List captured = snapshot_find_data(stored, &captured_contacts_type);
    const CapturedContact *items = captured.items;
    for (size_t i = 0; i < captured.count; i++) {
        const CapturedContact *item = &items[i];
        if (body_table_find(&stored->bodies, item->a) && body_table_find(&stored->bodies, item->b) &&
            vec3_is_finite(item->point) && vec3_is_finite(item->normal)) {
            visit(context, &(Contact){.a = item->a,
                                      .b = item->b,
                                      .point = item->point,
                                      .normal = item->normal,
                                      .distance = item->distance,
                                      .impulse = item->impulse,
                                      .friction_impulse = item->friction_impulse});
        }
    }
    return snapshot_is_captured(stored) && !(snapshot_lacking_parts(stored) & CAPTURED_CONTACTS);
}

void posed_world_contacts(const World *world, ContactVisitor *visit, void *context) {
    if (!visit_captured_contacts(world->stored, visit, context)) {
        visit_geometric_contacts(world, visit, context);
    }
}

typedef struct Touch {
    PairKey pair;
    bool is_found;
} Touch;

static bool is_of_pair(void *touch, uint32_t id) {
    PairKey pair = ((const Touch *)touch)->pair;
    return id == pair.low || id == pair.high;
}

static void note_overlap(void *touch, const Contact *contact) {
    (void)contact;
    ((Touch *)touch)->is_found = true;
}

static void note_if_of_pair(void *touch, const Contact *contact) {
    ((Touch *)touch)->is_found |= is_of_pair(touch, contact->a) && is_of_pair(touch, contact->b);
}

bool posed_world_touching(const World *world, const BodyState *a, const BodyState *b) {
    Touch touch = {pair_key(a->body->id, b->body->id)};
    const BodyProperties *first = &a->body->properties, *second = &b->body->properties;
    bool has_sensor = first->sensor || second->sensor;
    if (!has_sensor && visit_captured_contacts(world->stored, note_if_of_pair, &touch)) {
        return touch.is_found;
    }
    const BodyState *solid = shape_is_solid(a->body->shape) ? a : b;
    if (shape_is_solid(solid->body->shape) &&
        (first->motion != MOTION_STATIC || second->motion != MOTION_STATIC)) {
        QueryFilter filter = filter_for(solid->body);
        filter.sensors = true;
        filter.accept = is_of_pair;
        filter.context = &touch;
        physics_overlap(world->physics, solid->body->shape->collider, solid->pose,
                        has_sensor ? 0 : TOUCHING_GAP, &filter, note_overlap, &touch);
    }
    return touch.is_found;
}

typedef ARRAY(Contact) ContactList;

static void gather_contact(void *contacts, const Contact *contact) {
    ARRAY_PUSH((ContactList *)contacts, *contact);
}

static const Snapshot *copy_with_contacts(const Snapshot *stored, ContactList contacts) {
    if (contacts.count > 0) {
        qsort(contacts.items, contacts.count, sizeof(Contact), compare_pairs);
    }
    Snapshot *snapshot = snapshot_copy(stored);
    free(snapshot->contacts);
    snapshot->has_contacts = true;
    snapshot->contacts = contacts.items;
    snapshot->contact_count = contacts.count;
    return snapshot;
}

const Snapshot *posed_world_snapshot(const World *world, unsigned flags) {
    if (!(flags & SNAPSHOT_CONTACTS)) {
        return snapshot_retain(world->stored);
    }
    ContactList contacts = {0};
    posed_world_contacts(world, gather_contact, &contacts);
    return copy_with_contacts(world->stored, contacts);
}

const Snapshot *snapshot_with_contacts(const Snapshot *stored) {
    ContactList contacts = {0};
    if (!visit_captured_contacts(stored, gather_contact, &contacts)) {
        World *world = world_posed(stored, NULL, 0);
        visit_geometric_contacts(world, gather_contact, &contacts);
        world_destroy(world);
    }
    return copy_with_contacts(stored, contacts);
}
