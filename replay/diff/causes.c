#include "replay/diff/causes.h"

#include <inttypes.h>
#include <string.h>

#include "sim/definitions/stage.h"
#include "sim/formats/stage_json.h"

enum {
    MOST_CAUSES = 40,
    LONGEST_VALUE_SHOWN = 160,
};

static const char *const inert_keys[] = {"$schema", "title", "test", "commands", NULL};
// The keys of these objects are names that the user chose, so "color" there says nothing of looks.
static const char *const keys_of_named_things[] = {"variables", "surfaces", "templates", "joints",
                                                   "packages",  "axes",     "buttons",   NULL};

typedef struct TreeDiff {
    CauseSearch search;
    Causes *causes;
    size_t suspects; // how many at the front of the list name the suspect
    const char *kind;
    int64_t tick;
    bool is_in_looks;
    bool keys_are_names; // in the object being compared
    Buffer path;
} TreeDiff;

static void cause_free(DivergenceCause *cause) {
    free(cause->path);
    free(cause->values[0]);
    free(cause->values[1]);
}

static bool names_suspect(const TreeDiff *diff) {
    char *quoted = text_format("\"%s\"", diff->search.suspect ? diff->search.suspect : "");
    bool is_named = diff->search.suspect && strstr(buffer_text(&diff->path), quoted);
    free(quoted);
    return is_named;
}

static void add_cause(TreeDiff *diff, const char *kind, const json_t *a, const json_t *b) {
    Causes *causes = diff->causes;
    size_t place = names_suspect(diff) ? diff->suspects++ : causes->list.count;
    if (place >= MOST_CAUSES) {
        causes->left_out++;
        return;
    }
    DivergenceCause cause = {
        .kind = diff->is_in_looks ? "looks" : kind,
        .tick = diff->tick,
        .path = text_copy(buffer_text(&diff->path)),
        .values = {a ? json_tree_text(a) : NULL, b ? json_tree_text(b) : NULL},
    };
    ARRAY_INSERT(&causes->list, place, cause);
    if (causes->list.count > MOST_CAUSES) {
        cause_free(&causes->list.items[--causes->list.count]);
        causes->left_out++;
    }
}

static void compare(TreeDiff *diff, json_t *a, json_t *b);

static void compare_member(TreeDiff *diff, const char *key, json_t *a, json_t *b) {
    size_t length = diff->path.size;
    bool is_name = diff->keys_are_names;
    bool is_looks = !is_name && schema_find_field(length > 0 ? &look_schema : &stage_schema, key);
    if ((is_looks && !diff->search.with_looks) || (length == 0 && text_is_one_of(key, inert_keys))) {
        return;
    }
    bool was_in_looks = diff->is_in_looks;
    diff->is_in_looks |= is_looks;
    diff->keys_are_names = !is_name && json_is_object(a) && text_is_one_of(key, keys_of_named_things);
    buffer_printf(&diff->path, "%s%s", length > 0 ? "." : "", key);
    compare(diff, a, b);
    buffer_truncate(&diff->path, length);
    diff->is_in_looks = was_in_looks;
    diff->keys_are_names = is_name;
}

static void compare_objects(TreeDiff *diff, json_t *a, json_t *b) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(a, key, value) {
        compare_member(diff, key, value, json_object_get(b, key));
    }
    json_object_foreach(b, key, value) {
        if (!json_object_get(a, key)) {
            compare_member(diff, key, NULL, value);
        }
    }
}

static const char *name_of(const json_t *item) {
    return json_string_value(json_object_get(item, "name"));
}

static void compare_item(TreeDiff *diff, size_t index, json_t *a, json_t *b) {
    size_t length = diff->path.size;
    const char *name = name_of(a ? a : b);
    if (name) {
        buffer_printf(&diff->path, "[\"%s\"]", name);
    } else {
        buffer_printf(&diff->path, "[%zu]", index);
    }
    compare(diff, a, b);
    buffer_truncate(&diff->path, length);
}

// NULL unless every item has a name of its own.
static json_t *index_by_name(const json_t *array) {
    json_t *index = json_object();
    for (size_t i = 0; i < json_array_size(array); i++) {
        json_t *item = json_array_get(array, i);
        if (!name_of(item) || json_object_get(index, name_of(item))) {
            json_decref(index);
            return NULL;
        }
        json_object_set(index, name_of(item), item);
    }
    return index;
}

// Order decides ids, and so the order of solving.
static void compare_order(TreeDiff *diff, const json_t *a, const json_t *b, const json_t *index_a,
                          const json_t *index_b) {
    for (size_t i = 0, j = 0; i < json_array_size(a) && j < json_array_size(b);) {
        json_t *name_a = json_object_get(json_array_get(a, i), "name");
        json_t *name_b = json_object_get(json_array_get(b, j), "name");
        if (!json_object_get(index_b, json_string_value(name_a))) {
            i++;
        } else if (!json_object_get(index_a, json_string_value(name_b))) {
            j++;
        } else if (json_equal(name_a, name_b)) {
            i++;
            j++;
        } else {
            size_t length = diff->path.size;
            buffer_printf(&diff->path, "[%zu].name", i);
            add_cause(diff, diff->kind, name_a, name_b);
            buffer_truncate(&diff->path, length);
            return;
        }
    }
}

