// Splits what is awake into islands, and those into groups to be solved in parallel. An island's result does
// not depend on its group, so neither threads nor distant bodies change its bits.

#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

// Islands of contacts alone share a group until it has this many, to fill the solver's lanes.
constexpr uint32_t GROUP_CONTACTS = 256;

// See IslandGroup::is_lopsided.
constexpr uint32_t LOPSIDED_CONTACTS = 16;
constexpr float LOPSIDED_RATIO = 15;

bool has_unequal_masses(const ContactUse &use) {
    auto [light, heavy] = std::minmax(use.first->definition.mass.mass, use.second->definition.mass.mass);
    return light > 0 && heavy > LOPSIDED_RATIO * light;
}

Body &pushable_of(Body &a, Body &b) {
    return a.pushable ? a : b;
}

void join(World &world, Body &a, Body &b) {
    if (a.pushable && b.pushable) {
        world.island_forest.unite(a.node, b.node);
    } else if ((a.pushable ? b : a).is_moving()) {
        pushable_of(a, b).state.rest_seconds = 0;
    }
}

void unite(World &world) {
    const std::vector<Body *> &bodies = world.awake.items;
    world.island_forest.reset(bodies.size());
    for (uint32_t i = 0; i < bodies.size(); i++) {
        bodies[i]->node = i;
        if (bodies[i]->robot && bodies[i]->pushable) {
            world.island_forest.unite(i, bodies[i]->robot->leader->node);
        }
    }
    for (const ContactUse &use : world.contacts) {
        join(world, *use.first, *use.second);
    }
    for (const Joint *joint : world.active_joints) {
        if (!joint->robot && !joint->state.broken) {
            join(world, *joint->a, *joint->b);
        }
    }
}

void add_group(World &world) {
    if (world.groups.size() == world.group_count) {
        world.groups.emplace_back();
    }
    world.groups[world.group_count++].clear();
}

void assign_groups(World &world) {
    world.group_count = 0;
    int shared = -1;
    uint32_t shared_contacts = GROUP_CONTACTS;
    for (Island &island : world.islands) {
        bool is_lopsided = island.has_unequal_masses && island.contacts <= LOPSIDED_CONTACTS;
        if (island.has_joints || is_lopsided) {
            island.group = int(world.group_count);
            add_group(world);
            world.groups[island.group].is_lopsided = is_lopsided;
        } else if (island.contacts > 0) {
            if (shared_contacts >= GROUP_CONTACTS) {
                shared = int(world.group_count);
                shared_contacts = 0;
                add_group(world);
            }
            island.group = shared;
            shared_contacts += island.contacts;
        }
    }
}

} // namespace

void World::build_islands() {
    unite(*this);
    islands.assign(awake.items.size(), {});
    auto island_between = [&](Body &a, Body &b) -> Island & {
        return islands[pushable_of(a, b).node];
    };
    // From here on, a body's node is its island's root.
    for (Body *body : awake.items) {
        body->node = island_forest.root_of(body->node);
        islands[body->node].has_joints |= body->robot && body->pushable;
    }
    for (ContactUse &use : contacts) {
        use.island = pushable_of(*use.first, *use.second).node;
        islands[use.island].contacts++;
        islands[use.island].has_unequal_masses |= has_unequal_masses(use);
    }
    for (const Joint *joint : active_joints) {
        if (!joint->state.broken) {
            island_between(*joint->a, *joint->b).has_joints = true;
        }
    }
    assign_groups(*this);

    solved_points = 0;
    for (Body *body : awake.items) {
        if (body->pushable && islands[body->node].group >= 0) {
            groups[islands[body->node].group].bodies.push_back(body);
        }
    }
    for (const ContactUse &use : contacts) {
        groups[islands[use.island].group].contacts.push_back(use);
        solved_points += use.manifold->count;
    }
    for (Joint *joint : active_joints) {
        if (!joint->robot && !joint->state.broken) {
            groups[island_between(*joint->a, *joint->b).group].joints.push_back(joint);
        }
    }
}

void World::solve_groups() {
    solvers.resize(std::max(solvers.size(), size_t(task_pool_threads(settings.pool))));
    size_t work = solved_points + 16 * active_joints.size();
    if (group_count == 1 || work < 4 * size_t(GROUP_CONTACTS)) {
        for (size_t i = 0; i < group_count; i++) {
            solvers[0].solve(groups[i], settings, substep);
        }
        return;
    }
    auto solve = [](void *context, size_t index, int worker) {
        World &world = *static_cast<World *>(context);
        world.solvers[worker].solve(world.groups[index], world.settings, world.substep);
    };
    task_pool_for(settings.pool, group_count, solve, this);
}

} // namespace physics
