// Greedy graph colouring. Constraints of one colour share no body, so they can be solved in any order: in the
// lanes of a bundle, and on several threads. A constraint's colour depends only on those before it in its own
// island.
#pragma once

#include <vector>

#include "sim/physics/solver/lanes.hpp"

namespace physics {

class Coloring {
public:
    void reset(size_t slot_count);

    // The colour of the next constraint, between two slots.
    uint32_t take(uint32_t a, uint32_t b) {
        uint64_t free = ~(taken[a] | taken[b]);
        uint32_t color = free ? __builtin_ctzll(free) : take_overflow(a, b);
        taken[a] |= free & -free;
        taken[b] |= free & -free;
        taken[STILL_SLOT] = 0;
        color_count = std::max(color_count, color + 1);
        return color;
    }

    uint32_t count() const {
        return color_count;
    }

private:
    std::vector<uint64_t> taken;         // a bit for each of the first 64 colours
    std::vector<uint32_t> next_overflow; // past those, the least that a slot has not used
    uint32_t color_count = 0;

    uint32_t take_overflow(uint32_t a, uint32_t b);
};

// Deals coloured constraints into bundles. Within a colour they are sorted by section, so that each thread
// keeps to the bodies that are in its cache, and then by kind. Neither changes a result.
class Dealer {
public:
    static constexpr uint32_t KINDS = 8, NOBODY = UINT32_MAX;

    void reset(uint32_t section_count) {
        bins.clear();
        bins_per_color = section_count * KINDS;
    }

    void add(uint32_t color, uint32_t section, uint32_t kind) {
        bins.push_back(color * bins_per_color + section * KINDS + kind);
    }

    void deal(uint32_t color_count);

    // The colour past the last gives the number of bundles.
    uint32_t first_bundle(uint32_t color) const {
        return first_bundles[color];
    }

    // The constraint in each lane, numbered in the order added. The lanes with NOBODY come last.
    const uint32_t *lanes_of(size_t bundle) const {
        return &lanes[bundle * LANES];
    }

private:
    uint32_t bins_per_color = KINDS;
    std::vector<uint32_t> bins, next_lanes, first_bundles, lanes;
};

} // namespace physics
