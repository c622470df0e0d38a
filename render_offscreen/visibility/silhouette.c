#include "render_offscreen/visibility/silhouette.h"

// In pixels. GPUs snap vertices to 1/256 of a pixel.
static const float margin = 1.0f / 32;
// Past this many pixels from the picture, a float's rounding could exceed the margin.
static const float farthest_pixel = 20000;
// An edge that moves more columns than this in a row counts as level.
static const float steepest_slope = 256;

bool item_is_traceable(const DrawItem *item, const Frustum *frustum) {
    const Vec3 *axes = item->transform.axes;
    float square = vec3_dot(axes[0], axes[0]);
    float distortion = fabsf(vec3_dot(axes[1], axes[1]) - square) +
                       fabsf(vec3_dot(axes[2], axes[2]) - square) + fabsf(vec3_dot(axes[0], axes[1])) +
                       fabsf(vec3_dot(axes[1], axes[2])) + fabsf(vec3_dot(axes[0], axes[2]));
    float depth = frustum_depth(frustum, item->transform.origin);
    float clearance = (frustum->camera.orthographic ? 1 : 2) * sqrtf(square);
    return distortion < 1e-4f * square && depth - clearance > frustum->camera.near &&
           depth + clearance < frustum->camera.far;
}

static Vec3 project(const Camera *camera, Vec3 point) {
    float scale = camera->orthographic ? 1 : 1 / point.z;
    return vec3_make(camera->fx * point.x * scale + camera->cx, camera->fy * point.y * scale + camera->cy,
                     point.z);
}

// The inside is to the right of the way from `from` to `to`, as the picture is seen.
static void add_edge(Silhouette *silhouette, Vec3 from, Vec3 to) {
    float across = to.x - from.x;
    float down = to.y - from.y;
    silhouette->far = MAX(silhouette->far, MAX(from.z, to.z));
    if (fabsf(across) >= steepest_slope * fabsf(down)) {
        if (across >= 0) {
            silhouette->level_top = MAX(silhouette->level_top, MAX(from.y, to.y));
        }
        if (across <= 0) {
            silhouette->level_bottom = MIN(silhouette->level_bottom, MIN(from.y, to.y));
        }
        return;
    }
    int side = down > 0;
    float slope = across / down;
    silhouette->edges[side][silhouette->edge_counts[side]++] =
        (SilhouetteEdge){slope, from.x - slope * from.y, margin * (1 + fabsf(slope))};
}

// The silhouette is made of the edges between a face that looks toward the eye and one that does not.
static void add_edges(Silhouette *silhouette, const Vec3 corners[8], bool shows[3][2], bool mirrors) {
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
                add_edge(silhouette, corners[rises ? low : high], corners[rises ? high : low]);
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

static bool is_precise(const Silhouette *silhouette) {
    return MAX(MAX(-silhouette->left, silhouette->right), MAX(-silhouette->top, silhouette->bottom)) <
           farthest_pixel;
}

bool silhouette_of_box(const DrawItem *item, const Mesh *mesh, const Frustum *frustum,
                       Silhouette *silhouette) {
    Affine box = affine_scale(&item->transform, mesh->extent.half);
    box.origin =
        vec3_add(vec3_sub(box.origin, frustum->eye), affine_direction(&item->transform, mesh->extent.center));
    box = (Affine){{frustum_turn(frustum, box.axes[0]), frustum_turn(frustum, box.axes[1]),
                    frustum_turn(frustum, box.axes[2])},
                   frustum_turn(frustum, box.origin)};
    if (box.origin.z - fabsf(box.axes[0].z) - fabsf(box.axes[1].z) - fabsf(box.axes[2].z) <=
        frustum->camera.near) {
        return false;
    }
    silhouette->left = silhouette->top = silhouette->level_bottom = INFINITY;
    silhouette->right = silhouette->bottom = silhouette->level_top = silhouette->far = -INFINITY;
    silhouette->is_round = false;
    silhouette->edge_counts[0] = silhouette->edge_counts[1] = 0;
    Vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] =
            project(&frustum->camera, affine_point(&box, extent_corner((Extent){.half = {1, 1, 1}}, i)));
        silhouette->left = MIN(silhouette->left, corners[i].x);
        silhouette->right = MAX(silhouette->right, corners[i].x);
        silhouette->top = MIN(silhouette->top, corners[i].y);
        silhouette->bottom = MAX(silhouette->bottom, corners[i].y);
    }
    bool shows[3][2];
    find_showing_faces(&box, frustum->camera.orthographic, shows);
    add_edges(silhouette, corners, shows, affine_mirrors(&box));
    if (silhouette->far == -INFINITY) {
        return false;
    }
    return is_precise(silhouette);
}

