#include "server/api/tick_range.h"

typedef struct RangeRequest {
    TickRange range;
    RangeHandler *handler;
} RangeRequest;

static bool read_range(HttpRequest *request, HostedWorld *world, int64_t run, TickRange *range,
                       Error *error) {
    Moment end = {run, TICK_NOW};
    if (!hosted_world_locate(world, &end, &range->run, error)) {
        return false;
    }
    range->history = hosted_world_history(world);
    range->to = end.tick;
    if (!http_query_int(request, "from", 0, INT64_MAX, &range->from, error) ||
        !http_query_int(request, "to", range->from, INT64_MAX, &range->to, error)) {
        return false;
    }
    range->was_cut_short = range->to > end.tick;
    range->to = MIN(range->to, end.tick);
    return range->from <= end.tick + 1 || tick_check_reached(range->run.run, range->from, end.tick, error);
}

static void handle_range(HttpRequest *request, void *context) {
    const RangeRequest *asked = context;
    asked->handler(request, &asked->range);
}

void route_range(HttpRequest *request, App *app, RangeHandler *handler) {
    int64_t run;
    HostedWorld *world = route_world(request, app);
    if (!world || !route_run(request, &run)) {
        return;
    }
    RangeRequest *asked = arena_allocate(http_arena(request), 1, sizeof *asked);
    asked->handler = handler;
    Error error;
    if (read_range(request, world, run, &asked->range, &error) || route_fail(request, &error)) {
        route_defer(request, app, handle_range, asked);
    }
}

JsonWriter *json_reply_begin_range(JsonReply *reply, const TickRange *range) {
    JsonWriter *json = json_reply_begin(reply);
    document_write_run(json, range->run.run, range->run.exact);
    jw_int(json, "from", range->from);
    jw_int(json, "to", range->to);
    return json;
}

bool range_visit_events(const TickRange *range, EventVisit *visit, void *context, Error *error) {
    return range->from > range->to ||
           history_events(range->history, range->run.run, range->from, range->to, visit, context, error);
}

bool range_visit_commands(const TickRange *range, CommandsVisit *visit, void *context, Error *error) {
    return range->from > range->to ||
           history_commands(range->history, range->run.run, range->from, range->to, visit, context, error);
}
