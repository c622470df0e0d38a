// Gathers a cohort's islands into groups, and hands those to the solvers.
#include "sim/physics/world/cohort.hpp"

namespace physics {
namespace {

// Islands share a group until it has this many constraints, to fill the solver's lanes. It may be as few as
// the second figure, if the team would otherwise have too few groups to share evenly.
constexpr uint32_t GROUP_WORK = 256, LEAST_GROUP_WORK = 32;
constexpr uint32_t GROUPS_PER_MEMBER = 4;
// An island with this many is solved by the whole team. Smaller ones go to one member each.
constexpr uint32_t TEAM_WORK = 384;
constexpr size_t COPIES_PER_RUN = 256;

bool is_moving_link(const Body &body) {
    return body.robot && body.pushable;
}

uint32_t work_of(const Island &island) {
    return island.contacts + island.joints;
}

struct GroupSizes {
    uint32_t shared = GROUP_WORK; // at which a group of small islands is full
    uint32_t large = TEAM_WORK;   // from which an island is not small
};

GroupSizes choose_sizes(const std::vector<Island> &islands, const std::vector<uint32_t> &roots,
                        size_t team_size) {
    if (team_size == 1) {
        return {};
    }
    size_t small_work = 0;
    bool has_large = false;
    for (uint32_t root : roots) {
        const Island &island = islands[root];
        small_work += work_of(island) < TEAM_WORK ? work_of(island) : 0;
        has_large |= work_of(island) >= TEAM_WORK;
    }
    size_t even = small_work / (team_size * GROUPS_PER_MEMBER);
    // One that would keep a member busy long after the rest joins the large ones.
    size_t large = has_large ? std::clamp<size_t>(2 * even, SMALL_ISLAND + 1, TEAM_WORK) : TEAM_WORK;
    return {uint32_t(std::clamp<size_t>(even, LEAST_GROUP_WORK, GROUP_WORK)), uint32_t(large)};
}

} // namespace

int Cohort::add_group() {
    if (groups.size() == group_count) {
        groups.emplace_back();
    }
    groups[group_count].reset();
    return int(group_count++);
}

void Cohort::assign_groups(size_t team_size) {
    group_count = 0;
    GroupSizes sizes = choose_sizes(islands, island_roots, team_size);
    int shared = -1;
    int large = -1;
    uint32_t shared_work = sizes.shared;
    for (uint32_t root : island_roots) {
        Island &island = islands[root];
        if (island.is_lone()) {
            continue;
        }
        if (island.needs_rows()) {
            island.group = add_group();
            groups[island.group].needs_rows = true;
            groups[island.group].is_lopsided = island.is_lopsided();
        } else if (work_of(island) >= sizes.large) {
            // A team takes them all at once, so that each stays with the threads of its homes.
            island.group = large = large < 0 || team_size == 1 ? add_group() : large;
        } else {
            if (shared_work >= sizes.shared) {
                shared = add_group();
                shared_work = 0;
            }
            island.group = shared;
            shared_work += work_of(island);
        }
        groups[island.group].is_elastic |= island.has(ELASTIC);
        groups[island.group].guards_warm_start |= island.guards_warm_start();
    }
}

bool Cohort::is_one_plain_group() const {
    return group_count == 1 && !groups[0].needs_rows &&
           std::none_of(island_roots.begin(), island_roots.end(),
                        [&](uint32_t root) { return islands[root].is_lone(); });
}

// The contacts only get their places here.
void Cohort::list_members() {
    for (size_t i = 0; i < bodies.size(); i++) {
        if (int group = islands[roots[i]].group; group >= 0) {
            groups[group].bodies.push_back(bodies[i]);
        }
    }
    for (size_t i = 0; i < joints.size(); i++) {
        const Island &island = island_of(joint_ties[i]);
        IslandGroup &group = groups[island.group];
        bool is_in_lanes = island.takes_into_lanes(joint_ties[i].lane_use);
        (is_in_lanes ? group.lane_joints : group.exact_joints).push_back(joints[i]);
    }
    contact_counts.assign(group_count, 0);
    places_in_group.resize(contacts.size());
    for (size_t i = 0; i < contacts.size(); i++) {
        places_in_group[i] = contact_counts[island_of(contact_ties[i]).group]++;
    }
    for (size_t i = 0; i < group_count; i++) {
        groups[i].contacts.resize(contact_counts[i]);
    }
}

void Cohort::copy_contacts(Team &team, bool keep_places) {
    team.share(contacts.size(), COPIES_PER_RUN, [&](const Run &run) {
        if (!keep_places) {
            run.fetch_part(places_in_group, Access::READ);
        }
        run.visit(contacts, [&](ContactUse &use, size_t i) {
            const Island &island = islands[use.island];
            IslandGroup &group = groups[island.group];
            ASSERT(use.first->pushable || use.second->pushable);
            use.is_exact = group.needs_rows && (group.is_lopsided || !use.fits_lanes() ||
                                                is_moving_link(*use.first) || is_moving_link(*use.second));
            use.guards_warm_start = island.guards_warm_start();
            group.contacts[keep_places ? i : places_in_group[i]] = use;
        });
    });
}

void Cohort::solve(const PhysicsSettings &settings, const Span &span, Team &team) {
    assign_groups(team.size());
    bool is_one = is_one_plain_group();
    if (is_one) {
        groups[0].bodies = bodies;
        groups[0].lane_joints = joints;
        groups[0].contacts.resize(contacts.size());
    } else {
        team.fetch_all(places_in_group, Access::WRITE);
        list_members();
    }
    copy_contacts(team, is_one);
    member_solvers.resize(std::max(member_solvers.size(), team.size()));
    small_groups.clear();
    for (size_t i = 0; i < group_count; i++) {
        if (groups[i].lane_work() >= TEAM_WORK || group_count == 1) {
            team_solver.solve(groups[i], settings, span, team);
        } else {
            small_groups.push_back(&groups[i]);
        }
    }
    team.balance(small_groups.size(), 1, [&](const Run &run) {
        Team alone;
        for (IslandGroup *group : run.of(small_groups)) {
            member_solvers[run.member].solve(*group, settings, span, alone);
        }
    });
}

} // namespace physics
