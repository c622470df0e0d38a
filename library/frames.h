// What all of the library's drawing shares.
#pragma once

#include "render_offscreen/frames/frame_service.h"

// The process has one, so that shaders compile once. Its thread starts with the first frame.
FrameService *shared_frame_service(void);

// From text as in a URL's query, which may be NULL.
bool frame_parameters_from_query(const char *query, const Limits *limits, FrameParameters *parameters,
                                 Error *error);
