#include "render_offscreen/visibility/outline.h"

// In pixels. GPUs snap vertices to 1/256 of a pixel.
static const float margin = 1.0f / 32;
// Past this many pixels from the picture, a float's rounding could exceed the margin.
static const float farthest_pixel = 20000;
// An edge that moves more columns than this in a row counts as level.
static const float steepest_slope = 256;

bool item_is_traceable(const Item *item, const Lens *lens) {
    const Vec3 *axes = item->transform.axes;
    float square = vec3_dot(axes[0], axes[0]);
    float distortion = fabsf(vec3_dot(axes[1], axes[1]) - square) +
                       fabsf(vec3_dot(axes[2], axes[2]) - square) + fabsf(vec3_dot(axes[0], axes[1])) +
                       fabsf(vec3_dot(axes[1], axes[2])) + fabsf(vec3_dot(axes[0], axes[2]));
    float depth = lens_depth(lens, item->transform.origin);
    float clearance = (lens->camera.orthographic ? 1 : 2) * sqrtf(square);
    return distortion < 1e-4f * square && depth - clearance > lens->camera.near &&
           depth + clearance < lens->camera.far;
}

static Vec3 project(const Camera *camera, Vec3 point) {
    float scale = camera->orthographic ? 1 : 1 / point.z;
    return vec3_make(camera->fx * point.x * scale + camera->cx, camera->fy * point.y * scale + camera->cy,
                     point.z);
}

// The inside is to the right of the way from `from` to `to`, as the picture is seen.
static void add_edge(Outline *outline, Vec3 from, Vec3 to) {
    float across = to.x - from.x;
    float down = to.y - from.y;
    outline->far = MAX(outline->far, MAX(from.z, to.z));
    if (fabsf(across) >= steepest_slope * fabsf(down)) {
        if (across >= 0) {
            outline->level_top = MAX(outline->level_top, MAX(from.y, to.y));
        }
        if (across <= 0) {
            outline->level_bottom = MIN(outline->level_bottom, MIN(from.y, to.y));
        }
        return;
    }
    int side = down > 0;
    float slope = across / down;
    outline->edges[side][outline->edge_counts[side]++] =
        (OutlineEdge){slope, from.x - slope * from.y, margin * (1 + fabsf(slope))};
}

// The outline is made of the edges between a face that looks toward the eye and one that does not.
static void add_edges(Outline *outline, const Vec3 corners[8], bool shows[3][2], bool mirrors) {
    for (int axis = 0; axis < 3; axis++) {
        int u = (axis + 1) % 3;
        int v = (axis + 2) % 3;
        for (int place = 0; place < 4; place++) {
            int u_side = place & 1;
            int v_side = place >> 1;
            if (shows[u][u_side] != shows[v][v_side]) {
                int low = u_side << u | v_side << v;
                int high = low | 1 << axis;
                bool rises = (shows[u][u_side] != (u_side == v_side)) != mirrors;
                add_edge(outline, corners[rises ? low : high], corners[rises ? high : low]);
            }
        }
    }
}

static void find_showing_faces(const Affine *box, bool orthographic, bool shows[3][2]) {
    float volume = vec3_dot(vec3_cross(box->axes[0], box->axes[1]), box->axes[2]);
    Vec3 to_eye = orthographic ? vec3_make(0, 0, -1) : vec3_scale(box->origin, -1);
    float threshold = orthographic ? 0 : fabsf(volume);
    for (int axis = 0; axis < 3; axis++) {
        float along = vec3_dot(vec3_cross(box->axes[(axis + 1) % 3], box->axes[(axis + 2) % 3]), to_eye);
        along = volume < 0 ? -along : along;
        shows[axis][0] = along < -threshold;
        shows[axis][1] = along > threshold;
    }
}

static bool is_precise(const Outline *outline) {
    return MAX(MAX(-outline->left, outline->right), MAX(-outline->top, outline->bottom)) < farthest_pixel;
}

bool outline_of_box(const Item *item, const Mesh *mesh, const Lens *lens, Outline *outline) {
    Affine box = affine_scale(&item->transform, mesh->extent.half);
    box.origin =
        vec3_add(vec3_sub(box.origin, lens->eye), affine_direction(&item->transform, mesh->extent.center));
    box = (Affine){{lens_turn(lens, box.axes[0]), lens_turn(lens, box.axes[1]), lens_turn(lens, box.axes[2])},
                   lens_turn(lens, box.origin)};
    if (box.origin.z - fabsf(box.axes[0].z) - fabsf(box.axes[1].z) - fabsf(box.axes[2].z) <=
        lens->camera.near) {
        return false;
    }
    outline->left = outline->top = outline->level_bottom = INFINITY;
    outline->right = outline->bottom = outline->level_top = outline->far = -INFINITY;
    outline->is_round = false;
    outline->edge_counts[0] = outline->edge_counts[1] = 0;
    Vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] =
            project(&lens->camera, affine_point(&box, extent_corner((Extent){.half = {1, 1, 1}}, i)));
        outline->left = MIN(outline->left, corners[i].x);
        outline->right = MAX(outline->right, corners[i].x);
        outline->top = MIN(outline->top, corners[i].y);
        outline->bottom = MAX(outline->bottom, corners[i].y);
    }
    bool shows[3][2];
    find_showing_faces(&box, lens->camera.orthographic, shows);
    add_edges(outline, corners, shows, affine_mirrors(&box));
    if (outline->far == -INFINITY) {
        return false;
    }
    return is_precise(outline);
}

