// What happened in a step. Events from step n to n + 1 carry tick n + 1, and come in a fixed order.
#pragma once

#include <stdbool.h>
#include <stdint.h>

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
    EVENT_TYPE_COUNT,
} EventType;

typedef struct Event {
    int64_t tick;
    EventType type;
    const char *a, *b;  // names; `b` may be NULL
    const char *detail; // or NULL
} Event;

const char *event_type_name(EventType type);
bool event_type_parse(const char *name, EventType *type);
