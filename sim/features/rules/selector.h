// The ways in which the rule language names things, and the scope in which those names find them.
#pragma once

#include "sim/world/world_state.h"

typedef enum SelectorKind {
    SELECT_NAME,    // a robot's name stands for all of its links
    SELECT_PATTERN, // `arm/*`, and `anything`
    SELECT_TAG,     // `#coin`
    SELECT_BOUND,   // `it` and `other`
} SelectorKind;

enum {
    BINDING_COUNT = 2,
    NO_BINDING = -1,
};

typedef struct Selector {
    SelectorKind kind;
    const char *text;
    // For SELECT_BOUND, which binding it is. For a pattern or a tag in a trigger, the one that it gives.
    int binding;
    bool is_bound_by_hit;   // it gives that binding whenever a cast hits one of its bodies
    const char *marked_tag; // a tag with its `#`
} Selector;

// Holds one selector to one of its bodies, while a condition is tried on each in turn.
typedef struct Choice {
    const Selector *selector;
    const BodyState *body;
    const struct Choice *outer;
} Choice;

// Rules have no loops, but tags let a line visit every pair of bodies. So work is counted, in units of one
// body looked at, and evaluation gives up when there has been too much.
enum {
    WORK_LIMIT = 100 * 1000 * 1000,
    COMMAND_WORK = 1000,
    QUERY_WORK = 100, // of a cast, a gap or an overlap
};

// What `touch.speed` and the like are said of.
typedef struct KnownTouch {
    bool is_known;
    bool is_cause;      // it set the rule off, so no other takes its place
    TouchImpact impact; // with its normal from the subject of "touches" to the object
} KnownTouch;

typedef struct Scope {
    const World *world;
    Random *random;                   // NULL outside rules
    const char *bound[BINDING_COUNT]; // names, or NULL
    const Choice *choices;
    KnownTouch touch;
    int64_t work;
} Scope;

static inline bool scope_is_exhausted(const Scope *scope) {
    return scope->work > WORK_LIMIT;
}

typedef ARRAY(const BodyState *) BodyList;

// Forgets what `it`, `other` and `touch` stand for.
void scope_unbind(Scope *scope);

bool selector_is_plural(const Selector *selector);
// The one name that it stands for here, or NULL if it stands for several.
const char *selector_name(const Selector *selector, const Scope *scope);
// `name` need not be in the world still, and may be a joint's.
bool selector_matches(const Selector *selector, const Scope *scope, const char *name);
// In order of id. The caller frees the list.
BodyList selector_bodies(const Selector *selector, Scope *scope);
// The first of those, or NULL.
const BodyState *selector_body(const Selector *selector, Scope *scope);
