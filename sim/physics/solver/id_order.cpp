#include "sim/physics/solver/id_order.hpp"

#include <numeric>
#include <utility>

namespace physics {

const std::vector<uint32_t> &IdSorter::sort(const std::vector<uint32_t> &ids) {
    constexpr int MOST_DIGIT_BITS = 12;
    places.resize(ids.size());
    std::iota(places.begin(), places.end(), 0);
    if (std::is_sorted(ids.begin(), ids.end())) {
        return places;
    }
    // About as many buckets as items.
    int digit_bits = std::clamp(65 - __builtin_clzll(ids.size()), 4, MOST_DIGIT_BITS);
    uint32_t mask = (1U << digit_bits) - 1;
    uint64_t used_bits = std::accumulate(ids.begin(), ids.end(), 0U, std::bit_or<>());
    sorted.resize(ids.size());
    for (int shift = 0; used_bits >> shift != 0; shift += digit_bits) {
        starts.assign(std::min<size_t>(mask, used_bits >> shift) + 1, 0);
        for (uint32_t id : ids) {
            starts[id >> shift & mask]++;
        }
        uint32_t total = 0;
        for (uint32_t &start : starts) {
            total += std::exchange(start, total);
        }
        for (uint32_t place : places) {
            sorted[starts[ids[place] >> shift & mask]++] = place;
        }
        std::swap(places, sorted);
    }
    return places;
}

} // namespace physics
