// A new name is one change, together with every mention of it.
#include <ctype.h>

#include "replay/diff/tree_diff.h"

typedef struct Rename {
    const char *name; // the new one
    int change;
} Rename;

static const json_t *item_of(const void *arrays, int side, size_t index) {
    return json_array_get(((json_t *const *)arrays)[side], index);
}

static bool key_by_name(const void *arrays, int side, size_t index, Buffer *key) {
    buffer_append_text(key, json_member_text(item_of(arrays, side, index), "name"));
    return key->size > 0;
}

// What a body, a robot or a joint is, and where.
static bool key_by_form_and_place(const void *arrays, int side, size_t index, Buffer *key) {
    static const char *const members[] = {"shape", "file", "position", "type", "anchor"};
    const json_t *item = item_of(arrays, side, index);
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        jw_tree(&(JsonWriter){.out = key}, NULL, json_object_get(item, members[i]));
    }
    return json_has(item, "name");
}

static void find_in_list(TreeDiff *diff, const char *key, json_t *const arrays[2]) {
    Matching matching = matching_start(json_array_size(arrays[0]), json_array_size(arrays[1]));
    matching_add_by_key(&matching, key_by_name, (const void *)arrays);
    matching_add_by_key(&matching, key_by_form_and_place, (const void *)arrays);
    for (size_t i = 0; i < matching.counts[0]; i++) {
        const json_t *old = json_object_get(json_array_get(arrays[0], i), "name");
        const json_t *new = json_object_get(json_array_get(arrays[1], matching.twins[0][i]), "name");
        if (json_is_string(old) && json_is_string(new) && !json_equal(old, new)) {
            buffer_printf(&diff->path, "%s[\"%s\"].name", key, json_string_value(old));
            Rename *rename = arena_allocate(&diff->changes->arena, 1, sizeof *rename);
            *rename = (Rename){json_string_value(new), diff_add_change(diff, old, new)};
            map_put_text(&diff->renames, json_string_value(old), rename);
            buffer_truncate(&diff->path, 0);
        }
    }
    matching_free(&matching);
}

void diff_find_renames(TreeDiff *diff, json_t *const scenes[2]) {
    static const char *const keys[] = {"bodies", "robots", "joints"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        find_in_list(diff, keys[i],
                     (json_t *[]){json_object_get(scenes[0], keys[i]), json_object_get(scenes[1], keys[i])});
    }
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || (text[length] & 0x80)) {
        length++;
    }
    return length;
}

int diff_rename(const TreeDiff *diff, const char *text, Buffer *renamed) {
    int change = CHANGE_NONE;
    bool is_one_name = diff->renames.count == 0 || map_get_text(&diff->renames, text);
    while (*text) {
        size_t length = is_one_name ? strlen(text) : MAX(word_length(text), 1);
        const Rename *rename = map_get(&diff->renames, text, length);
        buffer_append(renamed, rename ? rename->name : text, rename ? strlen(rename->name) : length);
        change = rename && change == CHANGE_NONE ? rename->change : change;
        text += length;
    }
    return change;
}

int diff_rename_between(const TreeDiff *diff, const char *a, const char *b) {
    Buffer renamed = {0};
    int change = diff_rename(diff, a, &renamed);
    bool is_renamed = text_equal(buffer_text(&renamed), b);
    buffer_free(&renamed);
    return is_renamed ? change : CHANGE_NONE;
}
