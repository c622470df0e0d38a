// Deals contacts between plain rigid bodies into bundles, and reads the results back.
#pragma once

#include "sim/physics/solver/contact_model.hpp"
#include "sim/physics/solver/lanes.hpp"

namespace physics {

class ContactBundles {
public:
    // `uses` must last as long as the bundles are used.
    void build(const std::vector<ContactUse> &uses, size_t slot_count, double seconds, TaskPool *pool);
    void store(TaskPool *pool) const;
    // Gives the contacts that bounce new targets, and adds their islands to the list.
    void aim_bounces(double seconds, std::vector<uint32_t> &islands);
    // `islands` is sorted.
    void store_bounces(const std::vector<uint32_t> &islands) const;

    BundleRun run() {
        return {bundles.data(), extras.data(), layouts.size()};
    }

private:
    struct LanePlace {
        uint32_t bundle;
        uint8_t lane, point_count;
        bool rolls, bounced;
    };

    // What a bundle's contacts have in common.
    struct BundleLayout {
        uint8_t used = 0, least_points = MAX_POINTS, most_points = 0;
        bool rolls = false;
    };

    // They are always walked in their own order, which follows the bodies through memory.
    const std::vector<ContactUse> *contacts = nullptr;
    std::vector<LanePlace> places; // one for each contact
    std::vector<BundleLayout> layouts;
    std::vector<ContactBundle> bundles;
    std::vector<BundleExtras> extras;
    std::vector<uint64_t> colors_taken;
    std::vector<uint16_t> bins;

    void sort_into_bins(size_t slot_count, size_t *bin_sizes);
    void assign_lanes(size_t slot_count);
    void open_bundle(size_t index);
    template <typename Visit> void for_contacts(TaskPool *pool, const Visit &visit) const;
    ContactImpulses impulses_at(const LanePlace &lane_place) const;
};

} // namespace physics
