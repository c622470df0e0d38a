// Keeps a warm start from adding energy.
#pragma once

#include "sim/physics/solver/slots.hpp"

namespace physics {

// Holds only scratch space.
class WarmStartGuard {
public:
    // Scales down the remembered impulses of the contacts that ask for it, an island at a time. The group's
    // slots are numbered, and its bodies have their velocities before constraints act.
    void apply(const IslandGroup &group, size_t slot_count);

private:
    struct Impulse {
        Vector linear, angular;
    };

    // Of an island's scaled velocities u, and the change w that its warm start makes in them.
    struct Products {
        double u_w, w_w;
        double mass;
    };

    std::vector<Impulse> impulses;  // by slot
    std::vector<Products> products; // by island

    void add(const ContactUse &use);
};

} // namespace physics
