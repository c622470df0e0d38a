// Carries out the rules that have fired. Variables change at once. Commands are kept until every rule of the
// round has run, so that all of them see the same bodies, and then apply in order.
#include "sim/features/rules/rule_state.h"
#include "sim/formats/command_json.h"
#include "sim/world/command_type.h"

typedef struct Pending {
    const Action *action;
    json_t *object; // NULL if the action has its command ready
} Pending;

typedef ARRAY(Pending) PendingList;

void rules_raise(World *world, RuleState *state, const char *signal) {
    world_emit(world, EVENT_SIGNAL, signal, NULL, NULL);
    text_list_add(&state->signals, "%s", signal);
}

static Scanner scanner_of(const Run *run, Error *error) {
    Scanner scanner = run->state->program->parser.scanner;
    scanner.error = error;
    // Rules restored from a checkpoint have no file, and events must read the same after a restore.
    scanner.file = run->state->is_replaced ? NULL : scanner.file;
    return scanner;
}

static void refuse(Run *run, const char *op, const Error *error) {
    world_emit(run->world, EVENT_REFUSED, op, NULL, error->message);
}

// NaN, with a `refused` event, if it has no value.
static double number_for(Run *run, const Action *action, const char *op) {
    double number = expression_number(action->value, &run->scope);
    if (isfinite(number)) {
        return number;
    }
    Error error;
    Scanner scanner = scanner_of(run, &error);
    scan_fail(&scanner, action->value->at, NO_VALUE_MESSAGE);
    refuse(run, op, &error);
    return NAN;
}

// Two rules may well remove the same `it`, so a command to one that has gone is passed over in silence.
static const char *bound_body_of(const Action *action, const Scope *scope, const json_t *object) {
    for (const Phrase *member = action->phrase->object->members; member; member = member->next) {
        if (member->kind == PHRASE_NAME && text_equal(member->key, "body")) {
            return object ? json_string_value(json_object_get(object, "body"))
                          : selector_name(member->selector, scope);
        }
    }
    return NULL;
}

static bool target_is_gone(const Run *run, const Action *action, const json_t *object) {
    const char *name = bound_body_of(action, &run->scope, object);
    return name && !world_find_body(run->world, name);
}

static void queue_command(Run *run, const Action *action, PendingList *pending) {
    if (action->command) {
        run->scope.work += COMMAND_WORK;
        ARRAY_PUSH(pending, (Pending){action});
        return;
    }
    Error error;
    Scanner scanner = scanner_of(run, &error);
    json_t *commands = json_array();
    if (!target_is_gone(run, action, NULL) &&
        !phrase_build(action->phrase, &run->scope, commands, &scanner)) {
        refuse(run, action->phrase->op, &error);
    }
    for (size_t i = 0; i < json_array_size(commands); i++) {
        ARRAY_PUSH(pending, (Pending){action, json_incref(json_array_get(commands, i))});
    }
    json_decref(commands);
}

// Returns whether the task has more to do later.
static bool carry_out(Run *run, Task *task, PendingList *pending) {
    const Program *program = run->state->program;
    const Rule *rule = &program->rules.items[task->rule];
    for (size_t next = rule->first_action + task->action;
         next < rule->end_action && !scope_is_exhausted(&run->scope); run->scope.work++) {
        const Action *action = &program->actions.items[next++];
        if (action->kind == ACTION_COMMAND) {
            queue_command(run, action, pending);
        } else if (action->kind == ACTION_SKIP) {
            next = action->value && expression_holds(action->value, &run->scope) ? next : action->skip_to;
        } else if (action->kind == ACTION_ASSIGN) {
            double number = number_for(run, action, "set_variable");
            if (!isnan(number)) {
                values_set(&run->world->variables, action->variable, number + 0.0);
            }
        } else {
            double seconds = number_for(run, action, "wait");
            task->action = (uint32_t)(next - rule->first_action);
            task->due = rule_turn(run->world, rule, run->world->tick + ticks_of_seconds(run->world, seconds));
            task_keep_scope(task, &run->scope);
            return !isnan(seconds);
        }
    }
    return false;
}

