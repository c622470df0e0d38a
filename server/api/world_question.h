// Answers a request from a whole world, and not only a snapshot: the live one, or one restored at a past
// tick.
#pragma once

#include "server/api/route_support.h"

// Set the first three members. It must last as long as the request.
typedef struct WorldQuestion {
    // Writes the reply's members after "run" and "tick". It may run on any thread.
    bool (*answer)(const struct WorldQuestion *question, const World *world, JsonWriter *json, Error *error);
    Moment moment; // from the request's body; the query fills in what that leaves out
    bool is_slow;  // it would delay a running world's next tick, and so goes to a restored copy

    HttpRequest *request;
    App *app;
    HostedWorld *world;
} WorldQuestion;

// Replies, now or later.
void route_ask_world(HttpRequest *request, App *app, HostedWorld *world, WorldQuestion *question);
