// What a step can add to its reply. An observation is an entry of the table in observations.c and its
// functions: the request's check, its error and OpenAPI follow.
#pragma once

#include "server/host/order.h"

// Ends with NULL.
extern const char *const observation_names[];

// What one request observes. Zero it, and fill in the first two.
typedef struct Observer {
    List names; // of observations
    List only;  // patterns for the names of bodies and joints; empty keeps all

    unsigned chosen; // bit n is observation_names[n]
    Buffer events;
    JsonWriter event_writer;
    size_t event_count;
} Observer;

// Call before the step. Returns whether observer_note_tick is needed after each tick.
bool observer_start(Observer *observer);
void observer_note_tick(Observer *observer, const World *world);
// Writes members into an open object, on the world's thread.
void observer_write(Observer *observer, JsonWriter *json, const Outcome *outcome);
void observer_free(Observer *observer);
