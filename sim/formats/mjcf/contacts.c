// What geoms meet and how they touch: their own attributes, and the <contact> section.
#include "sim/formats/mjcf/sections.h"

json_t *mjcf_softness(const MjcfNode *node, const char *suffix) {
    MjcfDocument *document = &node->context->document;
    double reference[] = {0.02, 1};
    double impedance[] = {0.9, 0.95, 0.001, 0.5, 2};
    node_numbers(node, mjcf_format(document, "solref%s", suffix), reference, 1, 2);
    node_numbers(node, mjcf_format(document, "solimp%s", suffix), impedance, 1, 5);
    return json_pack("{s:o, s:o}", "solref", json_rounded_list(reference, 2), "solimp",
                     json_rounded_list(impedance, 5));
}

// `frictions` are against sliding, spinning and rolling.
static json_t *describe_material(const MjcfNode *node, const double frictions[3]) {
    json_t *keys = mjcf_softness(node, "");
    double dimensions = node_number(node, "condim", 3);
    if (dimensions != 1 && dimensions != 3 && dimensions != 4 && dimensions != 6) {
        node_fail(node, "condim must be 1, 3, 4 or 6");
    }
    json_object_set_new(keys, "condim", json_integer((json_int_t)dimensions));
    json_put_nonzero(keys, "margin", node_amount(node, "margin", 0));
    json_put_number(keys, "friction", frictions[0]);
    json_put_number(keys, "spinning_friction", frictions[1]);
    json_put_number(keys, "rolling_friction", frictions[2]);
    return keys;
}

static json_t *bits_of(const MjcfNode *node, const char *attribute) {
    return json_integer((uint32_t)(int64_t)node_number(node, attribute, 1));
}

static json_t *describe_contact(const MjcfNode *node) {
    double frictions[] = {1, 0.005, 0.0001};
    node_numbers(node, "friction", frictions, 1, 3);
    json_t *keys = describe_material(node, frictions);
    json_object_set_new(keys, "contype", bits_of(node, "contype"));
    json_object_set_new(keys, "conaffinity", bits_of(node, "conaffinity"));
    json_object_set_new(keys, "priority", json_integer((json_int_t)node_number(node, "priority", 0)));
    json_put_number(keys, "solmix", node_amount(node, "solmix", 1));
    return keys;
}

void mjcf_mark_pairs(MjcfModel *model) {
    for (const XmlElement *each = NULL;
         (each = mjcf_next_in_section(&model->context.document, "contact", each));) {
        MjcfNode node = mjcf_plain_node(&model->context, each);
        for (int end = 0; end < 2 && text_equal(each->tag, "pair"); end++) {
            MjcfGeom *geom = mjcf_follow(model, &node, end ? "geom2" : "geom1", "geom");
            if (geom) {
                geom->collides = geom->is_paired = true;
            }
        }
    }
}

// A body can name only those that a world adds before it.
static void put_pair(MjcfModel *model, const XmlElement *element) {
    MjcfNode node = mjcf_node(&model->context, element, " pair ", NULL);
    const MjcfGeom *a = mjcf_follow(model, &node, "geom1", "geom");
    const MjcfGeom *b = mjcf_follow(model, &node, "geom2", "geom");
    if (!a->carrier || !b->carrier) {
        mjcf_warn(&model->context.document, element, "this <pair> is left out, like a geom that it names");
    }
    if (!a->carrier || !b->carrier || a->carrier == b->carrier) {
        return;
    }
    const MjcfGeom *earlier = a->carrier->rank < b->carrier->rank ? a : b;
    const MjcfGeom *later = earlier == a ? b : a;
    double frictions[] = {1, 1, 0.005, 0.0001, 0.0001};
    node_numbers(&node, "friction", frictions, 1, 5);
    double dimensions = node_number(&node, "condim", 3);
    if ((dimensions >= 3 && frictions[0] != frictions[1]) ||
        (dimensions == 6 && frictions[3] != frictions[4])) {
        node_fail(
            &node,
            "friction that differs by direction is not supported; a <pair> takes two numbers for sliding, "
            "one for spinning and two for rolling, and these are %g %g %g %g %g",
            frictions[0], frictions[1], frictions[2], frictions[3], frictions[4]);
    }
    json_t *pair = describe_material(&node, (double[]){frictions[0], frictions[2], frictions[3]});
    json_put_text(pair, "body", earlier->carrier->name);
    json_object_set_new(pair, "part", json_integer((json_int_t)earlier->contact_index));
    json_put_item(json_array_get(json_object_get(later->carrier->keys, "contact"), later->contact_index),
                  "pairs", pair);
}

