#include "sim/math/vector.h"

#include "base/memory.h"
#include "sim/math/libm.h"

Vec3 vec3_normalize(Vec3 v) {
    double length = sqrt((double)v.x * v.x + (double)v.y * v.y + (double)v.z * v.z);
    if (length == 0) {
        return v;
    }
    return vec3_make((float)(v.x / length), (float)(v.y / length), (float)(v.z / length));
}

static double quat_dot(Quat a, Quat b) {
    return (double)a.x * b.x + (double)a.y * b.y + (double)a.z * b.z + (double)a.w * b.w;
}

Quat quat_multiply(Quat first, Quat second) {
    return (Quat){
        first.w * second.x + first.x * second.w + first.y * second.z - first.z * second.y,
        first.w * second.y - first.x * second.z + first.y * second.w + first.z * second.x,
        first.w * second.z + first.x * second.y - first.y * second.x + first.z * second.w,
        first.w * second.w - first.x * second.x - first.y * second.y - first.z * second.z,
    };
}

Quat quat_normalize(Quat q) {
    double length = sqrt(quat_dot(q, q));
    if (length == 0) {
        return quat_identity();
    }
    if (fabs(length - 1) < 3e-7) {
        return q;
    }
    return (Quat){(float)(q.x / length), (float)(q.y / length), (float)(q.z / length), (float)(q.w / length)};
}

Quat quat_from_axis_angle(Vec3 unit_axis, float radians) {
    Vec3 part = vec3_scale(unit_axis, (float)exact_sin(radians / 2.0));
    return (Quat){part.x, part.y, part.z, (float)exact_cos(radians / 2.0)};
}

Quat quat_from_euler(double roll, double pitch, double yaw) {
    double sin_roll = exact_sin(roll / 2);
    double cos_roll = exact_cos(roll / 2);
    double sin_pitch = exact_sin(pitch / 2);
    double cos_pitch = exact_cos(pitch / 2);
    double sin_yaw = exact_sin(yaw / 2);
    double cos_yaw = exact_cos(yaw / 2);
    return (Quat){
        (float)(sin_roll * cos_pitch * cos_yaw - cos_roll * sin_pitch * sin_yaw),
        (float)(cos_roll * sin_pitch * cos_yaw + sin_roll * cos_pitch * sin_yaw),
        (float)(cos_roll * cos_pitch * sin_yaw - sin_roll * sin_pitch * cos_yaw),
        (float)(cos_roll * cos_pitch * cos_yaw + sin_roll * sin_pitch * sin_yaw),
    };
}

Quat quat_between(Vec3 from, Vec3 to) {
    float cosine = vec3_dot(from, to);
    if (cosine < -0.999999F) {
        // Opposite: any axis at right angles will do.
        Vec3 other = fabsf(from.z) < 0.9F ? vec3_make(0, 0, 1) : vec3_make(1, 0, 0);
        Vec3 axis = vec3_normalize(vec3_cross(from, other));
        return (Quat){axis.x, axis.y, axis.z, 0};
    }
    Vec3 axis = vec3_cross(from, to);
    return quat_normalize((Quat){axis.x, axis.y, axis.z, 1 + cosine});
}

Quat quat_slerp(Quat from, Quat to, float fraction) {
    double cosine = quat_dot(from, to);
    double from_weight = 1.0 - fraction;
    double to_weight = fraction;
    if (fabs(cosine) < 0.9999) {
        double angle = exact_acos(fabs(cosine));
        from_weight = exact_sin(from_weight * angle) / exact_sin(angle);
        to_weight = exact_sin(to_weight * angle) / exact_sin(angle);
    }
    to_weight = cosine < 0 ? -to_weight : to_weight;
    return quat_normalize((Quat){
        (float)(from.x * from_weight + to.x * to_weight),
        (float)(from.y * from_weight + to.y * to_weight),
        (float)(from.z * from_weight + to.z * to_weight),
        (float)(from.w * from_weight + to.w * to_weight),
    });
}

float quat_angle_between(Quat a, Quat b) {
    // From the chords, since an arc cosine loses all precision for small angles.
    Quat apart = {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w};
    Quat together = {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
    double one = sqrt(quat_dot(apart, apart));
    double other = sqrt(quat_dot(together, together));
    return (float)(4 * exact_atan2(MIN(one, other), MAX(one, other)));
}

Pose pose_compose(Pose parent, Pose child) {
    return (Pose){pose_apply(parent, child.position),
                  quat_normalize(quat_multiply(parent.rotation, child.rotation))};
}

Pose pose_invert(Pose pose) {
    Quat back = quat_conjugate(pose.rotation);
    return (Pose){quat_rotate(back, vec3_scale(pose.position, -1)), back};
}
