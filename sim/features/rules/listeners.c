#include "sim/features/rules/listeners.h"

#include "sim/features/rules/program.h"

// Listing more would take more memory than trying each rule on each event takes time.
enum {
    MOST_CALLS = 1000 * 1000
};

static const char *name_of(const Selector *selector) {
    return selector && selector->kind == SELECT_NAME ? selector->text : NULL;
}

static uintptr_t uses_of(const Map *uses, const char *name) {
    return name ? (uintptr_t)map_get_text(uses, name) : UINTPTR_MAX;
}

static void count_use(Map *uses, const char *name) {
    if (name) {
        map_put_text(uses, name, (const void *)(uses_of(uses, name) + 1));
    }
}

// Of two names, the one that fewer rules share: the crate, and not the ground. NULL if it has none.
static const char *key_of(const Node *moment, const Map *uses) {
    if (moment->relation->form == OF_SIGNAL) {
        return moment->text;
    }
    const char *subject = name_of(moment->subject);
    const char *object = name_of(moment->object);
    return uses_of(uses, subject) <= uses_of(uses, object) ? subject : object;
}

static void add_once(RuleList *list, uint32_t rule) {
    if (list->count == 0 || list->items[list->count - 1] != rule) {
        ARRAY_PUSH(list, rule);
    }
}

static RuleList *list_for(Listeners *listeners, const char *name) {
    RuleList *list = map_get_text(&listeners->by_name, name);
    if (!list) {
        list = NEW(RuleList);
        map_put_text(&listeners->by_name, name, list);
    }
    return list;
}

static void add_rule(Listeners *listeners, const Rule *rule, uint32_t index, const Map *uses) {
    bool hears_all = false;
    if (rule->trigger != TRIGGER_MOMENT) {
        add_once(&listeners->watchers, index);
    }
    for (size_t i = 0; i < rule->cause_count; i++) {
        const Node *moment = rule->causes[i].moment;
        if (moment->relation->button_edge) {
            add_once(&listeners->watchers, index);
        } else if (!key_of(moment, uses)) {
            add_once(&listeners->of_all, index);
            hears_all = true;
        }
    }
    for (size_t i = 0; i < rule->cause_count && !hears_all; i++) {
        const Node *moment = rule->causes[i].moment;
        if (!moment->relation->button_edge) {
            add_once(list_for(listeners, key_of(moment, uses)), index);
        }
    }
}

Listeners listeners_create(const Program *program) {
    Map uses = {0};
    for (size_t rule_index = 0; rule_index < program->rules.count; rule_index++) {
        const Rule *rule = &program->rules.items[rule_index];
        for (size_t i = 0; i < rule->cause_count; i++) {
            count_use(&uses, name_of(rule->causes[i].moment->subject));
            count_use(&uses, name_of(rule->causes[i].moment->object));
        }
    }
    Listeners listeners = {0};
    for (uint32_t index = 0; index < program->rules.count; index++) {
        add_rule(&listeners, &program->rules.items[index], index, &uses);
    }
    map_free(&uses);
    return listeners;
}

void listeners_free(Listeners *listeners) {
    size_t position = 0;
    for (RuleList *list; (list = map_next(&listeners->by_name, &position));) {
        ARRAY_FREE(list);
        free(list);
    }
    map_free(&listeners->by_name);
    ARRAY_FREE(&listeners->of_all);
    ARRAY_FREE(&listeners->watchers);
}

static void add_calls(Calls *calls, const RuleList *rules, int64_t event) {
    for (size_t i = 0; rules && i < rules->count; i++) {
        ARRAY_PUSH(calls, (RuleCall){rules->items[i], event});
    }
}

// A robot's name stands for its links.
static void call_by_name(Calls *calls, const Listeners *listeners, const World *world, const char *name,
                         int64_t event) {
    if (!name) {
        return;
    }
    add_calls(calls, map_get_text(&listeners->by_name, name), event);
    const Body *body = world->robots_by_name.count > 0 ? map_get_text(&world->bodies_by_name, name) : NULL;
    if (body && body->robot) {
        const char *robot = world_body(world, body->robot)->body->robot_traits.name;
        add_calls(calls, map_get_text(&listeners->by_name, robot), event);
    }
}

static int compare_calls(const void *first, const void *second) {
    const RuleCall *a = first;
    const RuleCall *b = second;
    if (a->rule != b->rule) {
        return a->rule < b->rule ? -1 : 1;
    }
    return (a->event > b->event) - (a->event < b->event);
}

static void put_in_order(Calls *calls) {
    qsort(calls->items, calls->count, sizeof(RuleCall), compare_calls);
    size_t kept = 1;
    for (size_t i = 1; i < calls->count; i++) {
        if (compare_calls(&calls->items[i], &calls->items[kept - 1]) != 0) {
            calls->items[kept++] = calls->items[i];
        }
    }
    calls->count = kept;
}

// In place of the calls past the first `kept`.
static void call_for_all_events(Calls *calls, const Listeners *listeners, size_t kept) {
    calls->count = kept;
    add_calls(calls, &listeners->of_all, CALL_ALL_EVENTS);
    size_t position = 0;
    for (const RuleList *list; (list = map_next(&listeners->by_name, &position));) {
        add_calls(calls, list, CALL_ALL_EVENTS);
    }
}

Calls listeners_call(const Listeners *listeners, const World *world, const Event *events, size_t event_count,
                     bool with_watchers) {
    Calls calls = {0};
    add_calls(&calls, with_watchers ? &listeners->watchers : NULL, CALL_WATCHER);
    size_t in_order = calls.count;
    add_calls(&calls, event_count > 0 ? &listeners->of_all : NULL, CALL_ALL_EVENTS);
    for (size_t i = 0; i < event_count && listeners->by_name.count > 0; i++) {
        call_by_name(&calls, listeners, world, events[i].a, (int64_t)i);
        call_by_name(&calls, listeners, world, events[i].b, (int64_t)i);
        if (calls.count > MOST_CALLS) {
            call_for_all_events(&calls, listeners, in_order);
            break;
        }
    }
    if (calls.count > in_order) {
        put_in_order(&calls);
    }
    return calls;
}
