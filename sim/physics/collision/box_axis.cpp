// The separating axis test for two boxes (Gottschalk, Lin and Manocha, "OBBTree", 1996). Along a unit axis n
//
//     gap(n) = |n . (center_b - center_a)| - sum of half_a[i] |n . a[i]| - sum of half_b[j] |n . b[j]|,
//
// and the contact normal is the axis with the widest gap, of the six faces and the nine a[i] x b[j].
#include "sim/physics/collision/separation.hpp"

namespace physics {

SeparatingAxis find_box_axis(const Solid &a, const Solid &b, const Reach &reach) {
    // In a's frame: turn[j][i] is b's axis j along a's axis i.
    Vector offset = b.pose.origin - a.pose.origin;
    double turn[3][3];
    double size[3][3];
    double apart[3];
    const double half_a[3] = {a.shape->half.x, a.shape->half.y, a.shape->half.z};
    const double half_b[3] = {b.shape->half.x, b.shape->half.y, b.shape->half.z};
    double face_gaps[6];
#pragma GCC unroll 3
    for (int j = 0; j < 3; j++) {
        face_gaps[j] = std::fabs(dot(offset, b.pose.basis.axis[j])) - half_b[j];
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            turn[j][i] = dot(b.pose.basis.axis[j], a.pose.basis.axis[i]);
            size[j][i] = std::fabs(turn[j][i]);
            face_gaps[j] -= size[j][i] * half_a[i];
        }
    }
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        apart[i] = dot(offset, a.pose.basis.axis[i]);
        face_gaps[3 + i] = std::fabs(apart[i]) - half_a[i] - size[0][i] * half_b[0] - size[1][i] * half_b[1] -
                           size[2][i] * half_b[2];
    }
    // An axis has to be better by a little to take over, so that the choice does not flicker.
    int face = 0;
    double widest = face_gaps[0];
#pragma GCC unroll 5
    for (int i = 1; i < 6; i++) {
        face += (i - face) * int(face_gaps[i] > widest + (i < 3 ? 0 : SLOP / 10));
        widest = std::max(widest, face_gaps[i]);
    }
    auto toward_b = [&](const Vector &axis) {
        return axis * std::copysign(1.0, dot(axis, offset));
    };
    SeparatingAxis best{toward_b((face < 3 ? b : a).pose.basis.axis[face % 3]), face_gaps[face]};
    if (best.gap > reach.along(best.normal)) {
        return best;
    }
    // Each g |g| / sine^2 ranks as the gap g / sine does, and needs no root.
    int edges = -1;
    double best_rank = (widest + SLOP / 2) * std::fabs(widest + SLOP / 2);
#pragma GCC unroll 9
    for (int pair = 0; pair < 9; pair++) {
        int i = pair / 3;
        int j = pair % 3;
        int next_i = (i + 1) % 3;
        int last_i = (i + 2) % 3;
        int next_j = (j + 1) % 3;
        int last_j = (j + 2) % 3;
        double sine_squared = square(turn[j][next_i]) + square(turn[j][last_i]);
        double scaled_gap = std::fabs(apart[last_i] * turn[j][next_i] - apart[next_i] * turn[j][last_i]) -
                            half_a[next_i] * size[j][last_i] - half_a[last_i] * size[j][next_i] -
                            half_b[next_j] * size[last_j][i] - half_b[last_j] * size[next_j][i];
        double rank = sine_squared > 1e-10 ? scaled_gap * std::fabs(scaled_gap) / sine_squared : -UNLIMITED;
        edges += (pair - edges) * int(rank > best_rank);
        best_rank = std::max(best_rank, rank);
    }
    if (edges < 0) {
        return best;
    }
    return {toward_b(normalize(cross(a.pose.basis.axis[edges / 3], b.pose.basis.axis[edges % 3]))),
            std::copysign(std::sqrt(std::fabs(best_rank)), best_rank)};
}

} // namespace physics
