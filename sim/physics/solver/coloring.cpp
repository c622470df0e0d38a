#include "sim/physics/solver/coloring.hpp"

#include <utility>

namespace physics {

void Coloring::reset(size_t slot_count) {
    taken.assign(slot_count, 0);
    next_overflow.clear();
    color_count = 0;
}

uint32_t Coloring::take_overflow(uint32_t a, uint32_t b) {
    constexpr uint32_t FIRST = 64;
    next_overflow.resize(taken.size(), FIRST);
    uint32_t color = std::max(next_overflow[a], next_overflow[b]);
    next_overflow[a] = next_overflow[b] = color + 1;
    next_overflow[STILL_SLOT] = FIRST;
    return color;
}

// A counting sort, with each colour rounded up to whole bundles.
void Dealer::deal(uint32_t color_count) {
    next_lanes.assign(size_t(color_count) * bins_per_color, 0);
    for (uint32_t bin : bins) {
        next_lanes[bin]++;
    }
    first_bundles.assign(1, 0);
    uint32_t total = 0;
    for (uint32_t color = 0; color < color_count; color++) {
        for (uint32_t bin = 0; bin < bins_per_color; bin++) {
            total += std::exchange(next_lanes[color * bins_per_color + bin], total);
        }
        first_bundles.push_back((total + LANES - 1) / LANES);
        total = first_bundles.back() * LANES;
    }
    lanes.assign(total, NOBODY);
    for (uint32_t i = 0; i < bins.size(); i++) {
        lanes[next_lanes[bins[i]]++] = i;
    }
}

} // namespace physics
