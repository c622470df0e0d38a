// The `run`, `from` and `to` of a route that reads a range of ticks from a world's history.
#pragma once

#include "server/api/route_support.h"

// clang-format off
#define RANGE_PARAMETERS \
    {"from", HTTP_INTEGER, "The first tick (0)"}, \
    {"to", HTTP_INTEGER, "The last tick, which is included; the run's last by default"}, \
    RUN_PARAMETER
// clang-format on

typedef struct TickRange {
    History *history;
    RunInfo run;
    int64_t from, to; // `to` is cut short at the run's last tick; `from` may be one past that, for pollers
    bool was_cut_short;
} TickRange;

// Runs on a worker, and replies.
typedef void RangeHandler(HttpRequest *request, const TickRange *range);

void route_range(HttpRequest *request, App *app, RangeHandler *handler);
// Begins a reply with "run", "from" and "to".
JsonWriter *json_reply_begin_range(JsonReply *reply, const TickRange *range);

// These accept a range that is empty.
bool range_visit_events(const TickRange *range, EventVisit *visit, void *context, Error *error);
bool range_visit_commands(const TickRange *range, CommandsVisit *visit, void *context, Error *error);
