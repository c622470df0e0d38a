#include "sim/formats/template_json.h"

#include "sim/formats/body_json.h"
#include "sim/formats/joint_json.h"
#include "sim/formats/level_json.h"
#include "sim/formats/robot_json.h"

static const Field group_fields[] = {
    {"bodies", FIELD_LIST, offsetof(Template, bodies), .schema = &body_schema,
     .help = "Placed about the template's origin"},
    {"robots", FIELD_LIST, offsetof(Template, robots), .schema = &robot_schema, .help = "Likewise"},
    {"joints", FIELD_LIST, offsetof(Template, joints), .schema = &joint_schema,
     .help = "Between its own parts, the scene's bodies and the world"},
    {0},
};

const Schema template_group_schema = {"template_group", group_fields, sizeof(Template),
                                      .also = (const Schema *const[]){&level_schema, NULL}};

static bool read_template(JsonReader *reader, json_t *object, const char *name, Template *template) {
    if (json_object_get(object, "bodies") || json_object_get(object, "robots") || json_has(object, "file")) {
        if (!level_expand(reader, object) || !json_read(reader, &template_group_schema, object, template)) {
            return false;
        }
        template->is_group = true;
    } else {
        template->bodies = (List){arena_allocate(reader->arena, 1, sizeof(BodyDefinition)), 1};
        if (!json_read(reader, &body_schema, object, template->bodies.items)) {
            return false;
        }
    }
    template->name = arena_copy_text(reader->arena, name);
    return true;
}

bool templates_read(JsonReader *reader, const Field *field, json_t *object, void *target) {
    if (!scene_expect_named(reader, object, field->key)) {
        return false;
    }
    json_t *named = json_object_get(object, field->key);
    Template *templates = arena_allocate(reader->arena, json_object_size(named), sizeof *templates);
    *(List *)target = (List){templates, json_object_size(named)};
    const char *name;
    json_t *source;
    json_object_foreach(named, name, source) {
        if (!json_is_object(source)) {
            return json_fail(reader, named, name,
                             "expected a body, or an object with \"bodies\" and \"joints\"");
        }
        if (!read_template(reader, source, name, templates++)) {
            return false;
        }
    }
    return true;
}

static bool override_body(JsonReader *reader, json_t *overrides, BodyDefinition *body) {
    json_t *merged = json_copy(source_json(body->source));
    body_keys_update(merged, overrides);
    bool was_read = json_read(reader, &body_schema, merged, body);
    // Reading may have put pinned values in place of the overrides' own.
    json_object_update_existing(overrides, merged);
    json_decref(merged);
    return was_read;
}

const Template *template_override(JsonReader *reader, const Template *original, json_t *overrides) {
    if (json_object_size(overrides) == 0) {
        return original;
    }
    Template *template = arena_allocate(reader->arena, 1, sizeof *template);
    *template = *original;
    BodyDefinition *bodies = arena_allocate(reader->arena, original->bodies.count, sizeof *bodies);
    template->bodies.items = bodies;
    for (size_t i = 0; i < original->bodies.count; i++) {
        bodies[i] = ((const BodyDefinition *)original->bodies.items)[i];
        if (!override_body(reader, overrides, &bodies[i])) {
            return NULL;
        }
    }
    return template;
}
