#include "sim/formats/scene_body.h"

#include "sim/formats/scene_keys.h"

static bool check_on_body(const Scene *scene, const Command *command, Error *error) {
    Suggestion suggestion = {.word =
                                 json_string_value(json_object_get(source_json(command->source), "body"))};
    const BodyDefinition *bodies = scene->bodies.items;
    for (size_t i = 0; i < scene->bodies.count; i++) {
        if (text_equal(bodies[i].name, suggestion.word)) {
            // The plan has no other bodies for contact rules to name. The scene's own plan checked those.
            BodyDefinition alone = bodies[i];
            alone.contact = (ContactRules){0};
            Plan plan;
            plan_start(&plan, scene, NULL);
            bool is_valid = plan_add_body(&plan, &alone, error) &&
                            command->type->check(&plan, command, &(Prepared){0}, error);
            plan_finish(&plan);
            return is_valid;
        }
    }
    for (size_t i = 0; i < scene->bodies.count; i++) {
        if (bodies[i].name) {
            suggestion_offer(&suggestion, bodies[i].name);
        }
    }
    return suggestion_fail(&suggestion, ERROR_INVALID, "body", error);
}

const List *scene_body_commands_read(JsonReader *reader, json_t *object, const char *key, const Scene *scene,
                                     const CommandFormat *format) {
    List *list = arena_allocate(reader->arena, 1, sizeof *list);
    json_t *given = json_object_get(object, key);
    if (given &&
        !json_read_field(reader, &(Field){key, FIELD_LIST, .schema = &format->schema}, object, list)) {
        return NULL;
    }
    for (size_t i = 0; i < list->count; i++) {
        Command *command = (Command *)((char *)list->items + i * format->schema.size);
        command->type = format->type;
        command->source = source_of_json(json_array_get(given, i));
        if (!check_on_body(scene, command, reader->error)) {
            json_blame(reader, json_array_get(given, i), "body");
            return NULL;
        }
    }
    return list;
}

void scene_body_commands_export(Snapshot *snapshot, const char *key, json_t *list) {
    scene_keys_publish(snapshot, key, json_array_size(list) > 0 ? json_incref(list) : json_null());
    json_decref(list);
}
