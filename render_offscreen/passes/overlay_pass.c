#include "render_offscreen/passes/overlay_pass.h"

typedef struct OverlayVertex {
    Vec3 position; // pixels of the finished picture, and stored depth
    float uv[2];
    Rgba color;
} OverlayVertex;

typedef struct OverlayPainter {
    Shot *shot;
    const Target *target;
    Frustum frustum; // of the finished picture
    ARRAY(OverlayVertex) vertices;
} OverlayPainter;

// A line is moved toward the eye by this many pixels' worth of depth, so that its surface does not hide it.
static const float lift_in_pixels = 4;

// The corners go row by row.
static void add_quad(OverlayPainter *painter, const OverlayVertex corners[4]) {
    static const int order[] = {0, 2, 3, 0, 3, 1};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        ARRAY_PUSH(&painter->vertices, corners[order[i]]);
    }
}

// Cuts a line, given from the eye, down to the part in view.
static bool clip_line(const Frustum *frustum, Vec3 ends[2]) {
    for (int i = 0; i < FRUSTUM_SIDES; i++) {
        const HalfSpace *side = &frustum->sides[i];
        float inside[2] = {vec3_dot(side->normal, ends[0]) + side->offset,
                           vec3_dot(side->normal, ends[1]) + side->offset};
        if (inside[0] < 0 && inside[1] < 0) {
            return false;
        }
        if (inside[0] < 0 || inside[1] < 0) {
            ends[inside[1] < 0] = vec3_lerp(ends[0], ends[1], inside[0] / (inside[0] - inside[1]));
        }
    }
    return vec3_is_finite(ends[0]) && vec3_is_finite(ends[1]);
}

static Vec3 place_end(const Frustum *frustum, Vec3 end, float width, bool on_top) {
    const Camera *camera = &frustum->camera;
    Vec3 point = frustum_turn(frustum, end);
    point.z = MAX(point.z, camera->near);
    float scale = camera->orthographic ? 1 : 1 / point.z;
    float lifted =
        MAX(point.z - frustum_pixel_size(frustum, point.z) * (lift_in_pixels + width), point.z / 2);
    float depth = frustum->depth_base +
                  (camera->orthographic ? frustum->depth_scale * lifted : frustum->depth_scale / lifted);
    return vec3_make(camera->fx * point.x * scale + camera->cx + 0.5f,
                     camera->fy * point.y * scale + camera->cy + 0.5f, on_top ? 2 : depth);
}

static void add_line(OverlayPainter *painter, const OverlayLine *line, bool on_top) {
    const Frustum *frustum = &painter->frustum;
    Vec3 ends[2] = {vec3_sub(line->from, frustum->eye), vec3_sub(line->to, frustum->eye)};
    if (!clip_line(frustum, ends)) {
        return;
    }
    ends[0] = place_end(frustum, ends[0], line->width, on_top);
    ends[1] = place_end(frustum, ends[1], line->width, on_top);
    Vec3 along = vec3_normalize(vec3_make(ends[1].x - ends[0].x, ends[1].y - ends[0].y, 0));
    along = vec3_is_zero(along) ? vec3_make(1, 0, 0) : along;
    float half_width = line->width / 2;
    OverlayVertex corners[4];
    for (int i = 0; i < 4; i++) {
        float aside = (half_width + 0.5f) * (i & 1 ? 1.0f : -1.0f);
        Vec3 end = vec3_add(ends[i >> 1], vec3_scale(along, i >> 1 ? half_width : -half_width));
        Vec3 position = vec3_add(end, vec3_make(-along.y * aside, along.x * aside, 0));
        corners[i] = (OverlayVertex){position, {aside, half_width}, line->color};
    }
    add_quad(painter, corners);
}

