#include "sim/formats/mjcf/orientation.h"

#include <ctype.h>

#include "sim/math/libm.h"

#define SHORTEST_VECTOR 1e-14

static double length_of(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += values[i] * values[i];
    }
    return sqrt(sum);
}

Quat mjcf_quaternion(const MjcfNode *node, const double wxyz[4]) {
    double length = length_of(wxyz, 4);
    if (length < SHORTEST_VECTOR) {
        node_fail(node, "a quaternion cannot be zero");
        return quat_identity();
    }
    return (Quat){(float)(wxyz[1] / length), (float)(wxyz[2] / length), (float)(wxyz[3] / length),
                  (float)(wxyz[0] / length)};
}

Vec3 mjcf_direction(const MjcfNode *node, const double vector[3]) {
    double length = length_of(vector, 3);
    if (length < SHORTEST_VECTOR) {
        node_fail(node, "<%s> has an axis of no length", node->element->tag);
        return vec3_make(0, 0, 1);
    }
    return vec3_make((float)(vector[0] / length), (float)(vector[1] / length), (float)(vector[2] / length));
}

static Quat turn_about(Vec3 axis, double radians) {
    Vec3 part = vec3_scale(axis, (float)exact_sin(radians / 2));
    return quat_normalize((Quat){part.x, part.y, part.z, (float)exact_cos(radians / 2)});
}

Quat mjcf_turn_z_to(const MjcfNode *node, const double vector[3]) {
    Vec3 to = mjcf_direction(node, vector);
    double across[] = {-to.y, to.x, 0};
    double sine = length_of(across, 3);
    Vec3 axis = sine < 1e-10 ? vec3_make(1, 0, 0) : mjcf_direction(node, across);
    return turn_about(axis, exact_atan2(sine, to.z));
}

// Shepperd's method: each row is the quaternion times four of one component, and the longest is the safest.
Quat mjcf_rotation_of_axes(Vec3 x, Vec3 y, Vec3 z) {
    const Quat rows[] = {
        {1 + x.x - y.y - z.z, y.x + x.y, z.x + x.z, y.z - z.y},
        {y.x + x.y, 1 - x.x + y.y - z.z, z.y + y.z, z.x - x.z},
        {z.x + x.z, z.y + y.z, 1 - x.x - y.y + z.z, x.y - y.x},
        {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z},
    };
    const float diagonal[] = {rows[0].x, rows[1].y, rows[2].z, rows[3].w};
    size_t best = 0;
    for (size_t i = 1; i < COUNT_OF(rows); i++) {
        best = diagonal[i] > diagonal[best] ? i : best;
    }
    return quat_normalize(rows[best]);
}

static Quat from_axis_angle(const MjcfNode *node, const double *values) {
    return turn_about(mjcf_direction(node, values), values[3] * node->context->radians_per_unit);
}

// A small letter is an axis that turns with the frame, and a capital one an axis of the parent.
static Quat from_euler(const MjcfNode *node, const double *values) {
    Quat rotation = quat_identity();
    for (int i = 0; i < 3; i++) {
        unsigned char letter = (unsigned char)node->context->euler_sequence[i];
        Vec3 axis = vec3_make(tolower(letter) == 'x', tolower(letter) == 'y', tolower(letter) == 'z');
        Quat turn = turn_about(axis, values[i] * node->context->radians_per_unit);
        rotation = islower(letter) ? quat_multiply(rotation, turn) : quat_multiply(turn, rotation);
    }
    return quat_normalize(rotation);
}

static Quat from_xy_axes(const MjcfNode *node, const double *values) {
    Vec3 x = mjcf_direction(node, values);
    Vec3 normal = vec3_cross(x, mjcf_direction(node, values + 3));
    Vec3 z = mjcf_direction(node, (double[]){normal.x, normal.y, normal.z});
    return mjcf_rotation_of_axes(x, vec3_cross(z, x), z);
}

static const struct {
    const char *attribute;
    size_t count;
    Quat (*convert)(const MjcfNode *node, const double *values);
} orientations[] = {
    {"quat", 4, mjcf_quaternion}, {"axisangle", 4, from_axis_angle}, {"euler", 3, from_euler},
    {"xyaxes", 6, from_xy_axes},  {"zaxis", 3, mjcf_turn_z_to},
};

// The innermost layer decides, except that in MuJoCo a `quat` does not override a class's other forms.
Pose node_pose(const MjcfNode *node) {
    Pose pose = {node_vector(node, "pos", vec3_make(0, 0, 0)), quat_identity()};
    bool is_quat = true;
    for (size_t i = 0; i < node->layer_count; i++) {
        MjcfNode layer = mjcf_layer(node, i);
        int forms = 0;
        for (size_t form = 0; form < COUNT_OF(orientations); form++) {
            double values[6];
            size_t count = orientations[form].count;
            if (node_numbers(&layer, orientations[form].attribute, values, count, count) == 0) {
                continue;
            }
            if (++forms > 1) {
                node_fail(&layer, "give only one of quat, axisangle, euler, xyaxes and zaxis");
            } else if (is_quat || form > 0) {
                pose.rotation = orientations[form].convert(&layer, values);
                is_quat = form == 0;
            }
        }
    }
    return pose;
}
