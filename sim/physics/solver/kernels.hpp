// The loops of lanes.hpp, as wide as the file that includes this is compiled for.
#pragma once

#include "sim/physics/solver/contact_kernel.hpp"
#include "sim/physics/solver/joint_kernel.hpp"

namespace physics {
namespace {

template <typename Lanes, typename Bundle, typename Extras, typename Stage>
__attribute__((flatten, noinline)) void run_bundle(Bundle &bundle, Extras &extras,
                                                   const LaneSettings &settings, const Stage &stage) {
    for (int first = 0; first < (WIDTH < LANES ? bundle.used : 1); first += WIDTH) {
        stage(Lanes(bundle, extras, first, settings));
    }
}

template <typename Stage>
void run_contacts(const BundleRun &run, const LaneSettings &settings, const Stage &stage) {
    for (size_t i = 0; i < run.contact_count; i++) {
        ContactBundle &bundle = run.contacts[i];
        switch (bundle.point_count) {
        case 1:
            run_bundle<ContactKernel<1>>(bundle, run.contact_extras[i], settings, stage);
            break;
        case 2:
            run_bundle<ContactKernel<2>>(bundle, run.contact_extras[i], settings, stage);
            break;
        case 3:
            run_bundle<ContactKernel<3>>(bundle, run.contact_extras[i], settings, stage);
            break;
        default:
            run_bundle<ContactKernel<MANIFOLD_POINTS>>(bundle, run.contact_extras[i], settings, stage);
        }
    }
}

template <typename Stage>
void run_all(const BundleRun &run, const LaneSettings &settings, const Stage &stage) {
    run_contacts(run, settings, stage);
    for (size_t i = 0; i < run.joint_count; i++) {
        run_bundle<JointKernel>(run.joints[i], run.joint_extras[i], settings, stage);
    }
}

inline void start(const BundleRun &run, const Slots &slots, const LaneSettings &settings) {
    run_all(run, settings, [&](auto lanes) { lanes.start(slots); });
}

inline void solve(const BundleRun &run, const Slots &slots, const LaneSettings &settings) {
    run_all(run, settings, [&](auto lanes) { lanes.solve(slots); });
}

inline void push(const BundleRun &run, const Slots &slots, const LaneSettings &settings) {
    run_all(run, settings, [&](auto lanes) { lanes.push(slots); });
}

inline void remember(const BundleRun &run, const Slots &slots, const LaneSettings &settings) {
    run_contacts(run, settings, [&](auto lanes) { lanes.remember(slots); });
}

constexpr Kernels KERNELS{start, solve, push, remember};

} // namespace
} // namespace physics
