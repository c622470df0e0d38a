// Contacts and joints between plain rigid bodies, eight to a bundle and one to a SIMD lane. The lanes of a
// bundle share no body and never mix, and use only exactly rounded operations, so the bits are the same at
// any vector width, and whatever else is in the bundle.
//
// The solver works in scaled velocities u = S⁻¹ v, where S S' is a body's inverse mass matrix. A constraint's
// row is then J S: it gives the rate as (J S) u, and an impulse λ changes u by (J S)' λ, so one row does for
// both. It keeps only the change in u since the step began, which spares float the digits of a fast body.
//
// This header holds plain data alone, because it is also compiled for AVX2.
#pragma once

#include <cstddef>

#include "sim/physics/dynamics/manifold.hpp"

namespace physics {

constexpr int LANES = 8;

// One body's scaled velocity or displacement: linear from 0, and angular from 4.
struct alignas(32) Slot {
    float values[8];
};

// All that stands still shares this slot, which stays zero.
constexpr uint32_t STILL_SLOT = 0;

// A body as the step began.
struct alignas(16) SlotBody {
    struct Row {
        Vec3 vector;
        float extra;
    };

    Row turn_scale[3]; // S's angular columns. The first's `extra` is its linear part, 1 / sqrt(mass)
    Row velocity, spin;
};

// How far a body with a joint in the lanes has come since then.
struct alignas(32) SlotPose {
    Slot displacement; // that it stands for
    SlotBody::Row shift;
    Quat turn;
};

struct Slots {
    const SlotBody *bodies;
    const SlotPose *poses;
    Slot *velocities, *displacements;
    // The slots that threads share are spaced out, and their bodies and poses are not: those of a slot are at
    // its number shifted right by this.
    uint32_t spacing_shift;
};

using Floats = float[LANES];

struct alignas(32) LaneEnds {
    uint32_t a[LANES], b[LANES];
    Floats scale_a, scale_b;
};

struct LaneRow {
    Floats a[3], b[3]; // the angular parts, scaled
    Floats mass, target, impulse;
};

// What the passes over contacts read.
struct alignas(32) ContactBundle {
    int used, point_count;
    bool rolls, conveys;
    LaneEnds ends;
    Floats normal[3], tangents[2][3];
    Floats friction, spinning_friction;
    LaneRow sliding[2], twisting;
    struct Point {
        LaneRow row;
        Floats radius;                        // from the centre of friction
        Floats coupling[MANIFOLD_POINTS - 1]; // with the points before it
    } points[MANIFOLD_POINTS];
};

// And what most of them do not.
struct alignas(32) ContactExtras {
    Manifold *manifolds[LANES];
    Floats offset[3]; // of the first body's centre from the second's
    Floats rolling_friction;
    Floats trusted_load, total_sliding[2];
    struct Point {
        Floats distance, opening; // as the step began
        Floats total_impulse;
    } points[MANIFOLD_POINTS];
    LaneRow rolling[2];
};

// A joint's coordinate, with its limits, spring and friction. Those that a lane lacks are zero.
struct alignas(32) LaneAxis {
    Floats start[3]; // its direction as the step began
    Floats position, low, high, stiffness, damping, friction;
    Floats limit_impulse, spring_impulse, friction_impulse, total_impulse;

    Floats a[3], b[3], mass, diagonal;
    Floats opening;      // its rate, at the velocities that the step began with
    Floats displacement; // along it, when `position` was last brought up to date
    Floats low_target, high_target, spring_target, spring_resistance, spring_mass;
};

// The anchors of a joint, and the three rows that hold them together.
struct alignas(32) JointBundle {
    int used, turning_count;
    bool has_points, has_lines, has_springs, has_friction;
    LaneEnds ends;
    Floats arm_a[3], arm_b[3], gap[3]; // as the step began
    Floats is_point;                   // 1, or 0 for a line
    Floats impulse[3], total_impulse[3];
    Floats a[3][3], b[3][3]; // how each scaled spin moves the gap
    Floats mass[6], target[3];
};

struct alignas(32) JointExtras {
    Floats length, unit[3];
    LaneAxis line, turning[4];
};

// Some bundles of one colour.
struct BundleRun {
    ContactBundle *contacts;
    ContactExtras *contact_extras;
    size_t contact_count;
    JointBundle *joints;
    JointExtras *joint_extras;
    size_t joint_count;
};

struct LaneSettings {
    float seconds;    // of a substep
    float elapsed;    // since the step began, for a push
    float creep_rate; // the share of creep that is undone a second
    float slop, push_share, longest_push, joint_push_share, longest_joint_push;
    bool is_first_push; // of this substep
    bool is_last_substep;
};

using Kernel = void(const BundleRun &run, const Slots &slots, const LaneSettings &settings);

struct Kernels {
    Kernel *start;    // builds the rows, and warm-starts them
    Kernel *solve;    // one Gauss-Seidel pass over the velocities
    Kernel *push;     // one over the displacements; it also aims the rows at the next substep
    Kernel *remember; // writes the contacts' impulses to their manifolds
};

extern const Kernels NARROW_KERNELS;
extern const Kernels WIDE_KERNELS; // needs AVX2 on x86-64

} // namespace physics
