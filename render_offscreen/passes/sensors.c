#include "render_offscreen/passes/sensors.h"

#include <stdio.h>

#include "render_offscreen/passes/models.h"

#define TARGET_PREFIX "sensor_"

static TargetFormat format_of(const OutputType *type) {
    if (type->is_integer) {
        return FORMAT_R32UI;
    }
    return type->components == 1 ? FORMAT_R32F : FORMAT_RGBA32F;
}

static const Target *acquire_target(const Shot *shot, const OutputType *type) {
    Target *target =
        target_acquire(&shot->frame->renderer->targets, format_of(type), shot->width, shot->height);
    snprintf(target->name, sizeof target->name, TARGET_PREFIX "%s", type->name);
    return target;
}

const OutputType *sensor_output_in(const Target *target) {
    for (Output output = OUTPUT_FIRST_SENSOR; output < OUTPUT_COUNT; output++) {
        const OutputType *type = &output_types[output];
        if (target->format == format_of(type) && text_starts_with(target->name, TARGET_PREFIX) &&
            text_equal(target->name + strlen(TARGET_PREFIX), type->name)) {
            return type;
        }
    }
    return NULL;
}

void *sensor_read(TargetPool *pool, const Target *target, const OutputType *type) {
    static const GLenum float_layouts[] = {[1] = GL_RED, [2] = GL_RG, [3] = GL_RGB, [4] = GL_RGBA};
    GLenum layout = type->is_integer ? GL_RED_INTEGER : float_layouts[type->components];
    return target_read(pool, target, 0, layout, type->is_integer ? GL_UNSIGNED_INT : GL_FLOAT,
                       output_pixel_size(type));
}

static void clear_to_background(int location, const OutputType *type) {
    float value = type->background;
    if (type->is_integer) {
        gl.ClearBufferuiv(GL_COLOR, location, (GLuint[4]){(GLuint)value});
    } else {
        gl.ClearBufferfv(GL_COLOR, location, (float[4]){value, value, value, value});
    }
}

void sensors_draw(FrameState *frame, RenderResult *result) {
    const OutputType *types = &output_types[OUTPUT_FIRST_SENSOR];
    TargetPool *pool = &frame->renderer->targets;
    Shot shot;
    shot_start(&shot, frame, &frame->request->camera, 1);
    shot_choose_drawn(&shot);
    frame_begin_pass(frame);

    Attachments attachments = {0};
    const Target *first = NULL;
    for (int i = 0; i < MAX_COLOR_TARGETS; i++) {
        if (frame->request->outputs & 1U << (OUTPUT_FIRST_SENSOR + i)) {
            attachments.colors[i] = acquire_target(&shot, &types[i]);
            first = first ? first : attachments.colors[i];
        }
    }
    attachments.depth = shot.depth = target_acquire(pool, FORMAT_DEPTH32F, shot.width, shot.height);
    targets_bind(pool, attachments);
    target_clear_depth();
    for (int i = 0; i < MAX_COLOR_TARGETS; i++) {
        clear_to_background(i, &types[i]);
    }
    frame_set_state(DEPTH_TEST_AND_WRITE, false);
    models_draw(&shot, &shot.frustum, &shot.drawn, MODEL_PASS_SENSOR);
    shot_end_pass(&shot, "sensors", first);

    for (int i = 0; i < MAX_COLOR_TARGETS; i++) {
        if (attachments.colors[i] && frame_goes_on(frame)) {
            result->images[OUTPUT_FIRST_SENSOR + i] = sensor_read(pool, attachments.colors[i], &types[i]);
        }
    }
    shot_finish(&shot);
}
