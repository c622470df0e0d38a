// Decides which rules fire. It changes nothing that a rule can read, so the order of the rules cannot matter
// here.
#include "sim/features/rules/looking.h"
#include "sim/features/rules/rule_state.h"

int64_t ticks_of_seconds(const World *world, double seconds) {
    double ticks = round(seconds * world->scene->settings.rate);
    return ticks >= 1 ? (int64_t)MIN(ticks, 1e15) : 1;
}

static int64_t divisor_of(const World *world, const Rule *rule) {
    return rule->rate ? MAX((int64_t)round(world->scene->settings.rate / rule->rate), 1) : 1;
}

int64_t rule_turn(const World *world, const Rule *rule, int64_t tick) {
    int64_t divisor = divisor_of(world, rule);
    return (tick + divisor - 1) / divisor * divisor;
}

void run_add_task(Run *run, Task task) {
    if (run->state->tasks.count < MOST_TASKS) {
        ARRAY_PUSH(&run->state->tasks, task);
    } else {
        task_free(&task);
        run->is_crowded = true;
    }
}

static const Rule *rule_at(const Run *run, uint32_t index) {
    return &run->state->program->rules.items[index];
}

static void fire(Run *run, uint32_t index) {
    Task task = {index, .due = rule_turn(run->world, rule_at(run, index), run->world->tick)};
    task_keep_scope(&task, &run->scope);
    run_add_task(run, task);
}

static bool fire_if_guarded(Run *run, uint32_t index, const Cause *cause) {
    bool holds = !cause->guard || expression_holds(cause->guard, &run->scope);
    if (holds) {
        fire(run, index);
    }
    scope_unbind(&run->scope);
    return holds;
}

// Notes what is so now, and returns what was so before.
static bool remember(Run *run, Truth truth, bool holds) {
    const Truths *before = &run->state->truths;
    if (holds) {
        ARRAY_PUSH(&run->truths, truth);
    }
    return before->count > 0 && bsearch(&truth, before->items, before->count, sizeof truth, truth_compare);
}

// An event fires a rule once, however many of its causes it fits.
static void fire_on_event(Run *run, uint32_t index, const Event *event) {
    const Rule *rule = rule_at(run, index);
    for (size_t i = 0; i < rule->cause_count; i++, run->scope.work++) {
        const Node *moment = rule->causes[i].moment;
        const char *names[2] = {0};
        if (!relation_matches_event(moment, &run->scope, event, names)) {
            continue;
        }
        const Selector *sides[] = {moment->subject, moment->object};
        for (size_t side = 0; side < COUNT_OF(sides); side++) {
            if (sides[side] && sides[side]->binding != NO_BINDING) {
                run->scope.bound[sides[side]->binding] = names[side];
            }
        }
        if (event->has_impact) {
            scope_take_touch(&run->scope, event, names[0]);
            run->scope.touch.is_cause = true;
        }
        if (fire_if_guarded(run, index, &rule->causes[i])) {
            return;
        }
    }
}

// These are looked for every tick, whatever the rule's rate, so that it misses none.
static void fire_on_buttons(Run *run, uint32_t index) {
    const Rule *rule = rule_at(run, index);
    for (uint32_t i = 0; i < rule->cause_count; i++) {
        const Node *moment = rule->causes[i].moment;
        if (moment->relation->button_edge) {
            bool is_down = world_input_button(run->world, moment->subject->text, moment->text);
            if (is_down - remember(run, (Truth){index, i}, is_down) == moment->relation->button_edge) {
                fire_if_guarded(run, index, &rule->causes[i]);
            }
        }
    }
}

// Signals are heard in the tick that raises them, and not again among the next one's events.
static void fire_on_events(Run *run, RuleCall call, const Event *events, size_t count, bool are_signals) {
    size_t end = call.event == CALL_ALL_EVENTS ? count : (size_t)call.event + 1;
    for (size_t i = (size_t)MAX(call.event, 0); i < end && !scope_is_exhausted(&run->scope); i++) {
        if (are_signals || events[i].type != EVENT_SIGNAL) {
            fire_on_event(run, call.rule, &events[i]);
        }
    }
}

