// Names beside bodies, and captions.
#include <string.h>

#include "render_offscreen/overlay/debug_draw.h"
#include "sim/math/bounds.h"

enum {
    LABEL_LINE_HEIGHT = 15,
    MAX_LABELS = 200,
    MAX_CANDIDATES = 5000,
};

static const Rgba strip_color = {16, 20, 28, 185};
static const Rgba text_color = {255, 255, 255, 255};

typedef struct Label {
    const Body *body;
    Vec3 place; // column, row and depth
    OverlayQuad strip;
} Label;

typedef ARRAY(Label) LabelList;

static int line_height(const DebugDraw *draw) {
    return (int)(LABEL_LINE_HEIGHT * draw->scale);
}

// Has its top left corner at the origin.
static OverlayQuad strip_for(const DebugDraw *draw, const char *text) {
    int height = line_height(draw);
    int width = font_measure(draw->request->font, text, strlen(text), height);
    int padded = width > 0 ? width + 2 * (height / 4) : 0;
    return (OverlayQuad){.right = (float)padded, .bottom = (float)(height + 2), .color = strip_color};
}

static OverlayQuad moved_to(OverlayQuad strip, float left, float top) {
    strip.left = floorf(left);
    strip.top = floorf(top);
    strip.right += strip.left;
    strip.bottom += strip.top;
    return strip;
}

static void write_on(DebugDraw *draw, const OverlayQuad *strip, const char *text, Rgba color) {
    int height = line_height(draw);
    font_draw(draw->request->font, text, strlen(text), height, (int)strip->left + height / 4,
              (int)strip->top + 1, color, draw->list);
}

static int nearer_first(const void *a, const void *b) {
    const Label *first = a;
    const Label *second = b;
    if (first->place.z != second->place.z) {
        return first->place.z < second->place.z ? -1 : 1;
    }
    return first->body->id < second->body->id ? -1 : 1;
}

// The bodies whose tops are in the picture, nearest first.
static LabelList find_candidates(const DebugDraw *draw) {
    const Camera *camera = draw->request->camera;
    LabelList labels = {0};
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&draw->request->snapshot->bodies, &cursor));) {
        Bounds bounds = body_world_bounds(state);
        if (bounds_is_empty(bounds)) {
            continue;
        }
        Vec3 top = bounds_middle(bounds);
        top.z = bounds.max.z;
        Vec3 place = camera_project(camera, top);
        if (place.z > camera->near && place.x >= 0 && place.x < (float)camera->width && place.y >= 0 &&
            place.y < (float)camera->height) {
            ARRAY_PUSH(&labels, (Label){state->body, .place = place});
        }
    }
    if (labels.count > 0) {
        qsort(labels.items, labels.count, sizeof(Label), nearer_first);
    }
    return labels;
}

static bool covers_any(const OverlayQuad *strip, const Label *labels, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const OverlayQuad *other = &labels[i].strip;
        if (strip->left <= other->right && other->left <= strip->right && strip->top <= other->bottom &&
            other->top <= strip->bottom) {
            return true;
        }
    }
    return false;
}

// Where labels would overlap, the nearer body's wins.
void debug_draw_labels(DebugDraw *draw) {
    float picture_width = (float)draw->request->camera->width;
    LabelList labels = find_candidates(draw);
    size_t kept = 0;
    for (size_t i = 0; i < MIN(labels.count, MAX_CANDIDATES) && kept < MAX_LABELS; i++) {
        Label label = labels.items[i];
        OverlayQuad strip = strip_for(draw, label.body->name);
        float left = MIN(label.place.x - strip.right / 2, picture_width - strip.right);
        label.strip = moved_to(strip, MAX(left, 0), MAX(label.place.y - 1.4f * strip.bottom, 0));
        if (!covers_any(&label.strip, labels.items, kept)) {
            labels.items[kept++] = label;
            ARRAY_PUSH(&draw->list->quads, label.strip);
        }
    }
    for (size_t i = 0; i < kept; i++) {
        write_on(draw, &labels.items[i].strip, labels.items[i].body->name, text_color);
    }
    ARRAY_FREE(&labels);
}

void debug_draw_caption(DebugDraw *draw, const char *text, bool on_right) {
    const Camera *camera = draw->request->camera;
    float margin = 6 * draw->scale;
    OverlayQuad strip = strip_for(draw, text);
    float left = on_right ? (float)camera->width - margin - strip.right : margin;
    strip = moved_to(strip, left, (float)camera->height - margin - strip.bottom);
    ARRAY_PUSH(&draw->list->quads, strip);
    write_on(draw, &strip, text, text_color);
}

float debug_draw_note(DebugDraw *draw, const char *text, Rgba color, float column, float row,
                      bool is_centered) {
    OverlayQuad strip = strip_for(draw, text);
    float share = is_centered ? 0.5F : 0;
    strip = moved_to(strip, column - share * strip.right, row - share * strip.bottom);
    ARRAY_PUSH(&draw->list->quads, strip);
    write_on(draw, &strip, text, color);
    return strip.bottom - strip.top;
}
