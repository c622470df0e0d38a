// One tick, as a list of stages.
#include <tuple>

#include "sim/physics/stage.hpp"
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

// Other threads are called in for a step with at least this many bodies and pairs.
constexpr size_t LEAST_SHARED_WORK = 256;

void begin_tick(World &world) {
    world.tick++;
    world.events.clear();
    world.withdraw_shown_changes();
    world.free_removed_bodies();
    world.select_bodies(world.awake.items, world.awake_scenery, [&](const Body &body) {
        if (body.pushable) {
            world.note_range(body);
        }
        return !body.pushable;
    });
    for (Body *body : world.awake_scenery) {
        if (body->state.drive == Drive::ARRIVED) {
            body->state.drive = Drive::NONE;
            body->state.velocity = body->state.spin = {};
            world.place(*body);
        }
        world.note_range(*body);
    }
    world.prune_pairs();
    world.review_homes();
}

void reach_targets(World &world) {
    for (Body *body : world.awake_scenery) {
        BodyState &state = body->state;
        if (state.drive == Drive::UNDER_WAY) {
            state.position = widen(state.target.position);
            state.rotation = state.target.rotation;
            state.drive = body->is_moving() ? Drive::ARRIVED : Drive::NONE;
            world.place(*body);
        }
    }
}

void report_sleep(World &world, Body &body) {
    if (std::exchange(body.state.reported_sleeping, body.is_sleeping()) != body.is_sleeping() &&
        body.pushable) {
        world.events.push_back({body.is_sleeping() ? PHYSICS_SLEEP : PHYSICS_WAKE, body.id, 0});
    }
}

void finish_bodies(World &world) {
    std::vector<Body *> turned; // those that fell asleep or woke
    world.select_bodies(world.awake.items, turned, [](Body &body) {
        body.state.force = body.state.torque = {};
        return !body.state.awake || body.state.reported_sleeping;
    });
    bool some_sleep = false;
    for (Body *body : turned) {
        report_sleep(world, *body);
        some_sleep |= !body->state.awake;
    }
    world.note_awake();
    if (some_sleep) {
        world.awake.filter([](Body *body) { return body->listed = body->state.awake; });
        world.joints_are_listed = false;
        world.some_pairs_changed = true;
    }
}

void end_tick(World &world) {
    static TraceStage finishing = TRACE_STAGE("settle");
    Stage stage(finishing);
    if (!world.halted_body) {
        reach_targets(world);
        world.find_new_pairs();
    }
    if (!world.halted_body) {
        world.finish_pairs();
        world.update_sleep();
    } else {
        for (const ActivePair &entry : world.active.items) {
            world.note(*entry.pair);
        }
    }
    world.finish_robots();
    finish_bodies(world);

    std::vector<PhysicsEvent> &events = world.events;
    events.insert(events.end(), world.pending_events.begin(), world.pending_events.end());
    world.pending_events.clear();
    std::sort(events.begin(), events.end(), comes_before);
}

} // namespace

bool comes_before(const PhysicsEvent &a, const PhysicsEvent &b) {
    return std::tie(a.type, a.a, a.b) < std::tie(b.type, b.a, b.b);
}

} // namespace physics

using namespace physics;

void physics_step(PhysicsWorld *world) {
    physics_step_showing(world, nullptr, nullptr);
}

void physics_step_showing(PhysicsWorld *world, PhysicsJointShow *show, void *context) {
    world->changes.show_joint = show;
    world->changes.show_context = context;
    if (world->halted_body) {
        world->events.clear();
        return;
    }
    bool may_share = world->awake.items.size() + world->active.items.size() >= LEAST_SHARED_WORK &&
                     task_pool_threads(world->settings.pool) > 1;
    bool is_shared = may_share && (sharing_begin(&world->sharing) || world->settings.always_shares);
    Team::lead(is_shared ? world->settings.pool : nullptr, world->workload, [&](Team &team) {
        world->team = &team;
        begin_tick(*world);
        for (int left = world->settings.substeps; left > 0 && !world->halted_body;
             left -= world->span.substeps) {
            world->run_span(std::min(left, world->span.substeps));
        }
        end_tick(*world);
        world->team = nullptr;
    });
    if (may_share) {
        sharing_end(&world->sharing);
    }
}

uint32_t physics_halted_body(const PhysicsWorld *world) {
    return world->halted_body;
}

PhysicsEvents physics_events(const PhysicsWorld *world) {
    return {world->events.data(), world->events.size()};
}

PhysicsCounts physics_counts(const PhysicsWorld *world) {
    const std::vector<Body *> &listed = world->awake.items;
    size_t awake = std::count_if(listed.begin(), listed.end(),
                                 [](const Body *body) { return body->pushable && !body->removed; });
    size_t points = 0;
    for (const ActivePair &entry : world->active.items) {
        for (const Manifold &manifold : entry.pair->state.manifolds) {
            points += manifold.count;
        }
    }
    return {world->bodies.size(), awake, world->joints.size(), world->pair_count, points};
}