static void fire_on_instance(Run *run, uint32_t index, const Body *body) {
    const Rule *rule = rule_at(run, index);
    run->scope.bound[0] = body ? body->name : NULL;
    if (expression_holds(rule->condition, &run->scope) &&
        (rule->trigger == TRIGGER_WHILE || !remember(run, (Truth){index, body ? body->id : 0}, true))) {
        fire(run, index);
    }
    scope_unbind(&run->scope);
}

static void fire_on_state(Run *run, uint32_t index) {
    const Rule *rule = rule_at(run, index);
    if (!rule->each) {
        fire_on_instance(run, index, NULL);
        return;
    }
    BodyList bodies = selector_bodies(rule->each, &run->scope);
    for (size_t i = 0; i < bodies.count && !scope_is_exhausted(&run->scope); i++) {
        Choice choice = {rule->each, bodies.items[i]};
        run->scope.choices = &choice;
        fire_on_instance(run, index, choice.body->body);
        run->scope.choices = NULL;
    }
    ARRAY_FREE(&bodies);
}

// Whether the time came since the rule's last turn.
static bool is_time(Run *run, const Rule *rule) {
    double seconds = expression_number(rule->condition, &run->scope);
    int64_t tick = run->world->tick;
    int64_t divisor = divisor_of(run->world, rule);
    int64_t ticks = seconds > 0 ? ticks_of_seconds(run->world, seconds) : 0;
    if (isnan(seconds)) {
        return false;
    }
    if (rule->trigger == TRIGGER_AFTER) {
        return ticks <= tick && ticks > tick - divisor;
    }
    return ticks == 0 || (tick > 0 && tick / ticks > (tick - divisor) / ticks);
}

// A rule that has no turn keeps what it saw last. `next_truth` goes through those in order.
static void watch(Run *run, uint32_t index, size_t *next_truth) {
    const Truths *before = &run->state->truths;
    const Rule *rule = rule_at(run, index);
    bool has_turn =
        rule->trigger == TRIGGER_MOMENT || rule_turn(run->world, rule, run->world->tick) == run->world->tick;
    for (; *next_truth < before->count && before->items[*next_truth].rule <= index; ++*next_truth) {
        if (!has_turn) {
            ARRAY_PUSH(&run->truths, before->items[*next_truth]);
        }
    }
    if (rule->trigger == TRIGGER_MOMENT) {
        fire_on_buttons(run, index);
    } else if (has_turn && (rule->trigger == TRIGGER_EDGE || rule->trigger == TRIGGER_WHILE)) {
        fire_on_state(run, index);
    } else if (has_turn && is_time(run, rule)) {
        fire(run, index);
    }
}

void run_fire_on_tick(Run *run) {
    const World *world = run->world;
    Calls calls = listeners_call(&run->state->program->listeners, world, world->events.items,
                                 world->events.count, true);
    size_t next_truth = 0;
    for (size_t i = 0; i < calls.count; i++) {
        if (calls.items[i].event == CALL_WATCHER) {
            watch(run, calls.items[i].rule, &next_truth);
        } else {
            fire_on_events(run, calls.items[i], world->events.items, world->events.count, false);
        }
    }
    ARRAY_FREE(&calls);
    ARRAY_FREE(&run->state->truths);
    run->state->truths = run->truths;
}

void run_fire_on_signals(Run *run) {
    TextList *signals = &run->state->signals;
    ARRAY(Event) events = {0};
    for (size_t i = 0; i < signals->count; i++) {
        ARRAY_PUSH(&events, (Event){.type = EVENT_SIGNAL, .a = signals->items[i]});
    }
    Calls calls =
        listeners_call(&run->state->program->listeners, run->world, events.items, events.count, false);
    for (size_t i = 0; i < calls.count; i++) {
        fire_on_events(run, calls.items[i], events.items, events.count, true);
    }
    ARRAY_FREE(&calls);
    ARRAY_FREE(&events);
    text_list_free(signals);
}
