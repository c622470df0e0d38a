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

constexpr size_t CONTACTS_PER_RUN = 128, JOINTS_PER_RUN = 64;

// Makes the cohort of the awake bodies that `belongs` accepts.
template <typename Belongs> void gather(World &world, const Belongs &belongs) {
    static TraceStage gathering = TRACE_STAGE("islands");
    Stage stage(gathering);
    world.awake.order([](const Body *a, const Body *b) { return a->id < b->id; });
    world.list_active_joints();
    Cohort &cohort = world.cohort;
    cohort.bodies.clear();
    cohort.contacts.clear();
    cohort.joints.clear();
    auto takes = [&](const Body &a, const Body &b) {
        return belongs(a.pushable ? a : b);
    };
    std::copy_if(world.awake.items.begin(), world.awake.items.end(), std::back_inserter(cohort.bodies),
                 [&](const Body *body) { return body->pushable && belongs(*body); });
    for (uint32_t place : world.followed.items) {
        const ActivePair &entry = world.active.items[place];
        if (entry.manifold_count > 0 && takes(*entry.ends[0], *entry.ends[1])) {
            // An island goes at one pace.
            ASSERT(takes(*entry.ends[1], *entry.ends[0]));
            for (size_t i = 0; i < entry.manifold_count; i++) {
                cohort.contacts.push_back(
                    {entry.ends[0], entry.ends[1], entry.manifolds + i, 0, false, false});
            }
        }
    }
    std::copy_if(world.active_joints.begin(), world.active_joints.end(), std::back_inserter(cohort.joints),
                 [&](const Joint *joint) { return !joint->state.broken && takes(*joint->a, *joint->b); });
    cohort.find_islands();
}

void gather_all(World &world) {
    gather(world, [](const Body &) { return true; });
}

void gather_pace(World &world, Pace pace) {
    gather(world, [&](const Body &body) { return body.pace == pace; });
}

void follow_constraints(World &world, double seconds) {
    const Cohort &cohort = world.cohort;
    world.team->share(cohort.contacts.size(), CONTACTS_PER_RUN, [&](size_t begin, size_t end, size_t) {
        for (size_t i = begin; i < end; i++) {
            fetch_manifold_ahead(cohort.contacts, i);
            follow_contact(cohort.contacts[i]);
        }
    });
    world.team->share(cohort.joints.size(), JOINTS_PER_RUN, [&](size_t begin, size_t end, size_t) {
        for (size_t i = begin; i < end; i++) {
            cohort.joints[i]->follow_angles(seconds);
        }
    });
}

bool has_lost_a_joint(const Joint &gear) {
    return gear.geared[0] && (gear.geared[0]->state.broken || gear.geared[1]->state.broken);
}

void break_joints(World &world) {
    for (Joint *joint : world.cohort.joints) {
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
    for (uint32_t place : world.followed.items) {
        ActivePair &entry = world.active.items[place];
        Body &a = *entry.ends[0];
        Body &b = *entry.ends[1];
        if (entry.manifold_count > 0 && a.pushable && b.pushable &&
            (a.pace == Pace::FINE) != (b.pace == Pace::FINE)) {
            entry.pair->state.manifolds.clear();
            entry.manifold_count = 0;
            mark(a);
            mark(b);
        }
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
    size_t fine_count = choose_paces(cohort, {substep, substeps});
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
