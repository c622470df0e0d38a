#include "replay/diff/changes.h"

#include "replay/diff/tree_diff.h"
#include "replay/history_private.h"

// Takes `command`.
static void append_stamped(json_t *commands, json_t *command, int64_t tick) {
    json_object_set_new(command, "tick", json_integer(tick));
    json_array_append_new(commands, command);
}

static size_t append_scene_commands(json_t *commands, const Scene *scene, size_t next, int64_t before_tick) {
    const Command *const *scheduled = scene->commands.items;
    for (; next < scene->commands.count && scheduled[next]->tick < before_tick; next++) {
        append_stamped(commands, json_copy(source_json(scheduled[next]->source)), scheduled[next]->tick);
    }
    return next;
}

// The external ones and the scene's, in the order that they apply.
static bool read_commands(RunRef run, const Scene *scene, int64_t before_tick, json_t *commands,
                          Error *error) {
    BatchTextList external = {0};
    bool is_read = history_batch_texts(run.history, run.run, 0, before_tick - 1, &external, error);
    size_t next = 0;
    for (size_t i = 0; i < external.count; i++) {
        next = append_scene_commands(commands, scene, next, external.items[i].tick);
        json_t *batch = json_loads(external.items[i].json, 0, NULL);
        for (size_t j = 0; j < json_array_size(batch) && json_is_object(json_array_get(batch, j)); j++) {
            append_stamped(commands, json_incref(json_array_get(batch, j)), external.items[i].tick);
        }
        json_decref(batch);
    }
    append_scene_commands(commands, scene, next, before_tick);
    batch_text_list_free(&external);
    return is_read;
}

static json_t *limits_json(const Limits *limits) {
    json_t *object = json_object();
    for (const LimitKind *kind = limit_kinds; kind->flag; kind++) {
        if (kind->stored_name) {
            json_object_set_new(object, kind->flag, json_integer(limit_get(limits, kind)));
        }
    }
    return object;
}

static void compare_inputs(TreeDiff *diff, const Scene *const scenes[2], json_t *const commands[2]) {
    Changes *changes = diff->changes;
    json_t *const sources[2] = {json_keep(&changes->arena, source_json(scenes[0]->source)),
                                json_keep(&changes->arena, source_json(scenes[1]->source))};
    diff->kind = "limit";
    changes->limits = diff_values(diff, json_adopt(&changes->arena, limits_json(scenes[0]->limits)),
                                  json_adopt(&changes->arena, limits_json(scenes[1]->limits)));
    diff->kind = "scene";
    diff_find_renames(diff, sources);
    changes->scene = diff_values(diff, sources[0], sources[1]);
    changes->commands = diff_commands(diff, commands);
    buffer_free(&diff->path);
    map_free(&diff->renames);
}

bool changes_find(const RunRef runs[2], int64_t before_tick, bool with_looks, Changes *changes,
                  Error *error) {
    *changes =
        (Changes){.library = asset_library_create(asset_library_limits(history_library(runs[0].history)))};
    const Scene *scenes[2] = {0};
    json_t *commands[2];
    bool is_read = true;
    for (int side = 0; is_read && side < 2; side++) {
        if (runs[side].history != changes->stores[0]) {
            changes->stores[side] = runs[side].history;
            asset_library_add_store(changes->library, history_fetch_asset, runs[side].history);
        }
        scenes[side] = history_scene(runs[side].history, runs[side].run, error);
        commands[side] = json_adopt(&changes->arena, json_array());
        is_read = scenes[side] && read_commands(runs[side], scenes[side], before_tick, commands[side], error);
    }
    if (is_read) {
        compare_inputs(&(TreeDiff){changes, with_looks, .tick = -1}, scenes, commands);
    }
    scene_release(scenes[0]);
    scene_release(scenes[1]);
    return is_read;
}

void changes_free(Changes *changes) {
    for (int side = 0; side < 2; side++) {
        if (changes->stores[side]) {
            asset_library_remove_store(changes->library, changes->stores[side]);
        }
    }
    asset_library_destroy(changes->library);
    ARRAY_FREE(&changes->list);
    arena_free(&changes->arena);
    *changes = (Changes){0};
}

static AssetLibrary *mix_limits(const Changes *changes, Selection selection) {
    json_t *values = blend_mix(changes->limits, selection);
    Limits limits = default_limits;
    for (const LimitKind *kind = limit_kinds; kind->flag; kind++) {
        if (kind->stored_name) {
            limit_set(&limits, kind, json_integer_value(json_object_get(values, kind->flag)));
        }
    }
    json_decref(values);
    return asset_library_with_limits(changes->library, &limits.world);
}

const Scene *changes_mix(const Changes *changes, Selection selection) {
    json_t *tree = blend_mix(changes->scene, selection), *ticks = blend_mix(changes->commands, selection);
    json_t *commands = json_array();
    for (size_t i = 0; i < json_array_size(ticks); i++) {
        json_array_extend(commands, json_array_get(ticks, i));
    }
    json_object_set_new(tree, "commands", commands);
    Error ignored;
    const Scene *scene = scene_from_tree(tree, mix_limits(changes, selection), &ignored);
    json_decref(ticks);
    json_decref(tree);
    return scene;
}
