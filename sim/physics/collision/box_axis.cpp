// The separating axis test for two boxes. Bullet's btBoxBoxDetector sees only boxes that already overlap.
// Run on grown boxes for its normal alone, it took a seventh of the time of a pile.
#include "sim/physics/collision/separation.hpp"

namespace physics {

std::optional<Vector> find_box_axis(const Solid &a, const Solid &b, double margin) {
    // In a's frame: turn[j][i] is b's axis j along a's axis i.
    Vector offset = b.pose.origin - a.pose.origin;
    double turn[3][3];
    double size[3][3];
    double apart[3];
    const double half_a[3] = {a.shape->half.x, a.shape->half.y, a.shape->half.z};
    const double half_b[3] = {b.shape->half.x, b.shape->half.y, b.shape->half.z};
    double best_gap = -UNLIMITED;
    Vector best{};
#pragma GCC unroll 3
    for (int j = 0; j < 3; j++) {
        double gap = std::fabs(dot(offset, b.pose.basis.axis[j])) - half_b[j];
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            turn[j][i] = dot(b.pose.basis.axis[j], a.pose.basis.axis[i]);
            size[j][i] = std::fabs(turn[j][i]);
            gap -= size[j][i] * half_a[i];
        }
        best = gap > best_gap ? b.pose.basis.axis[j] : best;
        best_gap = std::max(best_gap, gap);
    }
    // An axis has to be better by a little to take over, so that the choice does not flicker.
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        apart[i] = dot(offset, a.pose.basis.axis[i]);
        double gap = std::fabs(apart[i]) - half_a[i] - size[0][i] * half_b[0] - size[1][i] * half_b[1] -
                     size[2][i] * half_b[2];
        best = gap > best_gap + SLOP / 10 ? a.pose.basis.axis[i] : best;
        best_gap = std::max(best_gap, gap);
    }
    best_gap += SLOP / 2;
#pragma GCC unroll 9
    for (int pair = 0; pair < 9; pair++) {
        if (best_gap > margin + SLOP / 2) {
            return std::nullopt;
        }
        int i = pair / 3;
        int j = pair % 3;
        int next_i = (i + 1) % 3;
        int last_i = (i + 2) % 3;
        int next_j = (j + 1) % 3;
        int last_j = (j + 2) % 3;
        double sine = std::sqrt(square(turn[j][next_i]) + square(turn[j][last_i]));
        double scaled_gap = std::fabs(apart[last_i] * turn[j][next_i] - apart[next_i] * turn[j][last_i]) -
                            half_a[next_i] * size[j][last_i] - half_a[last_i] * size[j][next_i] -
                            half_b[next_j] * size[last_j][i] - half_b[last_j] * size[next_j][i];
        if (scaled_gap > best_gap * sine && sine > 1e-5) {
            best_gap = scaled_gap / sine;
            best = cross(a.pose.basis.axis[i], b.pose.basis.axis[j]) / sine;
        }
    }
    if (best_gap > margin + SLOP / 2) {
        return std::nullopt;
    }
    return dot(best, offset) < 0 ? -best : best;
}

} // namespace physics
