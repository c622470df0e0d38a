// Making a world, and adding, changing and removing its bodies.
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

// Its robot follows.
void finish_edit(World &world, Body &body) {
    if (body.robot) {
        world.place(*body.robot);
        return;
    }
    world.place(body);
    world.wake(body);
    world.note(body);
}

void wake_all(World &world) {
    for (auto &[id, body] : world.bodies) {
        if (body->pushable) {
            world.wake(*body);
        }
    }
    // The load on a joint between still links follows gravity.
    for (const auto &[id, robot] : world.robots) {
        world.note_joints(robot);
    }
}

bool takes_velocity(const Body &body) {
    return body.definition.motion != MOTION_STATIC && body.link == 0;
}

} // namespace

Body &World::body(uint32_t id) const {
    auto found = bodies.find(id);
    ASSERT(found != bodies.end());
    return *found->second;
}

std::vector<Body *> World::bodies_in_order() const {
    std::vector<std::pair<uint32_t, Body *>> entries;
    entries.reserve(bodies.size());
    for (const auto &[id, body] : bodies) {
        entries.emplace_back(id, body.get());
    }
    std::sort(entries.begin(), entries.end());
    std::vector<Body *> ordered(entries.size());
    std::transform(entries.begin(), entries.end(), ordered.begin(),
                   [](const auto &entry) { return entry.second; });
    return ordered;
}

Body &World::create_body(uint32_t id) {
    auto [entry, added] = bodies.emplace(id, std::make_unique<Body>());
    ASSERT(id != 0 && added);
    entry->second->id = id;
    return *entry->second;
}

void World::destroy_body(Body &body) {
    wake(body);
    while (!body.pairs.empty()) {
        destroy_pair(*body.pairs.back());
    }
    broad_phase.remove(body);
    collider_release(body.definition.collider);
    body.definition.collider = nullptr;
    while (!body.joints.empty()) {
        destroy_joint(*body.joints.back());
    }
    parts_hash -= body.hash;
    body.removed = true;
    joints_are_listed = false;
    removed_bodies.push_back(std::move(bodies.extract(body.id).mapped()));
}

void World::free_removed_bodies() {
    if (!removed_bodies.empty()) {
        awake.filter([](const Body *body) { return !body->removed; });
        broad_phase.forget_removed();
        removed_bodies.clear();
    }
}

void World::place(Body &body) {
    if (!body.robot) {
        body.derive_pose();
    }
    body.derive_bounds(span);
    broad_phase.update(body);
}

Vector World::gravity_at(const Vector &point) const {
    Vector gravity = widen(settings.gravity);
    for (const GravitySource &source : gravity_sources) {
        Vector inward = widen(source.center) - point;
        double reach = std::max(length(inward), double(source.radius));
        if (reach > 0) {
            gravity += inward * (source.surface_acceleration * square(source.radius / reach) / reach);
        }
    }
    return gravity;
}

} // namespace physics

using namespace physics;

PhysicsWorld *physics_create(const PhysicsSettings *settings) {
    ASSERT(settings->tick_seconds > 0 && settings->substeps > 0 && settings->iterations > 0);
    auto *world = new PhysicsWorld();
    world->settings = *settings;
    world->substep = double(settings->tick_seconds) / settings->substeps;
    world->span = longest_span(*settings);
    world->broad_phase.begin(size_t(task_pool_threads(settings->pool)));
    return world;
}

void physics_destroy(PhysicsWorld *world) {
    if (!world) {
        return;
    }
    // It may have been given up in the middle of anything, so this trusts only that a pair's first body lists
    // it.
    for (const ActivePair &entry : world->active.items) {
        if (!entry.pair->first) {
            delete entry.pair;
        }
    }
    for (auto &entry : world->bodies) {
        std::vector<Pair *> &pairs = entry.second->pairs;
        auto is_anothers = [&](const Pair *pair) {
            return pair->first != entry.second.get();
        };
        pairs.erase(std::remove_if(pairs.begin(), pairs.end(), is_anothers), pairs.end());
    }
    for (auto &[id, body] : world->bodies) {
        for (Pair *pair : body->pairs) {
            delete pair;
        }
        collider_release(body->definition.collider);
    }
    delete world;
}

void physics_set_gravity(PhysicsWorld *world, Vec3 gravity) {
    if (!vec3_is_zero(vec3_sub(gravity, world->settings.gravity))) {
        world->settings.gravity = gravity;
        wake_all(*world);
    }
}

void physics_set_gravity_sources(PhysicsWorld *world, const GravitySource *sources, size_t count) {
    auto same = [](const GravitySource &a, const GravitySource &b) {
        return vec3_is_zero(vec3_sub(a.center, b.center)) && a.radius == b.radius &&
               a.surface_acceleration == b.surface_acceleration;
    };
    std::vector<GravitySource> &held = world->gravity_sources;
    if (!std::equal(held.begin(), held.end(), sources, sources + count, same)) {
        held.assign(sources, sources + count);
        wake_all(*world);
    }
}

