// Rules and shaders are compared line by line.
#include "replay/diff/tree_diff.h"
#include "sim/assets/loading/loader.h"

static void split_lines(const char *text, TextList *lines) {
    do {
        size_t length = strcspn(text, "\n");
        text_list_add(lines, "%.*s", (int)length, text);
        text += length + (text[length] == '\n');
    } while (*text);
}

// Of a string, or of the text file that it is the pin of.
static bool read_lines(const TreeDiff *diff, const json_t *string, TextList *lines) {
    Digest id;
    if (!json_is_string(string)) {
        return false;
    }
    if (!asset_pin_parse(json_string_value(string), &id, NULL)) {
        split_lines(json_string_value(string), lines);
        return true;
    }
    const Asset *asset = asset_library_get(diff->changes->library, id, NULL);
    bool is_text = asset && asset->kind == ASSET_TEXT;
    if (is_text) {
        split_lines(asset->text, lines);
    }
    asset_release(asset);
    return is_text;
}

static bool read_rules(const TreeDiff *diff, const json_t *rules, TextList *lines) {
    if (json_is_object(rules) || json_is_string(rules)) {
        return read_lines(diff, json_is_object(rules) ? json_object_get(rules, "file") : rules, lines);
    }
    for (size_t i = 0; i < json_array_size(rules); i++) {
        read_lines(diff, json_array_get(rules, i), lines);
    }
    return true;
}

// Lines that differ, from `from` up to `to` on each side.
typedef struct Hunk {
    size_t from[2], to[2];
} Hunk;

static json_t *keep_text(TreeDiff *diff, const char *text) {
    return json_adopt(&diff->changes->arena, json_string(text));
}

static int add_hunk(TreeDiff *diff, const TextList lines[2], Hunk hunk) {
    json_t *values[2];
    for (int side = 0; side < 2; side++) {
        Buffer text = {0};
        for (size_t i = hunk.from[side]; i < hunk.to[side]; i++) {
            buffer_printf(&text, "%s%s", i > hunk.from[side] ? "\n" : "", lines[side].items[i]);
        }
        values[side] = hunk.from[side] < hunk.to[side] ? keep_text(diff, buffer_text(&text)) : NULL;
        buffer_free(&text);
    }
    int change = values[0] && values[1]
                     ? diff_rename_between(diff, json_string_value(values[0]), json_string_value(values[1]))
                     : CHANGE_NONE;
    if (change != CHANGE_NONE) {
        return change;
    }
    change = diff_add_change(diff, values[0], values[1]);
    if (change >= 0) {
        diff->changes->list.items[change].lines[0] = hunk.from[0] + 1;
        diff->changes->list.items[change].lines[1] = hunk.from[1] + 1;
    }
    return change;
}

// The next run of lines with no twin, after those of `hunk`. It may be empty.
static Hunk extend_hunk(const Matching *matching, Hunk hunk) {
    for (int side = 0; side < 2; side++) {
        hunk.from[side] = hunk.to[side];
        while (hunk.to[side] < matching->counts[side] && matching->twins[side][hunk.to[side]] == NO_TWIN) {
            hunk.to[side]++;
        }
    }
    // Lines that were edited in place are a change each.
    if (hunk.to[0] - hunk.from[0] == hunk.to[1] - hunk.from[1] && hunk.to[0] > hunk.from[0]) {
        hunk.to[0] = hunk.from[0] + 1;
        hunk.to[1] = hunk.from[1] + 1;
    }
    return hunk;
}

static Blend *blend_lines(TreeDiff *diff, const TextList lines[2]) {
    Blend **order =
        (Blend **)arena_allocate(&diff->changes->arena, lines[0].count + lines[1].count, sizeof(Blend *));
    size_t count = 0;
    Matching matching = matching_of_lines(lines);
    for (Hunk hunk = {0}; hunk.to[0] < lines[0].count || hunk.to[1] < lines[1].count;) {
        hunk = extend_hunk(&matching, hunk);
        if (hunk.from[0] == hunk.to[0] && hunk.from[1] == hunk.to[1]) {
            order[count++] =
                diff_leaf(diff, CHANGE_NONE, keep_text(diff, lines[0].items[hunk.to[0]++]), NULL);
            hunk.to[1]++;
            continue;
        }
        int change = add_hunk(diff, lines, hunk);
        for (int side = 0; side < 2; side++) {
            for (size_t i = hunk.from[side]; i < hunk.to[side]; i++) {
                order[count] = diff_leaf(diff, change, NULL, NULL);
                order[count++]->values[side] = keep_text(diff, lines[side].items[i]);
            }
        }
    }
    matching_free(&matching);
    Blend *blend = diff_leaf(diff, CHANGE_NONE, NULL, NULL);
    blend->kind = BLEND_ARRAY;
    blend->children[0] = (List){(void *)order, count};
    return blend;
}

Blend *diff_rules(TreeDiff *diff, json_t *a, json_t *b) {
    TextList lines[2] = {0};
    Blend *blend = NULL;
    if (read_rules(diff, a, &lines[0]) && read_rules(diff, b, &lines[1])) {
        const char *kind = diff->kind;
        if (json_is_object(a) && json_is_object(b)) {
            diff->kind = "asset";
            buffer_append_text(&diff->path, ".file");
        }
        blend = blend_lines(diff, lines);
        diff->kind = kind;
    }
    text_list_free(&lines[0]);
    text_list_free(&lines[1]);
    return blend;
}

Blend *diff_texts(TreeDiff *diff, json_t *a, json_t *b) {
    TextList lines[2] = {0};
    Blend *blend = NULL;
    if (read_lines(diff, a, &lines[0]) && read_lines(diff, b, &lines[1]) &&
        lines[0].count + lines[1].count > 2) {
        Hunk hunk = {.to = {lines[0].count, lines[1].count}};
        while (hunk.from[0] < MIN(hunk.to[0], hunk.to[1]) &&
               text_equal(lines[0].items[hunk.from[0]], lines[1].items[hunk.from[0]])) {
            hunk.from[1] = ++hunk.from[0];
        }
        while (hunk.from[0] < MIN(hunk.to[0], hunk.to[1]) &&
               text_equal(lines[0].items[hunk.to[0] - 1], lines[1].items[hunk.to[1] - 1])) {
            hunk.to[0]--;
            hunk.to[1]--;
        }
        blend = diff_leaf(diff, add_hunk(diff, lines, hunk), a, b);
    }
    text_list_free(&lines[0]);
    text_list_free(&lines[1]);
    return blend;
}
