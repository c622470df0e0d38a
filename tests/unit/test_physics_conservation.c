// What must be kept: energy, angular momentum, and a place that friction holds.
#include "sim/math/random.h"
#include "tests/unit/support/rig.h"

static Collider *make_solid(int kind) {
    switch (kind % 4) {
    case 0:
        return collider_box(vec3_make(0.2F, 0.3F, 0.4F));
    case 1:
        return collider_capsule(0.08F, 0.3F);
    case 2:
        return collider_cylinder(0.135F, 0.02F);
    default:
        return collider_cone(0.15F, 0.3F);
    }
}

static Vec3 angular_momentum(const Rig *rig, uint32_t body, const MassProperties *mass) {
    PhysicsBodyState now = rig_state(rig, body);
    Quat axes = quat_multiply(now.pose.rotation, mass->inertia_rotation);
    Vec3 spin = quat_rotate(quat_conjugate(axes), now.angular_velocity);
    Vec3 inertia = mass->inertia;
    return quat_rotate(axes, vec3_make(spin.x * inertia.x, spin.y * inertia.y, spin.z * inertia.z));
}

static void a_free_body_keeps_its_momentum_and_energy(void **state) {
    (void)state;
    Random random = random_stream(1, "spin");
    for (int trial = 0; trial < 16; trial++) {
        Rig rig = rig_without_gravity();
        PhysicsBody body = rig_body(make_solid(trial), 1);
        uint32_t id = rig_add(&rig, body, (Pose){{0, 0, 0}, random_rotation(&random)});
        Vec3 spin = quat_rotate(random_rotation(&random), vec3_make(0, 0, trial < 8 ? 5 : 120));
        physics_set_velocity(rig.world, id, vec3_make(0, 0, 0), spin);
        Vec3 momentum = angular_momentum(&rig, id, &body.mass);
        double energy = rig_kinetic_energy(&rig, id, &body.mass);
        rig_run(&rig, 600);
        Vec3 change = vec3_sub(angular_momentum(&rig, id, &body.mass), momentum);
        expect_near(vec3_length(change) / vec3_length(momentum), 0, 1e-4);
        expect_near(rig_kinetic_energy(&rig, id, &body.mass) / energy, 1, 1e-4);
        physics_destroy(rig.world);
    }
}

// In its own frame, the spin of a disc goes round its axis at (I3 - I1) / I1 times its axial part.
static void a_free_disc_wobbles_as_euler_says(void **state) {
    (void)state;
    Rig rig = rig_without_gravity();
    const double radius = 0.135;
    const double height = 0.02;
    uint32_t disc = rig_add(&rig, rig_body(collider_cylinder(radius, height), 1), pose_identity());
    physics_set_velocity(rig.world, disc, vec3_make(0, 0, 0), vec3_make(0.5F, 0, 6));
    rig_run(&rig, 120);
    PhysicsBodyState now = rig_state(&rig, disc);
    Vec3 spin = quat_rotate(quat_conjugate(now.pose.rotation), now.angular_velocity);
    double across = radius * radius / 4 + height * height / 12;
    double phase = (radius * radius / 2 - across) / across * 6 * 2;
    expect_near(spin.x, 0.5 * cos(phase), 2e-3);
    expect_near(spin.y, 0.5 * sin(phase), 2e-3);
    expect_near(spin.z, 6, 1e-4);
    physics_destroy(rig.world);
}

// With the velocity of the moment, which is half a substep on from the one that is shown.
static double energy_of(const Rig *rig, uint32_t body, const MassProperties *mass) {
    PhysicsBodyState now = rig_state(rig, body);
    double half_kick = GRAVITY * TICK / (2 * (float)rig_settings().substeps);
    return rig_kinetic_energy(rig, body, mass) + mass->mass * half_kick * (half_kick / 2 - now.velocity.z) +
           mass->mass * GRAVITY * pose_apply(now.pose, mass->center).z;
}

