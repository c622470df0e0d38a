#include "render_offscreen/renderer.h"

#include "base/clock.h"
#include "base/metrics.h"
#include "render_offscreen/passes/monitors.h"
#include "render_offscreen/passes/picture.h"
#include "render_offscreen/passes/sensors.h"
#include "render_offscreen/passes/target_list.h"

static Metric memory_metric = {.name = "orrery_memory_bytes",
                               .help = "Memory in use, by subsystem",
                               .kind = METRIC_GAUGE,
                               .labels = "subsystem=\"renderer\""};

static size_t publish_cached_bytes(const Renderer *renderer) {
    size_t bytes = cache_bytes(&renderer->meshes) + cache_bytes(&renderer->textures) +
                   target_pool_bytes(&renderer->targets) + shadow_cache_bytes(&renderer->shadows);
    metric_set(&memory_metric, (double)bytes);
    return bytes;
}

Renderer *renderer_create(GlBackend backend, Error *error) {
    GlContext *context = gl_context_create(backend, error);
    if (!context) {
        return NULL;
    }
    Renderer *renderer = NEW(Renderer);
    renderer->context = context;
    samplers_create(&renderer->samplers);
    gl.GenBuffers(1, &renderer->stream_buffer);
    gl.GenVertexArrays(1, &renderer->screen_array);
    gl.GenVertexArrays(1, &renderer->overlay_array);
    gl.ClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    gl.Disable(GL_DITHER);
    gl.BlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    if (!gl_check(error)) {
        renderer_destroy(renderer);
        return NULL;
    }
    return renderer;
}

static void free_scratch(Renderer *renderer) {
    render_scene_free(&renderer->scene);
    cell_tree_free(&renderer->cells);
    buffer_free(&renderer->instances);
    ARRAY_FREE(&renderer->shadow_depths);
}

// A GL error does not tell which object was left without storage, so after one they all go. Programs can
// stay: one that does not link is never cached.
static void drop_gl_storage(Renderer *renderer) {
    cache_free(&renderer->meshes);
    cache_free(&renderer->textures);
    target_pool_free(&renderer->targets);
    shadow_cache_free(&renderer->shadows);
    publish_cached_bytes(renderer);
}

static bool check_gl(Renderer *renderer, Error *error) {
    bool is_sound = gl_check(error);
    if (!is_sound) {
        drop_gl_storage(renderer);
    }
    return is_sound;
}

void renderer_stop_helpers(Renderer *renderer) {
    task_pool_destroy(renderer->helpers);
    renderer->helpers = NULL;
}

void renderer_destroy(Renderer *renderer) {
    if (!renderer) {
        return;
    }
    renderer_stop_helpers(renderer);
    free_scratch(renderer);
    drop_gl_storage(renderer);
    cache_free(&renderer->programs);
    gl_context_destroy(renderer->context);
    free(renderer);
}

const GlFacts *renderer_facts(const Renderer *renderer) {
    return gl_context_facts(renderer->context);
}

// Models go first, since they hold their textures.
static void sweep_caches(Renderer *renderer) {
    cache_sweep(&renderer->meshes);
    cache_sweep(&renderer->textures);
    cache_sweep(&renderer->programs);
}

void renderer_collect(Renderer *renderer) {
    sweep_caches(renderer);
    target_pool_trim(&renderer->targets);
    free_scratch(renderer);
    publish_cached_bytes(renderer);
}

static int samples_a_side(const RenderRequest *request) {
    return request->aa > 1 && request->outputs & RENDER_COLOR ? 2 : 1;
}

static bool check_size(const Renderer *renderer, const RenderRequest *request, Error *error) {
    const Camera *camera = &request->camera;
    ASSERT(camera->width > 0 && camera->height > 0);
    int64_t side = (int64_t)MAX(camera->width, camera->height) * samples_a_side(request);
    const char *doubled = samples_a_side(request) > 1 ? ", and aa=2 draws twice the size" : "";
    int64_t most_side = request->snapshot->scene->limits->frame_side;
    if (side > most_side) {
        return error_set(error, ERROR_LIMIT, "a frame has at most %lld pixels a side (--max-frame-side)%s",
                         (long long)most_side, doubled);
    }
    int most = renderer_facts(renderer)->max_texture_size;
    return side <= most ||
           error_set(error, ERROR_LIMIT, "this OpenGL draws at most %d pixels a side%s", most, doubled);
}

