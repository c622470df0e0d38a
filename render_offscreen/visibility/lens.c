#include "render_offscreen/visibility/lens.h"

static void set_row(float row[4], Vec3 direction, float constant) {
    row[0] = direction.x;
    row[1] = direction.y;
    row[2] = direction.z;
    row[3] = constant;
}

static void set_projection(Lens *lens) {
    const Camera *camera = &lens->camera;
    Vec3 x = vec3_scale(lens->right, 2 * camera->fx / (float)camera->width);
    Vec3 y = vec3_scale(lens->down, 2 * camera->fy / (float)camera->height);
    float x_shift = (2 * camera->cx + 1) / (float)camera->width - 1;
    float y_shift = (2 * camera->cy + 1) / (float)camera->height - 1;
    float range = camera->far - camera->near;
    if (camera->orthographic) {
        lens->depth_base = camera->far / range;
        lens->depth_scale = -1 / range;
        set_row(lens->to_clip[0], x, x_shift);
        set_row(lens->to_clip[1], y, y_shift);
        set_row(lens->to_clip[2], vec3_scale(lens->forward, lens->depth_scale), lens->depth_base);
        set_row(lens->to_clip[3], vec3_make(0, 0, 0), 1);
    } else {
        lens->depth_base = -camera->near / range;
        lens->depth_scale = camera->near * (camera->far / range);
        set_row(lens->to_clip[0], vec3_add(x, vec3_scale(lens->forward, x_shift)), 0);
        set_row(lens->to_clip[1], vec3_add(y, vec3_scale(lens->forward, y_shift)), 0);
        set_row(lens->to_clip[2], vec3_scale(lens->forward, lens->depth_base), lens->depth_scale);
        set_row(lens->to_clip[3], lens->forward, 0);
    }
}

Lens lens_make(const Camera *camera) {
    Affine frame = affine_from_pose(camera->pose);
    Lens lens = {.camera = *camera,
                 .eye = frame.origin,
                 .right = frame.axes[0],
                 .down = frame.axes[1],
                 .forward = frame.axes[2]};
    set_projection(&lens);
    const float *w = lens.to_clip[3];
    for (int side = 0; side < 4; side++) {
        const float *row = lens.to_clip[side / 2];
        float sign = side % 2 ? -1 : 1;
        lens.sides[side] = (HalfSpace){{w[0] + sign * row[0], w[1] + sign * row[1], w[2] + sign * row[2]},
                                       w[3] + sign * row[3]};
    }
    lens.sides[4] = (HalfSpace){lens.forward, -camera->near};
    lens.sides[5] = (HalfSpace){vec3_scale(lens.forward, -1), camera->far};
    return lens;
}

Vec3 lens_corner(const Lens *lens, int index, float depth) {
    float column = (float)(index & 1 ? lens->camera.width : 0) - 0.5f;
    float row = (float)(index & 2 ? lens->camera.height : 0) - 0.5f;
    return camera_unproject(&lens->camera, column, row, depth);
}

int lens_clip(const Lens *lens, Extent extent, int sides) {
    Vec3 center = vec3_sub(extent.center, lens->eye);
    int cutting = 0;
    for (int i = 0; i < LENS_SIDES; i++) {
        if (sides >> i & 1) {
            float inside = vec3_dot(lens->sides[i].normal, center) + lens->sides[i].offset;
            // The slack covers rounding, here and on the GPU.
            float reach = extent_reach(extent, lens->sides[i].normal) * 1.001f;
            if (inside < -reach) {
                return LENS_OUTSIDE;
            }
            cutting |= (inside < reach) << i;
        }
    }
    return cutting;
}
