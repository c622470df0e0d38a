// What the routes that draw have in common.
#pragma once

#include "render_offscreen/frames/frame_service.h"
#include "server/api/route_support.h"

enum {
    FRAME_ROUTE_MAX_PARAMETERS = FRAME_PARAMETER_COUNT + 8
};

// Fills `parameters` with those of `own`, which ends with a zeroed entry, and then those of frames.
void frame_route_parameters(const HttpParameter *own, HttpParameter parameters[FRAME_ROUTE_MAX_PARAMETERS]);

// Reads the frame parameters from the query. On failure it has replied.
bool frame_request_read(HttpRequest *request, const App *app, FrameFormat format, FrameOrder *order);
// Replies with the frame or the error. Its context is the request.
FrameDone frame_request_reply;

void previews_add_routes(App *app);
void films_add_routes(App *app);
