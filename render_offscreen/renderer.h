// Draws snapshots with OpenGL and no display. One thread creates a renderer, uses it and destroys it.
//
// Pixels depend only on the request and on the GL implementation: caches and culling never show.
#pragma once

#include "render_offscreen/camera.h"
#include "render_offscreen/gl/context.h"
#include "render_offscreen/overlay/overlay_list.h"
#include "render_offscreen/render_stats.h"
#include "sim/definitions/stage.h"
#include "sim/world/snapshot.h"

// Raise this with every change that alters a pixel. Baselines of another revision get the allowance for
// another renderer.
enum {
    DRAWING_REVISION = 1
};

typedef struct Renderer Renderer;

typedef enum RenderOutput {
    RENDER_COLOR = 1,
    RENDER_DEPTH = 2,
    RENDER_IDS = 4,
    RENDER_NORMALS = 8,
} RenderOutput;

typedef struct RenderRequest {
    const Snapshot *snapshot;
    Camera camera;
    unsigned outputs; // of RenderOutput

    // These affect the colour alone.
    bool shadows;
    int aa;                     // 2 draws two by two samples a pixel; 0 and 1 draw one
    const OverlayList *overlay; // or NULL
    const Snapshot *ghost;      // or NULL: its bodies are drawn translucent where they differ
    const View *view;           // or NULL: the view that `camera` came from, whose motion may blur
    bool time_passes;           // waits for each pass, so that its time is its own; slower

    // Optional: asked between draws. If it says so, the frame fails with ERROR_CANCELLED.
    bool (*is_abandoned)(void *context);
    void *context;

    bool draw_everything; // no culling and no cached shadows: the same pixels, slower
} RenderRequest;

// Each has the camera's size and its top row first, or is NULL if it was not asked for. Sensor outputs are
// sampled at pixel centres, and show translucent surfaces as solid, but not sensor bodies.
typedef struct RenderResult {
    int width, height;
    uint8_t *color; // sRGB in RGBA8; alpha means nothing
    float *depth;   // metres along the optical axis; infinity where nothing is
    uint32_t *ids;  // 0 for nothing, and for scenery that is no body
    float *normals; // three floats, in the camera's frame; zero where nothing is
    RenderStats stats;
} RenderResult;

// With no library for the back end, fails with ERROR_UNAVAILABLE and names the package to install.
Renderer *renderer_create(GlBackend backend, Error *error);
void renderer_destroy(Renderer *renderer);

// Constant, and safe to read from any thread while the renderer lives.
const GlFacts *renderer_facts(const Renderer *renderer);

// If OpenGL fails, as for lack of memory, the error is ERROR_SYSTEM and the next frame starts afresh.
bool renderer_draw(Renderer *renderer, const RenderRequest *request, RenderResult *result, Error *error);
void render_result_free(RenderResult *result);

// Compiles every shader of the stage. The message of a failure (ERROR_INVALID) has a line for each fault,
// in the form "NAME:LINE: text", where LINE counts the shader's own lines from 1.
bool renderer_check_stage(Renderer *renderer, const Stage *stage, Error *error);

// Drops what the caches hold of snapshots, shapes and assets that nothing else uses. Drawing does so too;
// call it when idle, to free the memory of worlds that have gone.
void renderer_collect(Renderer *renderer);

// A target of the latest frame, by its name in RenderStats, as `color` (grey for depths).
bool renderer_read_target(Renderer *renderer, const char *name, RenderResult *result, Error *error);

// The built-in shaders are the embedded files under this folder.
#define RENDERER_SHADER_FOLDER "render_offscreen/shaders/"
