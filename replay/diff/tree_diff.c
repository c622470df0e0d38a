#include "replay/diff/tree_diff.h"

#include "sim/formats/embedded_assets.h"
#include "sim/formats/stage_json.h"

enum {
    MOST_NAMES_IN_AN_ORDER = 8
};

static const char *const inert_keys[] = {"$schema", "title", "test", "commands", EMBEDDED_ASSETS_KEY, NULL};
// The keys of these objects are names that the user chose, so "color" there says nothing of looks.
static const char *const keys_of_named_things[] = {"variables", "surfaces", "templates", "joints",
                                                   "packages",  "axes",     "buttons",   NULL};

// The path without what stands in brackets.
static const char *series_of(const char *path, Arena *arena) {
    char *series = arena_copy_text(arena, path), *end = series;
    for (int depth = 0; *path; path++) {
        depth += *path == '[';
        if (depth == 0) {
            *end++ = *path;
        }
        depth -= *path == ']' && depth > 0;
    }
    *end = '\0';
    return series;
}

int diff_add_change(TreeDiff *diff, const json_t *a, const json_t *b) {
    if (diff->is_in_looks && !diff->with_looks) {
        return CHANGE_LOOKS;
    }
    Changes *changes = diff->changes;
    const char *path = arena_copy_text(&changes->arena, buffer_text(&diff->path));
    ARRAY_PUSH(&changes->list, (Change){.kind = diff->is_in_looks ? "looks" : diff->kind,
                                        .tick = diff->tick,
                                        .last_tick = diff->tick,
                                        .path = path,
                                        .series = series_of(path, &changes->arena),
                                        .values = {a, b}});
    return (int)changes->list.count - 1;
}

Blend *diff_leaf(TreeDiff *diff, int change, json_t *a, json_t *b) {
    Blend *blend = arena_allocate(&diff->changes->arena, 1, sizeof *blend);
    *blend = (Blend){BLEND_VALUE, change, .values = {a, b}};
    return blend;
}

static Blend *diff_member(TreeDiff *diff, const char *key, json_t *a, json_t *b) {
    size_t length = diff->path.size;
    if (length == 0 && text_is_one_of(key, inert_keys)) {
        return diff_leaf(diff, CHANGE_NONE, NULL, NULL);
    }
    bool is_name = diff->keys_are_names, was_in_looks = diff->is_in_looks;
    diff->is_in_looks |= !is_name && schema_find_field(length > 0 ? &look_schema : &stage_schema, key);
    diff->keys_are_names = !is_name && json_is_object(a) && text_is_one_of(key, keys_of_named_things);
    buffer_printf(&diff->path, "%s%s", length > 0 ? "." : "", key);
    Blend *blend = !is_name && text_equal(key, "rules") && !json_equal(a, b) ? diff_rules(diff, a, b) : NULL;
    blend = blend ? blend : diff_values(diff, a, b);
    buffer_truncate(&diff->path, length);
    diff->is_in_looks = was_in_looks;
    diff->keys_are_names = is_name;
    return blend;
}

static Blend *diff_objects(TreeDiff *diff, json_t *a, json_t *b) {
    Blend **members = (Blend **)arena_allocate(&diff->changes->arena,
                                               json_object_size(a) + json_object_size(b), sizeof(Blend *));
    size_t count = 0;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(a, key, value) {
        members[count] = diff_member(diff, key, value, json_object_get(b, key));
        members[count++]->key = key;
    }
    json_object_foreach(b, key, value) {
        if (!json_object_get(a, key)) {
            members[count] = diff_member(diff, key, NULL, value);
            members[count++]->key = key;
        }
    }
    Blend *blend = diff_leaf(diff, CHANGE_NONE, a, b);
    blend->kind = BLEND_OBJECT;
    blend->children[0] = (List){(void *)members, count};
    return blend;
}