static bool compare_by_name(TreeDiff *diff, const json_t *a, const json_t *b) {
    json_t *index_a = index_by_name(a), *index_b = index_by_name(b);
    bool has_names = index_a && index_b;
    for (size_t i = 0; has_names && i < json_array_size(a); i++) {
        json_t *item = json_array_get(a, i);
        compare_item(diff, i, item, json_object_get(index_b, name_of(item)));
    }
    for (size_t i = 0; has_names && i < json_array_size(b); i++) {
        json_t *item = json_array_get(b, i);
        if (!json_object_get(index_a, name_of(item))) {
            compare_item(diff, i, NULL, item);
        }
    }
    if (has_names) {
        compare_order(diff, a, b, index_a, index_b);
    }
    json_decref(index_a);
    json_decref(index_b);
    return has_names;
}

typedef void PairVisit(TreeDiff *diff, size_t index, json_t *a, json_t *b);

// Pairs up items after passing over the equal ones at the end, so that one insertion is one difference.
static void compare_by_place(TreeDiff *diff, const json_t *a, const json_t *b, PairVisit *visit) {
    size_t end_a = json_array_size(a), end_b = json_array_size(b);
    while (end_a > 0 && end_b > 0 && json_equal(json_array_get(a, end_a - 1), json_array_get(b, end_b - 1))) {
        end_a--;
        end_b--;
    }
    for (size_t i = 0; i < MAX(end_a, end_b); i++) {
        visit(diff, i, i < end_a ? json_array_get(a, i) : NULL, i < end_b ? json_array_get(b, i) : NULL);
    }
}

static bool is_vector(const json_t *array) {
    return json_array_size(array) <= 4 && json_is_number(json_array_get(array, 0));
}

static bool values_are_equal(const json_t *a, const json_t *b) {
    if (json_is_number(a) && json_is_number(b) && json_typeof(a) != json_typeof(b)) {
        return json_number_value(a) == json_number_value(b);
    }
    if (!json_is_array(a) || !json_is_array(b) || json_array_size(a) != json_array_size(b)) {
        return json_equal(a, b);
    }
    for (size_t i = 0; i < json_array_size(a); i++) {
        if (!values_are_equal(json_array_get(a, i), json_array_get(b, i))) {
            return false;
        }
    }
    return true;
}

static bool read_pin(const json_t *node, Digest *id) {
    return json_is_string(node) && asset_pin_parse(json_string_value(node), id, NULL);
}

static void compare(TreeDiff *diff, json_t *a, json_t *b) {
    Digest id_a, id_b;
    if (json_is_object(a) && json_is_object(b)) {
        compare_objects(diff, a, b);
    } else if (json_is_array(a) && json_is_array(b) && !is_vector(a)) {
        if (!compare_by_name(diff, a, b)) {
            compare_by_place(diff, a, b, compare_item);
        }
    } else if (read_pin(a, &id_a) && read_pin(b, &id_b)) {
        if (!digest_equal(id_a, id_b)) {
            add_cause(diff, "asset", a, b);
        }
    } else if (!values_are_equal(a, b)) {
        add_cause(diff, diff->kind, a, b);
    }
}

// Such as `impulse "crate"`.
static void name_command(const json_t *command, Buffer *name) {
    const char *op = json_string_value(json_object_get(command, "op"));
    buffer_append_text(name, op ? op : "command");
    static const char *const subject_keys[] = {"body", "joint", "robot", "player"};
    for (size_t i = 0; i < COUNT_OF(subject_keys); i++) {
        const json_t *subject = json_object_get(command, subject_keys[i]);
        const char *text = json_is_object(subject) ? name_of(subject) : json_string_value(subject);
        if (text) {
            buffer_printf(name, " \"%s\"", text);
            return;
        }
    }
}

static void compare_command(TreeDiff *diff, size_t index, json_t *a, json_t *b) {
    (void)index;
    const json_t *op = json_object_get(a ? a : b, "op");
    bool is_looks = json_is_string(op) && text_equal(json_string_value(op), "set_stage");
    if (a && b && !json_equal(op, json_object_get(b, "op"))) {
        compare_command(diff, index, a, NULL);
        compare_command(diff, index, NULL, b);
    } else if (!is_looks || diff->search.with_looks) {
        name_command(a ? a : b, &diff->path);
        compare(diff, a, b);
        buffer_truncate(&diff->path, 0);
    }
}

// A run's commands in the order they apply, read a tick at a time.
typedef struct CommandStream {
    BatchTextList external;
    size_t next_external;
    const Scene *scene;
    size_t next_of_scene;
} CommandStream;

static const Command *next_scene_command(const CommandStream *stream) {
    const Command *const *commands = stream->scene->commands.items;
    return stream->next_of_scene < stream->scene->commands.count ? commands[stream->next_of_scene] : NULL;
}

