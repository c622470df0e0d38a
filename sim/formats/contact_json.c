#include "sim/formats/contact_json.h"

#include "sim/formats/physics_fields.h"

// clang-format off
#define FRICTION_FIELD(key, at) \
    {#key, FIELD_FLOAT, (at) + offsetof(ContactMaterial, key), .range = BETWEEN(0, 1e3), .help = "In place of the body's"}
#define MATERIAL_FIELDS(at) \
    SOFTNESS_FIELDS((at) + offsetof(ContactMaterial, softness)), \
    {"margin", FIELD_FLOAT, (at) + offsetof(ContactMaterial, margin), .range = BETWEEN(0, 1e3), \
     .help = "The contact acts from this far apart (0)"}, \
    {"condim", FIELD_INT, (at) + offsetof(ContactMaterial, dimensions), .range = BETWEEN(1, 6), \
     .help = "1 has no friction, 3 resists sliding, 4 spinning too, and 6 also rolling (6)"}, \
    FRICTION_FIELD(friction, at), FRICTION_FIELD(spinning_friction, at), FRICTION_FIELD(rolling_friction, at)
// clang-format on

static bool finish_pair(JsonReader *reader, json_t *object, void *target) {
    return softness_finish(reader, object, &((PairDefinition *)target)->material.softness);
}

static const Field pair_fields[] = {
    NAME_FIELD("body", offsetof(PairDefinition, body.name), true,
               "One that was added earlier, or a link if this is none"),
    {"part", FIELD_INT, offsetof(PairDefinition, part), .range = BETWEEN(0, BODY_MAX_GEOMS - 1),
     .help = "The index in that body's `contact` (0)"},
    MATERIAL_FIELDS(offsetof(PairDefinition, material)),
    {0},
};

static const Schema pair_schema = {"contact_pair", pair_fields, sizeof(PairDefinition),
                                   .defaults = &(PairDefinition){.material = CONTACT_MATERIAL_DEFAULTS},
                                   .finish = finish_pair};

static bool finish_contact(JsonReader *reader, json_t *object, void *target) {
    return softness_finish(reader, object, &((ContactDefinition *)target)->material.softness);
}

static const Field contact_fields[] = {
    MATERIAL_FIELDS(offsetof(ContactDefinition, material)),
    {"contype", FIELD_INT64, offsetof(ContactDefinition, type), .range = BETWEEN(0, UINT32_MAX),
     .help = "Two parts meet if either's contype has a bit of the other's conaffinity (1)"},
    {"conaffinity", FIELD_INT64, offsetof(ContactDefinition, affinity), .range = BETWEEN(0, UINT32_MAX),
     .help = "See contype (1)"},
    {"priority", FIELD_INT, offsetof(ContactDefinition, priority),
     .help = "The higher of two gives the material (0)"},
    AMOUNT_FIELD("solmix", offsetof(ContactDefinition, weight),
                 "Its weight where two solrefs are averaged (1)"),
    {"pairs", FIELD_LIST, offsetof(ContactDefinition, pairs), .schema = &pair_schema,
     .help = "Parts that it meets whatever the rules, with a material of their own"},
    {0},
};

const Schema contact_schema = {"contact",
                               contact_fields,
                               sizeof(ContactDefinition),
                               .defaults = &(ContactDefinition)CONTACT_DEFAULTS,
                               .finish = finish_contact,
                               .help = "How a body, or a part of it, touches others"};

bool contact_read_field(JsonReader *reader, const Field *field, json_t *object, void *target) {
    json_t *value = json_object_get(object, field->key);
    if (!json_is_object(value)) {
        return json_read_field(reader, &(Field){field->key, FIELD_LIST, .schema = &contact_schema}, object,
                               target);
    }
    List *parts = target;
    *parts = (List){arena_allocate(reader->arena, 1, sizeof(ContactDefinition)), 1};
    return json_read(reader, &contact_schema, value, parts->items);
}

bool exclude_read_field(JsonReader *reader, const Field *field, json_t *object, void *target) {
    List names;
    if (!json_read_field(reader, &(Field){field->key, FIELD_STRINGS}, object, &names)) {
        return false;
    }
    Reference *bodies = arena_allocate(reader->arena, names.count, sizeof *bodies);
    for (size_t i = 0; i < names.count; i++) {
        bodies[i].name = ((const char *const *)names.items)[i];
    }
    *(List *)target = (List){bodies, names.count};
    return true;
}

json_t *contacts_to_json(List parts, const char *prefix) {
    return parts.count == 1 ? struct_to_json(&contact_schema, parts.items, prefix)
                            : structs_to_json(&contact_schema, parts, prefix);
}

json_t *exclusions_to_json(List excluded, const char *prefix) {
    json_t *names = json_array();
    for (size_t i = 0; i < excluded.count; i++) {
        json_array_append_new(
            names, json_string(name_without_prefix(((const Reference *)excluded.items)[i].name, prefix)));
    }
    return names;
}