static void exclude(MjcfModel *model, const MjcfNode *node, const MjcfCarrier *a, const MjcfCarrier *b) {
    if (++model->exclusion_count > MJCF_MOST_ENTRIES) {
        node_fail(node, "past the limit of %d excluded pairs, where each geom of the world counts",
                  MJCF_MOST_ENTRIES);
    } else if (a && b && a != b && a->keys && b->keys) {
        json_put_item((a->rank > b->rank ? a : b)->keys, "exclude",
                      json_string((a->rank > b->rank ? b : a)->name));
    }
}

static void put_exclusion(MjcfModel *model, const XmlElement *element) {
    MjcfNode node = mjcf_plain_node(&model->context, element);
    const MjcfBody *a = mjcf_follow(model, &node, "body1", "body");
    const MjcfBody *b = mjcf_follow(model, &node, "body2", "body");
    if (a && b && a->index > 0 && b->index > 0) {
        exclude(model, &node, &a->carrier, &b->carrier);
    } else if (a && b) {
        for (const MjcfGeom *geom = model->bodies.items[0]->geoms; geom; geom = geom->next) {
            exclude(model, &node, geom->carrier, a->index > 0 ? &a->carrier : &b->carrier);
        }
    }
}

// The first geom's frictions become the body's, so that `set` changes those of all that are like it.
static void share_with_body(json_t *body, bool is_paired) {
    static const char *const frictions[] = {"friction", "spinning_friction", "rolling_friction"};
    json_t *contacts = json_object_get(body, "contact");
    json_t *first = json_array_get(contacts, 0);
    bool are_alike = !is_paired;
    for (size_t i = json_array_size(contacts); i-- > 0;) {
        are_alike &= json_equal(json_array_get(contacts, i), first);
    }
    for (size_t key = 0; key < COUNT_OF(frictions) && first; key++) {
        json_object_set(body, frictions[key], json_object_get(first, frictions[key]));
        for (size_t i = 0; i < json_array_size(contacts); i++) {
            json_t *contact = json_array_get(contacts, i);
            if (json_equal(json_object_get(contact, frictions[key]), json_object_get(body, frictions[key]))) {
                json_object_del(contact, frictions[key]);
            }
        }
    }
    if (first && are_alike) {
        json_object_set(body, "contact", first);
    }
}

static void finish_body(const MjcfModel *model, const MjcfBody *body) {
    bool is_enabled = mjcf_is_enabled(model, "contact") && mjcf_is_enabled(model, "constraint");
    bool is_paired = false;
    for (const MjcfGeom *geom = body->geoms; geom && geom->carrier; geom = geom->next) {
        is_paired |= geom->is_paired;
        if (geom->next && geom->next->carrier == geom->carrier) {
            continue;
        }
        share_with_body(geom->carrier->keys, is_paired);
        if (!is_enabled) {
            json_object_del(geom->carrier->keys, "contact");
            json_object_set_new(geom->carrier->keys, "collides_with", json_array());
        }
    }
}

void mjcf_put_contacts(MjcfModel *model) {
    MjcfDocument *document = &model->context.document;
    for (size_t i = 0; i < model->bodies.count; i++) {
        for (const MjcfGeom *geom = model->bodies.items[i]->geoms; geom; geom = geom->next) {
            if (geom->collides && geom->carrier) {
                json_put_item(geom->carrier->keys, "contact", describe_contact(&geom->frame.node));
            }
        }
    }
    for (const XmlElement *each = NULL;
         !document->failed && (each = mjcf_next_in_section(document, "contact", each));) {
        (text_equal(each->tag, "pair") ? put_pair : put_exclusion)(model, each);
    }
    for (size_t i = 0; i < model->bodies.count; i++) {
        finish_body(model, model->bodies.items[i]);
    }
}
