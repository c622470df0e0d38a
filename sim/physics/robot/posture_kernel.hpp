// Forward kinematics, from the base out. See recursions.hpp.
#pragma once

#include "sim/physics/robot/quad.hpp"
#include "sim/physics/robot/recursions.hpp"

namespace physics {
namespace {

constexpr double inverse_factorial(int n) {
    return n < 2 ? 1 : inverse_factorial(n - 1) / n;
}

// Four terms of the series of cos x and of sin x / x, which the fourth power of x steps through.
template <int POWER> Quad series_terms() {
    constexpr double TERMS[] = {inverse_factorial(POWER), inverse_factorial(POWER + 1),
                                -inverse_factorial(POWER + 2), -inverse_factorial(POWER + 3)};
    return load(TERMS);
}

// Of a revolute joint, in its parent's frame. Within half a turn of rest, the series are good to 4e-15.
inline Quad turn_of_hinge(const Segment &segment, double position) {
    double half = (position - segment.reference) / 2;
    double squared = half * half;
    if (!(squared <= PI * PI / 4)) {
        double cosine = exact_cos(half);
        double sine = exact_sin(half);
        return load(segment.rest_rotation) * cosine + load(segment.half_turn) * sine;
    }
    double fourth = squared * squared;
    Quad sums = series_terms<16>() * fourth + series_terms<12>();
    sums = ((sums * fourth + series_terms<8>()) * fourth + series_terms<4>()) * fourth + series_terms<0>();
    sums = sums + pick<2, 3, 0, 1>(sums) * squared;
    return load(segment.rest_rotation) * spread<0>(sums) + load(segment.half_turn) * (spread<1>(sums) * half);
}

inline void put_turning(Screw &motion, Quad point, Quad spin) {
    store(motion, {spin, cross(point, spin)});
}

inline void weigh_frame(const Segment &segment, Posture::Frame &frame) {
    Columns axes = load_columns(frame.axes);
    Quad center = load(frame.origin) + axes * segment.center;
    store(frame.center, center);
    frame.inertia.mass = segment.mass;
    if (segment.mass == 0) {
        store(frame.inertia.moment, Quad{});
        store_columns(frame.inertia.tensor, Columns{});
        return;
    }
    Quad moment = center * segment.mass;
    Quad one = axes * segment.excess_axes[0];
    Quad other = axes * segment.excess_axes[1];
    Quad even = sum_lanes(moment * center) + quad(1, 1, 1, 1) * segment.least_moment;
    store(frame.inertia.moment, moment);
    store_columns(frame.inertia.tensor,
                  (outer(one, one) + outer(other, other)) + (scaled_identity(even) - outer(moment, center)));
}

// For a ball or a free joint. `frame` has its rotation at rest. Returns the whole rotation.
inline Quad place_ball(const Segment &segment, const double *position, Quad &anchor, Posture::Frame &frame,
                       Screw *motions) {
    if (segment.type == LINK_FREE) {
        Columns rest = axes_of(load(frame.rotation));
        store(*motions++, {Quad{}, rest.x});
        store(*motions++, {Quad{}, rest.y});
        store(*motions++, {Quad{}, rest.z});
        anchor = segment.parent < 0 ? anchor : anchor + rest * Vector{position[0], position[1], position[2]};
        position += 3;
    }
    Quad rotation =
        multiply_rotations(frame.rotation, quad(position[0], position[1], position[2], position[3]));
    Columns axes = axes_of(rotation);
    put_turning(motions[0], anchor, axes.x);
    put_turning(motions[1], anchor, axes.y);
    put_turning(motions[2], anchor, axes.z);
    return rotation;
}

// `frame` has its rotation in its parent's frame, but for what a ball or free joint adds.
inline void place_link(const Segment &segment, const double *position, Posture::Frame *frames,
                       Posture::Frame &frame, Screw *motions) {
    Quad rotation = load(frame.rotation);
    Quad anchor{};
    if (segment.parent >= 0) {
        const Posture::Frame &parent = frames[segment.parent];
        rotation = multiply_rotations(parent.rotation, rotation);
        anchor = load(parent.origin) + load_columns(parent.axes) * segment.pivot;
    }
    if (segment.dof_count >= 3) {
        store(frame.rotation, rotation);
        rotation = place_ball(segment, position, anchor, frame, motions);
    }
    Columns axes = axes_of(rotation);
    if (segment.type == LINK_REVOLUTE) {
        put_turning(*motions, anchor, axes * segment.axis);
    } else if (segment.type == LINK_PRISMATIC) {
        Quad direction = axes * segment.axis;
        store(*motions, {Quad{}, direction});
        anchor = anchor + direction * (*position - segment.reference);
    }
    Quad origin = segment.has_anchor ? anchor - axes * segment.anchor : anchor;
    store(frame.rotation, rotation);
    store_columns(frame.axes, axes);
    store(frame.origin, origin);
    store(frame.anchor, anchor);
}

// Three short loops let a processor work on more links at once than one long loop does.
[[gnu::flatten]] inline void place(const Articulation &tree, const double *positions, Posture::Frame *frames,
                                   Screw *motions) {
    Posture::Frame *frame = frames;
    for (const Segment &segment : tree.segments) {
        store((frame++)->rotation, segment.type == LINK_REVOLUTE
                                       ? turn_of_hinge(segment, positions[segment.first_position])
                                       : load(segment.rest_rotation));
    }
    frame = frames;
    for (const Segment &segment : tree.segments) {
        place_link(segment, positions + segment.first_position, frames, *frame++,
                   motions + segment.first_dof);
    }
    frame = frames;
    for (const Segment &segment : tree.segments) {
        weigh_frame(segment, *frame++);
    }
}

} // namespace
} // namespace physics
