// What all of the library's drawing shares.
#pragma once

#include "library/orrery.h"
#include "render_offscreen/frames/frame_service.h"

// The process has one, so that shaders compile once. Its thread starts with the first frame.
FrameService *shared_frame_service(void);

// From text as in a URL's query, which may be NULL.
bool frame_parameters_from_query(const char *query, const Limits *limits, FrameParameters *parameters,
                                 Error *error);

// Its pixels lie in the file, and take `pixel_bytes`.
OrreryImage image_in_npy(const char *file, size_t size, int width, int height, Output output,
                         size_t *pixel_bytes);
