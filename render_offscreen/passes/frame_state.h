// What the passes share: the renderer's lasting state, one request's, and one camera's within it.
#pragma once

#include "base/task_pool.h"
#include "render_offscreen/gl/context.h"
#include "render_offscreen/gl/target.h"
#include "render_offscreen/gl/texture.h"
#include "render_offscreen/passes/lights.h"
#include "render_offscreen/passes/render_request.h"
#include "render_offscreen/passes/shadow_cache.h"
#include "render_offscreen/passes/shadows.h"
#include "render_offscreen/visibility/occlusion.h"

typedef struct Renderer {
    GlContext *context;
    Cache meshes, textures, programs;
    Samplers samplers;
    TargetPool targets;
    ShadowCache shadows;
    GLuint stream_buffer; // instances and overlay vertices
    GLuint screen_array, overlay_array;
    TaskPool *helpers; // NULL until they are needed

    // Filled anew by each frame, and kept only for their memory.
    RenderScene scene;
    CellTree cells;
    Buffer instances;
    ARRAY(float) shadow_depths;
} Renderer;

// A view that a material shows.
typedef struct Monitor {
    const View *view;
    Target *picture; // or NULL
    bool is_done;
} Monitor;

typedef struct FrameState {
    Renderer *renderer;
    const RenderRequest *request;
    const Snapshot *snapshot;
    const Stage *stage;
    ARRAY(Monitor) monitors;
    RenderStats *stats;
    int64_t pass_start;
    size_t draws_before_pass, triangles_before_pass;
    bool failed;        // drawing goes on, and the frame is thrown away at the end
    bool gl_has_failed; // so what it made may be incomplete
    Error *error;
} FrameState;

// One camera's picture: the request's own, or a monitor's.
typedef struct Shot {
    FrameState *frame;
    const View *view; // or NULL
    bool is_monitor;
    Frustum frustum; // with the size that is drawn, which anti-aliasing doubles
    int width, height;
    ItemList in_view; // near first, without planes
    DrawList drawn;   // the same, less what is hidden
    bool has_chosen_drawn;
    size_t cells_visited;
    Lights lights;
    Shadows shadows;
    Target *depth;
    bool has_clear_sky; // it is left transparent
    bool has_depths;    // an opaque pass has run
    bool is_srgb;       // its colour targets are, since it has no effects
} Shot;

// Finds what the camera sees.
void shot_start(Shot *shot, FrameState *frame, const Camera *camera, int samples_a_side);
// Fills in `drawn`, unless that is done. It makes no GL call.
void shot_choose_drawn(Shot *shot);
void shot_finish(Shot *shot);

// NULL if the frame has not begun to draw this view, which may be NULL.
Monitor *frame_find_monitor(const FrameState *frame, const View *view);
// 0, which reads as black, for a view that was not drawn and for NULL.
GLuint frame_monitor_texture(const FrameState *frame, const View *view);

// Fails the frame if a GL call has failed. The first failure is the one that is reported.
void frame_check_gl(FrameState *frame);
// Whether the frame is still wanted, and has not failed. Ask before each draw and each read.
bool frame_goes_on(FrameState *frame);
// Makes the program current, with the frustum's uniforms and the time. 0 if the frame has failed.
GLuint frame_use_program(FrameState *frame, const Frustum *frustum, ProgramRecipe recipe);
// With screen.vert or sky.vert.
void frame_draw_screen(FrameState *frame);

typedef enum DepthUse {
    DEPTH_IGNORE,
    DEPTH_TEST,
    DEPTH_TEST_AND_WRITE
} DepthUse;

// Blending takes colours that are multiplied by their alpha already.
void frame_set_state(DepthUse depth, bool blends);

void frame_begin_pass(FrameState *frame);
void shot_end_pass(const Shot *shot, const char *name, const Target *target);
// Shows it in the statistics, and lets renderer_read_target find it.
void shot_name_target(const Shot *shot, Target *target, const char *name);
