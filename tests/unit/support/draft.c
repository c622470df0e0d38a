#include "tests/unit/support/draft.h"

PhysicsLink *add_link(Draft *draft, int parent, LinkJointType type, Pose origin, Vec3 axis,
                      PhysicsBody body) {
    PhysicsLink *link = &draft->links[draft->count++];
    *link = physics_link_defaults();
    link->body_id = UINT32_MAX; // until it is built
    link->parent = parent;
    link->type = type;
    link->origin = origin;
    link->axis = axis;
    link->body = body;
    return link;
}

Draft with_base(PhysicsBody body) {
    Draft draft = {0};
    add_link(&draft, -1, LINK_FIXED, pose_identity(), X, body);
    return draft;
}

uint32_t build(Rig *rig, Draft *draft, bool fixed_base, Pose pose) {
    for (int i = 0; i < draft->count; i++) {
        draft->links[i].body_id = draft->links[i].body_id ? ++rig->last_body : 0;
        draft->links[i].joint_id = i > 0 ? ++rig->last_joint : 0;
    }
    draft->robot.links = draft->links;
    draft->robot.link_count = draft->count;
    draft->robot.fixed_base = fixed_base;
    physics_add_robot(rig->world, &draft->robot, pose);
    for (int i = 0; i < draft->count; i++) {
        collider_release(draft->links[i].body.collider);
    }
    return draft->links[0].body_id;
}

PhysicsBody box(float x, float y, float z, float mass) {
    return rig_body(collider_box(vec3_make(x, y, z)), mass);
}

PhysicsBody lopsided(Random *random, float mass) {
    PhysicsBody body = physics_body_defaults();
    body.motion = MOTION_DYNAMIC;
    body.mass = (MassProperties){mass,
                                 {0.03F, -0.02F, 0.1F},
                                 vec3_scale(vec3_make(0.02F, 0.015F, 0.008F), mass),
                                 random_rotation(random)};
    return body;
}

Draft seven_joint_arm(void) {
    Random random = random_stream(1, "arm");
    Draft draft = with_base(lopsided(&random, 5));
    for (int i = 0; i < 7; i++) {
        Pose origin = {{0.02F, 0.05F, 0.2F}, quat_from_euler(i % 2 ? 1.2 : -1.2, 0.1, 0.3)};
        add_link(&draft, i, i == 3 ? LINK_PRISMATIC : LINK_REVOLUTE, origin, Z,
                 lopsided(&random, 4 - 0.6F * (float)i));
    }
    return draft;
}

float position_of(const Rig *rig, uint32_t joint) {
    return physics_joint_state(rig->world, joint).position;
}

double kinetic_energy(const Rig *rig, const Draft *draft) {
    double energy = 0;
    for (int i = 0; i < draft->count; i++) {
        const PhysicsLink *link = &draft->links[i];
        energy += link->body_id ? rig_kinetic_energy(rig, link->body_id, &link->body.mass) : 0;
    }
    return energy;
}

PhysicsLink *add_bodiless_link(Draft *draft, int parent, LinkJointType type, Pose origin, Vec3 axis) {
    PhysicsLink *link = add_link(draft, parent, type, origin, axis, physics_body_defaults());
    link->body_id = 0;
    return link;
}

PhysicsBody bob(float mass, Vec3 center) {
    PhysicsBody body = physics_body_defaults();
    body.mass = (MassProperties){mass, center, vec3_scale(vec3_make(1, 1, 1), 0.01F * mass), quat_identity()};
    return body;
}

Draft slider(float mass) {
    Draft draft = with_base(physics_body_defaults());
    add_link(&draft, 0, LINK_PRISMATIC, pose_identity(), Z, bob(mass, (Vec3){0}));
    return draft;
}

Rig rig_at_step(double seconds, float gravity) {
    return rig_create((PhysicsSettings){
        .tick_seconds = seconds, .substeps = 1, .iterations = 10, .gravity = {0, 0, -gravity}});
}
