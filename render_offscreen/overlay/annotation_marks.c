// The debug lines and text of a host program.
#include "render_offscreen/overlay/debug_draw.h"
#include "sim/world/annotations.h"

static Rgba rgba_of(uint32_t color) {
    return (Rgba){(uint8_t)(color >> 16), (uint8_t)(color >> 8), (uint8_t)color, 255};
}

static void draw_texts(DebugDraw *draw, List texts) {
    const Camera *camera = draw->request->camera;
    float margin = 6 * draw->scale, next_top = margin;
    for (size_t i = 0; i < texts.count; i++) {
        const DebugText *item = (const DebugText *)texts.items + i;
        char text[sizeof item->text + 1] = {0};
        memcpy(text, item->text, sizeof item->text);
        Vec3 place = camera_project(camera, item->position);
        if (!item->has_position && next_top < (float)camera->height) {
            next_top += debug_draw_note(draw, text, rgba_of(item->color), margin, next_top, false);
        } else if (item->has_position && place.z > camera->near && place.x >= 0 && place.y >= 0 &&
                   place.x < (float)camera->width && place.y < (float)camera->height) {
            debug_draw_note(draw, text, rgba_of(item->color), place.x, place.y, true);
        }
    }
}

void debug_draw_annotations(DebugDraw *draw) {
    List lines = snapshot_debug_lines(draw->request->snapshot);
    for (size_t i = 0; i < lines.count; i++) {
        const DebugLine *line = (const DebugLine *)lines.items + i;
        if (vec3_is_finite(line->from) && vec3_is_finite(line->to)) {
            debug_draw_line(draw, (Pen){rgba_of(line->color), 2, .on_top = true}, line->from, line->to);
        }
    }
    draw_texts(draw, snapshot_debug_texts(draw->request->snapshot));
}
