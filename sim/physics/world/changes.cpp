// After a body or a joint has changed: keeps the world's hash, and lists the change for physics_take_changes.
//
// An edit only lists the id. A step changes most of what is awake, so there the team writes out the new
// states while they are in its caches.
#include "sim/physics/dynamics/archive.hpp"
#include "sim/physics/robot/part_body.hpp"
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

constexpr size_t NOTED_PER_RUN = 64;

// These two return how much it adds to the world's sum.
Hash rehash(Body &body) {
    Hasher hasher;
    hasher(body.id, body.definition_hash);
    transfer_body(hasher, body.state, body.link);
    Hash before = std::exchange(body.hash, hasher.finish());
    return body.hash - before;
}

Hash rehash(Joint &joint) {
    Hasher hasher;
    hasher(joint.id, joint.definition_hash);
    transfer_joint(hasher, joint.state, joint.robot != nullptr);
    Hash before = std::exchange(joint.hash, hasher.finish());
    return joint.hash - before;
}

PhysicsBodyState show_body(const Body &body) {
    if (body.robot && is_part_body(body.robot->links[body.link])) {
        return show_part_body(body);
    }
    return {{narrow(body.state.position), body.state.rotation},
            body.state.velocity,
            body.state.spin,
            body.is_sleeping()};
}

// A robot shows its links through scratch space of its own, so it is left to the leader.
bool is_shown_by_team(const Body &body) {
    return body.listed && !body.robot;
}

// Through one of its bodies that is awake.
bool is_noted_through(const Joint &joint, const Body &body) {
    return joint.b == &body || !joint.b->listed;
}

// Returns how much it adds to the world's sum.
Hash note_joints_of(const World &world, const Body &body, PhysicsJointShow *show) {
    Hash change = 0;
    for (Joint *joint : body.joints) {
        if (!is_noted_through(*joint, body)) {
            continue;
        }
        change += rehash(*joint);
        if (show) {
            write_if_changed(joint->changed, false);
            PhysicsJointChange shown{joint->id, world.show_joint(*joint)};
            show(world.changes.show_context, &shown);
        }
    }
    return change;
}

// Or the list would grow with every step whose changes are not taken.
void drop_shown_ids(World &world) {
    auto is_shown = [&](uint32_t id) {
        auto found = world.bodies.find(id);
        return found == world.bodies.end() || !found->second->changed;
    };
    std::vector<uint32_t> &ids = world.changes.body_ids;
    ids.erase(std::remove_if(ids.begin(), ids.end(), is_shown), ids.end());
}

void leave_links_unshown(World &world) {
    size_t kept = 0;
    for (size_t place = 0; place < world.awake.items.size(); place++) {
        Body &body = *world.awake.items[place];
        if (is_shown_by_team(body)) {
            world.changes.bodies[kept++] = world.changes.bodies[place];
        } else {
            world.list_changed(body);
        }
    }
    world.changes.bodies.resize(kept);
}

void show_listed_bodies(World &world) {
    for (uint32_t id : world.changes.body_ids) {
        auto found = world.bodies.find(id);
        if (found != world.bodies.end() && std::exchange(found->second->changed, false)) {
            world.changes.bodies.push_back({id, show_body(*found->second)});
            for (Joint *joint : found->second->joints) {
                world.list_changed(*joint);
            }
        }
    }
    world.changes.body_ids.clear();
}

void show_listed_joints(World &world) {
    for (uint32_t id : world.changes.joint_ids) {
        Joint *found = world.joints.find(id);
        if (found && std::exchange(found->changed, false)) {
            world.changes.joints.push_back({id, world.show_joint(*found)});
        }
    }
    world.changes.joint_ids.clear();
}

} // namespace

void World::withdraw_shown_changes() {
    if (std::exchange(changes.are_shown, false)) {
        for (const PhysicsBodyChange &change : changes.bodies) {
            list_changed(body(change.id));
        }
    }
}

void World::list_changed(Body &body) {
    if (!std::exchange(body.changed, true)) {
        changes.body_ids.push_back(body.id);
    }
}

void World::list_changed(Joint &joint) {
    if (!std::exchange(joint.changed, true)) {
        changes.joint_ids.push_back(joint.id);
    }
}

void World::note(Body &body) {
    withdraw_shown_changes();
    parts_hash += rehash(body);
    list_changed(body);
}

void World::note(Joint &joint) {
    withdraw_shown_changes();
    parts_hash += rehash(joint);
    list_changed(joint);
}

void World::note_awake() {
    std::vector<PhysicsBodyChange> &shown = changes.bodies;
    shown.resize(awake.items.size());
    PhysicsJointShow *show = halted_body ? nullptr : changes.show_joint;
    bool has_joints = joints.size() > 0;
    team->share(shown.size(), NOTED_PER_RUN, [&](const Run &run) {
        Hash change = 0;
        run.fetch_part(shown, Access::WRITE);
        size_t place = run.begin(shown.size());
        run.visit_fetched(awake.items, &Body::fetch_for_hashing, [&](Body &body) {
            change += rehash(body);
            if (is_shown_by_team(body)) {
                write_if_changed(body.changed, false);
                shown[place] = {body.id, show_body(body)};
            }
            if (has_joints) {
                visit_joints_ahead(awake.items, place, [](const Joint &joint) {
                    joint.fetch_state();
                    joint.fetch_frames();
                });
                change += note_joints_of(*this, body, show);
            }
            place++;
        });
        __atomic_fetch_add(&parts_hash, change, __ATOMIC_RELAXED);
    });
    drop_shown_ids(*this);
    if (!robots.empty()) {
        leave_links_unshown(*this);
    }
    team->fetch_all(changes.bodies, Access::READ);
    changes.are_shown = true;
    if (has_joints && !show) {
        withdraw_shown_changes(); // so that the joints are listed with their bodies
    }
}

} // namespace physics

using namespace physics;

PhysicsBodyState physics_body_state(const PhysicsWorld *world, uint32_t id) {
    return show_body(world->body(id));
}

PhysicsChanges physics_take_changes(PhysicsWorld *world) {
    Changes &changes = world->changes;
    if (!changes.are_shown && changes.body_ids.empty() && changes.joint_ids.empty()) {
        return {};
    }
    if (!std::exchange(changes.are_shown, false)) {
        changes.bodies.clear();
    }
    changes.joints.clear();
    show_listed_bodies(*world);
    show_listed_joints(*world);
    return {changes.bodies.data(), changes.bodies.size(), changes.joints.data(), changes.joints.size()};
}
