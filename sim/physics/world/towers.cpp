#include "sim/physics/world/towers.hpp"

namespace physics {
namespace {

constexpr double MOST_BUCKLING = 0.5;
// Larger islands would cost too much.
constexpr uint32_t TOWER_CONTACTS = 256;

struct Tower {
    Box bounds{uniform(UNLIMITED), uniform(-UNLIMITED)};
    double mass = 0, least_mass = UNLIMITED;

    void add(const Body &body) {
        bounds = merge(bounds, body.bounds);
        mass += body.definition.mass.mass;
        least_mass = std::min<double>(least_mass, body.definition.mass.mass);
    }

    double buckling(const World &world) const {
        Vector gravity = world.gravity_at((bounds.low + bounds.high) / 2);
        Vector size = bounds.high - bounds.low;
        int up = largest_axis(gravity);
        double width = std::min(size[(up + 1) % 3], size[(up + 2) % 3]);
        return length(gravity) * square(world.substep) / width * (mass / least_mass) *
               square(size[up] / width);
    }
};

bool may_be_tower(const Island &island) {
    return island.contacts > 2 && island.contacts <= TOWER_CONTACTS && !island.has_robot;
}

} // namespace

void refine_towers(World &world) {
    if (world.span.substeps == 1) {
        return;
    }
    std::vector<Island> &islands = world.cohort.islands;
    thread_local std::vector<Tower> scratch;
    std::vector<Tower> &towers = scratch;
    towers.clear();
    for (const Body *body : world.cohort.bodies) {
        if (may_be_tower(islands[body->node]) && body->definition.collider) {
            towers.resize(islands.size());
            towers[body->node].add(*body);
        }
    }
    for (size_t i = 0; i < towers.size(); i++) {
        islands[i].is_fine |= may_be_tower(islands[i]) && towers[i].buckling(world) > MOST_BUCKLING;
    }
}

} // namespace physics
