// Finds the bodies that a body's contact rules name.
#include "sim/world/plan.h"

// A saved scene has its links after its other bodies, whichever came first. It must be able to name the same.
static bool may_name(const Body *body, const Body *other) {
    return other->id < body->id || (other->robot && !body->robot);
}

// A link looks among its own robot's links first.
static bool resolve(Plan *plan, const Body *draft, Reference *other, Error *error) {
    if (!other->name) {
        return error_set(error, ERROR_INVALID, "contact rules refer to bodies by name");
    }
    const Body *base = draft->robot == draft->id ? draft
                       : draft->robot            ? plan_body(plan, (Reference){.id = draft->robot}, NULL)
                                                 : NULL;
    char *own_name = base ? robot_part_name(&base->robot_traits, other->name) : NULL;
    const Body *body = own_name ? plan_find_body(plan, own_name, NULL) : NULL;
    free(own_name);
    body = body ? body : plan_find_body(plan, other->name, NULL);
    if (!body || !may_name(draft, body)) {
        return error_set(error, ERROR_INVALID,
                         "\"%s\" can name only %sbodies that come before it, and \"%s\" is not one",
                         draft->name, draft->robot ? "" : "links, and ", other->name);
    }
    *other = (Reference){arena_copy_text(&plan->arena, body->name), body->id};
    return true;
}

static bool resolve_pairs(Plan *plan, const Body *draft, ContactDefinition *contact, Error *error) {
    contact->pairs = list_copy(&plan->arena, contact->pairs, sizeof(PairDefinition));
    for (size_t i = 0; i < contact->pairs.count; i++) {
        if (!resolve(plan, draft, &((PairDefinition *)contact->pairs.items)[i].body, error)) {
            return false;
        }
    }
    return true;
}

bool plan_update_contact(Plan *plan, Body *draft, const BodyDefinition *change, Error *error) {
    ContactRules *rules = &draft->contact.rules;
    bool is_valid = true;
    if (change->contact.parts.count > 0 || (change->given & BODY_CONTACT)) {
        rules->parts = list_copy(&plan->arena, change->contact.parts, sizeof(ContactDefinition));
        for (size_t i = 0; is_valid && i < rules->parts.count; i++) {
            is_valid = resolve_pairs(plan, draft, (ContactDefinition *)rules->parts.items + i, error);
        }
    }
    if (change->contact.excluded.count > 0 || (change->given & BODY_EXCLUDE)) {
        rules->excluded = list_copy(&plan->arena, change->contact.excluded, sizeof(Reference));
        for (size_t i = 0; is_valid && i < rules->excluded.count; i++) {
            is_valid = resolve(plan, draft, (Reference *)rules->excluded.items + i, error);
        }
    }
    return is_valid;
}
