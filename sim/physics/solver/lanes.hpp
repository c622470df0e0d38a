// Contacts between plain rigid bodies, eight at a time. Lanes share no body and never mix, and use only
// exactly rounded operations, so the bits are the same at any vector width.
//
// This header holds plain data alone, because it is also compiled for AVX2.
#pragma once

#include <cstddef>
#include <cstdint>

namespace physics {

constexpr int LANES = 8;
constexpr int LANE_POINTS = 4;

// The change in a body's velocities, linear from 0 and angular from 4, each divided by the body's scale for
// it. In these units an impulse along a row changes them by the row itself.
struct alignas(32) Slot {
    float values[8];
};

// Bodies that cannot be pushed are read from the first, which stays zero, and written to the second.
enum : uint32_t {
    STILL_SLOT,
    SPARE_SLOT,
    FIRST_BODY_SLOT,
};

using Floats = float[LANES];

struct LaneRow {
    Floats a[3], b[3]; // the angular parts, scaled
    Floats mass, target, impulse;
};

struct alignas(32) ContactBundle {
    uint32_t slot_a[LANES], slot_b[LANES];
    Floats scale_a, scale_b;
    Floats normal[3], tangents[2][3];
    LaneRow points[LANE_POINTS], sliding[2], twisting;
    Floats coupling[LANE_POINTS * (LANE_POINTS - 1) / 2]; // between points; the warm start fills it in
    Floats radius[LANE_POINTS];
    Floats friction, spinning_friction;
    int point_count, used;
    bool rolls;
};

// The parts of a bundle that most passes do not read.
struct alignas(32) BundleExtras {
    LaneRow rolling[2];
    Floats rolling_friction;
    Floats overlap[LANE_POINTS], push_target[LANE_POINTS], push_impulse[LANE_POINTS];
};

struct BundleRun {
    ContactBundle *bundles;
    BundleExtras *extras;
    size_t count;
};

struct PushSettings {
    float seconds, slop, share, longest;
};

struct Kernels {
    void (*warm_start)(const BundleRun &run, Slot *slots);
    void (*solve)(const BundleRun &run, Slot *slots);
    // Sets the push targets from the overlap that the solved velocities leave. False if there is none.
    bool (*aim_push)(const BundleRun &run, const Slot *slots, const PushSettings &settings);
    void (*push)(const BundleRun &run, Slot *slots);
};

extern const Kernels NARROW_KERNELS;
extern const Kernels WIDE_KERNELS; // needs AVX2 on x86-64

} // namespace physics
