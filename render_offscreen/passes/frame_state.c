#include "render_offscreen/passes/frame_state.h"

#include <stdio.h>

#include "base/clock.h"

void shot_start(Shot *shot, FrameState *frame, const Camera *camera, int samples_a_side) {
    Camera sampled = camera_resized(camera, camera->width * samples_a_side, camera->height * samples_a_side);
    *shot = (Shot){.frame = frame,
                   .frustum = frustum_make(samples_a_side > 1 ? &sampled : camera),
                   .width = camera->width,
                   .height = camera->height};
    shot->cells_visited = cell_tree_find_in_view(&frame->renderer->cells, &shot->frustum, &shot->in_view);
    items_sort_near_first(&shot->in_view, &frame->renderer->scene, &shot->frustum);
}

void shot_choose_drawn(Shot *shot) {
    const Renderer *renderer = shot->frame->renderer;
    const RenderScene *scene = &renderer->scene;
    if (shot->has_chosen_drawn) {
        return;
    }
    shot->has_chosen_drawn = true;
    if (shot->frame->request->draw_everything) {
        cell_tree_list_all(&renderer->cells, &shot->drawn.items);
        items_sort_near_first(&shot->drawn.items, scene, &shot->frustum);
    } else {
        for (size_t i = 0; i < shot->in_view.count; i++) {
            ARRAY_PUSH(&shot->drawn.items, shot->in_view.items[i]);
        }
        draw_list_drop_hidden(&shot->drawn, scene, &shot->frustum);
    }
}

void shot_finish(Shot *shot) {
    RenderStats *stats = shot->frame->stats;
    size_t planes = shot->frame->renderer->scene.planes.count;
    if (!shot->is_monitor) {
        stats->cells_visited = shot->cells_visited;
        stats->models_in_view = shot->in_view.count + planes;
        stats->models_drawn = shot->drawn.items.count + planes;
        stats->models_occluded = shot->in_view.count - MIN(shot->drawn.items.count, shot->in_view.count);
    }
    ARRAY_FREE(&shot->in_view);
    draw_list_free(&shot->drawn);
    lights_free(&shot->lights);
}

static void set_frustum_uniforms(GLuint program, const Frustum *frustum) {
    const Camera *camera = &frustum->camera;
    Vec3 across = vec3_scale(frustum->right, 1 / camera->fx);
    Vec3 down = vec3_scale(frustum->down, 1 / camera->fy);
    Vec3 corner = vec3_add(vec3_scale(across, -0.5f - camera->cx), vec3_scale(down, -0.5f - camera->cy));
    uniform_matrices(program, "to_clip", frustum->to_clip, 1);
    uniform_vec3(program, "eye", frustum->eye);
    uniform_vec3(program, "lens_right", frustum->right);
    uniform_vec3(program, "lens_down", frustum->down);
    uniform_vec3(program, "lens_forward", frustum->forward);
    uniform_vec3(program, "ray_corner", camera->orthographic ? corner : vec3_add(corner, frustum->forward));
    uniform_vec3(program, "ray_across", across);
    uniform_vec3(program, "ray_down", down);
    uniform_vec2(program, "target_size", (float)camera->width, (float)camera->height);
    uniform_vec2(program, "depth_terms", frustum->depth_base, frustum->depth_scale);
}

Monitor *frame_find_monitor(const FrameState *frame, const View *view) {
    for (size_t i = 0; i < frame->monitors.count; i++) {
        if (frame->monitors.items[i].view == view) {
            return &frame->monitors.items[i];
        }
    }
    return NULL;
}

GLuint frame_monitor_texture(const FrameState *frame, const View *view) {
    const Monitor *monitor = frame_find_monitor(frame, view);
    return monitor && monitor->picture ? monitor->picture->texture : 0;
}

void frame_check_gl(FrameState *frame) {
    if (!gl_check(frame->failed ? NULL : frame->error)) {
        frame->failed = true;
        frame->gl_has_failed = true;
    }
}

bool frame_goes_on(FrameState *frame) {
    const RenderRequest *request = frame->request;
    frame_check_gl(frame);
    if (!frame->failed && request->is_abandoned && request->is_abandoned(request->context)) {
        error_set(frame->error, ERROR_CANCELLED, "the frame is no longer wanted");
        frame->failed = true;
    }
    return !frame->failed;
}

GLuint frame_use_program(FrameState *frame, const Frustum *frustum, ProgramRecipe recipe) {
    recipe.variant |= frustum->camera.orthographic ? VARIANT_ORTHOGRAPHIC : 0;
    GLuint program =
        frame_goes_on(frame) ? program_get(&frame->renderer->programs, &recipe, frame->error) : 0;
    if (!program) {
        frame->failed = true;
        return 0;
    }
    gl.UseProgram(program);
    set_frustum_uniforms(program, frustum);
    uniform_float(program, "time", (float)snapshot_time(frame->snapshot));
    return program;
}

void frame_draw_screen(FrameState *frame) {
    if (!frame_goes_on(frame)) {
        return;
    }
    gl.Disable(GL_CULL_FACE);
    gl.BindVertexArray(frame->renderer->screen_array);
    gl.DrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    frame->stats->draws++;
    frame->stats->triangles += 2;
}

void frame_set_state(DepthUse depth, bool blends) {
    gl_switch(GL_DEPTH_TEST, depth != DEPTH_IGNORE);
    // Of two surfaces at one depth the first drawn stays, but the sky and glass must pass where they tie.
    gl.DepthFunc(depth == DEPTH_TEST ? GL_GEQUAL : GL_GREATER);
    gl.DepthMask(depth == DEPTH_TEST_AND_WRITE);
    gl_switch(GL_BLEND, blends);
}

void frame_begin_pass(FrameState *frame) {
    frame->pass_start = clock_nanoseconds();
    frame->draws_before_pass = frame->stats->draws;
    frame->triangles_before_pass = frame->stats->triangles;
}

void shot_end_pass(const Shot *shot, const char *name, const Target *target) {
    const FrameState *frame = shot->frame;
    RenderStats *stats = frame->stats;
    if (frame->request->time_passes) {
        gl.Finish();
    }
    if (stats->pass_count == RENDER_MAX_PASSES) {
        return;
    }
    PassStats *pass = &stats->passes[stats->pass_count++];
    snprintf(pass->name, sizeof pass->name, "%s%s", shot->is_monitor ? "monitor " : "", name);
    snprintf(pass->target, sizeof pass->target, "%s", target ? target->name : "");
    pass->draws = stats->draws - frame->draws_before_pass;
    pass->triangles = stats->triangles - frame->triangles_before_pass;
    pass->seconds = (double)(clock_nanoseconds() - frame->pass_start) * 1e-9;
}

void shot_name_target(const Shot *shot, Target *target, const char *name) {
    const char *view = shot->is_monitor ? shot->view->name : "";
    size_t size = (size_t)snprintf(target->name, sizeof target->name, "%s%s%s", view, *view ? "." : "", name);
    if (size >= sizeof target->name) {
        target->name[text_valid_size(target->name, sizeof target->name - 1)] = '\0';
    }
}
