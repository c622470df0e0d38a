#include "server/frames/frame_request.h"

#include "render_offscreen/frames/frame_formats.h"

void frame_route_parameters(const HttpParameter *own, HttpParameter parameters[FRAME_ROUTE_MAX_PARAMETERS]) {
    static const HttpParameterType http_types[] = {
        [FRAME_PARAMETER_TEXT] = HTTP_STRING,   [FRAME_PARAMETER_INTEGER] = HTTP_INTEGER,
        [FRAME_PARAMETER_NUMBER] = HTTP_NUMBER, [FRAME_PARAMETER_SWITCH] = HTTP_BOOLEAN,
        [FRAME_PARAMETER_VECTOR] = HTTP_STRING, [FRAME_PARAMETER_OVERLAYS] = HTTP_STRING,
        [FRAME_PARAMETER_TICK] = HTTP_NUMBER,   [FRAME_PARAMETER_BACKGROUND] = HTTP_STRING,
    };
    size_t count = 0;
    for (; own[count].name; count++) {
        parameters[count] = own[count];
    }
    ASSERT(count + FRAME_PARAMETER_COUNT < FRAME_ROUTE_MAX_PARAMETERS);
    for (const FrameParameter *parameter = frame_parameter_table; parameter->name; parameter++) {
        parameters[count++] = (HttpParameter){parameter->name, http_types[parameter->type], parameter->help};
    }
    parameters[count] = (HttpParameter){0};
}

// A client that steps and then looks has no pace to protect, and a lower priority would only lose its frames'
// share of the machine to other programs.
static void give_way_to_running_worlds(const App *app) {
    WorldList worlds = host_list_worlds(app->host);
    for (size_t i = 0; i < worlds.count; i++) {
        if (hosted_world_status(worlds.items[i]).running) {
            frame_service_give_way(app->frames);
        }
    }
    world_list_free(&worlds);
}

bool frame_request_read(HttpRequest *request, const App *app, FrameFormat format, FrameOrder *order) {
    give_way_to_running_worlds(app);
    *order =
        (FrameOrder){format, frame_parameters_default(&app->options.limits), .cancel = http_cancel(request)};
    for (const FrameParameter *parameter = frame_parameter_table; parameter->name; parameter++) {
        const char *text = http_query(request, parameter->name);
        Error error;
        if (text && !frame_parameters_set(&order->parameters, parameter->name, text, &error)) {
            http_reply_error(request, &error);
            return false;
        }
    }
    order->ghost_is_optional = !order->parameters.has_tick;
    Error error;
    return http_query_bool(request, "ghost_stays", &order->ghost_is_optional, &error) ||
           route_fail(request, &error);
}

void frame_request_reply(const EncodedFrame *frame, const Error *error, void *context) {
    HttpRequest *request = context;
    if (!frame) {
        http_reply_error(request, error);
        return;
    }
    if (frame->run) {
        http_add_header(request, "Orrery-Run", "%d", frame->run);
        http_add_header(request, "Orrery-Tick", "%.15g", frame->tick);
    }
    if (frame->is_inexact) {
        http_add_header(request, "Orrery-Exact", "false");
    }
    http_reply_shared(request, frame_formats[frame->format].content_type, frame->bytes);
}