static void no_bounce_gains_energy(void **state) {
    (void)state;
    Random random = random_stream(1, "bounce");
    for (int trial = 0; trial < 12; trial++) {
        Rig rig = rig_with_ground();
        PhysicsBody body = rig_body(make_solid(trial), 1);
        body.restitution = 1;
        body.friction = floorf((float)trial / 4);
        uint32_t id = rig_add(&rig, body, (Pose){{0, 0, 1.1F}, random_rotation(&random)});
        double start = energy_of(&rig, id, &body.mass);
        double least = start;
        for (int tick = 0; tick < 1200; tick++) {
            rig_run(&rig, 1);
            double energy = energy_of(&rig, id, &body.mass);
            expect_near(fmax(energy - least, 0) / start, 0, 2e-3);
            least = fmin(least, energy);
        }
        // Without friction, it must not get there by losing its bounce.
        assert_true(trial >= 4 || least > 0.5 * start);
        physics_destroy(rig.world);
    }
}

// Returns how far the first of `count` crates, which touch in a row, has moved on its turning support in 30
// s.
static double creep_on_support(Vec3 spin, int count) {
    Rig rig = rig_create(rig_settings());
    PhysicsBody table = rig_body(collider_box(vec3_make(4, 4, 0.02F)), 0);
    table.motion = MOTION_KINEMATIC;
    table.friction = 1;
    uint32_t support = rig_add(&rig, table, pose_identity());
    for (int i = 0; i < count; i++) {
        PhysicsBody crate = rig_body(collider_box(vec3_make(0.04F, 0.04F, 0.04F)), 0.1F);
        crate.friction = 1;
        Vec3 place = vec3_make(0.1F + 0.042F * (float)(i % 8), 0.042F * floorf((float)i / 8), 0.03F);
        uint32_t id = rig_add(&rig, crate, (Pose){place, quat_identity()});
        physics_set_velocity(rig.world, id, vec3_cross(spin, place), spin);
    }
    Vec3 start = {0, 0, 0};
    Vec3 place = start;
    for (int tick = 0; tick < 1800; tick++) {
        // It rocks about X and Y, and keeps turning about Z.
        float rocking = cosf(4 * TICK * ((float)tick + 0.5F));
        physics_set_velocity(rig.world, support, vec3_make(0, 0, 0),
                             vec3_make(spin.x * rocking, spin.y * rocking, spin.z));
        rig_run(&rig, 1);
        place = pose_apply(pose_invert(rig_state(&rig, support).pose), rig_position(&rig, support + 1));
        start = tick == 30 ? place : start;
    }
    physics_destroy(rig.world);
    return vec3_length(vec3_sub(place, start));
}

static void sticking_friction_holds_its_place(void **state) {
    (void)state;
    expect_near(creep_on_support(vec3_make(0, 0, 3.49F), 1), 0, 2e-4);
    expect_near(creep_on_support(vec3_make(0.6F, 0.3F, 0), 1), 0, 2e-4);
    // So many make one island that keeps its contacts through each tick.
    expect_near(creep_on_support(vec3_make(0, 0, 3), 40), 0, 5e-4);
}

static void add_friction(void *context, const Contact *contact) {
    Vec3 *sum = context;
    *sum = vec3_add(*sum, contact->friction_impulse);
}

static void contacts_report_the_friction_that_holds_a_body(void **state) {
    (void)state;
    Rig rig = rig_with_ground();
    uint32_t box = rig_add_box(&rig, vec3_make(1, 1, 0.2F), 10, pose_at(0, 0, 0.1F));
    for (int tick = 0; tick < 20; tick++) {
        physics_apply_force(rig.world, box, vec3_make(12, -5, 0), vec3_make(0, 0, 0));
        rig_run(&rig, 1);
    }
    Vec3 sum = {0, 0, 0};
    physics_contacts(rig.world, box, add_friction, &sum);
    expect_near(sum.x / TICK, -12, 0.01);
    expect_near(sum.y / TICK, 5, 0.01);
    physics_destroy(rig.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_free_body_keeps_its_momentum_and_energy),
        cmocka_unit_test(a_free_disc_wobbles_as_euler_says),
        cmocka_unit_test(no_bounce_gains_energy),
        cmocka_unit_test(sticking_friction_holds_its_place),
        cmocka_unit_test(contacts_report_the_friction_that_holds_a_body),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
