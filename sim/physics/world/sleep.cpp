// Waking and sleeping, always a whole island at a time.
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

constexpr float SECONDS_TO_SLEEP = 0.5F;
constexpr double RESTING_SPEED = 0.01;
constexpr double RESTING_SPIN = 0.04;

// Nothing but friction brings things to rest, so what has no contact has to be much stiller.
bool is_resting(const Body &body, const Island &island) {
    double tolerance = 1e-4;
    if (island.contacts > 0) {
        tolerance = 1;
    } else if (island.has_joints) {
        tolerance = 0.02;
    }
    double radius = body.definition.collider ? body.definition.collider->radius : 0;
    double spin = length(body.spin());
    return body.definition.can_sleep && spin <= RESTING_SPIN * tolerance &&
           length(body.velocity()) + spin * radius <= RESTING_SPEED * tolerance;
}

bool is_driving(const Motor &motor) {
    return motor.mode == MOTOR_VELOCITY && motor.target != 0;
}

bool is_driving(const Robot &robot) {
    bool drives = robot.is_activating;
    robot.visit_joints([&](const Joint &joint) { drives |= is_driving(joint.state.motor); });
    return drives;
}

void restart_driven_bodies(World &world) {
    auto find = [&](const Run &run, std::vector<Body *> &found) {
        for (const Joint *joint : run.of(world.active_joints)) {
            if (is_driving(joint->state.motor) && !joint->state.broken) {
                found.push_back(joint->b->pushable ? joint->b : joint->a);
            }
        }
    };
    std::vector<Body *> driven;
    world.body_collector.collect(*world.team, world.active_joints.size(), JOINTS_PER_RUN, driven, find);
    for (Body *body : driven) {
        body->state.rest_seconds = 0;
    }
}

void time_rests(World &world) {
    auto seconds = float(world.settings.tick_seconds);
    float enough = std::max(SECONDS_TO_SLEEP, 2 * seconds);
    world.team->share(world.cohort.bodies.size(), BODIES_PER_RUN, [&](const Run &run) {
        for (Body *body : run.of(world.cohort.bodies)) {
            Island &island = world.cohort.islands[body->node];
            float &rest = body->state.rest_seconds;
            bool is_driven = body->robot && body->robot->leader == body && is_driving(*body->robot);
            rest = is_resting(*body, island) && !is_driven ? std::min(rest + seconds, enough) : 0;
            island.is_restless.raise_if(rest < enough);
        }
    });
}

} // namespace

void World::list_awake(Body &body) {
    body.state.awake = true;
    if (!body.listed) {
        body.listed = true;
        awake.items.push_back(&body);
        joints_are_listed &= body.joints.empty();
    }
    for (Pair *pair : body.pairs) {
        list_active(*pair);
    }
}

void World::wake(Body &body) {
    std::vector<Body *> waking;
    auto rouse = [&](Body &other) {
        if (other.is_sleeping()) {
            other.state.rest_seconds = 0;
            list_awake(other);
            note(other);
            waking.push_back(&other);
        }
    };
    // Whatever a pushable body that is awake touches is awake too.
    if (!body.pushable || !body.state.awake) {
        list_awake(body);
        waking.push_back(&body);
    }
    body.state.rest_seconds = 0;
    note(body);
    while (!waking.empty()) {
        const Body *next = waking.back();
        waking.pop_back();
        visit_attached(*next, rouse);
    }
}

void World::update_sleep() {
    restart_driven_bodies(*this);
    for (Body *body : awake_scenery) {
        body->state.awake = body->is_moving();
    }
    if (!settings.sleep) {
        return;
    }
    time_rests(*this);
    for (size_t i = 0; i < cohort.bodies.size(); i++) {
        if (!cohort.islands[cohort.roots[i]].is_restless) {
            Body &body = *cohort.bodies[i];
            body.state.awake = false;
            body.pace = Pace::FINE;
            body.state.velocity = body.state.spin = {};
            place(body);
        }
    }
}

} // namespace physics
