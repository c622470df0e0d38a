#include "sim/world/body_geoms.h"

enum {
    MOST_NAMED_BODIES = 4096
};

static void transfer_reference(Archive *archive, void *item) {
    Reference *body = item;
    int64_t id = body->id;
    archive_name(archive, "body", &body->name, true);
    archive_bits(archive, "id", &id);
    if (archive->in) {
        body->id = (uint32_t)id;
    }
}

static void transfer_material(Archive *archive, ContactMaterial *material) {
    archive_floats(archive, "friction", &material->friction, 1, FRICTION_OF_BODY, 1e3);
    archive_floats(archive, "spinning_friction", &material->spinning_friction, 1, FRICTION_OF_BODY, 1e3);
    archive_floats(archive, "rolling_friction", &material->rolling_friction, 1, FRICTION_OF_BODY, 1e3);
    archive_int(archive, "condim", &material->dimensions, 1, 6);
    archive_require(archive, material->dimensions != 2 && material->dimensions != 5,
                    "condim is 1, 3, 4 or 6");
    archive_floats(archive, "margin", &material->margin, 1, 0, 1e3);
    archive_softness(archive, &material->softness);
}

static void transfer_pair(Archive *archive, void *item) {
    PairDefinition *pair = item;
    transfer_reference(archive, &pair->body);
    archive_int(archive, "part", &pair->part, 0, BODY_MAX_GEOMS - 1);
    transfer_material(archive, &pair->material);
}

static void transfer_contact(Archive *archive, void *item) {
    ContactDefinition *contact = item;
    archive_bits(archive, "contype", &contact->type);
    archive_bits(archive, "conaffinity", &contact->affinity);
    archive_int(archive, "priority", &contact->priority, INT32_MIN, INT32_MAX);
    archive_amount(archive, "solmix", &contact->weight);
    transfer_material(archive, &contact->material);
    archive_list(archive, "pairs", &contact->pairs, sizeof(PairDefinition), MOST_NAMED_BODIES, transfer_pair);
}

bool contact_rules_transfer(Archive *archive, ContactRules *rules) {
    archive_require(archive, archive->in || rules->parts.count <= BODY_MAX_GEOMS,
                    "past the limit of 256 parts that differ in their contact");
    archive_list(archive, "contact", &rules->parts, sizeof(ContactDefinition), BODY_MAX_GEOMS,
                 transfer_contact);
    archive_list(archive, "exclude", &rules->excluded, sizeof(Reference), MOST_NAMED_BODIES,
                 transfer_reference);
    return archive_finish(archive);
}

bool contact_rules_are_empty(const ContactRules *rules) {
    return rules->parts.count == 0 && rules->excluded.count == 0;
}

static bool copy_rules(ContactRules *copy, const ContactRules *rules, Arena *arena, Error *error) {
    Buffer bytes = {0};
    bool is_valid = contact_rules_transfer(&(Archive){.out = &bytes, .error = error}, (ContactRules *)rules);
    Cursor kept = {memcpy(arena_allocate(arena, bytes.size, 1), bytes.data, bytes.size), bytes.size};
    buffer_free(&bytes);
    return is_valid && contact_rules_transfer(&(Archive){.in = &kept, .arena = arena, .error = error}, copy);
}

static ContactMaterial with_surface(ContactMaterial material, const Surface *surface) {
    material.friction = material.friction < 0 ? surface->friction : material.friction;
    material.spinning_friction =
        material.spinning_friction < 0 ? surface->spinning_friction : material.spinning_friction;
    material.rolling_friction =
        material.rolling_friction < 0 ? surface->rolling_friction : material.rolling_friction;
    return material;
}

static PhysicsGeom make_geom(const ContactDefinition *contact, const Surface *surface, Arena *arena) {
    GeomPair *pairs = arena_allocate(arena, contact->pairs.count, sizeof *pairs);
    for (size_t i = 0; i < contact->pairs.count; i++) {
        const PairDefinition *pair = (const PairDefinition *)contact->pairs.items + i;
        pairs[i] = (GeomPair){pair->body.id, (uint32_t)pair->part, with_surface(pair->material, surface)};
    }
    return (PhysicsGeom){.type = (uint32_t)contact->type,
                         .affinity = (uint32_t)contact->affinity,
                         .priority = contact->priority,
                         .weight = contact->weight,
                         .material = with_surface(contact->material, surface),
                         .pairs = pairs,
                         .pair_count = contact->pairs.count};
}

static void release_collider(const void *collider) {
    collider_release(collider);
}

static const Collider *collider_of_child(const Shape *shape, size_t index, Arena *arena, Error *error) {
    const ShapeChild *child = (const ShapeChild *)shape->children.items + index;
    const Collider *collider =
        collider_compound(&(ColliderChild){child->shape->collider, child->pose}, 1, error);
    arena_defer(arena, release_collider, collider);
    return collider;
}

bool body_geoms_create(BodyGeoms *made, const ContactRules *rules, const Shape *shape, const Surface *surface,
                       Arena *arena, Error *error) {
    size_t count = rules->parts.count;
    if (count > 0 && (!shape || !shape->collider || (count > 1 && count != shape->children.count))) {
        return error_set(error, ERROR_INVALID,
                         "\"contact\" needs a shape, and is one object or one for each child of a compound");
    }
    if (!copy_rules(&made->rules, rules, arena, error)) {
        return false;
    }
    made->geoms = arena_allocate(arena, count, sizeof *made->geoms);
    for (size_t i = 0; i < count; i++) {
        made->geoms[i] = make_geom((const ContactDefinition *)rules->parts.items + i, surface, arena);
        made->geoms[i].collider = count == 1 ? shape->collider : collider_of_child(shape, i, arena, error);
        if (!made->geoms[i].collider) {
            return false;
        }
    }
    made->excluded = arena_allocate(arena, rules->excluded.count, sizeof *made->excluded);
    for (size_t i = 0; i < rules->excluded.count; i++) {
        made->excluded[i] = ((const Reference *)rules->excluded.items)[i].id;
    }
    return true;
}
