// Saving, loading and hashing a whole world.
#include "sim/physics/dynamics/archive.hpp"
#include "sim/physics/revision.h"
#include "sim/physics/world/world.hpp"

using namespace physics;

namespace {

// What belongs to no body, pair or joint.
struct Globals {
    Vec3 gravity;
    std::vector<GravitySource> gravity_sources;
    std::vector<PhysicsEvent> pending_events;
    uint32_t halted_body;
    bool is_overcrowded;
};

Globals globals_of(const World &world) {
    Globals globals{world.settings.gravity, world.gravity_sources, world.pending_events, world.halted_body,
                    world.is_overcrowded};
    std::sort(globals.pending_events.begin(), globals.pending_events.end(), comes_before);
    return globals;
}

template <typename Archive> void transfer_globals(Archive &archive, Globals &globals) {
    archive(globals.gravity, globals.halted_body, globals.is_overcrowded);
    archive.count(globals.gravity_sources, UINT32_MAX);
    for (GravitySource &source : globals.gravity_sources) {
        archive(source.center, source.radius, source.surface_acceleration);
    }
    archive.count(globals.pending_events, UINT32_MAX);
    for (PhysicsEvent &event : globals.pending_events) {
        archive.choice(event.type, PHYSICS_EXIT);
        archive(event.a, event.b);
    }
}

void expect(Reader &reader, size_t value) {
    uint32_t read = 0;
    reader(read);
    reader.require(read == value);
}

void load_bodies(World &world, Reader &reader) {
    expect(reader, world.bodies.size());
    world.awake = {};
    for (Body *body : world.bodies_in_order()) {
        expect(reader, body->id);
        BodyState state;
        transfer_body(reader, state, body->link);
        if (reader.failed()) {
            return;
        }
        body->state = state;
        body->listed = false;
        reader.require(state.awake || (!body->is_moving() && state.drive == Drive::NONE));
        reader.require(body->definition.motion == MOTION_KINEMATIC || state.drive == Drive::NONE);
        reader.require(body->definition.motion != MOTION_STATIC || !body->is_moving());
        reader.require(!body->robot || !body->pushable || body->robot->leader->state.awake == state.awake);
        if (state.awake) {
            world.list_awake(*body);
        }
        world.place(*body);
        world.broad_phase.reset(*body);
        world.note(*body);
    }
}

// An island is awake or asleep as a whole.
bool may_be_attached(const Body &a, const Body &b) {
    return !a.pushable || !b.pushable || a.state.awake == b.state.awake;
}

void load_joints(World &world, Reader &reader) {
    expect(reader, world.joints.size());
    for (const auto &entry : world.joints) {
        Joint &joint = *world.joints.find(entry.first);
        expect(reader, joint.id);
        transfer_joint(reader, joint.state, joint.robot != nullptr);
        reader.require(joint.state.broken ? !joint.robot : may_be_attached(*joint.a, *joint.b));
        world.note(joint);
    }
    world.joints_are_listed = false;
}

void load_robots(World &world, Reader &reader) {
    for (auto &[id, robot] : world.robots) {
        transfer_robot(reader, robot);
        for (const Segment &segment : robot.tree.segments) {
            if (segment.has_rotation()) {
                Rotation rotation = rotation_at(&robot.positions[segment.rotation_position()]);
                reader.require(std::fabs(length_squared(rotation.v) + square(rotation.w) - 1) < 1e-9);
            }
        }
        if (robot.definition.fixed_base) {
            robot.take_base_pose();
        }
        if (reader.failed()) {
            return;
        }
        robot.derive();
        robot.show_poses();
        robot.show_velocities(robot.twists);
        for (const Link &link : robot.links) {
            if (link.body) {
                reader.require(link.body->state.awake || !link.body->is_moving());
                world.place(*link.body);
                world.broad_phase.reset(*link.body);
                world.note(*link.body);
            }
        }
        world.note(robot);
    }
}

void load_pairs(World &world, Reader &reader) {
    uint32_t count = 0;
    reader(count);
    uint64_t last_key = 0;
    for (uint32_t i = 0; i < count && !reader.failed(); i++) {
        uint64_t key = 0;
        reader(key);
        auto a = world.bodies.find(uint32_t(key >> 32));
        auto b = world.bodies.find(uint32_t(key));
        reader.require(key > last_key && a != world.bodies.end() && b != world.bodies.end() &&
                       a->first < b->first);
        Pair *pair = reader.failed() ? nullptr : world.make_pair(*a->second, *b->second);
        reader.require(pair != nullptr);
        if (pair) {
            transfer_pair(reader, pair->state);
            reader.require(pair->state.manifolds.empty() || (pair->relation == Relation::CONTACT &&
                                                             may_be_attached(*pair->first, *pair->second)));
            for (const Manifold &manifold : pair->state.manifolds) {
                reader.require(manifold.geoms[0] < count_geoms(*pair->first) &&
                               manifold.geoms[1] < count_geoms(*pair->second));
            }
            world.note(*pair);
        }
        last_key = key;
    }
}

} // namespace

