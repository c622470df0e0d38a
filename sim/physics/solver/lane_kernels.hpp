// The loops of lanes.hpp, as wide as the file that includes this is compiled for. Everything here is local to
// that file, so that no AVX2 code is ever shared with the rest of the program.
#pragma once

#ifdef __SSE__
#include <immintrin.h>
#endif

#include "sim/physics/solver/lanes.hpp"

namespace physics {
namespace {

using Four __attribute__((vector_size(16), may_alias)) = float;

#ifdef __AVX2__
constexpr int WIDTH = 8;
using Wide __attribute__((vector_size(32), may_alias)) = float;

inline Wide root(Wide x) {
    return _mm256_sqrt_ps(x);
}

inline Wide load_quarter(const Slot *slots, const uint32_t *indices, int offset) {
    return _mm256_loadu2_m128(slots[indices[4]].values + offset, slots[indices[0]].values + offset);
}

inline void store_quarter(Slot *slots, const uint32_t *indices, int offset, Wide value) {
    _mm256_storeu2_m128(slots[indices[4]].values + offset, slots[indices[0]].values + offset, value);
}

inline Wide weave_low(Wide a, Wide b) {
    return _mm256_unpacklo_ps(a, b);
}

inline Wide weave_high(Wide a, Wide b) {
    return _mm256_unpackhi_ps(a, b);
}
#else
constexpr int WIDTH = 4;
using Wide = Four;

inline Wide root(Wide x) {
#ifdef __SSE__
    return _mm_sqrt_ps(x);
#else
    return Wide{__builtin_sqrtf(x[0]), __builtin_sqrtf(x[1]), __builtin_sqrtf(x[2]), __builtin_sqrtf(x[3])};
#endif
}

inline Wide load_quarter(const Slot *slots, const uint32_t *indices, int offset) {
    return *reinterpret_cast<const Four *>(slots[indices[0]].values + offset);
}

inline void store_quarter(Slot *slots, const uint32_t *indices, int offset, Wide value) {
    *reinterpret_cast<Four *>(slots[indices[0]].values + offset) = value;
}

inline Wide weave_low(Wide a, Wide b) {
    return __builtin_shufflevector(a, b, 0, 4, 1, 5);
}

inline Wide weave_high(Wide a, Wide b) {
    return __builtin_shufflevector(a, b, 2, 6, 3, 7);
}
#endif

inline Wide larger(Wide a, Wide b) {
    return a > b ? a : b;
}

inline Wide smaller(Wide a, Wide b) {
    return a < b ? a : b;
}

struct WideVector {
    Wide x, y, z;

    Wide dot(const WideVector &other) const {
        return x * other.x + y * other.y + z * other.z;
    }

    void add(const WideVector &other, Wide factor) {
        x += other.x * factor;
        y += other.y * factor;
        z += other.z * factor;
    }
};

inline WideVector gather(const Slot *slots, const uint32_t *indices, int offset) {
    Wide rows[4] = {load_quarter(slots, indices, offset), load_quarter(slots, indices + 1, offset),
                    load_quarter(slots, indices + 2, offset), load_quarter(slots, indices + 3, offset)};
    Wide even = weave_low(rows[0], rows[2]);
    Wide odd = weave_low(rows[1], rows[3]);
    return {weave_low(even, odd), weave_high(even, odd),
            weave_low(weave_high(rows[0], rows[2]), weave_high(rows[1], rows[3]))};
}

inline void scatter(Slot *slots, const uint32_t *indices, int offset, const WideVector &v) {
    Wide low_xz = weave_low(v.x, v.z);
    Wide low_y = weave_low(v.y, Wide{});
    Wide high_xz = weave_high(v.x, v.z);
    Wide high_y = weave_high(v.y, Wide{});
    store_quarter(slots, indices, offset, weave_low(low_xz, low_y));
    store_quarter(slots, indices + 1, offset, weave_high(low_xz, low_y));
    store_quarter(slots, indices + 2, offset, weave_low(high_xz, high_y));
    store_quarter(slots, indices + 3, offset, weave_high(high_xz, high_y));
}

// WIDTH lanes of a bundle, with their bodies' slots in registers.
class Lanes {
public:
    Lanes(const BundleRun &run, size_t index, int first, const Slot *slots)
        : bundle(run.bundles[index]), extras(run.extras[index]), lane(first),
          linear_a(gather(slots, bundle.slot_a + first, 0)),
          angular_a(gather(slots, bundle.slot_a + first, 4)),
          linear_b(gather(slots, bundle.slot_b + first, 0)),
          angular_b(gather(slots, bundle.slot_b + first, 4)) {
    }

