// Deals contacts between plain rigid bodies into batches, and reads the results back.
#pragma once

#include "sim/physics/solver/contact_model.hpp"
#include "sim/physics/solver/lanes.hpp"

namespace physics {

class Batches {
public:
    // `uses` must last as long as the batches are used.
    void build(const std::vector<ContactUse> &uses, size_t slot_count, double seconds, TaskPool *pool);
    void store(TaskPool *pool) const;
    // Gives the contacts that bounce new targets, and adds their islands to the list.
    void aim_bounces(double seconds, std::vector<uint32_t> &islands);
    // `islands` is sorted.
    void store_bounces(const std::vector<uint32_t> &islands) const;

    BatchRun run() {
        return {batches.data(), extras.data(), companies.size()};
    }

private:
    struct Seat {
        uint32_t batch;
        uint8_t lane, point_count;
        bool rolls, bounced;
    };

    // What a batch's contacts have in common.
    struct Company {
        uint8_t used = 0, least_points = MAX_POINTS, most_points = 0;
        bool rolls = false;
    };

    // They are always walked in their own order, which follows the bodies through memory.
    const std::vector<ContactUse> *contacts = nullptr;
    std::vector<Seat> seats; // one for each contact
    std::vector<Company> companies;
    std::vector<Batch> batches;
    std::vector<BatchExtras> extras;
    std::vector<uint64_t> colors_taken;
    std::vector<uint16_t> bins;

    void sort_into_bins(size_t slot_count, size_t *bin_sizes);
    void seat(size_t slot_count);
    void open_batch(size_t index);
    template <typename Visit> void for_contacts(TaskPool *pool, const Visit &visit) const;
    ContactImpulses impulses_at(const Seat &seat) const;
};

} // namespace physics
