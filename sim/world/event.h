// What happened in a step. Events from step n to n + 1 carry tick n + 1, and come in a fixed order.
#pragma once

#include "sim/physics/physics.h"

typedef enum EventType {
    EVENT_TOUCH,
    EVENT_PART,
    EVENT_ENTER, // `a` is the sensor
    EVENT_EXIT,
    EVENT_SLEEP,
    EVENT_WAKE,
    EVENT_BREAK,   // `a` is the joint
    EVENT_REFUSED, // a command of the scene or of a rule: `a` is its op, and `detail` the reason
    EVENT_SIGNAL,  // `a` is its name
    EVENT_CRUSH,   // `a` is a character, and `b` what would have pressed it into something else
    EVENT_TYPE_COUNT,
} EventType;

typedef struct Event {
    int64_t tick;
    EventType type;
    const char *a, *b;  // names; `b` may be NULL
    const char *detail; // or NULL
    bool has_impact;    // a touch has, unless another engine recorded it
    TouchImpact impact;
} Event;

// A TouchImpact is a plain run of them.
enum {
    IMPACT_FLOATS = sizeof(TouchImpact) / sizeof(float)
};

const char *event_type_name(EventType type);
bool event_type_parse(const char *name, EventType *type);
