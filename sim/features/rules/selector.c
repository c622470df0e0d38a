#include "sim/features/rules/selector.h"

void scope_unbind(Scope *scope) {
    for (int i = 0; i < BINDING_COUNT; i++) {
        scope->bound[i] = NULL;
    }
    scope->touch = (KnownTouch){0};
}

bool selector_is_plural(const Selector *selector) {
    return selector->kind == SELECT_PATTERN || selector->kind == SELECT_TAG;
}

static const BodyState *chosen_body(const Selector *selector, const Scope *scope) {
    for (const Choice *choice = scope->choices; choice; choice = choice->outer) {
        if (choice->selector == selector) {
            return choice->body;
        }
    }
    return NULL;
}

const char *selector_name(const Selector *selector, const Scope *scope) {
    const BodyState *chosen = chosen_body(selector, scope);
    if (chosen) {
        return chosen->body->name;
    }
    if (selector->binding != NO_BINDING && scope->bound[selector->binding]) {
        return scope->bound[selector->binding];
    }
    return selector_is_plural(selector) ? NULL : selector->text;
}

static const Body *robot_named(const World *world, const char *name) {
    return map_get_text(&world->robots_by_name, name);
}

bool selector_matches(const Selector *selector, const Scope *scope, const char *name) {
    const char *wanted = selector_name(selector, scope);
    if (text_equal(wanted, name)) {
        return true;
    }
    if (!wanted && selector->kind == SELECT_PATTERN) {
        return text_matches(name, selector->text);
    }
    const Body *body = map_get_text(&scope->world->bodies_by_name, name);
    if (!wanted) {
        return body && body_has_tag(body, selector->text);
    }
    const Body *base = body && body->robot ? robot_named(scope->world, wanted) : NULL;
    return base && base->id == body->robot;
}

static void add_named(const World *world, const char *name, BodyList *list) {
    const BodyState *state = world_find_body(world, name);
    if (state) {
        ARRAY_PUSH(list, state);
        return;
    }
    const Body *base = robot_named(world, name);
    for (uint32_t i = 0; base && (state = world_body(world, base->id + i)) && state->body->robot == base->id;
         i++) {
        ARRAY_PUSH(list, state);
    }
}

BodyList selector_bodies(const Selector *selector, Scope *scope) {
    BodyList list = {0};
    const BodyState *chosen = chosen_body(selector, scope);
    if (chosen) {
        ARRAY_PUSH(&list, chosen);
        return list;
    }
    const char *name = selector_name(selector, scope);
    if (name) {
        add_named(scope->world, name, &list);
        return list;
    }
    BodyCursor cursor = {0};
    for (const BodyState *state;
         !scope_is_exhausted(scope) && (state = body_table_next(&scope->world->bodies, &cursor));
         scope->work++) {
        if (selector->kind == SELECT_TAG ? body_has_tag(state->body, selector->text)
                                         : text_matches(state->body->name, selector->text)) {
            ARRAY_PUSH(&list, state);
        }
    }
    return list;
}

const BodyState *selector_body(const Selector *selector, Scope *scope) {
    const BodyState *state = chosen_body(selector, scope);
    const char *name = state ? NULL : selector_name(selector, scope);
    state = name ? world_find_body(scope->world, name) : state;
    if (!state) {
        BodyList list = selector_bodies(selector, scope);
        state = list.count > 0 ? list.items[0] : NULL;
        ARRAY_FREE(&list);
    }
    return state;
}
