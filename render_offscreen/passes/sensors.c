#include "render_offscreen/passes/sensors.h"

#include "render_offscreen/passes/models.h"

static Target *add_output(const Shot *shot, unsigned output, TargetFormat format, const char *name) {
    if (!(shot->frame->request->outputs & output)) {
        return NULL;
    }
    Target *target = target_acquire(&shot->frame->renderer->targets, format, shot->width, shot->height);
    shot_name_target(shot, target, name);
    return target;
}

void sensors_draw(FrameState *frame, RenderResult *result) {
    TargetPool *pool = &frame->renderer->targets;
    Shot shot;
    shot_start(&shot, frame, &frame->request->camera, 1);
    shot_choose_drawn(&shot);
    frame_begin_pass(frame);
    const Target *depth = add_output(&shot, RENDER_DEPTH, FORMAT_R32F, "sensor_depth");
    const Target *ids = add_output(&shot, RENDER_IDS, FORMAT_R32UI, "sensor_ids");
    const Target *normals = add_output(&shot, RENDER_NORMALS, FORMAT_RGBA32F, "sensor_normals");
    shot.depth = target_acquire(pool, FORMAT_DEPTH32F, shot.width, shot.height);
    targets_bind(pool, (Attachments){{depth, ids, normals}, .depth = shot.depth});
    target_clear_depth();
    gl.ClearBufferfv(GL_COLOR, 0, (float[]){INFINITY, 0, 0, 0});
    gl.ClearBufferuiv(GL_COLOR, 1, (GLuint[]){0, 0, 0, 0});
    gl.ClearBufferfv(GL_COLOR, 2, (float[]){0, 0, 0, 0});
    frame_set_state(DEPTH_TEST_AND_WRITE, false);
    models_draw(&shot, &shot.frustum, &shot.drawn, MODEL_PASS_SENSOR);
    shot_end_pass(&shot, "sensors", depth ? depth : ids ? ids : normals);
    if (frame_goes_on(frame)) {
        result->depth = depth ? target_read(pool, depth, 0, GL_RED, GL_FLOAT, sizeof(float)) : NULL;
        result->ids =
            ids ? target_read(pool, ids, 0, GL_RED_INTEGER, GL_UNSIGNED_INT, sizeof(uint32_t)) : NULL;
        result->normals = normals ? target_read(pool, normals, 0, GL_RGB, GL_FLOAT, 3 * sizeof(float)) : NULL;
    }
    shot_finish(&shot);
}
