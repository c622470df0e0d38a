// What rules remember between ticks, and the step that acts on it.
#pragma once

#include "sim/features/rules/program.h"

enum {
    MOST_TASKS = 100000,
    MOST_ROUNDS = 16, // of signals that raise signals, in one tick
};

// A rule that has fired and is not yet done: it waits for its turn, or in a `wait`.
typedef struct Task {
    uint32_t rule;
    uint32_t action; // counted from the rule's first
    int64_t due;
    char *bound[BINDING_COUNT]; // owned; may be NULL
    KnownTouch touch;
} Task;

// A condition that held, or a button that was down, when its rule last looked.
typedef struct Truth {
    uint32_t rule;
    uint32_t instance; // the id of `it`, or which cause
} Truth;

typedef ARRAY(Task) Tasks;
typedef ARRAY(Truth) Truths;

typedef struct RuleState {
    const Program *program; // or NULL
    bool is_replaced;       // the program is not the scene's
    Tasks tasks;            // in the order that they fired
    Truths truths;          // in order
    Values timers;          // the tick at which each rings
    TextList signals;       // raised and not yet heard; empty between ticks
} RuleState;

// A rule that is in both programs, word for word, keeps its tasks and what it has seen.
void rule_state_replace_program(RuleState *state, const Program *program);
void rule_state_stop_timer(RuleState *state, const char *name);
void rule_state_save(const void *state, Buffer *out);
void rule_state_load(World *world, void *state, Cursor *cursor);
void rule_state_destroy(void *state);

// Keeps what `it`, `other` and `touch` stand for in the scope.
void task_keep_scope(Task *task, const Scope *scope);
void task_free(Task *task);
int truth_compare(const void *first, const void *second);

void rules_raise(World *world, RuleState *state, const char *signal);
// Whole ticks, and at least one.
int64_t ticks_of_seconds(const World *world, double seconds);

// One tick's work.
typedef struct Run {
    World *world;
    RuleState *state;
    Scope scope;
    Truths truths;   // this tick's
    bool is_crowded; // a task was dropped
} Run;

// The first tick from `tick` on that is one of a rule's own.
int64_t rule_turn(const World *world, const Rule *rule, int64_t tick);
// Adds a task for each rule that the last step, the world as it is, or the time sets off.
void run_fire_on_tick(Run *run);
// Likewise for the signals that have been raised, which it takes.
void run_fire_on_signals(Run *run);
// Takes `task`.
void run_add_task(Run *run, Task task);

// Fires rules and carries out their actions, before the physics steps.
void rules_step(World *world, void *state);
