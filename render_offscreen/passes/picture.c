#include "render_offscreen/passes/picture.h"

#include "render_offscreen/passes/effects.h"
#include "render_offscreen/passes/models.h"
#include "render_offscreen/passes/overlay_pass.h"
#include "render_offscreen/passes/shadow_maps.h"
#include "render_offscreen/passes/sky.h"
#include "sim/formats/stage_json.h"

typedef struct NamedTarget {
    const char *name;
    Target *target;
    bool has_only_opaque; // nothing else has been drawn since it was cleared
} NamedTarget;

typedef struct Canvas {
    Shot *shot;
    TargetPool *pool;
    TargetFormat format;
    NamedTarget targets[FRAME_MAX_TARGETS];
    size_t target_count;
    const Target *coverage; // what the latest opaque pass drew into; effects lose its alpha
} Canvas;

static NamedTarget *find_target(Canvas *canvas, const char *name) {
    for (size_t i = 0; i < canvas->target_count; i++) {
        if (text_equal(canvas->targets[i].name, name)) {
            return &canvas->targets[i];
        }
    }
    ASSERT(canvas->target_count < FRAME_MAX_TARGETS);
    canvas->targets[canvas->target_count] = (NamedTarget){.name = name};
    return &canvas->targets[canvas->target_count++];
}

static Target *new_target(const Canvas *canvas, const char *name) {
    const Camera *camera = &canvas->shot->frustum.camera;
    Target *target = target_acquire(canvas->pool, canvas->format, camera->width, camera->height);
    shot_name_target(canvas->shot, target, name);
    return target;
}

static NamedTarget *bind_target(Canvas *canvas, const char *name, bool needs_clearing) {
    NamedTarget *named = find_target(canvas, name);
    bool is_new = !named->target;
    if (is_new) {
        *named = (NamedTarget){name, new_target(canvas, name), true};
    }
    targets_bind(canvas->pool, (Attachments){{named->target}, .depth = canvas->shot->depth});
    if (is_new && needs_clearing) {
        sky_clear(canvas->shot);
    }
    return named;
}

static const Target *run_effect(Canvas *canvas, const Pass *pass) {
    const Target *input = find_target(canvas, pass->input)->target;
    const Target *second_input = pass->second_input ? find_target(canvas, pass->second_input)->target : input;
    Target *output = new_target(canvas, pass->target);
    effect_apply(canvas->shot, pass, input, second_input, output);
    NamedTarget *named = find_target(canvas, pass->target);
    if (named->target && !(canvas->shot->has_clear_sky && named->target == canvas->coverage)) {
        target_release(named->target);
    }
    *named = (NamedTarget){pass->target, output, false};
    return output;
}

// Whether this pass and the next set every pixel. Depths from an earlier pass would keep both out of some.
static bool starts_to_fill_target(const Shot *shot, const Pass *pass) {
    const List frame = shot->frame->stage->frame;
    const Pass *next = pass + 1;
    return pass->type == PASS_OPAQUE && !shot->has_depths && next < (const Pass *)frame.items + frame.count &&
           next->type == PASS_SKY && text_equal(next->target, pass->target) && sky_fills_the_rest(shot);
}

static const Target *run_drawing(Canvas *canvas, const Pass *pass) {
    Shot *shot = canvas->shot;
    NamedTarget *named = bind_target(canvas, pass->target, !starts_to_fill_target(shot, pass));
    if (pass->type == PASS_SKY) {
        sky_draw(shot, named->has_only_opaque);
    } else if (pass->type == PASS_OVERLAY) {
        overlay_draw(shot, named->target);
    } else {
        bool is_opaque = pass->type == PASS_OPAQUE;
        frame_set_state(is_opaque ? DEPTH_TEST_AND_WRITE : DEPTH_TEST, !is_opaque);
        canvas->coverage = is_opaque ? named->target : canvas->coverage;
        shot->has_depths = shot->has_depths || is_opaque;
        // Blending must happen in linear light, so there the target does the encoding.
        gl_switch(GL_FRAMEBUFFER_SRGB, !is_opaque);
        models_draw(shot, &shot->frustum, &shot->drawn,
                    is_opaque ? MODEL_PASS_OPAQUE : MODEL_PASS_TRANSPARENT);
        gl.Disable(GL_FRAMEBUFFER_SRGB);
    }
    named->has_only_opaque = named->has_only_opaque && pass->type == PASS_OPAQUE;
    return named->target;
}

