// Draws frames on a thread of its own, which starts with the first frame and owns the GL context. Encoding
// happens on another, while the next frame draws. Every function is thread-safe.
#pragma once

#include "render_offscreen/frames/frame_order.h"

typedef struct FrameService FrameService;

// The help for --gl, whose value the next function takes.
#define FRAME_BACKEND_HELP "osmesa, egl, or egl-gpu for a graphics card (default: the first two, in order)"

// `backend` NULL takes whichever is present. This loads nothing, and fails only on an unknown name.
FrameService *frame_service_create(const char *backend, Error *error);
// The same, but frame_service_give_way has an effect.
FrameService *frame_service_create_in_background(const char *backend, Error *error);
// From now on it draws and encodes at a lower priority than other threads, so that worlds keep their pace.
void frame_service_give_way(FrameService *service);
// Fails what is waiting, refuses what comes later, and returns once its threads have ended.
void frame_service_stop(FrameService *service);
// Stops it if need be. Accepts NULL.
void frame_service_destroy(FrameService *service);

// Calls `done` exactly once, on any thread and perhaps before it returns. With a full queue the error is
// ERROR_BUSY. Orders for the same picture share one render; others are answered in the order given.
void frame_service_order(FrameService *service, const FrameOrder *order, const FrameContent *content,
                         FrameDone *done, void *context);

// Returns once the frames that were ordered before are drawn or abandoned.
void frame_service_wait(FrameService *service);

// The members of /api/display, into an open object. Waits for GL to start.
void frame_service_write_display(FrameService *service, const Limits *limits, JsonWriter *writer);

// Compiles the GLSL that a stage brings, and waits for the answer: ERROR_INVALID with the compiler's message
// if it is wrong. A stage that brings none passes at once, and so does any where there is no GL.
bool frame_service_check_stage(FrameService *service, const Stage *stage, Error *error);

// Draws one frame and waits for it, as golden images need. Appends RGBA8 pixels, top row first.
bool frame_service_render(FrameService *service, const FrameContent *content,
                          const FrameParameters *parameters, int *width, int *height, Buffer *pixels,
                          Error *error);
// Draws frames that drawing_prepare has made ready, one after another, and waits for them. It encodes
// nothing.
typedef struct Drawing Drawing;
bool frame_service_draw(FrameService *service, Drawing *drawings, size_t count, Error *error);
// Names the renderer, as in "llvmpipe (LLVM 15.0.6, 256 bits), Mesa 22.3.6": equal names give equal pixels.
// Waits for GL to start. The text lasts as long as the service.
const char *frame_service_renderer_name(FrameService *service, Error *error);
