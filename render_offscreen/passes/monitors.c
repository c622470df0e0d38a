#include "render_offscreen/passes/monitors.h"

#include "render_offscreen/camera/view_camera.h"
#include "render_offscreen/passes/picture.h"

enum {
    MAX_MONITORS = 16
};

// The monitors that are still being drawn are the chain that led here.
static void fail_with_cycle(FrameState *frame, const Monitor *start) {
    Buffer chain = {0};
    for (const Monitor *monitor = start; monitor < frame->monitors.items + frame->monitors.count; monitor++) {
        if (!monitor->is_done) {
            buffer_printf(&chain, "\"%s\" sees a monitor of ", monitor->view->name);
        }
    }
    error_set(frame->error, ERROR_INVALID, "views form a cycle: %s\"%s\"", buffer_text(&chain),
              start->view->name);
    frame->failed = true;
    buffer_free(&chain);
}

static void draw_monitor(FrameState *frame, const View *view) {
    if (frame->monitors.count == MAX_MONITORS) {
        error_set(frame->error, ERROR_LIMIT, "a frame shows at most %d views on monitors", MAX_MONITORS);
        frame->failed = true;
        return;
    }
    size_t index = frame->monitors.count;
    ARRAY_PUSH(&frame->monitors, (Monitor){.view = view});
    Camera camera;
    // The screen of a camera whose body has gone is black.
    if (view_camera(frame->snapshot, view->name, NULL, &camera, NULL)) {
        Shot shot;
        shot_start(&shot, frame, &camera, 1);
        shot.view = view;
        shot.is_monitor = true;
        monitors_draw(&shot);
        Target *picture = picture_draw(&shot);
        shot_finish(&shot);
        if (frame_goes_on(frame)) {
            texture_bind_to_edit(GL_TEXTURE_2D, picture->texture);
            gl.GenerateMipmap(GL_TEXTURE_2D);
        }
        frame->monitors.items[index].picture = picture;
        frame->stats->monitors++;
    }
    frame->monitors.items[index].is_done = true;
}

static void draw_monitors_on(FrameState *frame, const ItemList *items) {
    const RenderScene *scene = &frame->renderer->scene;
    for (size_t i = 0; i < items->count && scene->has_monitors && !frame->failed; i++) {
        const View *view = render_scene_batch(scene, &scene->items.items[items->items[i]])->material.view;
        const Monitor *monitor = view ? frame_find_monitor(frame, view) : NULL;
        if (view && !monitor) {
            draw_monitor(frame, view);
        } else if (monitor && !monitor->is_done) {
            fail_with_cycle(frame, monitor);
        }
    }
}

void monitors_draw(const Shot *shot) {
    draw_monitors_on(shot->frame, &shot->in_view);
    draw_monitors_on(shot->frame, &shot->frame->renderer->scene.planes);
}
