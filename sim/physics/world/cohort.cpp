#include "sim/physics/world/cohort.hpp"

namespace physics {
namespace {

// Islands share a group until it has this many constraints, to fill the solver's lanes.
constexpr uint32_t GROUP_WORK = 256;
// A group with this many is solved by the whole team, a colour at a time. Smaller ones go to one member each.
constexpr size_t TEAM_WORK = 3 * size_t(GROUP_WORK);
constexpr uint32_t LOPSIDED_CONTACTS = 16;
constexpr float LOPSIDED_RATIO = 15;
// See LaneUse::IN_A_CROWD.
constexpr uint32_t CROWD_CONTACTS = 32;
// In m/s. See Island::is_struck.
constexpr double HARD_BLOW_SPEED = 3;

bool has_unequal_masses(const ContactUse &use) {
    auto [light, heavy] = std::minmax(use.first->definition.mass.mass, use.second->definition.mass.mass);
    return light > 0 && heavy > LOPSIDED_RATIO * light;
}

// One that is coming, or that the last substep took, whose impulses are then no start for the lanes.
bool is_hard_blow(const ContactUse &use) {
    double inverse_mass = square(use.first->move_scale) + square(use.second->move_scale);
    if (load_of(use.manifold->impulses) * inverse_mass > HARD_BLOW_SPEED) {
        return true;
    }
    for (int i = 0; i < use.manifold->count; i++) {
        if (use.closing_speed(i) > HARD_BLOW_SPEED) {
            return true;
        }
    }
    return false;
}

bool is_moving_link(const Body &body) {
    return body.robot && body.pushable;
}

} // namespace

bool Island::is_lopsided() const {
    return has_unequal_masses && contacts <= LOPSIDED_CONTACTS;
}

bool Island::takes_into_lanes(LaneUse use) const {
    if (contacts > CROWD_CONTACTS) {
        return use != LaneUse::NEVER;
    }
    return use == LaneUse::ALWAYS && !is_lopsided() && !is_struck;
}

bool Island::needs_rows() const {
    return has_robot || is_soft || is_lopsided() || !takes_into_lanes(least_lane_use);
}

// Joints and moving supports do work of their own. In a large island, one blow would weaken every contact's
// start.
bool Island::guards_warm_start() const {
    return !has_joints && !has_moving_support && contacts > 1 && contacts <= SMALL_ISLAND;
}

void Cohort::unite(Body &a, Body &b) {
    if (a.pushable && b.pushable) {
        forest.unite(a.node, b.node);
    } else if ((a.pushable ? b : a).is_moving()) {
        (a.pushable ? a : b).state.rest_seconds = 0;
    }
}

void Cohort::find_islands() {
    forest.reset(bodies.size());
    for (uint32_t i = 0; i < bodies.size(); i++) {
        bodies[i]->node = i;
        if (bodies[i]->robot) {
            forest.unite(i, bodies[i]->robot->leader->node);
        }
    }
    for (const ContactUse &use : contacts) {
        unite(*use.first, *use.second);
        if (use.is_conveyed()) {
            (use.first->pushable ? use.first : use.second)->state.rest_seconds = 0;
        }
    }
    for (const Joint *joint : joints) {
        unite(*joint->a, *joint->b);
    }
    islands.assign(bodies.size(), {});
    for (Body *body : bodies) {
        body->node = forest.root_of(body->node);
        if (body->robot) {
            islands[body->node].has_robot = islands[body->node].has_joints = true;
        }
    }
    for (const Joint *joint : joints) {
        Island &island = island_of(*joint->a, *joint->b);
        island.joints++;
        island.has_joints = true;
        island.least_lane_use = std::min(island.least_lane_use, joint->lane_use);
    }
    for (ContactUse &use : contacts) {
        use.island = (use.first->pushable ? use.first : use.second)->node;
        Island &island = islands[use.island];
        if (++island.contacts <= LOPSIDED_CONTACTS) {
            island.has_unequal_masses |= has_unequal_masses(use);
        }
        if (island.joints > 0 && island.joints <= SMALL_ISLAND && island.contacts <= CROWD_CONTACTS) {
            island.is_struck |= is_hard_blow(use);
        }
        island.has_moving_support |= use.first->drives_contacts() || use.second->drives_contacts();
        island.is_soft |= !use.fits_lanes();
        island.is_elastic |= use.restitution() > 0;
    }
}

int Cohort::add_group() {
    if (groups.size() == group_count) {
        groups.emplace_back();
    }
    groups[group_count].clear();
    return int(group_count++);
}

void Cohort::assign_groups() {
    group_count = 0;
    int shared = -1;
    uint32_t shared_work = GROUP_WORK;
    for (Island &island : islands) {
        if (island.is_lone()) {
            continue;
        }
        if (island.needs_rows()) {
            island.group = add_group();
            groups[island.group].needs_rows = true;
            groups[island.group].is_lopsided = island.is_lopsided();
        } else {
            if (shared_work >= GROUP_WORK) {
                shared = add_group();
                shared_work = 0;
            }
            island.group = shared;
            shared_work += island.contacts + island.joints;
        }
        groups[island.group].is_elastic |= island.is_elastic;
    }
}

void Cohort::fill_groups() {
    for (Body *body : bodies) {
        if (islands[body->node].group >= 0) {
            groups[islands[body->node].group].bodies.push_back(body);
        }
    }
    for (ContactUse &use : contacts) {
        IslandGroup &group = groups[islands[use.island].group];
        ASSERT(use.first->pushable || use.second->pushable);
        use.is_exact = group.needs_rows && (group.is_lopsided || !use.fits_lanes() ||
                                            is_moving_link(*use.first) || is_moving_link(*use.second));
        use.guards_warm_start = islands[use.island].guards_warm_start();
        group.contacts.push_back(use);
    }
    for (Joint *joint : joints) {
        const Island &island = island_of(*joint->a, *joint->b);
        IslandGroup &group = groups[island.group];
        (island.takes_into_lanes(joint->lane_use) ? group.lane_joints : group.exact_joints).push_back(joint);
    }
}

void Cohort::solve(const PhysicsSettings &settings, const Span &span, Team &team) {
    assign_groups();
    fill_groups();
    solvers.resize(std::max(solvers.size(), team.size()));
    small_groups.clear();
    for (size_t i = 0; i < group_count; i++) {
        if (groups[i].lane_work() >= TEAM_WORK || group_count == 1) {
            solvers[0].solve(groups[i], settings, span, team);
        } else {
            small_groups.push_back(&groups[i]);
        }
    }
    team.share(small_groups.size(), 1, [&](size_t begin, size_t end, size_t member) {
        Team alone;
        for (size_t i = begin; i < end; i++) {
            solvers[member].solve(*small_groups[i], settings, span, alone);
        }
    });
}

} // namespace physics