Hash physics_hash(const PhysicsWorld *world) {
    const_cast<PhysicsWorld *>(world)->hash_robots();
    Hasher hasher;
    Globals globals = globals_of(*world);
    hasher(world->parts_hash);
    transfer_globals(hasher, globals);
    return hasher.finish();
}

void physics_save(const PhysicsWorld *world, Buffer *buffer) {
    Writer writer(buffer);
    Globals globals = globals_of(*world);
    writer(uint32_t(PHYSICS_REVISION));
    transfer_globals(writer, globals);

    std::vector<const Pair *> pairs;
    writer(uint32_t(world->bodies.size()));
    for (const Body *body : world->bodies_in_order()) {
        writer(body->id);
        transfer_body(writer, body->state, body->link);
        std::copy_if(body->pairs.begin(), body->pairs.end(), std::back_inserter(pairs),
                     [&](const Pair *pair) { return pair->first == body && !pair->state.is_empty(); });
    }
    writer(uint32_t(world->joints.size()));
    for (const auto &[id, joint] : world->joints) {
        writer(id);
        transfer_joint(writer, joint.state, joint.robot != nullptr);
    }
    for (const auto &[id, robot] : world->robots) {
        transfer_robot(writer, robot);
    }
    std::sort(pairs.begin(), pairs.end(), [](const Pair *a, const Pair *b) { return a->key() < b->key(); });
    writer(uint32_t(pairs.size()));
    for (const Pair *pair : pairs) {
        writer(pair->key());
        transfer_pair(writer, pair->state);
    }
    writer.drain();
}

bool physics_load(PhysicsWorld *world, Cursor *cursor, Error *error) {
    ASSERT(world->tick == 0);
    uint32_t revision = cursor_u32(cursor);
    if (!cursor->failed && revision != PHYSICS_REVISION) {
        return error_set(error, ERROR_INVALID,
                         "the checkpoint is of physics revision %u, and this program has %d", revision,
                         PHYSICS_REVISION);
    }
    Reader reader(cursor);
    Globals globals{};
    transfer_globals(reader, globals);
    reader.require(globals.halted_body == 0 || world->bodies.count(globals.halted_body) > 0);
    world->settings.gravity = globals.gravity;
    world->gravity_sources = globals.gravity_sources;
    world->pending_events = globals.pending_events;
    world->halted_body = globals.halted_body;
    world->is_overcrowded = globals.is_overcrowded;

    world->free_removed_bodies();
    load_bodies(*world, reader);
    load_joints(*world, reader);
    load_robots(*world, reader);
    load_pairs(*world, reader);
    if (reader.failed()) {
        return error_set(error, ERROR_INVALID,
                         "the checkpoint's physics state is damaged, or is not of these bodies and joints");
    }
    return true;
}