static void apply_pending(Run *run, const Pending *pending) {
    const Action *action = pending->action;
    Error error;
    Arena arena = {0};
    const Command *command = action->command;
    if (!command) {
        command = command_read_pinned(pending->object, run->world->scene->library, &arena, &error);
    }
    if (!command || !commands_apply(run->world, &command, 1, &error)) {
        Scanner scanner = scanner_of(run, &error);
        scan_blame(&scanner, action->at);
        refuse(run, action->phrase->op, &error);
    }
    arena_free(&arena);
}

typedef struct DueTask {
    Task task;
    size_t fired; // its place among those that were waiting
} DueTask;

static int compare_due(const void *first, const void *second) {
    const DueTask *a = first;
    const DueTask *b = second;
    if (a->task.rule != b->task.rule) {
        return a->task.rule < b->task.rule ? -1 : 1;
    }
    return a->fired < b->fired ? -1 : 1;
}

// Runs what is due in the order that the rules are written, and each rule's tasks in the order that they
// fired.
static void run_round(Run *run) {
    Tasks *tasks = &run->state->tasks;
    ARRAY(DueTask) due = {0};
    size_t kept = 0;
    for (size_t i = 0; i < tasks->count; i++) {
        if (tasks->items[i].due <= run->world->tick) {
            ARRAY_PUSH(&due, (DueTask){tasks->items[i], i});
        } else {
            tasks->items[kept++] = tasks->items[i];
        }
    }
    tasks->count = kept;
    if (due.count > 1) {
        qsort(due.items, due.count, sizeof(DueTask), compare_due);
    }
    PendingList pending = {0};
    for (size_t i = 0; i < due.count; i++) {
        Task *task = &due.items[i].task;
        memcpy((void *)run->scope.bound, (void *)task->bound, sizeof task->bound);
        run->scope.touch = task->touch;
        if (carry_out(run, task, &pending)) {
            run_add_task(run, *task);
        } else {
            task_free(task);
        }
    }
    scope_unbind(&run->scope);
    for (size_t i = 0; i < pending.count; i++) {
        if (!target_is_gone(run, pending.items[i].action, pending.items[i].object)) {
            apply_pending(run, &pending.items[i]);
        }
        json_decref(pending.items[i].object);
    }
    ARRAY_FREE(&pending);
    ARRAY_FREE(&due);
}

static void ring_timers(World *world, RuleState *state) {
    for (size_t i = 0; i < state->timers.count;) {
        const Variable *timer = &state->timers.items[i];
        if (timer->value <= (double)world->tick) {
            rules_raise(world, state, timer->name);
            rule_state_stop_timer(state, timer->name);
        } else {
            i++;
        }
    }
}

static void report_limits(Run *run) {
    Error error;
    if (scope_is_exhausted(&run->scope)) {
        error_set(&error, ERROR_LIMIT,
                  "the rules are past the limit of one tick's work (%d commands, or %d looks at a body), and "
                  "the rest was left undone",
                  WORK_LIMIT / COMMAND_WORK, WORK_LIMIT);
    } else if (run->state->signals.count > 0) {
        error_set(&error, ERROR_LIMIT,
                  "signals raised signals for the limit of %d rounds, and \"%s\" went unheard; put a "
                  "\"wait\" in the circle",
                  MOST_ROUNDS, run->state->signals.items[0]);
    } else if (run->is_crowded) {
        error_set(&error, ERROR_LIMIT, "past the limit of %d rules waiting at once; the newest were dropped",
                  MOST_TASKS);
    } else {
        return;
    }
    refuse(run, "rules", &error);
}

void rules_step(World *world, void *rule_state) {
    RuleState *state = rule_state;
    ring_timers(world, state);
    if (state->program) {
        Run run = {world, state, {world, &world->random}};
        run_fire_on_tick(&run);
        int round = 0;
        do {
            if (round > 0) {
                world_sync(world);
            }
            run_fire_on_signals(&run);
            run_round(&run);
        } while (state->signals.count > 0 && ++round < MOST_ROUNDS);
        report_limits(&run);
    }
    text_list_free(&state->signals);
}