// The rays that touch a sphere meet the plane z = 1 in an ellipse.
bool silhouette_of_sphere(const DrawItem *item, const Frustum *frustum, Silhouette *silhouette) {
    const Camera *camera = &frustum->camera;
    Vec3 c = frustum_turn(frustum, vec3_sub(item->transform.origin, frustum->eye));
    float radius = vec3_length(item->transform.axes[0]);
    Vec3 middle = c;
    float half_width = radius;
    float half_height = radius;
    silhouette->shear = 0;
    silhouette->half_width = radius * camera->fx;
    silhouette->far = c.z;
    if (!camera->orthographic) {
        float squeeze = c.z * c.z - radius * radius;
        float with_y = squeeze + c.y * c.y;
        middle = vec3_scale(c, c.z / squeeze);
        half_width = radius * sqrtf(squeeze + c.x * c.x) / squeeze;
        half_height = radius * sqrtf(with_y) / squeeze;
        silhouette->shear = c.x * c.y / with_y * camera->fx / camera->fy;
        silhouette->half_width = radius * sqrtf((with_y + c.x * c.x) / (with_y * squeeze)) * camera->fx;
        silhouette->far += radius * sqrtf((c.x * c.x + c.y * c.y) / vec3_dot(c, c));
    }
    silhouette->is_round = true;
    silhouette->center_x = camera->fx * middle.x + camera->cx;
    silhouette->center_y = camera->fy * middle.y + camera->cy;
    silhouette->left = silhouette->center_x - camera->fx * half_width;
    silhouette->right = silhouette->center_x + camera->fx * half_width;
    silhouette->top = silhouette->center_y - camera->fy * half_height;
    silhouette->bottom = silhouette->center_y + camera->fy * half_height;
    silhouette->row_share = 1 / (camera->fy * half_height);
    silhouette->margin_share =
        margin * (1 + fabsf(silhouette->shear)) / MIN(camera->fy * half_height, silhouette->half_width);
    return is_precise(silhouette);
}

// The whole numbers from `low` to `high`, within 0 to `count` - 1.
static PixelSpan span_between(float low, float high, int count) {
    float end = (float)count;
    // Conversion truncates, which is rounding down for these positive numbers.
    return (PixelSpan){count - (int)(end - CLAMP(low, 0, end)), (int)(CLAMP(high, -1, end - 1) + 1) - 1};
}

PixelRect rect_round_sphere(const DrawItem *item, const Frustum *frustum) {
    Silhouette silhouette;
    silhouette_of_sphere(item, frustum, &silhouette);
    return (PixelRect){span_between(silhouette.left - 1, silhouette.right + 1, frustum->camera.width),
                       span_between(silhouette.top - 1, silhouette.bottom + 1, frustum->camera.height)};
}

PixelSpan silhouette_rows(const Silhouette *silhouette, SilhouetteSide side, int height) {
    float top = silhouette->top;
    float bottom = silhouette->bottom;
    if (side == SILHOUETTE_INSIDE && !silhouette->is_round) {
        top = MAX(top, silhouette->level_top);
        bottom = MIN(bottom, silhouette->level_bottom);
    }
    return span_between(top - margin * (float)side, bottom + margin * (float)side, height);
}

static PixelSpan ellipse_columns(const Silhouette *silhouette, SilhouetteSide side, int row, int width) {
    float growth = 1 + (float)side * silhouette->margin_share;
    float down = (float)row - silhouette->center_y;
    float height_share = down * silhouette->row_share;
    float square = growth * growth - height_share * height_share;
    if (growth <= 0 || square < 0) {
        return (PixelSpan){1, 0};
    }
    float middle = silhouette->center_x + silhouette->shear * down;
    float half = silhouette->half_width * sqrtf(square);
    return span_between(middle - half, middle + half, width);
}

PixelSpan silhouette_columns(const Silhouette *silhouette, SilhouetteSide side, int row, int width) {
    if (silhouette->is_round) {
        return ellipse_columns(silhouette, side, row, width);
    }
    float left = silhouette->left - margin * (float)side;
    float right = silhouette->right + margin * (float)side;
    for (int i = 0; i < silhouette->edge_counts[0]; i++) {
        const SilhouetteEdge *edge = &silhouette->edges[0][i];
        left = MAX(left, edge->slope * (float)row + edge->offset - edge->margin * (float)side);
    }
    for (int i = 0; i < silhouette->edge_counts[1]; i++) {
        const SilhouetteEdge *edge = &silhouette->edges[1][i];
        right = MIN(right, edge->slope * (float)row + edge->offset + edge->margin * (float)side);
    }
    return span_between(left, right, width);
}

PixelSpan silhouette_widest(const Silhouette *silhouette, int width) {
    return span_between(silhouette->left - margin, silhouette->right + margin, width);
}