    void store(Slot *slots) const {
        uint32_t indices[WIDTH];
        for (int i = 0; i < WIDTH; i++) {
            indices[i] = bundle.slot_a[lane + i] > SPARE_SLOT ? bundle.slot_a[lane + i] : SPARE_SLOT;
        }
        scatter(slots, indices, 0, linear_a);
        scatter(slots, indices, 4, angular_a);
        for (int i = 0; i < WIDTH; i++) {
            indices[i] = bundle.slot_b[lane + i] > SPARE_SLOT ? bundle.slot_b[lane + i] : SPARE_SLOT;
        }
        scatter(slots, indices, 0, linear_b);
        scatter(slots, indices, 4, angular_b);
    }

    void warm_start() {
        couple_points();
        Wide load{};
        for (int i = 0; i < bundle.point_count; i++) {
            turn(bundle.points[i], at(bundle.points[i].impulse));
            load += at(bundle.points[i].impulse);
        }
        shove(bundle.normal, load);
        for (int i = 0; i < 2; i++) {
            turn(bundle.sliding[i], at(bundle.sliding[i].impulse));
            shove(bundle.tangents[i], at(bundle.sliding[i].impulse));
            if (bundle.rolls) {
                turn(extras.rolling[i], at(extras.rolling[i].impulse));
            }
        }
        turn(bundle.twisting, at(bundle.twisting.impulse));
    }

    void solve() {
        Wide load{};
        Wide leverage{};
        solve_points<false>();
        for (int i = 0; i < bundle.point_count; i++) {
            load += at(bundle.points[i].impulse);
            leverage += at(bundle.points[i].impulse) * at(bundle.radius[i]);
        }
        solve_twisting(leverage * at(bundle.friction) + load * at(bundle.spinning_friction));
        if (bundle.rolls) {
            Wide changes[2] = {};
            solve_disc(extras.rolling, load * at(extras.rolling_friction), changes);
        }
        Wide changes[2] = {linear_rate(bundle.tangents[0]), linear_rate(bundle.tangents[1])};
        solve_disc(bundle.sliding, load * at(bundle.friction), changes);
        shove(bundle.tangents[0], changes[0]);
        shove(bundle.tangents[1], changes[1]);
    }

    bool aim_push(const PushSettings &settings) {
        Wide closing = linear_rate(bundle.normal);
        Wide deepest{};
        for (int i = 0; i < bundle.point_count; i++) {
            LaneRow &row = bundle.points[i];
            Wide spare_rate = closing + angular_rate(row) - at(row.target);
            Wide depth = at(extras.overlap[i]) - spare_rate * settings.seconds - settings.slop;
            at(extras.push_target[i]) =
                smaller(smaller(depth, depth * settings.share), Wide{} + settings.longest);
            at(extras.push_impulse[i]) = Wide{};
            deepest = larger(deepest, depth);
        }
        bool overlaps = false;
        for (int i = 0; i < WIDTH; i++) {
            overlaps |= deepest[i] > 0;
        }
        return overlaps;
    }

    void push() {
        solve_points<true>();
    }

private:
    ContactBundle &bundle;
    BundleExtras &extras;
    int lane;

    WideVector linear_a, angular_a, linear_b, angular_b;

    Wide &at(Floats &values) const {
        return *reinterpret_cast<Wide *>(values + lane);
    }

    WideVector at(Floats (&values)[3]) const {
        return {at(values[0]), at(values[1]), at(values[2])};
    }

    Wide inverse_mass() const {
        return at(bundle.scale_a) * at(bundle.scale_a) + at(bundle.scale_b) * at(bundle.scale_b);
    }

    Wide linear_rate(Floats (&direction)[3]) const {
        return at(direction).dot(linear_b) * at(bundle.scale_b) -
               at(direction).dot(linear_a) * at(bundle.scale_a);
    }

    Wide angular_rate(LaneRow &row) const {
        return at(row.b).dot(angular_b) + at(row.a).dot(angular_a);
    }

    void shove(Floats (&direction)[3], Wide impulse) {
        linear_a.add(at(direction), -impulse * at(bundle.scale_a));
        linear_b.add(at(direction), impulse * at(bundle.scale_b));
    }

    void turn(LaneRow &row, Wide impulse) {
        angular_a.add(at(row.a), impulse);
        angular_b.add(at(row.b), impulse);
    }