// The rays that touch a sphere meet the plane z = 1 in an ellipse.
bool outline_of_sphere(const Item *item, const Lens *lens, Outline *outline) {
    const Camera *camera = &lens->camera;
    Vec3 c = lens_turn(lens, vec3_sub(item->transform.origin, lens->eye));
    float radius = vec3_length(item->transform.axes[0]);
    Vec3 middle = c;
    float half_width = radius;
    float half_height = radius;
    outline->shear = 0;
    outline->half_width = radius * camera->fx;
    outline->far = c.z;
    if (!camera->orthographic) {
        float squeeze = c.z * c.z - radius * radius;
        float with_y = squeeze + c.y * c.y;
        middle = vec3_scale(c, c.z / squeeze);
        half_width = radius * sqrtf(squeeze + c.x * c.x) / squeeze;
        half_height = radius * sqrtf(with_y) / squeeze;
        outline->shear = c.x * c.y / with_y * camera->fx / camera->fy;
        outline->half_width = radius * sqrtf((with_y + c.x * c.x) / (with_y * squeeze)) * camera->fx;
        outline->far += radius * sqrtf((c.x * c.x + c.y * c.y) / vec3_dot(c, c));
    }
    outline->is_round = true;
    outline->center_x = camera->fx * middle.x + camera->cx;
    outline->center_y = camera->fy * middle.y + camera->cy;
    outline->left = outline->center_x - camera->fx * half_width;
    outline->right = outline->center_x + camera->fx * half_width;
    outline->top = outline->center_y - camera->fy * half_height;
    outline->bottom = outline->center_y + camera->fy * half_height;
    outline->row_share = 1 / (camera->fy * half_height);
    outline->margin_share =
        margin * (1 + fabsf(outline->shear)) / MIN(camera->fy * half_height, outline->half_width);
    return is_precise(outline);
}

// The whole numbers from `low` to `high`, within 0 to `count` - 1.
static Span span_between(float low, float high, int count) {
    float end = (float)count;
    // Conversion truncates, which is rounding down for these positive numbers.
    return (Span){count - (int)(end - CLAMP(low, 0, end)), (int)(CLAMP(high, -1, end - 1) + 1) - 1};
}

Window window_round_sphere(const Item *item, const Lens *lens) {
    Outline outline;
    outline_of_sphere(item, lens, &outline);
    return (Window){span_between(outline.left - 1, outline.right + 1, lens->camera.width),
                    span_between(outline.top - 1, outline.bottom + 1, lens->camera.height)};
}

Span outline_rows(const Outline *outline, OutlineSide side, int height) {
    float top = outline->top;
    float bottom = outline->bottom;
    if (side == OUTLINE_INSIDE && !outline->is_round) {
        top = MAX(top, outline->level_top);
        bottom = MIN(bottom, outline->level_bottom);
    }
    return span_between(top - margin * (float)side, bottom + margin * (float)side, height);
}

static Span ellipse_columns(const Outline *outline, OutlineSide side, int row, int width) {
    float growth = 1 + (float)side * outline->margin_share;
    float down = (float)row - outline->center_y;
    float height_share = down * outline->row_share;
    float square = growth * growth - height_share * height_share;
    if (growth <= 0 || square < 0) {
        return (Span){1, 0};
    }
    float middle = outline->center_x + outline->shear * down;
    float half = outline->half_width * sqrtf(square);
    return span_between(middle - half, middle + half, width);
}

Span outline_columns(const Outline *outline, OutlineSide side, int row, int width) {
    if (outline->is_round) {
        return ellipse_columns(outline, side, row, width);
    }
    float left = outline->left - margin * (float)side;
    float right = outline->right + margin * (float)side;
    for (int i = 0; i < outline->edge_counts[0]; i++) {
        const OutlineEdge *edge = &outline->edges[0][i];
        left = MAX(left, edge->slope * (float)row + edge->offset - edge->margin * (float)side);
    }
    for (int i = 0; i < outline->edge_counts[1]; i++) {
        const OutlineEdge *edge = &outline->edges[1][i];
        right = MIN(right, edge->slope * (float)row + edge->offset + edge->margin * (float)side);
    }
    return span_between(left, right, width);
}

Span outline_widest(const Outline *outline, int width) {
    return span_between(outline->left - margin, outline->right + margin, width);
}