// One side's items, and those that only the other has, each after the twin that it follows there.
static List order_items(Arena *arena, const Matching *matching, Blend **const items[2], int side) {
    int other = 1 - side;
    Blend **order =
        (Blend **)arena_allocate(arena, matching->counts[0] + matching->counts[1], sizeof(Blend *));
    size_t count = 0;
    for (size_t i = 0; i <= matching->counts[side]; i++) {
        size_t twin = i > 0 ? matching->twins[side][i - 1] : NO_TWIN;
        if (i > 0) {
            order[count++] = items[side][i - 1];
        }
        size_t next = i == 0 ? 0 : twin == NO_TWIN ? matching->counts[other] : twin + 1;
        for (; next < matching->counts[other] && matching->twins[other][next] == NO_TWIN; next++) {
            order[count++] = items[other][next];
        }
    }
    return (List){(void *)order, count};
}

static size_t next_with_twin(const Matching *matching, int side, size_t index) {
    while (index < matching->counts[side] && matching->twins[side][index] == NO_TWIN) {
        index++;
    }
    return index;
}

static json_t *names_from(json_t *array, const Matching *matching, int side, size_t index,
                          const ItemRules *rules) {
    json_t *names = json_array();
    for (; index < matching->counts[side] && json_array_size(names) < MOST_NAMES_IN_AN_ORDER;
         index = next_with_twin(matching, side, index + 1)) {
        Buffer name = {0};
        rules->name(json_array_get(array, index), index, &name);
        json_array_append_new(names, json_string(buffer_text(&name)));
        buffer_free(&name);
    }
    return names;
}

// Order decides ids, and so the order of solving. The change shows the names from where the orders part.
static int diff_order(TreeDiff *diff, json_t *const arrays[2], const Matching *matching,
                      const ItemRules *rules) {
    size_t a = next_with_twin(matching, 0, 0), b = next_with_twin(matching, 1, 0);
    while (a < matching->counts[0] && matching->twins[0][a] == b) {
        a = next_with_twin(matching, 0, a + 1);
        b = next_with_twin(matching, 1, b + 1);
    }
    if (a == matching->counts[0]) {
        return CHANGE_NONE;
    }
    Arena *arena = &diff->changes->arena;
    Buffer path = diff->path;
    diff->path = (Buffer){0};
    buffer_printf(&diff->path, "the order of %s", rules->noun ? rules->noun : buffer_text(&path));
    int change = diff_add_change(diff, json_adopt(arena, names_from(arrays[0], matching, 0, a, rules)),
                                 json_adopt(arena, names_from(arrays[1], matching, 1, b, rules)));
    buffer_free(&diff->path);
    diff->path = path;
    return change;
}

Blend *diff_items(TreeDiff *diff, json_t *const arrays[2], const Matching *matching, const ItemRules *rules) {
    Blend **const items[2] = {NEW_ARRAY(Blend *, matching->counts[0]),
                              NEW_ARRAY(Blend *, matching->counts[1])};
    for (size_t i = 0; i < matching->counts[0]; i++) {
        json_t *twin = json_array_get(arrays[1], matching->twins[0][i]);
        items[0][i] = rules->compare(diff, i, json_array_get(arrays[0], i), twin, rules->context);
    }
    for (size_t i = 0; i < matching->counts[1]; i++) {
        size_t twin = matching->twins[1][i];
        items[1][i] = twin != NO_TWIN
                          ? items[0][twin]
                          : rules->compare(diff, i, NULL, json_array_get(arrays[1], i), rules->context);
    }
    Blend *blend = diff_leaf(diff, diff_order(diff, arrays, matching, rules), arrays[0], arrays[1]);
    blend->kind = BLEND_ARRAY;
    for (int side = 0; side < 2; side++) {
        blend->children[side] = order_items(&diff->changes->arena, matching, items, side);
    }
    free((void *)items[0]);
    free((void *)items[1]);
    return blend;
}

static const char *name_of(const json_t *item) {
    return json_string_value(json_object_get(item, "name"));
}

static void name_item(const json_t *item, size_t index, Buffer *name) {
    buffer_append_text(name, name_of(item) ? name_of(item) : text_from_int((int64_t)index).text);
}

