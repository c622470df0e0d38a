// Draws snapshots with OpenGL and no display. One thread creates a renderer, uses it and destroys it.
//
// Pixels depend only on the request and on the GL implementation: caches and culling never show.
#pragma once

#include "render_offscreen/gl/context.h"
#include "render_offscreen/passes/render_request.h"

// Raise this with every change that alters a pixel. Baselines of another revision get the allowance for
// another renderer.
enum {
    DRAWING_REVISION = 1
};

typedef struct Renderer Renderer;

// With no library for the back end, fails with ERROR_UNAVAILABLE and names the package to install.
Renderer *renderer_create(GlBackend backend, Error *error);
void renderer_destroy(Renderer *renderer);

// Ends the threads that it has started. A frame that needs them starts new ones, at its own thread's
// priority.
void renderer_stop_helpers(Renderer *renderer);

// Constant, and safe to read from any thread while the renderer lives.
const GlFacts *renderer_facts(const Renderer *renderer);

// If memory runs out (ERROR_MEMORY) or OpenGL fails (ERROR_SYSTEM), the next frame starts afresh.
bool renderer_draw(Renderer *renderer, const RenderRequest *request, RenderResult *result, Error *error);

// Compiles every shader of the stage. The message of a failure (ERROR_INVALID) has a line for each fault,
// in the form "NAME:LINE: text", where LINE counts the shader's own lines from 1.
bool renderer_check_stage(Renderer *renderer, const Stage *stage, Error *error);

// Drops what the caches hold of snapshots, shapes and assets that nothing else uses. Drawing does so too;
// call it when idle, to free the memory of worlds that have gone.
void renderer_collect(Renderer *renderer);

// A target of the latest frame, by its name in RenderStats, as `color` (grey for depths).
bool renderer_read_target(Renderer *renderer, const char *name, RenderResult *result, Error *error);
