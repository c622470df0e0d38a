#include "sim/features/rules/rule_state.h"

enum {
    NO_PROGRAM,
    SCENE_PROGRAM,
    OWN_PROGRAM
};

#define NO_RULE UINT32_MAX
// In a stored task's action.
#define HAS_TOUCH 0x80000000U

void task_keep_scope(Task *task, const Scope *scope) {
    for (int i = 0; i < BINDING_COUNT; i++) {
        char *name = scope->bound[i] ? text_copy(scope->bound[i]) : NULL;
        free(task->bound[i]);
        task->bound[i] = name;
    }
    task->touch = scope->touch.is_known ? scope->touch : (KnownTouch){0};
}

void task_free(Task *task) {
    for (int i = 0; i < BINDING_COUNT; i++) {
        free(task->bound[i]);
    }
}

void rule_state_stop_timer(RuleState *state, const char *name) {
    const Variable *timer = values_find(&state->timers, name);
    if (timer) {
        size_t index = (size_t)(timer - state->timers.items);
        free((char *)timer->name);
        ARRAY_REMOVE(&state->timers, index);
    }
}

int truth_compare(const void *first, const void *second) {
    const Truth *a = first;
    const Truth *b = second;
    if (a->rule != b->rule) {
        return a->rule < b->rule ? -1 : 1;
    }
    return (a->instance > b->instance) - (a->instance < b->instance);
}

// For each old rule, its index in the new program. The caller frees it.
static uint32_t *match_rules(const Program *old, const Program *fresh) {
    uint32_t *indices = NEW_ARRAY(uint32_t, old->rules.count);
    bool *is_taken = NEW_ARRAY(bool, fresh->rules.count);
    for (size_t i = 0; i < old->rules.count; i++) {
        indices[i] = NO_RULE;
        for (uint32_t j = 0; j < fresh->rules.count && indices[i] == NO_RULE; j++) {
            const Rule *before = &old->rules.items[i];
            const Rule *after = &fresh->rules.items[j];
            if (!is_taken[j] && before->hash == after->hash &&
                before->end_action - before->first_action == after->end_action - after->first_action) {
                is_taken[j] = true;
                indices[i] = j;
            }
        }
    }
    free(is_taken);
    return indices;
}

void rule_state_replace_program(RuleState *state, const Program *program) {
    uint32_t *indices = state->program ? match_rules(state->program, program) : NULL;
    size_t kept = 0;
    for (size_t i = 0; indices && i < state->tasks.count; i++) {
        Task task = state->tasks.items[i];
        task.rule = indices[task.rule];
        if (task.rule == NO_RULE) {
            task_free(&task);
        } else {
            state->tasks.items[kept++] = task;
        }
    }
    state->tasks.count = kept;
    kept = 0;
    for (size_t i = 0; indices && i < state->truths.count; i++) {
        Truth truth = {indices[state->truths.items[i].rule], state->truths.items[i].instance};
        state->truths.items[kept] = truth;
        kept += truth.rule != NO_RULE;
    }
    state->truths.count = kept;
    if (kept > 0) {
        qsort(state->truths.items, kept, sizeof(Truth), truth_compare);
    }
    free(indices);
    program_retain(program);
    program_release(state->program);
    state->program = program;
    state->is_replaced = true;
}

// The scene's own rules go by the hash of their words, so that a new comment changes no baseline.
static void save_program(const RuleState *state, Buffer *out) {
    const Program *program = state->program;
    if (state->is_replaced) {
        buffer_put_u8(out, OWN_PROGRAM);
        buffer_put_string(out, program->parser.scanner.text);
    } else if (program) {
        buffer_put_u8(out, SCENE_PROGRAM);
        buffer_put_u64(out, program->hash);
    } else {
        buffer_put_u8(out, NO_PROGRAM);
    }
}

void rule_state_save(const void *rule_state, Buffer *out) {
    const RuleState *state = rule_state;
    if (!state->program && state->timers.count == 0) {
        return;
    }
    save_program(state, out);
    values_encode(state->timers.items, state->timers.count, out);
    buffer_put_u32(out, (uint32_t)state->tasks.count);
    for (size_t i = 0; i < state->tasks.count; i++) {
        const Task *task = &state->tasks.items[i];
        buffer_put_u32(out, task->rule);
        buffer_put_u32(out, task->action | (task->touch.is_known ? HAS_TOUCH : 0));
        buffer_put_u64(out, (uint64_t)task->due);
        for (int j = 0; j < BINDING_COUNT; j++) {
            buffer_put_string(out, task->bound[j] ? task->bound[j] : "");
        }
        if (task->touch.is_known) {
            buffer_put_u8(out, task->touch.is_cause);
            buffer_put_floats(out, &task->touch.impact.point.x, IMPACT_FLOATS);
        }
    }
    buffer_put_u32(out, (uint32_t)state->truths.count);
    for (size_t i = 0; i < state->truths.count; i++) {
        buffer_put_u32(out, state->truths.items[i].rule);
        buffer_put_u32(out, state->truths.items[i].instance);
    }
}

static void load_program(const World *world, RuleState *state, Cursor *cursor) {
    uint8_t source = cursor_u8(cursor);
    if (source == SCENE_PROGRAM) {
        cursor->failed |= !state->program || cursor_u64(cursor) != state->program->hash;
    } else if (source == OWN_PROGRAM) {
        Error error;
        const Program *program = program_parse(cursor_string(cursor), NULL, world->scene->library, &error);
        if (program) {
            rule_state_replace_program(state, program);
        }
        cursor->failed |= !program;
        program_release(program);
    }
}

void rule_state_load(World *world, void *rule_state, Cursor *cursor) {
    RuleState *state = rule_state;
    load_program(world, state, cursor);
    size_t rule_count = state->program ? state->program->rules.count : 0;
    values_decode(cursor, &state->timers);
    for (uint32_t left = cursor_count(cursor, sizeof(int64_t)); left > 0; left--) {
        Task task = {.rule = cursor_u32(cursor)};
        task.action = cursor_u32(cursor);
        task.due = (int64_t)cursor_u64(cursor);
        for (int j = 0; j < BINDING_COUNT; j++) {
            const char *name = cursor_string(cursor);
            task.bound[j] = name[0] ? text_copy(name) : NULL;
        }
        task.touch.is_known = task.action & HAS_TOUCH;
        task.action &= ~HAS_TOUCH;
        if (task.touch.is_known) {
            task.touch.is_cause = cursor_u8(cursor);
            cursor_floats(cursor, &task.touch.impact.point.x, IMPACT_FLOATS);
        }
        cursor->failed |= task.rule >= rule_count;
        ARRAY_PUSH(&state->tasks, task);
    }
    for (uint32_t left = cursor_count(cursor, sizeof(Truth)); left > 0; left--) {
        Truth truth = {.rule = cursor_u32(cursor)};
        truth.instance = cursor_u32(cursor);
        cursor->failed |= truth.rule >= rule_count;
        ARRAY_PUSH(&state->truths, truth);
    }
}

void rule_state_destroy(void *rule_state) {
    RuleState *state = rule_state;
    for (size_t i = 0; i < state->tasks.count; i++) {
        task_free(&state->tasks.items[i]);
    }
    ARRAY_FREE(&state->tasks);
    ARRAY_FREE(&state->truths);
    values_free(&state->timers);
    text_list_free(&state->signals);
    program_release(state->program);
    free(state);
}