static int64_t next_tick(const CommandStream *stream) {
    const Command *command = next_scene_command(stream);
    bool has_external = stream->next_external < stream->external.count;
    return MIN(command ? command->tick : INT64_MAX,
               has_external ? stream->external.items[stream->next_external].tick : INT64_MAX);
}

static json_t *take_commands(CommandStream *stream, int64_t tick) {
    json_t *commands = json_array();
    const BatchTextList *external = &stream->external;
    while (stream->next_external < external->count && external->items[stream->next_external].tick == tick) {
        json_t *batch = json_loads(external->items[stream->next_external++].json, 0, NULL);
        json_array_extend(commands, batch);
        json_decref(batch);
    }
    for (const Command *command; (command = next_scene_command(stream)) && command->tick == tick;) {
        json_t *copy = json_deep_copy(source_json(command->source));
        json_object_del(copy, "tick");
        json_array_append_new(commands, copy);
        stream->next_of_scene++;
    }
    return commands;
}

static void compare_commands(TreeDiff *diff, CommandStream streams[2]) {
    diff->kind = "command";
    while ((diff->tick = MIN(next_tick(&streams[0]), next_tick(&streams[1]))) < diff->search.before_tick) {
        json_t *a = take_commands(&streams[0], diff->tick), *b = take_commands(&streams[1], diff->tick);
        compare_by_place(diff, a, b, compare_command);
        json_decref(a);
        json_decref(b);
    }
}

static void compare_engines(TreeDiff *diff, const RunInfo infos[2]) {
    json_t *a = json_string(infos[0].engine), *b = json_string(infos[1].engine);
    diff->kind = "engine";
    buffer_append_text(&diff->path, "fingerprint");
    compare(diff, a, b);
    buffer_truncate(&diff->path, 0);
    json_decref(a);
    json_decref(b);
}

bool causes_find(const RunRef runs[2], CauseSearch search, Causes *causes, Error *error) {
    CommandStream streams[2] = {0};
    RunInfo infos[2];
    bool sound = true;
    for (int side = 0; sound && side < 2; side++) {
        RunRef run = runs[side];
        streams[side].scene = history_scene(run.history, run.run, error);
        sound = streams[side].scene && history_run(run.history, run.run, &infos[side], error) &&
                history_batch_texts(run.history, run.run, 0, search.before_tick - 1, &streams[side].external,
                                    error);
    }
    if (sound) {
        TreeDiff diff = {.search = search, .causes = causes, .tick = -1};
        compare_engines(&diff, infos);
        diff.kind = "scene";
        compare(&diff, source_json(streams[0].scene->source), source_json(streams[1].scene->source));
        compare_commands(&diff, streams);
        buffer_free(&diff.path);
    }
    for (int side = 0; side < 2; side++) {
        batch_text_list_free(&streams[side].external);
        scene_release(streams[side].scene);
    }
    return sound;
}

void causes_free(Causes *causes) {
    for (size_t i = 0; i < causes->list.count; i++) {
        cause_free(&causes->list.items[i]);
    }
    ARRAY_FREE(&causes->list);
    causes->left_out = 0;
}

static void describe_value(const char *json, const char *label, Buffer *text) {
    size_t size = json ? strlen(json) : 0;
    size_t shown = 0;
    while (shown < MIN(size, LONGEST_VALUE_SHOWN)) {
        shown += text_character_size(json + shown);
    }
    buffer_append(text, json ? json : "", shown);
    buffer_printf(text, "%s in %s", !json ? "absent" : shown < size ? "..." : "", label);
}

void causes_describe(const Causes *causes, const char *const labels[2], TextList *lines) {
    for (size_t i = 0; i < causes->list.count; i++) {
        const DivergenceCause *cause = &causes->list.items[i];
        Buffer text = {0};
        buffer_printf(&text, "cause (%s", cause->kind);
        if (cause->tick >= 0) {
            buffer_printf(&text, " at tick %" PRId64, cause->tick);
        }
        buffer_printf(&text, "): %s is ", cause->path);
        describe_value(cause->values[0], labels[0], &text);
        buffer_append_text(&text, " and ");
        describe_value(cause->values[1], labels[1], &text);
        ARRAY_PUSH(lines, buffer_take(&text));
    }
    if (causes->left_out > 0) {
        text_list_add(lines, "and %zu more causes", causes->left_out);
    }
}

void causes_write(JsonWriter *writer, const Causes *causes) {
    jw_array(writer, "causes");
    for (size_t i = 0; i < causes->list.count; i++) {
        const DivergenceCause *cause = &causes->list.items[i];
        jw_object(writer, NULL);
        jw_string(writer, "kind", cause->kind);
        if (cause->tick >= 0) {
            jw_int(writer, "tick", cause->tick);
        }
        jw_string(writer, "path", cause->path);
        for (int side = 0; side < 2; side++) {
            const char *json = cause->values[side] ? cause->values[side] : "null";
            jw_raw(writer, side ? "b" : "a", json, strlen(json));
        }
        jw_end(writer);
    }
    jw_end(writer);
    jw_int(writer, "causes_left_out", (int64_t)causes->left_out);
}
