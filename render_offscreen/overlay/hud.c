// The scene's own text and sprites.
#include <string.h>

#include "render_offscreen/overlay/debug_draw.h"
#include "sim/definitions/stage.h"

enum {
    USUAL_LINE_HEIGHT = 22,
    EDGE_MARGIN = 10,
};

static Rgba rgba_of(Color color) {
    return (Rgba){(uint8_t)lroundf(255 * color.r), (uint8_t)lroundf(255 * color.g),
                  (uint8_t)lroundf(255 * color.b), (uint8_t)lroundf(255 * color.a)};
}

// A variable of the scene's, or else the tick or the time.
static bool append_value(const Snapshot *snapshot, const char *name, Buffer *out) {
    const Variable *variable = snapshot_find_variable(snapshot, name);
    if (variable) {
        bool is_whole = variable->value == floor(variable->value) && fabs(variable->value) < 1e15;
        buffer_printf(out, is_whole ? "%.0f" : "%.2f", variable->value);
    } else if (text_equal(name, "tick")) {
        buffer_printf(out, "%lld", (long long)snapshot->tick);
    } else if (text_equal(name, "time")) {
        buffer_printf(out, "%.2f", snapshot_time(snapshot));
    } else {
        return false;
    }
    return true;
}

// A name in braces that means nothing stays as it is written.
static void fill_in_variables(const Snapshot *snapshot, const char *text, Buffer *out) {
    while (*text) {
        size_t length = *text == '{' ? strcspn(text + 1, "{}") : 0;
        bool replaced = false;
        if (length > 0 && text[1 + length] == '}') {
            char *name = text_format("%.*s", (int)length, text + 1);
            replaced = append_value(snapshot, name, out);
            free(name);
        }
        if (replaced) {
            text += length + 2;
        } else {
            buffer_append_char(out, *text++);
        }
    }
}

// `side` is 0 for the start, 1 for the middle and 2 for the end.
static float align(int side, float room, float size) {
    return EDGE_MARGIN + (room - 2 * EDGE_MARGIN - size) * (float)side / 2;
}

// Gives the item's place as the corners of `box`. False if it is not in the picture.
static bool place_item(const DebugDraw *draw, const HudItem *item, float width, float height,
                       OverlayQuad *box) {
    const Camera *camera = draw->request->camera;
    float left = align((int)item->anchor % 3, (float)camera->width, width);
    float top = align((int)item->anchor / 3, (float)camera->height, height);
    if (item->body) {
        const BodyState *state = snapshot_find_body(draw->request->snapshot, item->body);
        Vec3 place = state ? camera_project(camera, state->pose.position) : vec3_make(0, 0, 0);
        if (place.z < camera->near) {
            return false;
        }
        left = place.x + 0.5f - width / 2;
        top = place.y + 0.5f - height / 2;
    }
    box->left = roundf(left + item->offset[0]);
    box->top = roundf(top + item->offset[1]);
    box->right = box->left + width;
    box->bottom = box->top + height;
    return box->right > 0 && box->bottom > 0 && box->left < (float)camera->width &&
           box->top < (float)camera->height;
}

static void draw_sprite(DebugDraw *draw, const HudItem *item) {
    const Asset *sprite = stage_texture_image(draw->request->snapshot->stage, item->sprite);
    if (!sprite) {
        return;
    }
    float height = item->size > 0 ? item->size : (float)sprite->image->height;
    float width = height * (float)sprite->image->width / (float)sprite->image->height;
    OverlayQuad quad = {.uv = {0, 0, 1, 1}, .color = rgba_of(item->color), .image = sprite};
    if (place_item(draw, item, width, height, &quad)) {
        asset_set_add(&draw->list->images, sprite);
        ARRAY_PUSH(&draw->list->quads, quad);
    }
}

typedef struct TextLine {
    const char *text;
    size_t size;
    int width;
} TextLine;

typedef ARRAY(TextLine) TextLines;

static TextLines break_lines(Font *font, const char *text, int line_height, int *widest) {
    TextLines lines = {0};
    *widest = 0;
    while (*text) {
        size_t size = strcspn(text, "\n");
        int width = font_measure(font, text, size, line_height);
        ARRAY_PUSH(&lines, (TextLine){text, size, width});
        *widest = MAX(*widest, width);
        text += size + (text[size] == '\n');
    }
    return lines;
}

// With no background, a shadow keeps the text legible over anything.
static void draw_text(DebugDraw *draw, const HudItem *item, const char *text) {
    Font *font = draw->request->font;
    int line_height =
        item->size > 0 ? (int)CLAMP(item->size, FONT_SMALLEST_LINE, FONT_LARGEST_LINE) : USUAL_LINE_HEIGHT;
    int widest;
    TextLines lines = break_lines(font, text, line_height, &widest);
    bool has_background = item->background.a > 0;
    int padding = has_background ? line_height / 4 : 0;
    int height = (int)lines.count * line_height + 2 * padding;
    OverlayQuad box = {.color = rgba_of(item->background)};
    if (widest > 0 && place_item(draw, item, (float)(widest + 4 * padding), (float)height, &box)) {
        if (has_background) {
            ARRAY_PUSH(&draw->list->quads, box);
        }
        int side = item->body ? 1 : (int)item->anchor % 3;
        int drop = 1 + line_height / 32;
        Rgba color = rgba_of(item->color);
        for (size_t i = 0; i < lines.count; i++) {
            const TextLine *line = &lines.items[i];
            int left = (int)box.left + 2 * padding + (widest - line->width) * side / 2;
            int top = (int)box.top + padding + (int)i * line_height;
            if (!has_background) {
                Rgba shadow = {0, 0, 0, (uint8_t)(color.a * 2 / 3)};
                font_draw(font, line->text, line->size, line_height, left + drop, top + drop, shadow,
                          draw->list);
            }
            font_draw(font, line->text, line->size, line_height, left, top, color, draw->list);
        }
    }
    ARRAY_FREE(&lines);
}

void debug_draw_hud(DebugDraw *draw) {
    const Snapshot *snapshot = draw->request->snapshot;
    const HudItem *items = snapshot->stage->hud.items;
    for (size_t i = 0; i < snapshot->stage->hud.count; i++) {
        const HudItem *item = &items[i];
        if (item->view && !text_equal(item->view, draw->request->view)) {
            continue;
        }
        if (item->text) {
            Buffer text = {0};
            fill_in_variables(snapshot, item->text, &text);
            draw_text(draw, item, buffer_text(&text));
            buffer_free(&text);
        } else {
            draw_sprite(draw, item);
        }
    }
}
