#include "replay/minimize/parts.h"

#include <string.h>

#include "sim/formats/scene_export.h"

static const char *const list_keys[PART_KIND_COUNT] = {"bodies", "joints", "robots", "commands"};

static const char *member_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

// A command's subject is an object where it makes one, and a name where it acts on one.
static const char *const subject_keys[] = {"body", "joint", "robot"};

static void add_part(Parts *parts, PartKind kind, const json_t *source, int64_t tick) {
    Part part = {.kind = kind, .json = json_deep_copy(source), .tick = tick};
    part.name = kind == PART_COMMAND ? NULL : member_text(part.json, "name");
    for (size_t i = 0; kind == PART_COMMAND && !part.name && i < COUNT_OF(subject_keys); i++) {
        part.name = member_text(json_object_get(part.json, subject_keys[i]), "name");
    }
    json_object_del(part.json, "tick");
    bool gives_name = part.name || json_has(part.json, "name") || json_has(part.json, "template") ||
                      json_has(part.json, "tags") || json_is_object(json_object_get(part.json, "body"));
    part.is_plain = kind == PART_COMMAND && !part.name && !(gives_name && json_has(parts->rest, "rules"));
    ARRAY_PUSH(&parts->list, part);
}

static void add_things(Parts *parts, PartKind kind) {
    const json_t *list = json_object_get(parts->rest, list_keys[kind]);
    for (size_t i = 0; i < json_array_size(list); i++) {
        add_part(parts, kind, json_array_get(list, i), 0);
    }
}

// What has no name is called after its id, which would change when others go. A scene's bodies come before
// its robots' links, and its joints after its robots'.
static json_t *copy_with_names(const Snapshot *snapshot) {
    json_t *tree = json_deep_copy(source_json(snapshot->scene->source));
    const json_t *bodies = json_object_get(tree, "bodies"), *joints = json_object_get(tree, "joints");
    for (size_t i = 0; i < json_array_size(bodies); i++) {
        const BodyState *state = body_table_find(&snapshot->bodies, (uint32_t)i + 1);
        json_object_set_new(json_array_get(bodies, i), "name", json_string(state->body->name));
    }
    size_t first_joint = snapshot->joint_count - json_array_size(joints);
    for (size_t i = 0; i < json_array_size(joints); i++) {
        json_object_set_new(json_array_get(joints, i), "name",
                            json_string(snapshot->joints[first_joint + i].joint->name));
    }
    return tree;
}

// The scene as it was written if that lists everything, or else with each placed copy written out.
static json_t *flatten(const Scene *scene) {
    World *world = world_create(scene, NULL);
    const Snapshot *snapshot = world_snapshot(world, SNAPSHOT_SCENE_KEYS);
    json_t *tree = json_object_get(source_json(scene->source), "place") ? export_scene(snapshot)
                                                                        : copy_with_names(snapshot);
    snapshot_release(snapshot);
    world_destroy(world);
    return tree;
}

static size_t add_scene_commands(Parts *parts, const Scene *scene, size_t next, int64_t before_tick) {
    const Command *const *commands = scene->commands.items;
    for (; next < scene->commands.count && commands[next]->tick < before_tick; next++) {
        add_part(parts, PART_COMMAND, source_json(commands[next]->source), commands[next]->tick);
    }
    return next;
}

static bool add_commands(Parts *parts, const RunSource *source, int64_t ticks, Error *error) {
    BatchList batches = {0};
    bool is_read =
        !source->history || history_batches(source->history, source->run.run, 0, ticks - 1, &batches, error);
    size_t next = 0;
    for (size_t i = 0; i < batches.count; i++) {
        const StampedBatch *stamped = &batches.items[i];
        next = add_scene_commands(parts, source->scene, next, stamped->tick);
        for (size_t j = 0; j < json_array_size(stamped->batch->source); j++) {
            add_part(parts, PART_COMMAND, json_array_get(stamped->batch->source, j), stamped->tick);
        }
    }
    add_scene_commands(parts, source->scene, next, ticks);
    batch_list_free(&batches);
    return is_read;
}

// Commands of these kinds replace the one before that has the same subject.
static const struct {
    const char *op, *subject_key;
} held_commands[] = {
    {"motor", "joint"}, {"input", "player"}, {"control", ""}, {"gravity", ""}, {"set_variable", "name"}};

static void number_controls(Parts *parts) {
    Map numbers = {0};
    for (size_t i = 0; i < parts->list.count; i++) {
        Part *part = &parts->list.items[i];
        for (size_t kind = 0; part->kind == PART_COMMAND && kind < COUNT_OF(held_commands); kind++) {
            if (text_equal(member_text(part->json, "op"), held_commands[kind].op)) {
                char *key = text_format("%zu %s", kind,
                                        json_member_text(part->json, held_commands[kind].subject_key));
                if (!map_get_text(&numbers, key)) {
                    map_put_text(&numbers, key, (const void *)++parts->control_count);
                }
                part->control = (size_t)map_get_text(&numbers, key);
                free(key);
            }
        }
    }
    map_free(&numbers);
}

