#include "tests/unit/support/rig.h"

void expect_near_at(double actual, double expected, double tolerance, const char *text, const char *file,
                    int line) {
    if (!(fabs(actual - expected) <= tolerance)) {
        print_error("%s is %.7g, not %.7g within %g\n", text, actual, expected, tolerance);
        _fail(file, line);
    }
}

PhysicsSettings rig_settings(void) {
    return (PhysicsSettings){
        .tick_seconds = TICK, .substeps = 4, .iterations = 10, .gravity = {0, 0, -GRAVITY}, .sleep = true};
}

Rig rig_create(PhysicsSettings settings) {
    return (Rig){.world = physics_create(&settings)};
}

Rig rig_without_gravity(void) {
    PhysicsSettings settings = rig_settings();
    settings.gravity.z = 0;
    return rig_create(settings);
}

Rig rig_with_ground(void) {
    Rig rig = rig_create(rig_settings());
    rig_add(&rig, rig_body(collider_plane(), 0), pose_identity());
    return rig;
}

Pose pose_at(float x, float y, float z) {
    return (Pose){{x, y, z}, quat_identity()};
}

PhysicsBody rig_body(const Collider *collider, float mass) {
    PhysicsBody body = physics_body_defaults();
    body.collider = collider;
    if (mass > 0) {
        body.motion = MOTION_DYNAMIC;
        body.mass = mass_properties_scale(collider_mass(collider), mass);
    }
    return body;
}

uint32_t rig_add(Rig *rig, PhysicsBody body, Pose pose) {
    physics_add_body(rig->world, ++rig->last_body, &body, pose);
    collider_release(body.collider);
    return rig->last_body;
}

uint32_t rig_add_box(Rig *rig, Vec3 size, float mass, Pose pose) {
    return rig_add(rig, rig_body(collider_box(size), mass), pose);
}

uint32_t rig_add_ball(Rig *rig, float radius, float mass, Pose pose) {
    return rig_add(rig, rig_body(collider_sphere(radius), mass), pose);
}

PhysicsJoint rig_joint(const Rig *rig, JointType type, uint32_t a, uint32_t b, Pose frame) {
    PhysicsJoint joint = physics_joint_defaults(type);
    joint.a = a;
    joint.b = b;
    joint.frame_a = a ? pose_compose(pose_invert(rig_state(rig, a).pose), frame) : frame;
    joint.frame_b = b ? pose_compose(pose_invert(rig_state(rig, b).pose), frame) : frame;
    return joint;
}

uint32_t rig_join(Rig *rig, PhysicsJoint joint) {
    physics_add_joint(rig->world, ++rig->last_joint, &joint);
    return rig->last_joint;
}

void rig_run(Rig *rig, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        physics_step(rig->world);
        assert_int_equal(physics_halted_body(rig->world), 0);
        PhysicsEvents events = physics_events(rig->world);
        for (size_t i = 0; i < events.count; i++) {
            rig->event_counts[events.items[i].type]++;
        }
    }
}

PhysicsBodyState rig_state(const Rig *rig, uint32_t body) {
    return physics_body_state(rig->world, body);
}

Vec3 rig_position(const Rig *rig, uint32_t body) {
    return rig_state(rig, body).pose.position;
}

double rig_kinetic_energy(const Rig *rig, uint32_t body, const MassProperties *mass) {
    PhysicsBodyState state = rig_state(rig, body);
    Quat axes = quat_multiply(state.pose.rotation, mass->inertia_rotation);
    Vec3 spin = quat_rotate(quat_conjugate(axes), state.angular_velocity);
    return (mass->mass * vec3_dot(state.velocity, state.velocity) +
            vec3_dot(spin, vec3_multiply(spin, mass->inertia))) /
           2;
}

void rig_set_velocity(Rig *rig, uint32_t body, float x, float y, float z) {
    physics_set_velocity(rig->world, body, vec3_make(x, y, z), vec3_make(0, 0, 0));
}

Collider *cube_hull(float side) {
    Vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] = vec3_scale(vec3_make(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1), side / 2);
    }
    return collider_hull(corners, COUNT_OF(corners), NULL);
}

Collider *grid_mesh(int cells, float side, float (*height)(float x, float y)) {
    uint32_t points = cells + 1;
    ARRAY(Vec3) vertices = {0};
    ARRAY(uint32_t) indices = {0};
    for (uint32_t row = 0; row < points; row++) {
        for (uint32_t column = 0; column < points; column++) {
            float x = side * ((float)column / (float)cells - 0.5F);
            float y = side * ((float)row / (float)cells - 0.5F);
            ARRAY_PUSH(&vertices, vec3_make(x, y, height ? height(x, y) : 0));
            uint32_t at = row * points + column;
            const uint32_t corners[] = {at, at + 1, at + points + 1, at, at + points + 1, at + points};
            for (size_t i = 0; i < COUNT_OF(corners) && row + 1 < points && column + 1 < points; i++) {
                ARRAY_PUSH(&indices, corners[i]);
            }
        }
    }
    Collider *mesh = collider_mesh(vertices.items, vertices.count, indices.items, indices.count / 3, NULL);
    ARRAY_FREE(&vertices);
    ARRAY_FREE(&indices);
    return mesh;
}

void keep_deepest(void *context, const Contact *contact) {
    Contact *deepest = context;
    if (contact->distance < deepest->distance) {
        *deepest = *contact;
    }
}
