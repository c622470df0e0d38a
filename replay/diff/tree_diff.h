// Compares two JSON trees: what the files that find changes share.
#pragma once

#include "replay/diff/change.h"
#include "replay/diff/matching.h"

typedef struct TreeDiff {
    Changes *changes;
    bool with_looks;
    Map renames; // of Rename, by the old name

    // Where it is.
    const char *kind;
    int64_t tick;
    Buffer path;
    bool is_in_looks;
    bool keys_are_names; // in the object being compared
} TreeDiff;

// tree_diff.c

// Either may be NULL. Both must last as long as the changes.
Blend *diff_values(TreeDiff *diff, json_t *a, json_t *b);
// Adds a change at the current path, and returns its index, or CHANGE_LOOKS.
int diff_add_change(TreeDiff *diff, const json_t *a, const json_t *b);
Blend *diff_leaf(TreeDiff *diff, int change, json_t *a, json_t *b);
// An ItemKey over two JSON arrays, for items that are equal.
ItemKey key_by_content;

// How the items of a list are named and compared.
typedef struct ItemRules {
    const char *noun; // of the list, if the path does not name it
    void (*name)(const json_t *item, size_t index, Buffer *name);
    Blend *(*compare)(TreeDiff *diff, size_t index, json_t *a, json_t *b, void *context);
    void *context;
} ItemRules;

// Compares each item with its twin, and the order of those that have one.
Blend *diff_items(TreeDiff *diff, json_t *const arrays[2], const Matching *matching, const ItemRules *rules);

// renames.c

// Adds a change for each body, robot and joint of the scenes that has another name but is otherwise alike.
void diff_find_renames(TreeDiff *diff, json_t *const scenes[2]);
// Appends A's text with its names as B has them. Returns the change of the first that differs, or
// CHANGE_NONE.
int diff_rename(const TreeDiff *diff, const char *text, Buffer *renamed);
// The rename that turns one text into the other, or CHANGE_NONE.
int diff_rename_between(const TreeDiff *diff, const char *a, const char *b);

// text_diff.c: these give NULL unless both values are texts, written out or in files.

// Each changed line, or run of added or removed lines, is a change.
Blend *diff_rules(TreeDiff *diff, json_t *a, json_t *b);
// One change, which shows the lines from the first to the last that differ.
Blend *diff_texts(TreeDiff *diff, json_t *a, json_t *b);

// command_diff.c

// The two have each command's "tick", in order. Mixing the result gives an array of commands for each tick.
Blend *diff_commands(TreeDiff *diff, json_t *const commands[2]);