static Blend *compare_item(TreeDiff *diff, size_t index, json_t *a, json_t *b, void *unused) {
    (void)unused;
    size_t length = diff->path.size;
    const char *name = name_of(b ? b : a);
    if (name) {
        buffer_printf(&diff->path, "[\"%s\"]", name);
    } else {
        buffer_printf(&diff->path, "[%zu]", index);
    }
    Blend *blend = diff_values(diff, a, b);
    buffer_truncate(&diff->path, length);
    return blend;
}

bool key_by_content(const void *arrays, int side, size_t index, Buffer *key) {
    const json_t *item = json_array_get(((json_t *const *)arrays)[side], index);
    char *text = json_dumps(item, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    buffer_append_text(key, text ? text : "");
    free(text);
    return true;
}

typedef struct NamedLists {
    const TreeDiff *diff;
    json_t *const *arrays;
} NamedLists;

static bool key_by_name(const void *context, int side, size_t index, Buffer *key) {
    const NamedLists *lists = context;
    const char *name = name_of(json_array_get(lists->arrays[side], index));
    if (name && side == 0) {
        diff_rename(lists->diff, name, key);
    } else if (name) {
        buffer_append_text(key, name);
    }
    return name != NULL;
}

static bool key_if_unnamed(const void *arrays, int side, size_t index, Buffer *key) {
    (void)key;
    return !name_of(json_array_get(((json_t *const *)arrays)[side], index));
}

static Blend *diff_lists(TreeDiff *diff, json_t *a, json_t *b) {
    json_t *const arrays[2] = {a, b};
    Matching matching = matching_start(json_array_size(a), json_array_size(b));
    matching_add_by_key(&matching, key_by_name, &(NamedLists){diff, arrays});
    matching_add_by_key(&matching, key_by_content, (const void *)arrays);
    matching_add_by_key(&matching, key_if_unnamed, (const void *)arrays);
    Blend *blend = diff_items(diff, arrays, &matching, &(ItemRules){NULL, name_item, compare_item});
    matching_free(&matching);
    return blend;
}

static bool is_list_of_objects(const json_t *value) {
    return json_is_array(value) && (json_array_size(value) == 0 || json_is_object(json_array_get(value, 0)));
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

static Blend *diff_strings(TreeDiff *diff, json_t *a, json_t *b) {
    Digest ids[2];
    bool are_pins = asset_pin_parse(json_string_value(a), &ids[0], NULL) &&
                    asset_pin_parse(json_string_value(b), &ids[1], NULL);
    int rename = diff_rename_between(diff, json_string_value(a), json_string_value(b));
    if (are_pins ? digest_equal(ids[0], ids[1]) : rename != CHANGE_NONE) {
        return diff_leaf(diff, rename, a, b);
    }
    const char *kind = diff->kind;
    diff->kind = are_pins ? "asset" : kind;
    Blend *blend = diff_texts(diff, a, b);
    blend = blend ? blend : diff_leaf(diff, diff_add_change(diff, a, b), a, b);
    diff->kind = kind;
    return blend;
}

Blend *diff_values(TreeDiff *diff, json_t *a, json_t *b) {
    if (values_are_equal(a, b) && diff->path.size > 0) {
        return diff_leaf(diff, CHANGE_NONE, a, b);
    }
    // The keys of one type mean nothing to another.
    if (json_is_object(a) && json_is_object(b) &&
        text_equal(json_member_text(a, "type"), json_member_text(b, "type"))) {
        return diff_objects(diff, a, b);
    }
    // Among the looks, a list that is left out has a default, and so is not an empty one.
    bool may_be_absent = !diff->is_in_looks;
    if ((a ? is_list_of_objects(a) : may_be_absent) && (b ? is_list_of_objects(b) : may_be_absent)) {
        return diff_lists(diff, a, b);
    }
    if (json_is_string(a) && json_is_string(b)) {
        return diff_strings(diff, a, b);
    }
    return diff_leaf(diff, diff_add_change(diff, a, b), a, b);
}
