// Deals contacts between plain rigid bodies into batches, and reads the results back.
#pragma once

#include "sim/physics/solver/contact_model.hpp"
#include "sim/physics/solver/lanes.hpp"

namespace physics {

class Batches {
public:
    void build(const std::vector<ContactUse> &contacts, size_t slot_count, double seconds, TaskPool *pool);
    void store(TaskPool *pool) const;
    // Gives the contacts that bounce new targets, and adds their islands to the list.
    void aim_bounces(double seconds, std::vector<uint32_t> &islands);
    // `islands` is sorted.
    void store_bounces(const std::vector<uint32_t> &islands) const;

    BatchRun run() {
        return {batches.data(), extras.data(), count};
    }

private:
    struct Seat {
        const ContactUse *use;
        bool bounced;
    };

    size_t count = 0;
    std::vector<Batch> batches;
    std::vector<BatchExtras> extras;
    std::vector<Seat> seats; // LANES for each batch
    std::vector<uint64_t> colors_taken;
    std::vector<uint16_t> bins;

    void seat(const std::vector<ContactUse> &contacts, size_t slot_count);
    void fetch_ahead(size_t seat) const;
    void fill(size_t index, double seconds);
    ContactImpulses impulses_at(size_t seat) const;
};

} // namespace physics