Vec3 physics_gravity(const PhysicsWorld *world) {
    return world->settings.gravity;
}

Vec3 physics_gravity_at(const PhysicsWorld *world, Vec3 point) {
    return narrow(world->gravity_at(widen(point)));
}

PhysicsBody physics_body_defaults(void) {
    PhysicsBody body{};
    body.motion = MOTION_STATIC;
    body.mass.inertia_rotation = quat_identity();
    body.friction = 0.5F;
    body.group = 1;
    body.mask = UINT32_MAX;
    body.gravity_scale = 1;
    body.can_sleep = true;
    return body;
}

void physics_add_body(PhysicsWorld *world, uint32_t id, const PhysicsBody *body, Pose pose) {
    Body &added = world->create_body(id);
    added.define(*body, world->substep);
    added.state.position = widen(pose.position);
    added.state.rotation = pose.rotation;
    finish_edit(*world, added);
    world->broad_phase.reset(added);
}

void physics_remove_body(PhysicsWorld *world, uint32_t id) {
    Body &body = world->body(id);
    ASSERT(!body.robot);
    world->destroy_body(body);
    if (world->removed_bodies.size() > 1024 + world->bodies.size() / 4) {
        world->free_removed_bodies();
    }
}

void physics_replace_body(PhysicsWorld *world, uint32_t id, const PhysicsBody *body) {
    Body &replaced = world->body(id);
    world->wake(replaced);
    replaced.define(*body, world->substep);
    BodyState &state = replaced.state;
    if (replaced.definition.motion == MOTION_STATIC) {
        state.velocity = state.spin = {};
    }
    if (replaced.definition.motion != MOTION_KINEMATIC) {
        state.drive = Drive::NONE;
    }
    if (replaced.robot) {
        PhysicsBody &kept = replaced.robot->links[replaced.link].definition.body;
        kept.mass = body->mass;
        kept.gravity_scale = body->gravity_scale;
        world->redefine(*replaced.robot);
    }
    world->joints_are_listed = world->pairs_are_at_home = false;
    finish_edit(*world, replaced);
    for (Pair *pair : replaced.pairs) {
        pair->state.manifolds.clear();
    }
    world->review_pairs(replaced);
}

void physics_set_pose(PhysicsWorld *world, uint32_t id, Pose pose) {
    Body &body = world->body(id);
    if (body.link == 0) {
        body.state.position = widen(pose.position);
        body.state.rotation = pose.rotation;
        world->outdate_contacts(body);
        if (body.robot) {
            body.robot->take_base_pose();
        }
    }
    finish_edit(*world, body);
}

void physics_set_velocity(PhysicsWorld *world, uint32_t id, Vec3 velocity, Vec3 angular_velocity) {
    Body &body = world->body(id);
    if (takes_velocity(body)) {
        body.state.velocity = saturate(widen(velocity));
        body.state.spin = saturate(widen(angular_velocity));
        body.state.drive = Drive::NONE;
        if (body.robot) {
            body.robot->take_base_velocity();
        }
    }
    finish_edit(*world, body);
}

void physics_move_to(PhysicsWorld *world, uint32_t id, Pose target) {
    Body &body = world->body(id);
    if (body.definition.motion == MOTION_KINEMATIC) {
        double seconds = world->settings.tick_seconds;
        body.state.velocity = saturate((widen(target.position) - body.state.position) / seconds);
        body.state.spin =
            saturate(turn_of(widen(target.rotation) * inverse(widen(body.state.rotation))) / seconds);
        body.state.target = target;
        body.state.drive = Drive::UNDER_WAY;
    }
    finish_edit(*world, body);
}

void physics_apply_impulse(PhysicsWorld *world, uint32_t id, Vec3 impulse, const Vec3 *at) {
    Body &body = world->body(id);
    Vector angular = at ? cross(widen(*at) - body.center, widen(impulse)) : Vector{};
    if (body.pushable && body.robot) {
        body.robot->apply_impulse(body, widen(impulse), angular);
    } else if (body.pushable) {
        Matrix scale = scale_columns(body.pose.basis * body.inertia_axes, body.principal_turn_scale);
        body.state.velocity = saturate(body.velocity() + widen(impulse) / body.definition.mass.mass);
        body.state.spin = saturate(body.spin() + scale * transpose_times(scale, angular));
    }
    finish_edit(*world, body);
}

void physics_apply_force(PhysicsWorld *world, uint32_t id, Vec3 force, Vec3 torque) {
    Body &body = world->body(id);
    if (body.pushable) {
        body.state.force = saturate(widen(body.state.force) + widen(force));
        body.state.torque = saturate(widen(body.state.torque) + widen(torque));
    }
    world->wake(body);
    world->note(body);
}

void physics_wake(PhysicsWorld *world, uint32_t id) {
    world->wake(world->body(id));
}
