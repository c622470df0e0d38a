// Greedy graph colouring. Constraints of one colour share no body, so they can be solved in any order: in the
// lanes of a bundle, and on several threads. A constraint's colour depends only on those before it in its own
// island.
#pragma once

#include <vector>

#include "sim/physics/solver/lanes.hpp"

namespace physics {

// The slots of a constraint's two bodies.
struct Ends {
    uint32_t a, b;
};

class Coloring {
public:
    void reset(size_t slot_count);

    // Keeps the colours that have been taken, whose slots must all remain.
    void resize(size_t slot_count) {
        taken.resize(slot_count);
    }

    // The colour of the next constraint.
    uint32_t take(Ends ends) {
        uint64_t free = ~(taken[ends.a] | taken[ends.b]);
        uint32_t color = free ? __builtin_ctzll(free) : take_overflow(ends);
        taken[ends.a] |= free & -free;
        taken[ends.b] |= free & -free;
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

    uint32_t take_overflow(Ends ends);
};

// Deals coloured constraints into bundles. Within a colour those on a border (march.hpp) come first, and then
// they are sorted by kind. Neither changes a result.
class Dealer {
public:
    static constexpr uint32_t KINDS = 8, NOBODY = UINT32_MAX;

    // For constraints that are numbered from `first`, in the order in which they are added.
    void reset(uint32_t first) {
        bins.clear();
        first_constraint = first;
    }

    void add(uint32_t color, bool is_on_border, uint32_t kind) {
        bins.push_back(color * BINS_PER_COLOR + (is_on_border ? 0 : KINDS) + kind);
    }

    void deal(uint32_t color_count);

    // The colour past the last gives the number of bundles.
    uint32_t first_bundle(uint32_t color) const {
        return colors[color].first_bundle;
    }

    // The first of that colour with no constraint on a border.
    uint32_t first_interior(uint32_t color) const {
        return colors[color].first_interior;
    }

    size_t bundle_count() const {
        return lanes.size() / LANES;
    }

    // The constraint in each lane. The lanes with NOBODY come last.
    const uint32_t *lanes_of(size_t bundle) const {
        return &lanes[bundle * LANES];
    }

private:
    static constexpr uint32_t BINS_PER_COLOR = 2 * KINDS;

    struct Color {
        uint32_t first_bundle, first_interior;
    };

    uint32_t first_constraint = 0;
    std::vector<uint32_t> bins, next_lanes, lanes;
    std::vector<Color> colors;
};

} // namespace physics
