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
    struct Scratch {
        std::vector<const Body *> storeys;
        std::vector<Tower> towers;
    };
    thread_local Scratch scratch;
    auto &[storeys, towers] = scratch;
    storeys.clear();
    for (size_t i = 0; i < world.cohort.bodies.size(); i++) {
        if (may_be_tower(islands[world.cohort.roots[i]])) {
            storeys.push_back(world.cohort.bodies[i]);
        }
    }
    put_in_id_order(storeys);
    towers.assign(storeys.empty() ? 0 : islands.size(), {});
    for (const Body *body : storeys) {
        if (body->definition.collider) {
            towers[body->node].add(*body);
        }
    }
    for (size_t i = 0; i < towers.size(); i++) {
        islands[i].is_fine.raise_if(may_be_tower(islands[i]) && towers[i].buckling(world) > MOST_BUCKLING);
    }
}

} // namespace physics
