#include "render_offscreen/camera/camera.h"

#include <string.h>

// The rotation whose matrix has these unit columns. It divides by the largest component, for precision.
static Quat quat_from_axes(Vec3 x, Vec3 y, Vec3 z) {
    Quat scaled;
    if (x.x + y.y + z.z > 0) {
        scaled = (Quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z};
    } else if (x.x > y.y && x.x > z.z) {
        scaled = (Quat){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y};
    } else if (y.y > z.z) {
        scaled = (Quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z};
    } else {
        scaled = (Quat){z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x};
    }
    return quat_normalize(scaled);
}

Pose camera_look_at(Vec3 eye, Vec3 target, Vec3 up) {
    Vec3 forward = vec3_normalize(vec3_sub(target, eye));
    Vec3 right = vec3_cross(forward, vec3_normalize(up));
    if (vec3_length(right) < 1e-5f) {
        Vec3 other_up = fabsf(forward.y) < 0.9f ? vec3_make(0, 1, 0) : vec3_make(0, 0, 1);
        right = vec3_cross(forward, other_up);
    }
    right = vec3_normalize(right);
    return (Pose){eye, quat_from_axes(right, vec3_cross(forward, right), forward)};
}

float camera_focal_length(int height, float fov_deg) {
    return (float)(height / 2.0 / tan(fov_deg * RADIANS_PER_DEGREE / 2));
}

Camera camera_resized(const Camera *camera, int width, int height) {
    double across = (double)width / camera->width;
    double down = (double)height / camera->height;
    Camera resized = *camera;
    resized.width = width;
    resized.height = height;
    resized.fx = (float)(camera->fx * across);
    resized.fy = (float)(camera->fy * down);
    resized.cx = (float)((camera->cx + 0.5) * across - 0.5);
    resized.cy = (float)((camera->cy + 0.5) * down - 0.5);
    return resized;
}

Vec3 camera_forward(const Camera *camera) {
    return quat_rotate(camera->pose.rotation, vec3_make(0, 0, 1));
}

Vec3 camera_project(const Camera *camera, Vec3 point) {
    Vec3 local = quat_rotate(quat_conjugate(camera->pose.rotation), vec3_sub(point, camera->pose.position));
    float divisor = camera->orthographic ? 1 : local.z;
    return vec3_make(camera->cx + camera->fx * local.x / divisor, camera->cy + camera->fy * local.y / divisor,
                     local.z);
}

Vec3 camera_unproject(const Camera *camera, float column, float row, float depth) {
    float spread = camera->orthographic ? 1 : depth;
    Vec3 local = {(column - camera->cx) / camera->fx * spread, (row - camera->cy) / camera->fy * spread,
                  depth};
    return pose_apply(camera->pose, local);
}

// The rows of the 4 by 4 matrix that takes world points to the camera's frame.
static void world_to_camera(const Camera *camera, float rows[4][4]) {
    static const Vec3 local_axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    memset(rows, 0, 16 * sizeof(float));
    for (int row = 0; row < 3; row++) {
        Vec3 axis = quat_rotate(camera->pose.rotation, local_axes[row]);
        memcpy(rows[row], &axis, sizeof axis);
        rows[row][3] = -vec3_dot(axis, camera->pose.position);
    }
    rows[3][3] = 1;
}

static void write_matrix(JsonWriter *writer, const char *key, const float *values, size_t side) {
    jw_array(writer, key);
    for (size_t row = 0; row < side; row++) {
        jw_floats(writer, NULL, values + row * side, side);
    }
    jw_end(writer);
}

void camera_write(JsonWriter *writer, const Camera *camera) {
    float intrinsics[9] = {camera->fx, 0, camera->cx, 0, camera->fy, camera->cy, 0, 0, 1};
    float extrinsics[4][4];
    world_to_camera(camera, extrinsics);

    jw_string(writer, "projection", camera->orthographic ? "orthographic" : "perspective");
    jw_int(writer, "width", camera->width);
    jw_int(writer, "height", camera->height);
    write_matrix(writer, "K", intrinsics, 3);
    jw_floats(writer, "position", &camera->pose.position.x, 3);
    jw_floats(writer, "rotation", &camera->pose.rotation.x, 4);
    write_matrix(writer, "world_to_camera", (const float *)extrinsics, 4);
    jw_float(writer, "near", camera->near);
    jw_float(writer, "far", camera->far);
    if (camera->orthographic) {
        jw_float(writer, "ortho_height", (float)camera->height / camera->fy);
    } else {
        jw_float(writer, "fov_deg",
                 (float)(2 * atan(camera->height / 2.0 / camera->fy) / RADIANS_PER_DEGREE));
    }
}