static bool start_frame(FrameState *frame) {
    Renderer *renderer = frame->renderer;
    const RenderRequest *request = frame->request;
    sweep_caches(renderer);
    renderer->meshes.frame++;
    renderer->textures.frame++;
    renderer->programs.frame++;
    target_pool_start_frame(&renderer->targets);
    shadow_cache_start_frame(&renderer->shadows);
    textures_unbind(&renderer->samplers);
    SceneSubject subject = {request->snapshot, request->ghost, request->hidden, request->camera.pose.position,
                            request->hides_planes};
    if (!render_scene_gather(&renderer->scene, &renderer->meshes, &subject, frame->error)) {
        return false;
    }
    cell_tree_build(&renderer->cells, &renderer->scene);
    return true;
}

static void divide_by_alpha(uint8_t *pixels, size_t count) {
    for (uint8_t *pixel = pixels; pixel < pixels + 4 * count; pixel += 4) {
        int alpha = pixel[3];
        for (int channel = 0; channel < 3 && alpha > 0 && alpha < 255; channel++) {
            pixel[channel] = (uint8_t)MIN((pixel[channel] * 255 + alpha / 2) / alpha, 255);
        }
    }
}

static void draw_color(FrameState *frame, RenderResult *result) {
    Shot shot;
    shot_start(&shot, frame, &frame->request->camera, samples_a_side(frame->request));
    shot.view = frame->request->view;
    shot.has_clear_sky = frame->request->transparent_background;
    monitors_draw(&shot);
    const Target *picture = picture_draw(&shot);
    frame_begin_pass(frame);
    if (frame_goes_on(frame)) {
        result->color = target_read(&frame->renderer->targets, picture, 0, GL_RGBA, GL_UNSIGNED_BYTE, 4);
    }
    if (result->color && shot.has_clear_sky) {
        divide_by_alpha(result->color, (size_t)result->width * (size_t)result->height);
    }
    shot_end_pass(&shot, "read", picture);
    shot_finish(&shot);
}

static void finish_stats(const FrameState *frame) {
    const Renderer *renderer = frame->renderer;
    RenderStats *stats = frame->stats;
    stats->cells = renderer->cells.cells.count;
    stats->models = renderer->scene.items.count;
    stats->lights = frame->stage->lights.count;
    stats->cached_meshes = renderer->meshes.entries.count;
    stats->cached_textures = renderer->textures.entries.count;
    stats->cached_programs = renderer->programs.entries.count;
    stats->cached_bytes = publish_cached_bytes(renderer);
    target_list_write(renderer, stats);
}

bool renderer_draw(Renderer *renderer, const RenderRequest *request, RenderResult *result, Error *error) {
    int64_t start = clock_nanoseconds();
    *result = (RenderResult){.width = request->camera.width, .height = request->camera.height};
    if (!check_size(renderer, request, error)) {
        return false;
    }
    FrameState frame = {
        renderer,      request, request->snapshot, request->snapshot->stage, .stats = &result->stats,
        .error = error};
    if (!start_frame(&frame)) {
        check_gl(renderer, NULL); // so that no shortage is left for the next frame
        return false;
    }
    if (request->outputs & ~(unsigned)RENDER_COLOR) {
        sensors_draw(&frame, result);
    }
    if (request->outputs & RENDER_COLOR) {
        draw_color(&frame, result);
    }
    finish_stats(&frame);
    ARRAY_FREE(&frame.monitors);
    result->stats.seconds = (double)(clock_nanoseconds() - start) * 1e-9;
    frame_check_gl(&frame);
    if (frame.gl_has_failed) {
        drop_gl_storage(renderer);
    }
    if (frame.failed) {
        render_result_free(result);
        return false;
    }
    return true;
}

bool renderer_check_stage(Renderer *renderer, const Stage *stage, Error *error) {
    const NamedShader *shaders = stage->shaders.items;
    // Checks count as frames, so that a stream of edits cannot pile programs up.
    cache_sweep(&renderer->programs);
    renderer->programs.frame++;
    for (size_t i = 0; i < stage->shaders.count; i++) {
        ProgramRecipe recipe = {"screen.vert", "post.glsl", 0, shaders[i].name, &shaders[i].shader};
        if (shaders[i].shader.type == SHADER_MATERIAL) {
            recipe.vertex = "model.vert";
            recipe.fragment = "color.frag";
            recipe.variant = VARIANT_USER_SURFACE;
        }
        if (!program_get(&renderer->programs, &recipe, error)) {
            check_gl(renderer, error); // a fault of GL's is not the shader's
            return false;
        }
    }
    return check_gl(renderer, error);
}

bool renderer_read_target(Renderer *renderer, const char *name, RenderResult *result, Error *error) {
    if (!target_list_read(renderer, name, result, error)) {
        return false;
    }
    if (!check_gl(renderer, error)) {
        render_result_free(result);
        return false;
    }
    return true;
}