bool parts_read(Parts *parts, const RunSource *source, int64_t ticks, Error *error) {
    *parts = (Parts){.rest = flatten(source->scene)};
    add_things(parts, PART_BODY);
    add_things(parts, PART_ROBOT);
    add_things(parts, PART_JOINT);
    for (int kind = 0; kind < PART_KIND_COUNT; kind++) {
        json_object_del(parts->rest, list_keys[kind]);
    }
    json_object_del(parts->rest, "test");
    bool is_read = add_commands(parts, source, ticks, error);
    number_controls(parts);
    parts->is_dropped = NEW_ARRAY(bool, parts->list.count);
    return is_read;
}

void parts_free(Parts *parts) {
    for (size_t i = 0; i < parts->list.count; i++) {
        json_decref(parts->list.items[i].json);
    }
    ARRAY_FREE(&parts->list);
    free(parts->is_dropped);
    json_decref(parts->rest);
}

// Bodies and joints have names apart.
static Map *names_for(Map gone[2], const char *key) {
    return &gone[text_equal(key, "joint")];
}

static bool is_gone(Map gone[2], const char *key, const char *name) {
    const char *slash = name ? strchr(name, '/') : NULL;
    return name && (map_get(names_for(gone, key), name, strlen(name)) ||
                    (slash && map_get(names_for(gone, "robot"), name, (size_t)(slash - name))));
}

static bool names_something_gone(Map gone[2], const json_t *object) {
    static const char *const keys[] = {"body", "joint", "robot", "a", "b"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *value = json_object_get(object, keys[i]);
        if (json_is_object(value) ? names_something_gone(gone, value)
                                  : is_gone(gone, keys[i], json_string_value(value))) {
            return true;
        }
    }
    return false;
}

static bool drops_a_name(const Parts *parts, const bool *was_dropped) {
    for (size_t i = 0; i < parts->list.count; i++) {
        if (parts->is_dropped[i] && !was_dropped[i] && parts->list.items[i].name) {
            return true;
        }
    }
    return false;
}

void parts_drop_dependents(Parts *parts, const bool *was_dropped) {
    if (!drops_a_name(parts, was_dropped)) {
        return;
    }
    Map gone[2] = {0};
    for (size_t i = 0; i < parts->list.count; i++) {
        const Part *part = &parts->list.items[i];
        if (part->kind == PART_JOINT || part->kind == PART_COMMAND) {
            parts->is_dropped[i] = parts->is_dropped[i] || names_something_gone(gone, part->json);
        }
        bool is_joint = part->kind == PART_JOINT || json_object_get(part->json, "joint");
        Map *names = names_for(gone, is_joint ? "joint" : "body");
        if (part->name && parts->is_dropped[i]) {
            map_put(names, part->name, strlen(part->name), part);
        } else if (part->name) {
            map_remove(names, part->name, strlen(part->name));
        }
    }
    map_free(&gone[0]);
    map_free(&gone[1]);
}

size_t parts_count(const Parts *parts, PartKind kind) {
    size_t count = 0;
    for (size_t i = 0; i < parts->list.count; i++) {
        count += parts->list.items[i].kind == kind && !parts->is_dropped[i];
    }
    return count;
}

json_t *parts_assemble(const Parts *parts) {
    json_t *scene = json_copy(parts->rest);
    for (size_t i = 0; i < parts->list.count; i++) {
        const Part *part = &parts->list.items[i];
        if (parts->is_dropped[i]) {
            continue;
        }
        const char *key = list_keys[part->kind];
        if (!json_object_get(scene, key)) {
            json_object_set_new(scene, key, json_array());
        }
        json_t *item = json_object();
        if (part->kind == PART_COMMAND) {
            json_object_set_new(item, "tick", json_integer(part->tick - parts->advance));
        }
        json_object_update(item, part->json);
        json_array_append_new(json_object_get(scene, key), item);
    }
    return scene;
}

static bool part_makes(const Part *part, const char *pattern) {
    if (!part->name) {
        return false;
    }
    bool is_robot = part->kind == PART_ROBOT || json_is_object(json_object_get(part->json, "robot"));
    return text_matches(part->name, pattern) ||
           (is_robot && text_starts_with(pattern, part->name) && pattern[strlen(part->name)] == '/');
}

void parts_keep(Parts *parts, const TextList *patterns) {
    for (size_t i = 0; i < parts->list.count; i++) {
        for (size_t j = 0; j < patterns->count; j++) {
            parts->list.items[i].is_kept |= part_makes(&parts->list.items[i], patterns->items[j]);
        }
    }
}