static void add_sprite(OverlayPainter *painter, const OverlayQuad *quad) {
    OverlayVertex corners[4];
    for (int i = 0; i < 4; i++) {
        Vec3 position = {i & 1 ? quad->right : quad->left, i & 2 ? quad->bottom : quad->top, 0};
        corners[i] =
            (OverlayVertex){position, {quad->uv[i & 1 ? 2 : 0], quad->uv[i & 2 ? 3 : 1]}, quad->color};
    }
    add_quad(painter, corners);
}

static void describe_attribute(GLuint location, GLint size, GLenum type, size_t offset) {
    gl.EnableVertexAttribArray(location);
    gl.VertexAttribPointer(location, size, type, type != GL_FLOAT, sizeof(OverlayVertex), gl_offset(offset));
}

static void flush(OverlayPainter *painter, Variant variant) {
    FrameState *frame = painter->shot->frame;
    size_t count = painter->vertices.count;
    painter->vertices.count = 0;
    variant |= painter->target->format == FORMAT_SRGB8 ? 0 : VARIANT_LINEAR_OUTPUT;
    ProgramRecipe recipe = {"overlay.vert", "overlay.frag", .variant = variant};
    GLuint program = count ? frame_use_program(frame, &painter->frustum, recipe) : 0;
    if (!program) {
        return;
    }
    uniform_vec2(program, "depth_uv_scale", 1 / (float)painter->target->width,
                 1 / (float)painter->target->height);
    gl.BindVertexArray(frame->renderer->overlay_array);
    gl.BindBuffer(GL_ARRAY_BUFFER, frame->renderer->stream_buffer);
    gl.BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof(OverlayVertex)), painter->vertices.items,
                  GL_STREAM_DRAW);
    if (!frame_goes_on(frame)) {
        return;
    }
    describe_attribute(0, 3, GL_FLOAT, offsetof(OverlayVertex, position));
    describe_attribute(1, 2, GL_FLOAT, offsetof(OverlayVertex, uv));
    describe_attribute(2, 4, GL_UNSIGNED_BYTE, offsetof(OverlayVertex, color));
    gl.DrawArrays(GL_TRIANGLES, 0, (GLsizei)count);
    frame->stats->draws++;
    frame->stats->triangles += count / 3;
}

static void draw_lines(OverlayPainter *painter, const OverlayList *list) {
    for (size_t i = 0; i < list->lines.count; i++) {
        add_line(painter, &list->lines.items[i], false);
    }
    for (size_t i = 0; i < list->lines_on_top.count; i++) {
        add_line(painter, &list->lines_on_top.items[i], true);
    }
    texture_bind(&painter->shot->frame->renderer->samplers, UNIT_DEPTH, painter->shot->depth->texture,
                 SAMPLING_NEAREST);
    flush(painter, VARIANT_LINES);
}

static void draw_sprites(OverlayPainter *painter, const OverlayList *list) {
    Renderer *renderer = painter->shot->frame->renderer;
    for (size_t i = 0; i < list->quads.count; i++) {
        const OverlayQuad *quad = &list->quads.items[i];
        add_sprite(painter, quad);
        if (i + 1 < list->quads.count && quad[1].image == quad->image) {
            continue;
        }
        if (quad->image) {
            texture_bind(&renderer->samplers, UNIT_IMAGE, texture_of_image(&renderer->textures, quad->image),
                         SAMPLING_CLAMPED);
        }
        flush(painter, quad->image ? VARIANT_TEXTURED : 0);
    }
}

void overlay_draw(Shot *shot, const Target *target) {
    const RenderRequest *request = shot->frame->request;
    if (shot->is_monitor || !request->overlay || overlay_list_is_empty(request->overlay)) {
        return;
    }
    OverlayPainter painter = {.shot = shot, .target = target, .frustum = frustum_make(&request->camera)};
    targets_bind(&shot->frame->renderer->targets, (Attachments){.colors = {target}});
    frame_set_state(DEPTH_IGNORE, true);
    gl.Disable(GL_CULL_FACE);
    draw_lines(&painter, request->overlay);
    draw_sprites(&painter, request->overlay);
    ARRAY_FREE(&painter.vertices);
}
