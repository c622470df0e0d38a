// One tick, as a list of stages.
#include <tuple>

#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

class Stage {
public:
    explicit Stage(TraceStage &stage) : span(trace_begin(&stage)) {
    }

    Stage(const Stage &) = delete;
    Stage &operator=(const Stage &) = delete;

    ~Stage() {
        trace_end(span);
    }

private:
    TraceSpan span;
};

void order_awake(World &world) {
    world.awake.order([](const Body *a, const Body *b) { return a->id < b->id; });
}

void begin_tick(World &world) {
    world.tick++;
    world.events.clear();
    world.free_removed_bodies();
    for (Body *body : world.awake.items) {
        if (body->state.drive == Drive::ARRIVED) {
            body->state.drive = Drive::NONE;
            body->state.velocity = body->state.spin = {};
            world.place(*body);
        }
    }
    world.prune_pairs();
    world.check_range();
}

void find_contacts(World &world) {
    static TraceStage colliding = TRACE_STAGE("collide");
    Stage stage(colliding);
    world.collide();
    order_awake(world);
    world.list_active_joints();
}

void solve(World &world) {
    static TraceStage solving = TRACE_STAGE("solve");
    Stage stage(solving);
    world.build_islands();
    world.solve_groups();
}

void move(World &world) {
    static TraceStage moving = TRACE_STAGE("move");
    Stage stage(moving);
    world.stop_at_impacts();
    world.move();
    for (Joint *joint : world.active_joints) {
        if (!joint->robot) {
            joint->follow_angles(world.substep);
        }
    }
}

void break_joints(World &world) {
    for (Joint *joint : world.active_joints) {
        if (joint->breaking) {
            joint->breaking = false;
            joint->state.broken = true;
            world.events.push_back({PHYSICS_BREAK, joint->id, 0});
            world.release_joint(*joint);
        }
    }
}

void run_substep(World &world) {
    find_contacts(world);
    world.accelerate();
    world.check_range();
    if (world.halted_body) {
        return;
    }
    solve(world);
    move(world);
    break_joints(world);
    world.check_range();
}

void reach_targets(World &world) {
    for (Body *body : world.awake.items) {
        BodyState &state = body->state;
        if (state.drive == Drive::UNDER_WAY) {
            state.position = widen(state.target.position);
            state.rotation = state.target.rotation;
            state.drive = body->is_moving() ? Drive::ARRIVED : Drive::NONE;
            world.place(*body);
        }
    }
}

void finish_bodies(World &world) {
    world.awake.filter([&](Body *listed) {
        Body &body = *listed;
        BodyState &state = body.state;
        state.force = state.torque = {};
        if (state.reported_sleeping != body.is_sleeping()) {
            state.reported_sleeping = body.is_sleeping();
            if (body.pushable) {
                world.events.push_back({body.is_sleeping() ? PHYSICS_SLEEP : PHYSICS_WAKE, body.id, 0});
            }
        }
        world.note(body);
        body.listed = state.awake;
        world.joints_are_listed &= state.awake;
        world.some_pairs_left |= !state.awake;
        return state.awake;
    });
}

void end_tick(World &world) {
    static TraceStage finishing = TRACE_STAGE("settle");
    Stage stage(finishing);
    if (!world.halted_body) {
        reach_targets(world);
        world.finish_pairs();
        world.update_sleep();
    } else {
        for (const ActivePair &entry : world.active.items) {
            world.note(*entry.pair);
        }
    }
    if (world.joints_are_listed) {
        for (Joint *joint : world.active_joints) {
            world.note(*joint);
        }
    }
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
    if (world->halted_body) {
        world->events.clear();
        return;
    }
    begin_tick(*world);
    for (int i = 0; i < world->settings.substeps && !world->halted_body; i++) {
        run_substep(*world);
    }
    end_tick(*world);
}

void physics_prepare_step(PhysicsWorld *world) {
    if (!world->halted_body) {
        world->precompute_robots();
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
    return {world->bodies.size(), awake, world->joints.size(), world->pair_count, world->solved_points};
}
