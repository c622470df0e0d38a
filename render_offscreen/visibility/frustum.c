#include "render_offscreen/visibility/frustum.h"

static void set_row(float row[4], Vec3 direction, float constant) {
    row[0] = direction.x;
    row[1] = direction.y;
    row[2] = direction.z;
    row[3] = constant;
}

static void set_projection(Frustum *frustum) {
    const Camera *camera = &frustum->camera;
    Vec3 x = vec3_scale(frustum->right, 2 * camera->fx / (float)camera->width);
    Vec3 y = vec3_scale(frustum->down, 2 * camera->fy / (float)camera->height);
    float x_shift = (2 * camera->cx + 1) / (float)camera->width - 1;
    float y_shift = (2 * camera->cy + 1) / (float)camera->height - 1;
    float range = camera->far - camera->near;
    if (camera->orthographic) {
        frustum->depth_base = camera->far / range;
        frustum->depth_scale = -1 / range;
        set_row(frustum->to_clip[0], x, x_shift);
        set_row(frustum->to_clip[1], y, y_shift);
        set_row(frustum->to_clip[2], vec3_scale(frustum->forward, frustum->depth_scale), frustum->depth_base);
        set_row(frustum->to_clip[3], vec3_make(0, 0, 0), 1);
    } else {
        frustum->depth_base = -camera->near / range;
        frustum->depth_scale = camera->near * (camera->far / range);
        set_row(frustum->to_clip[0], vec3_add(x, vec3_scale(frustum->forward, x_shift)), 0);
        set_row(frustum->to_clip[1], vec3_add(y, vec3_scale(frustum->forward, y_shift)), 0);
        set_row(frustum->to_clip[2], vec3_scale(frustum->forward, frustum->depth_base), frustum->depth_scale);
        set_row(frustum->to_clip[3], frustum->forward, 0);
    }
}

Frustum frustum_make(const Camera *camera) {
    Affine frame = affine_from_pose(camera->pose);
    Frustum frustum = {.camera = *camera,
                       .eye = frame.origin,
                       .right = frame.axes[0],
                       .down = frame.axes[1],
                       .forward = frame.axes[2]};
    set_projection(&frustum);
    const float *w = frustum.to_clip[3];
    for (int side = 0; side < 4; side++) {
        const float *row = frustum.to_clip[side / 2];
        float sign = side % 2 ? -1 : 1;
        frustum.sides[side] = (HalfSpace){{w[0] + sign * row[0], w[1] + sign * row[1], w[2] + sign * row[2]},
                                          w[3] + sign * row[3]};
    }
    frustum.sides[4] = (HalfSpace){frustum.forward, -camera->near};
    frustum.sides[5] = (HalfSpace){vec3_scale(frustum.forward, -1), camera->far};
    return frustum;
}

Vec3 frustum_corner(const Frustum *frustum, int index, float depth) {
    float column = (float)(index & 1 ? frustum->camera.width : 0) - 0.5f;
    float row = (float)(index & 2 ? frustum->camera.height : 0) - 0.5f;
    return camera_unproject(&frustum->camera, column, row, depth);
}

int frustum_clip(const Frustum *frustum, Extent extent, int sides) {
    Vec3 center = vec3_sub(extent.center, frustum->eye);
    int cutting = 0;
    for (int i = 0; i < FRUSTUM_SIDES; i++) {
        if (sides >> i & 1) {
            float inside = vec3_dot(frustum->sides[i].normal, center) + frustum->sides[i].offset;
            // The slack covers rounding, here and on the GPU.
            float reach = extent_reach(extent, frustum->sides[i].normal) * 1.001f;
            if (inside < -reach) {
                return FRUSTUM_OUTSIDE;
            }
            cutting |= (inside < reach) << i;
        }
    }
    return cutting;
}
