// Commands are compared tick by tick, each with the one that has its op and its subject.
#include "replay/diff/tree_diff.h"

// The changes of commands that only one side has at their tick, and that the other may have at a later one.
typedef struct Strays {
    ARRAY(int) changes;
    size_t next;
} Strays;

typedef struct CommandDiff {
    TreeDiff *diff;
    json_t *arrays[2]; // of one tick
    Map strays[2];     // of Strays, by the command's text without its tick
} CommandDiff;

// The name of what it acts on, or "".
static const char *subject_of(const json_t *command) {
    static const char *const keys[] = {"body", "joint", "robot", "player", "name"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *subject = json_object_get(command, keys[i]);
        if (subject) {
            return json_is_object(subject) ? json_member_text(subject, "name")
                                           : json_member_text(command, keys[i]);
        }
    }
    return "";
}

// Such as `impulse "crate"`.
static void name_command(const json_t *command, size_t index, Buffer *name) {
    (void)index;
    const char *subject = subject_of(command);
    buffer_printf(name, subject[0] ? "%s \"%s\"" : "%s%s", json_member_text(command, "op"), subject);
}

static bool key_by_subject(const void *context, int side, size_t index, Buffer *key) {
    const CommandDiff *commands = context;
    const json_t *command = json_array_get(commands->arrays[side], index);
    buffer_put_string(key, json_member_text(command, "op"));
    if (side == 0) {
        diff_rename(commands->diff, subject_of(command), key);
    } else {
        buffer_append_text(key, subject_of(command));
    }
    return true;
}

static json_t *without_tick(json_t *command, Arena *arena) {
    json_t *copy = json_adopt(arena, json_copy(command));
    json_object_del(copy, "tick");
    return copy;
}

static int note_moved(TreeDiff *diff, int index, int side) {
    Arena *arena = &diff->changes->arena;
    Change *change = &diff->changes->list.items[index];
    buffer_append_text(&diff->path, ".tick");
    change->path = change->series = arena_copy_text(arena, diff->path.data);
    change->last_tick = diff->tick;
    change->values[side] = json_adopt(arena, json_integer(diff->tick));
    change->values[1 - side] = json_adopt(arena, json_integer(change->tick));
    return index;
}

// A command that only one side has at this tick was added, removed, or moved from an earlier one.
static int note_stray(CommandDiff *commands, int side, json_t *command) {
    TreeDiff *diff = commands->diff;
    json_t *values[2] = {0};
    values[side] = without_tick(command, &diff->changes->arena);
    char *text = json_dumps(values[side], JSON_COMPACT | JSON_SORT_KEYS);
    Strays *earlier = map_get_text(&commands->strays[1 - side], text);
    Strays *own = map_get_text(&commands->strays[side], text);
    bool was_moved = earlier && earlier->next < earlier->changes.count;
    int change = was_moved ? note_moved(diff, earlier->changes.items[earlier->next++], side)
                           : diff_add_change(diff, values[0], values[1]);
    if (!was_moved && change >= 0) {
        own = own ? own : NEW(Strays);
        ARRAY_PUSH(&own->changes, change);
        map_put_text(&commands->strays[side], text, own);
    }
    free(text);
    return change;
}

static Blend *compare_command(TreeDiff *diff, size_t index, json_t *a, json_t *b, void *commands) {
    name_command(b ? b : a, index, &diff->path);
    diff->is_in_looks = text_equal(json_member_text(b ? b : a, "op"), "set_stage");
    Blend *blend =
        a && b ? diff_values(diff, a, b) : diff_leaf(diff, note_stray(commands, !a, a ? a : b), a, b);
    diff->is_in_looks = false;
    buffer_truncate(&diff->path, 0);
    return blend;
}

static Blend *diff_tick(CommandDiff *commands) {
    json_t *const *arrays = commands->arrays;
    if (json_equal(arrays[0], arrays[1])) {
        return diff_leaf(commands->diff, CHANGE_NONE, arrays[0], arrays[1]);
    }
    Matching matching = matching_start(json_array_size(arrays[0]), json_array_size(arrays[1]));
    matching_add_by_key(&matching, key_by_content, (const void *)arrays);
    matching_add_by_key(&matching, key_by_subject, commands);
    Blend *blend = diff_items(commands->diff, arrays, &matching,
                              &(ItemRules){"commands", name_command, compare_command, commands});
    matching_free(&matching);
    return blend;
}

// INT64_MAX past the last.
static int64_t tick_at(const json_t *commands, size_t index) {
    const json_t *command = json_array_get(commands, index);
    return command ? json_integer_value(json_object_get(command, "tick")) : INT64_MAX;
}

static void free_strays(Map *strays) {
    size_t position = 0;
    for (Strays *one; (one = map_next(strays, &position));) {
        ARRAY_FREE(&one->changes);
        free(one);
    }
    map_free(strays);
}

Blend *diff_commands(TreeDiff *diff, json_t *const commands[2]) {
    Arena *arena = &diff->changes->arena;
    size_t most_ticks = json_array_size(commands[0]) + json_array_size(commands[1]);
    Blend **ticks = (Blend **)arena_allocate(arena, most_ticks, sizeof(Blend *));
    size_t count = 0, next[2] = {0};
    CommandDiff context = {diff};
    diff->kind = "command";
    while ((diff->tick = MIN(tick_at(commands[0], next[0]), tick_at(commands[1], next[1]))) < INT64_MAX) {
        for (int side = 0; side < 2; side++) {
            context.arrays[side] = json_adopt(arena, json_array());
            while (tick_at(commands[side], next[side]) == diff->tick) {
                json_array_append(context.arrays[side], json_array_get(commands[side], next[side]++));
            }
        }
        ticks[count++] = diff_tick(&context);
    }
    free_strays(&context.strays[0]);
    free_strays(&context.strays[1]);
    Blend *blend = diff_leaf(diff, CHANGE_NONE, commands[0], commands[1]);
    blend->kind = BLEND_ARRAY;
    blend->children[0] = (List){(void *)ticks, count};
    return blend;
}
