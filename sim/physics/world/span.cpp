// One span: the substeps that share a look for contacts, which at the default settings are a whole tick.
//
// Most islands are coarse: the solver takes them through all of the span on the contacts found at its start.
// Those that pace.cpp and towers.cpp find fine go first, a substep at a time, and have their contacts found
// again before each. A coarse island that one of them reaches catches up, and is fine from then on. A
// kinematic body's pose is a function of the substep, so it can be put wherever the bodies being advanced
// need it.
#include "sim/physics/stage.hpp"
#include "sim/physics/world/towers.hpp"

namespace physics {
namespace {

constexpr size_t CONTACTS_PER_RUN = 64, GATHERED_PER_RUN = 512, MOTIONS_AHEAD = 5;

template <typename Takes> void gather_contacts(World &world, const Takes &takes) {
    size_t count = world.count_followed();
    auto find = [&](const Run &run, std::vector<ContactUse> &contacts) {
        for (size_t place = run.begin(count), end = run.end(count); place < end; place++) {
            const ActivePair &entry = world.followed_pair(place);
            if (entry.manifold_count == 0 || !takes(*entry.ends[0], *entry.ends[1])) {
                continue;
            }
            // An island goes at one pace.
            ASSERT(takes(*entry.ends[1], *entry.ends[0]));
            for (size_t i = 0; i < entry.manifold_count; i++) {
                contacts.push_back({entry.ends[0], entry.ends[1], entry.manifolds + i});
                contacts.back().lane_kind = entry.lane_kinds[std::min(i, COUNT_OF(entry.lane_kinds) - 1)];
            }
        }
    };
    world.contact_collector.collect(*world.team, count, GATHERED_PER_RUN, world.cohort.contacts, find);
}

template <typename Takes> void gather_joints(World &world, const Takes &takes) {
    const std::vector<Joint *> &all = world.active_joints;
    auto find = [&](const Run &run, std::vector<Joint *> &joints) {
        for (Joint *joint : run.of(all)) {
            if (!joint->state.broken && takes(*joint->a, *joint->b)) {
                joints.push_back(joint);
            }
        }
    };
    world.joint_collector.collect(*world.team, all.size(), JOINTS_PER_RUN, world.cohort.joints, find);
}

// Makes the cohort of the awake bodies that `belongs` accepts.
template <typename Belongs> void gather(World &world, const Belongs &belongs) {
    static TraceStage gathering = TRACE_STAGE("islands");
    Stage stage(gathering);
    world.order_awake();
    world.list_active_joints();
    auto takes = [&](const Body &a, const Body &b) {
        return belongs(a.pushable ? a : b);
    };
    world.select_bodies(world.awake.items, world.cohort.bodies,
                        [&](const Body &body) { return body.pushable && belongs(body); });
    gather_contacts(world, takes);
    gather_joints(world, takes);
    world.cohort.find_islands(*world.team, !world.robots.empty());
}

void gather_all(World &world) {
    gather(world, [](const Body &) { return true; });
}

void gather_pace(World &world, Pace pace) {
    gather(world, [&](const Body &body) { return body.pace == pace; });
}

void follow_constraints(World &world, double seconds) {
    const Cohort &cohort = world.cohort;
    world.team->share(cohort.contacts.size() + cohort.joints.size(), CONTACTS_PER_RUN, [&](const Run &run) {
        run.visit(cohort.contacts, [&](const ContactUse &use, size_t i) {
            fetch_manifold_ahead(cohort.contacts, i);
            if (!run.is_whole() && i + MOTIONS_AHEAD < cohort.contacts.size()) {
                cohort.contacts[i + MOTIONS_AHEAD].first->fetch_motion();
                cohort.contacts[i + MOTIONS_AHEAD].second->fetch_motion();
            }
            follow_contact(use);
        });
        for (Joint *joint : run.of(cohort.joints)) {
            joint->follow_angles(seconds);
        }
    });
}

bool has_lost_a_joint(const Joint &gear) {
    return gear.geared[0] && (gear.geared[0]->state.broken || gear.geared[1]->state.broken);
}

void break_joints(World &world) {
    auto find = [&](const Run &run, std::vector<Joint *> &found) {
        for (Joint *joint : run.of(world.cohort.joints)) {
            if (joint->breaking || joint->geared[0]) {
                found.push_back(joint);
            }
        }
    };
    std::vector<Joint *> at_risk;
    world.joint_collector.collect(*world.team, world.cohort.joints.size(), JOINTS_PER_RUN, at_risk, find);
    put_in_id_order(at_risk);
    for (Joint *joint : at_risk) {
        if (joint->breaking || has_lost_a_joint(*joint)) {
            joint->breaking = false;
            joint->state.broken = true;
            world.events.push_back({PHYSICS_BREAK, joint->id, 0});
            world.release_joint(*joint);
        }
    }
}

// Takes the cohort, which is of one pace, from a substep of the span through some more.
void advance(World &world, Pace pace, int first, int substeps) {
    static TraceStage solving = TRACE_STAGE("solve");
    static TraceStage moving = TRACE_STAGE("move");
    ASSERT(substeps > 0 && first + substeps <= world.span.substeps);
    ASSERT(pace != Pace::FINE || substeps == 1);
    Span stride{world.substep, substeps};
    world.pose_kinematic_bodies(first);
    {
        Stage stage(solving);
        world.accelerate(stride);
        if (world.halted_body) {
            return;
        }
        world.cohort.solve(world.settings, stride, *world.team);
    }
    Stage stage(moving);
    if (pace == Pace::FINE) {
        world.stop_at_impacts();
    }
    world.pose_kinematic_bodies(first + substeps);
    world.move();
    follow_constraints(world, stride.seconds());
    if (pace == Pace::FINE) {
        break_joints(world);
    }
}

// Returns their places in the followed pairs.
std::vector<uint32_t> find_contacts_across_paces(World &world) {
    size_t count = world.count_followed();
    auto find = [&](const Run &run, std::vector<uint32_t> &places) {
        for (size_t place = run.begin(count), end = run.end(count); place < end; place++) {
            const ActivePair &entry = world.followed_pair(place);
            const Body &a = *entry.ends[0];
            const Body &b = *entry.ends[1];
            if (entry.manifold_count > 0 && a.pushable && b.pushable &&
                (a.pace == Pace::FINE) != (b.pace == Pace::FINE)) {
                places.push_back(place);
            }
        }
    };
    std::vector<uint32_t> found;
    world.place_collector.collect(*world.team, count, GATHERED_PER_RUN, found, find);
    return found;
}

// Marks the coarse islands that fine bodies have reached as late, and drops the contacts that showed it: they
// were found with the two bodies at different times. Returns whether there are any.
bool find_late_islands(World &world) {
    std::vector<Body *> reached;
    auto mark = [&](Body &body) {
        if (body.pushable && body.pace == Pace::COARSE) {
            body.pace = Pace::LATE;
            reached.push_back(&body);
        }
    };
    for (uint32_t place : find_contacts_across_paces(world)) {
        ActivePair &entry = world.followed_pair(place);
        entry.pair->state.manifolds.clear();
        entry.manifold_count = 0;
        mark(*entry.ends[0]);
        mark(*entry.ends[1]);
    }
    for (size_t i = 0; i < reached.size(); i++) {
        visit_attached(*reached[i], mark);
    }
    return !reached.empty();
}

void find_fine_contacts(World &world, int substep) {
    world.collide(Look::FINE_PAIRS);
    while (!world.halted_body && find_late_islands(world)) {
        world.follow_fine_pairs();
        gather_pace(world, Pace::LATE);
        advance(world, Pace::LATE, 0, substep);
        if (!world.halted_body) {
            world.collide(Look::LATE_PAIRS);
        }
        for (Body *body : world.cohort.bodies) {
            body->pace = Pace::FINE;
        }
    }
}

// `is_gathered` says that the cohort is the fine one already.
void run_fine_substeps(World &world, int substeps, bool is_gathered) {
    if (!is_gathered) {
        world.follow_fine_pairs();
    }
    for (int substep = 0; substep < substeps && !world.halted_body; substep++) {
        if (substep > 0) {
            find_fine_contacts(world, substep);
        }
        if (world.halted_body) {
            return;
        }
        if (substep > 0 || !is_gathered) {
            gather_pace(world, Pace::FINE);
        }
        advance(world, Pace::FINE, substep, 1);
    }
}

void run_coarse_substeps(World &world, int substeps) {
    advance(world, Pace::COARSE, 0, substeps);
    if (!world.halted_body) {
        world.sense_coarse_paths(substeps);
    }
}

} // namespace

void World::run_span(int substeps) {
    collide(Look::ALL_PAIRS);
    if (halted_body) {
        return;
    }
    gather_all(*this);
    list_kinematic_paths();
    refine_towers(*this);
    size_t fine_count = choose_paces(cohort, {substep, substeps}, *team);
    if (substeps == 1) {
        advance(*this, Pace::FINE, 0, 1);
    } else if (fine_count == 0) {
        run_coarse_substeps(*this, substeps);
    } else {
        run_fine_substeps(*this, substeps, fine_count == cohort.bodies.size());
        if (!halted_body) {
            follow_all_pairs();
            gather_pace(*this, Pace::COARSE);
            run_coarse_substeps(*this, substeps);
        }
        if (!halted_body && settings.sleep) {
            gather_all(*this);
        }
    }
}

} // namespace physics
