// A group's lists come in order of home (world/homes.cpp), and its result must not depend on that. So
// wherever the order counts, as it does in a sum or in a sweep, one of these restores the order of ids.
#pragma once

#include "sim/physics/solver/contact_model.hpp"

namespace physics {

inline uint32_t rank_of(const Body *body) {
    return body->id;
}

inline uint32_t rank_of(const Joint *joint) {
    return joint->id;
}

inline auto rank_of(const ContactUse &use) {
    uint32_t first = use.first->id;
    uint32_t second = use.second->id;
    return std::make_tuple(std::min(first, second), std::max(first, second), use.manifold);
}

inline auto rank_of(const ContactUse *use) {
    return rank_of(*use);
}

template <typename Item> void put_in_id_order(std::vector<Item> &items) {
    auto comes_first = [](const Item &a, const Item &b) {
        return rank_of(a) < rank_of(b);
    };
    if (!std::is_sorted(items.begin(), items.end(), comes_first)) {
        std::sort(items.begin(), items.end(), comes_first);
    }
}

// A stable radix sort, for long lists. Holds only scratch space.
class IdSorter {
public:
    // The places in `ids`, from the least id to the greatest. Valid until the next call.
    const std::vector<uint32_t> &sort(const std::vector<uint32_t> &ids);

private:
    std::vector<uint32_t> places, sorted, starts;
};

} // namespace physics
