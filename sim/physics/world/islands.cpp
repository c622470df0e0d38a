// Finds a cohort's islands, and what kind each is.
#include <utility>

#include "sim/physics/world/cohort.hpp"

namespace physics {
namespace {

constexpr size_t PARTS_PER_RUN = 256;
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

Cohort::Tie tie_between(const Body &a, const Body &b) {
    bool is_stirred = a.is_moving_support() || b.is_moving_support();
    return {{(a.pushable ? a : b).node, (b.pushable ? b : a).node}, uint8_t(is_stirred ? STIRRED : 0)};
}

Cohort::Tie tie_of(const ContactUse &use) {
    Cohort::Tie tie = tie_between(*use.first, *use.second);
    tie.traits |= use.is_conveyed() ? STIRRED : 0;
    tie.traits |= tie.traits & STIRRED ? MOVING_SUPPORT : 0;
    tie.traits |= has_unequal_masses(use) ? UNEQUAL_MASSES : 0;
    tie.traits |= use.fits_lanes() ? 0 : SOFT;
    tie.traits |= use.restitution() > 0 ? ELASTIC : 0;
    return tie;
}

Cohort::Tie tie_of(const Joint &joint) {
    Cohort::Tie tie = tie_between(*joint.a, *joint.b);
    tie.lane_use = joint.lane_use;
    return tie;
}

} // namespace

bool Island::is_lopsided() const {
    return has(UNEQUAL_MASSES) && contacts <= LOPSIDED_CONTACTS;
}

bool Island::may_be_struck() const {
    return joints > 0 && joints <= SMALL_ISLAND && contacts <= CROWD_CONTACTS;
}

bool Island::takes_into_lanes(LaneUse use) const {
    if (contacts > CROWD_CONTACTS) {
        return use != LaneUse::NEVER;
    }
    return use == LaneUse::ALWAYS && !is_lopsided() && !is_struck;
}

bool Island::needs_rows() const {
    return has_robot || has(SOFT) || is_lopsided() || !takes_into_lanes(least_lane_use);
}

// Joints and moving supports do work of their own. In a large island, one blow would weaken every contact's
// start.
bool Island::guards_warm_start() const {
    return !has_joints && !has(MOVING_SUPPORT) && contacts > 1 && contacts <= SMALL_ISLAND;
}

// Returns whether the islands have to be found again. In a heap at rest or a net, they seldom do.
bool Cohort::find_ties(Team &team) {
    team.share(bodies.size(), PARTS_PER_RUN, [&](const Run &run) {
        run.visit(bodies, [](Body *body, size_t place) { body->node = place; });
    });
    bool are_resized = bodies.size() != roots.size() || contacts.size() != contact_ties.size() ||
                       joints.size() != joint_ties.size();
    contact_ties.resize(contacts.size());
    joint_ties.resize(joints.size());
    SharedFlag have_changed;
    team.share(contacts.size() + joints.size(), PARTS_PER_RUN, [&](const Run &run) {
        if (are_resized) {
            run.fetch_part(contact_ties, Access::WRITE);
            run.fetch_part(joint_ties, Access::WRITE);
        }
        bool has_news = are_resized;
        auto put = [&](Tie &kept, const Tie &tie) {
            has_news = has_news || kept != tie || (tie.traits & STIRRED);
            if (has_news) {
                kept = tie;
            }
        };
        run.visit(contacts, [&](const ContactUse &use, size_t i) {
            if (!run.is_whole() && i + ENDS_AHEAD < contacts.size()) {
                fetch_first_lines(contacts[i + ENDS_AHEAD].first, contacts[i + ENDS_AHEAD].second);
            }
            put(contact_ties[i], tie_of(use));
        });
        run.visit(joints, [&](const Joint *joint, size_t i) { put(joint_ties[i], tie_of(*joint)); });
        have_changed.raise_if(has_news);
    });
    return bool(have_changed);
}

void Cohort::unite_bodies(bool has_robots) {
    forest.reset(bodies.size());
    for (uint32_t i = 0; has_robots && i < bodies.size(); i++) {
        if (bodies[i]->robot) {
            forest.unite(i, bodies[i]->robot->leader->node);
        }
    }
    for (const std::vector<Tie> *ties : {&contact_ties, &joint_ties}) {
        for (const Tie &tie : *ties) {
            forest.unite(tie.places[0], tie.places[1]);
            if (tie.traits & STIRRED) {
                bodies[tie.places[0]]->state.rest_seconds = 0;
            }
        }
    }
    roots.resize(bodies.size());
    island_roots.clear();
    for (uint32_t i = 0; i < bodies.size(); i++) {
        roots[i] = forest.root_of(i);
        if (roots[i] == i) {
            island_roots.push_back(i);
        }
    }
}

void Cohort::describe_islands(bool has_robots) {
    islands.assign(bodies.size(), {});
    for (size_t i = 0; has_robots && i < bodies.size(); i++) {
        if (bodies[i]->robot) {
            islands[roots[i]].has_robot = islands[roots[i]].has_joints = true;
        }
    }
    for (const Tie &tie : joint_ties) {
        Island &island = island_of(tie);
        island.joints++;
        island.has_joints = true;
        island.least_lane_use = std::min(island.least_lane_use, tie.lane_use);
    }
    for (const Tie &tie : contact_ties) {
        Island &island = island_of(tie);
        island.contacts++;
        island.traits |= tie.traits;
    }
}

// Tells the bodies and the contacts which island is theirs.
void Cohort::tell_islands(Team &team) {
    team.share(bodies.size() + contacts.size(), PARTS_PER_RUN, [&](const Run &run) {
        team.fetch_all(roots, Access::READ);
        run.visit(bodies, [&](Body *body, size_t place) { body->node = roots[place]; });
        run.visit(contacts, [&](ContactUse &use, size_t i) {
            use.island = roots[contact_ties[i].places[0]];
            Island &island = islands[use.island];
            island.is_struck.raise_if(island.may_be_struck() && is_hard_blow(use));
        });
    });
}

void Cohort::find_islands(Team &team, bool has_robots) {
    // A robot's links are joined without ties, so equal ties would not show equal islands.
    bool involves_robots = std::exchange(had_robots, has_robots) || has_robots;
    if (find_ties(team) || involves_robots) {
        team.fetch_all(contact_ties, Access::READ);
        team.fetch_all(joint_ties, Access::READ);
        team.fetch_all(roots, Access::WRITE);
        team.fetch_all(islands, Access::WRITE);
        unite_bodies(has_robots);
        describe_islands(has_robots);
    } else {
        for (uint32_t root : island_roots) {
            islands[root].forget_motion();
        }
    }
    tell_islands(team);
}

} // namespace physics
