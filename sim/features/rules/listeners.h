// Which rules an event may set off, so that a rule about one body costs only by that body's events.
#pragma once

#include "sim/world/world_state.h"

typedef struct Program Program;
typedef ARRAY(uint32_t) RuleList;

// Empty when zeroed.
typedef struct Listeners {
    Map by_name;       // a RuleList for each body, robot, joint or signal that a trigger names
    RuleList of_all;   // those with an event that is of tags and patterns alone
    RuleList watchers; // those that go by a state, a button or the clock
} Listeners;

Listeners listeners_create(const Program *program);
void listeners_free(Listeners *listeners);

// A rule to look at, and the event that it is for.
typedef struct RuleCall {
    uint32_t rule;
    int64_t event; // an index, or one of the two below
} RuleCall;

enum {
    CALL_WATCHER = -2,
    CALL_ALL_EVENTS = -1
};

typedef ARRAY(RuleCall) Calls;

// In order of rule, then of event. The caller frees them.
Calls listeners_call(const Listeners *listeners, const World *world, const Event *events, size_t event_count,
                     bool with_watchers);
