#include "sim/physics/solver/coloring.hpp"

#include <utility>

namespace physics {

void Coloring::reset(size_t slot_count) {
    taken.assign(slot_count, 0);
    next_overflow.clear();
    color_count = 0;
}

uint32_t Coloring::take_overflow(Ends ends) {
    constexpr uint32_t FIRST = 64;
    next_overflow.resize(taken.size(), FIRST);
    uint32_t color = std::max(next_overflow[ends.a], next_overflow[ends.b]);
    next_overflow[ends.a] = next_overflow[ends.b] = color + 1;
    next_overflow[STILL_SLOT] = FIRST;
    return color;
}

// A counting sort, with each colour rounded up to whole bundles.
void Dealer::deal(uint32_t color_count) {
    auto bundles_for = [](uint32_t lane_count) {
        return (lane_count + LANES - 1) / LANES;
    };
    next_lanes.assign(size_t(color_count) * BINS_PER_COLOR, 0);
    for (uint32_t bin : bins) {
        next_lanes[bin]++;
    }
    colors.clear();
    uint32_t total = 0;
    for (size_t first_bin = 0; first_bin < next_lanes.size(); first_bin += BINS_PER_COLOR) {
        for (size_t bin = first_bin; bin < first_bin + BINS_PER_COLOR; bin++) {
            total += std::exchange(next_lanes[bin], total);
        }
        colors.push_back({bundles_for(next_lanes[first_bin]), bundles_for(next_lanes[first_bin + KINDS])});
        total = bundles_for(total) * LANES;
    }
    colors.push_back({bundles_for(total), bundles_for(total)});
    lanes.assign(total, NOBODY);
    for (uint32_t i = 0; i < bins.size(); i++) {
        lanes[next_lanes[bins[i]]++] = first_constraint + i;
    }
}

} // namespace physics
