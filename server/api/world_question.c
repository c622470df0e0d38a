#include "server/api/world_question.h"

#include "replay/history_cursor.h"

static bool write_answer(JsonReply *reply, const WorldQuestion *question, int64_t run, bool exact,
                         const World *world, Error *error) {
    JsonWriter *json = json_reply_begin(reply);
    document_write_run(json, run, exact);
    jw_int(json, "tick", world_tick(world));
    route_add_moment_headers(question->request, run, world_tick(world));
    return question->answer(question, world, json, error);
}

static void send_answer(JsonReply *reply, HttpRequest *request, bool is_answered, const Error *error) {
    if (is_answered) {
        json_reply_send(reply, request, 200);
    } else {
        json_reply_fail(reply, request, error);
    }
}

static void ask_the_past(HttpRequest *request, void *context) {
    WorldQuestion *question = context;
    RunInfo run;
    Error error;
    Moment located = question->moment;
    if (!hosted_world_locate(question->world, &located, &run, &error)) {
        http_reply_error(request, &error);
        return;
    }
    int64_t tick = question->moment.tick;
    HistoryCursor *cursor = history_borrow_cursor(hosted_world_history(question->world), run.run, tick);
    const World *world = history_cursor_world(cursor, run.run, tick, http_cancel(request), &error);
    if (!world) {
        history_return_cursor(cursor);
        http_reply_error(request, &error);
        return;
    }
    JsonReply reply;
    bool is_answered = write_answer(&reply, question, run.run, run.exact, world, &error);
    history_return_cursor(cursor);
    send_answer(&reply, request, is_answered, &error);
}

static void ask_the_present(const Outcome *outcome, const Error *error, void *context) {
    WorldQuestion *question = context;
    if (error) {
        http_reply_error(question->request, error);
        return;
    }
    if (moment_is_present(question->moment, outcome->status, outcome->snapshot)) {
        bool would_delay = outcome->status->running && question->is_slow;
        if (!would_delay || !outcome->snapshot->has_hash) {
            JsonReply reply;
            Error cause;
            bool is_answered = write_answer(&reply, question, outcome->status->run, outcome->status->exact,
                                            outcome->live->world, &cause);
            send_answer(&reply, question->request, is_answered, &cause);
            return;
        }
        question->moment = (Moment){outcome->status->run, outcome->status->tick};
    }
    route_defer(question->request, question->app, ask_the_past, question);
}

void route_ask_world(HttpRequest *request, App *app, HostedWorld *world, WorldQuestion *question) {
    Moment in_query;
    if (!route_moment(request, &in_query)) {
        return;
    }
    question->moment.run = question->moment.run ? question->moment.run : in_query.run;
    question->moment.tick = question->moment.tick != TICK_NOW ? question->moment.tick : in_query.tick;
    question->request = request;
    question->app = app;
    question->world = world;
    if (hosted_world_status(world).recorded) {
        route_defer(request, app, ask_the_past, question);
    } else {
        hosted_world_order(world, &(Order){ORDER_LOOK, .done = ask_the_present, .context = question});
    }
}