static void run_pass(Canvas *canvas, const Pass *pass) {
    frame_begin_pass(canvas->shot->frame);
    if (pass->type == PASS_POST) {
        shot_end_pass(canvas->shot, pass->shader ? "shader" : effect_name(pass->effect),
                      run_effect(canvas, pass));
    } else {
        shot_end_pass(canvas->shot, pass_type_name(pass->type), run_drawing(canvas, pass));
    }
}

static void draw_shadows(Shot *shot, const Pass *pass) {
    FrameState *frame = shot->frame;
    frame_begin_pass(frame);
    shadows_draw(shot, pass);
    shot_end_pass(shot, pass_type_name(pass->type), shot->shadows.maps);
    frame->stats->shadow_cascades = (size_t)shot->shadows.cascade_count;
}

// Brings a picture to the camera's size and to sRGB, unless it is there already.
static Target *resolve(Canvas *canvas, Target *source) {
    Shot *shot = canvas->shot;
    if (source->format == FORMAT_SRGB8 && source->width == shot->width && !shot->has_clear_sky) {
        return source;
    }
    frame_begin_pass(shot->frame);
    Target *finished = target_acquire(canvas->pool, FORMAT_SRGB8, shot->width, shot->height);
    shot_name_target(shot, finished, "finished");
    effect_resolve(shot, source, canvas->coverage ? canvas->coverage : source, finished);
    shot_end_pass(shot, "resolve", finished);
    return finished;
}

static void start_canvas(Canvas *canvas, Shot *shot) {
    const List frame = shot->frame->stage->frame;
    *canvas = (Canvas){.shot = shot, .pool = &shot->frame->renderer->targets, .format = FORMAT_SRGB8};
    for (size_t i = 0; i < frame.count; i++) {
        // Effects need light that is brighter than white.
        canvas->format = ((const Pass *)frame.items)[i].type == PASS_POST ? FORMAT_RGBA16F : canvas->format;
    }
    shot->is_srgb = canvas->format == FORMAT_SRGB8;
    shot->depth = target_acquire(canvas->pool, FORMAT_DEPTH32F, shot->frustum.camera.width,
                                 shot->frustum.camera.height);
    shot_name_target(shot, shot->depth, "depth");
    targets_bind(canvas->pool, (Attachments){.depth = shot->depth});
    target_clear_depth();
}

Target *picture_draw(Shot *shot) {
    FrameState *frame = shot->frame;
    lights_gather(&shot->lights, frame->snapshot, &shot->frustum, &frame->renderer->cells);
    frame->stats->lights_in_view = shot->lights.sun_count + shot->lights.lamp_count;

    const Pass *pass = frame->stage->frame.items;
    const Pass *last = pass + frame->stage->frame.count - 1;
    if (pass->type == PASS_SHADOW && frame->request->shadows) {
        draw_shadows(shot, pass);
    }
    pass += pass->type == PASS_SHADOW;
    // The shadow maps are filled on other threads meanwhile.
    gl.Flush();
    shot_choose_drawn(shot);
    Canvas canvas;
    start_canvas(&canvas, shot);
    // An overlay that comes last is drawn on the finished picture, where its text stays sharp.
    bool ends_with_overlay = last->type == PASS_OVERLAY;
    for (; pass < last + !ends_with_overlay; pass++) {
        run_pass(&canvas, pass);
    }
    Target *finished = resolve(&canvas, bind_target(&canvas, last->target, true)->target);
    if (ends_with_overlay) {
        frame_begin_pass(frame);
        overlay_draw(shot, finished);
        shot_end_pass(shot, pass_type_name(PASS_OVERLAY), finished);
    }
    return finished;
}