    Wide &coupling(int i, int j) const {
        return at(bundle.coupling[i > j ? i * (i - 1) / 2 + j : j * (j - 1) / 2 + i]);
    }

    void couple_points() {
        for (int i = 1; i < bundle.point_count; i++) {
            for (int j = 0; j < i; j++) {
                LaneRow &first = bundle.points[i];
                LaneRow &second = bundle.points[j];
                coupling(i, j) =
                    inverse_mass() + at(first.a).dot(at(second.a)) + at(first.b).dot(at(second.b));
            }
        }
    }

    // The points of a contact are settled among themselves first. One pass would favour the first corner,
    // which is enough to set a tower rocking.
    template <bool PUSHING, int COUNT> void solve_points() {
        constexpr int SWEEPS = COUNT > 1 ? 3 : 1;
        Wide closing = linear_rate(bundle.normal);
        Wide wanted[COUNT];
        Wide changes[COUNT] = {};
        auto impulse = [&](int i) -> Wide & {
            return at(PUSHING ? extras.push_impulse[i] : bundle.points[i].impulse);
        };
#pragma GCC unroll 4
        for (int i = 0; i < COUNT; i++) {
            wanted[i] = at(PUSHING ? extras.push_target[i] : bundle.points[i].target) - closing -
                        angular_rate(bundle.points[i]);
        }
#pragma GCC unroll 16
        for (int step = 0; step < SWEEPS * COUNT; step++) {
            int i = step % COUNT;
            Wide rest = wanted[i];
#pragma GCC unroll 4
            for (int earlier = step - COUNT + 1; earlier < step; earlier++) {
                rest -= earlier < 0 ? Wide{} : coupling(i, earlier % COUNT) * changes[earlier % COUNT];
            }
            changes[i] = larger(rest * at(bundle.points[i].mass), -impulse(i));
        }
        Wide total{};
#pragma GCC unroll 4
        for (int i = 0; i < COUNT; i++) {
            impulse(i) += changes[i];
            turn(bundle.points[i], changes[i]);
            total += changes[i];
        }
        shove(bundle.normal, total);
    }

    template <bool PUSHING> void solve_points() {
        switch (bundle.point_count) {
        case 1:
            return solve_points<PUSHING, 1>();
        case 2:
            return solve_points<PUSHING, 2>();
        case 3:
            return solve_points<PUSHING, 3>();
        default:
            return solve_points<PUSHING, LANE_POINTS>();
        }
    }

    void solve_twisting(Wide limit) {
        LaneRow &row = bundle.twisting;
        Wide next = at(row.impulse) + (at(row.target) - angular_rate(row)) * at(row.mass);
        next = larger(smaller(next, limit), -limit);
        turn(row, next - at(row.impulse));
        at(row.impulse) = next;
    }

    // Two rows whose impulses stay within a circle. `values` brings their linear rates and takes the changes.
    void solve_disc(LaneRow (&rows)[2], Wide limit, Wide (&values)[2]) {
        Wide next[2];
        for (int i = 0; i < 2; i++) {
            next[i] = at(rows[i].impulse) +
                      (at(rows[i].target) - values[i] - angular_rate(rows[i])) * at(rows[i].mass);
        }
        Wide size = root(next[0] * next[0] + next[1] * next[1]);
        Wide factor = size > limit ? limit / size : Wide{} + 1;
        for (int i = 0; i < 2; i++) {
            values[i] = next[i] * factor - at(rows[i].impulse);
            at(rows[i].impulse) = next[i] * factor;
            turn(rows[i], values[i]);
        }
    }
};

template <void (Lanes::*STAGE)()> __attribute__((flatten)) void run_stage(const BundleRun &run, Slot *slots) {
    for (size_t i = 0; i < run.count; i++) {
        for (int lane = 0; lane < run.bundles[i].used; lane += WIDTH) {
            Lanes lanes(run, i, lane, slots);
            (lanes.*STAGE)();
            lanes.store(slots);
        }
    }
}

__attribute__((flatten)) inline bool aim_push(const BundleRun &run, const Slot *slots,
                                              const PushSettings &settings) {
    bool overlaps = false;
    for (size_t i = 0; i < run.count; i++) {
        for (int lane = 0; lane < run.bundles[i].used; lane += WIDTH) {
            overlaps |= Lanes(run, i, lane, slots).aim_push(settings);
        }
    }
    return overlaps;
}

constexpr Kernels KERNELS{run_stage<&Lanes::warm_start>, run_stage<&Lanes::solve>, aim_push,
                          run_stage<&Lanes::push>};

} // namespace
} // namespace physics
