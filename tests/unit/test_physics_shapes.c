// Colliders' mass properties, and casts at them, against geometry.
#include <string.h>

#include "sim/math/random.h"
#include "tests/unit/support/rig.h"

static void expect_vector(Vec3 actual, Vec3 expected, double tolerance) {
    expect_near(actual.x, expected.x, tolerance);
    expect_near(actual.y, expected.y, tolerance);
    expect_near(actual.z, expected.z, tolerance);
}

// Moments are for each unit of mass.
static void expect_mass(Collider *collider, double volume, double center_z, double across, double along) {
    MassProperties mass = collider_mass(collider);
    expect_near(mass.mass, volume, 1e-6 * volume);
    expect_vector(mass.center, vec3_make(0, 0, (float)center_z), 1e-6);
    expect_vector(mass_properties_scale(mass, 1).inertia,
                  vec3_make((float)across, (float)across, (float)along), 1e-5);
    collider_release(collider);
}

static void primitives_have_the_textbook_inertia(void **state) {
    (void)state;
    expect_mass(collider_box(vec3_make(2, 2, 3)), 12, 0, 13.0 / 12, 8.0 / 12);
    expect_mass(cube_hull(2), 8, 0, 8.0 / 12, 8.0 / 12);
    expect_mass(collider_sphere(2), 32 * PI / 3, 0, 1.6, 1.6);
    expect_mass(collider_cylinder(2, 3), 12 * PI, 0, (12 + 9) / 12.0, 2);
    expect_mass(collider_cone(2, 3), 4 * PI, -0.75, 3.0 / 20 * 4 + 3.0 / 80 * 9, 1.2);
    // A cylinder of 3 parts in 5, and two half spheres of 2 parts together.
    expect_mass(collider_capsule(1, 2), 10 * PI / 3, 0, 0.6 * 7 / 12 + 0.4 * (0.4 + 1 + 0.75),
                0.6 * 0.5 + 0.4 * 0.4);
}

static void meshes_and_compounds_find_their_principal_axes(void **state) {
    (void)state;
    const Vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const uint32_t inside_out[] = {0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2};
    Collider *tetrahedron = collider_mesh(corners, 4, inside_out, 4, NULL);
    MassProperties mass = collider_mass(tetrahedron);
    expect_near(mass.mass, 1.0 / 6, 1e-7);
    expect_vector(mass.center, vec3_make(0.25F, 0.25F, 0.25F), 1e-7);
    expect_near(fmaxf(mass.inertia.x, fmaxf(mass.inertia.y, mass.inertia.z)), 1.0 / 60, 1e-7);
    collider_release(tetrahedron);

    Collider *ball = collider_sphere(0.5F);
    const ColliderChild ends[] = {{ball, pose_at(1, 1, 1)}, {ball, pose_at(3, 4, 7)}};
    Collider *dumbbell = collider_compound(ends, 2, NULL);
    mass = mass_properties_scale(collider_mass(dumbbell), 1);
    expect_vector(mass.center, vec3_make(2, 2.5F, 4), 1e-6);
    Vec3 along = quat_rotate(quat_conjugate(mass.inertia_rotation), vec3_make(2.0F / 7, 3.0F / 7, 6.0F / 7));
    expect_near(vec3_length(vec3_multiply(along, mass.inertia)), 0.1, 1e-5);
    expect_near(mass.inertia.x + mass.inertia.y + mass.inertia.z, 0.3 + 2 * 3.5 * 3.5, 1e-4);
    collider_release(ball);
    collider_release(dumbbell);
}

static void impossible_shapes_are_refused(void **state) {
    (void)state;
    Error error = {0};
    const Vec3 flat[] = {{0, 0, 0}, {1, 0, 1}, {0, 1, 1}, {1, 1, 2}, {2, 0, 2}};
    for (size_t count = 0; count <= COUNT_OF(flat); count++) {
        assert_null(collider_hull(flat, count, &error));
        assert_non_null(strstr(error.message, "plane"));
    }
    assert_null(collider_mesh(flat, 5, (uint32_t[]){0, 1, 5}, 1, &error));
    assert_non_null(strstr(error.message, "vertex 5"));
    assert_null(collider_mesh(flat, 5, (uint32_t[]){0, 1, 4}, 1, &error));
    assert_non_null(strstr(error.message, "area"));
    assert_null(collider_heightfield((float[]){1, 2, 3, NAN}, 2, 2, 1, 1, &error));
    assert_null(collider_heightfield((float[]){1, 2}, 1, 2, 1, 1, &error));
    assert_null(collider_compound(NULL, 0, &error));
}

static void add_length(void *context, Vec3 from, Vec3 to) {
    *(double *)context += vec3_length(vec3_sub(to, from));
}

static void wireframes_draw_each_edge_once(void **state) {
    (void)state;
    Collider *colliders[] = {collider_box(vec3_make(1, 2, 3)), cube_hull(2), grid_mesh(2, 2, NULL),
                             collider_sphere(1)};
    const double lengths[] = {24, 24, 12 + 4 * sqrt(2), 3 * 32 * sin(PI / 16)};
    for (size_t i = 0; i < COUNT_OF(colliders); i++) {
        double length = 0;
        collider_wireframe(colliders[i], add_length, &length);
        expect_near(length, lengths[i], 1e-4);
        collider_release(colliders[i]);
    }
}

// The signed distance from a point to each of the solids below.
static double distance_to(int kind, Vec3 p) {
    double across = hypotf(p.x, p.y);
    double out[3] = {fabsf(p.x) - 1, fabsf(p.y) - 1, fabsf(p.z) - 1};
    if (kind < 2) {
        return hypot(across, fmax(fabsf(p.z) - kind, 0)) - 1;
    }
    if (kind == 2) {
        out[0] = across - 1;
        out[1] = -INFINITY;
    }
    return hypot(hypot(fmax(out[0], 0), fmax(out[1], 0)), fmax(out[2], 0)) +
           fmin(fmax(out[0], fmax(out[1], out[2])), 0);
}

// Marches to the first place where the distance falls to `radius`; `least` is the nearest that it comes.
static double march(int kind, Vec3 from, Vec3 to, double radius, double *least) {
    double first = INFINITY;
    *least = INFINITY;
    for (int step = 0; step <= 4000; step++) {
        double gap = distance_to(kind, vec3_lerp(from, to, (float)step / 4000)) - radius;
        *least = fmin(*least, gap);
        first = gap < 0 ? fmin(first, step / 4000.0) : first;
    }
    return first;
}

static void expect_cast(const Rig *rig, int kind, Pose pose, float radius, Random *random) {
    Vec3 from = quat_rotate(random_rotation(random), vec3_make(6, 0, 0));
    Vec3 to = vec3_sub(quat_rotate(random_rotation(random), vec3_make(3, 0, 0)), from);
    double least = 0;
    double expected = march(kind, from, to, radius, &least);
    Hit hit = {0};
    Collider *ball = collider_sphere(fmaxf(radius, 0.1F));
    Pose start = {pose_apply(pose, from), quat_identity()};
    bool found = radius > 0 ? physics_sweep(rig->world, ball, start, pose_apply(pose, to), NULL, &hit)
                            : physics_raycast(rig->world, start.position, pose_apply(pose, to), NULL, &hit);
    collider_release(ball);
    if (fabs(least) < 0.005) {
        return;
    }
    assert_int_equal(found, least < 0);
    if (found) {
        Vec3 point = pose_apply(pose_invert(pose), hit.point);
        Vec3 normal = quat_rotate(quat_conjugate(pose.rotation), hit.normal);
        expect_near(hit.fraction, expected, 5e-4);
        expect_near(distance_to(kind, vec3_lerp(from, to, hit.fraction)), radius, 1e-4);
        expect_near(distance_to(kind, point), 0, 2e-4);
        expect_near(distance_to(kind, vec3_add(point, normal)), 1, 1e-3);
    }
}

static void rays_and_sweeps_agree_with_distance_fields(void **state) {
    (void)state;
    Random random = random_stream(1, "casts");
    Collider *solids[] = {collider_sphere(1), collider_capsule(1, 2), collider_cylinder(1, 2),
                          collider_box(vec3_make(2, 2, 2)), cube_hull(2)};
    for (int kind = 0; kind < (int)COUNT_OF(solids); kind++) {
        Rig rig = rig_without_gravity();
        Pose pose = {{10, -20, 5}, random_rotation(&random)};
        rig_add(&rig, rig_body(solids[kind], 0), pose);
        for (int i = 0; i < 400; i++) {
            expect_cast(&rig, kind, pose, i % 2 ? 0.3F : 0, &random);
        }
        Hit hit;
        assert_false(physics_raycast(rig.world, pose.position, vec3_make(0, 0, 0), NULL, &hit));
        physics_destroy(rig.world);
    }
}

static void a_heightfield_agrees_with_its_data(void **state) {
    (void)state;
    enum {
        ROWS = 7,
        COLUMNS = 12
    };
    float heights[ROWS][COLUMNS];
    Random random = random_stream(1, "heights");
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        bool on_ledge = i / COLUMNS >= 4 && i % COLUMNS <= 2;
        heights[i / COLUMNS][i % COLUMNS] = on_ledge ? 17 : random_between(&random, 10, 20);
    }
    Rig rig = rig_create(rig_settings());
    rig_add(&rig, rig_body(collider_heightfield(heights[0], ROWS, COLUMNS, 22, 30, NULL), 0),
            pose_at(100, 0, 1));
    for (int row = 0; row < 2 * ROWS - 1; row++) {
        for (int column = 0; column < 2 * COLUMNS - 1; column++) {
            Vec3 above = {89 + (float)column, -15 + 2.5F * (float)row, 500};
            Hit hit;
            assert_true(physics_raycast(rig.world, above, vec3_make(above.x, above.y, -500), NULL, &hit));
            expect_near(hit.point.z,
                        1 + (heights[row / 2][column / 2] + heights[(row + 1) / 2][(column + 1) / 2]) / 2,
                        1e-4);
            Vec3 surface = hit.point;
            assert_true(physics_raycast(rig.world, vec3_make(-300, 200, 3000),
                                        vec3_lerp(vec3_make(-300, 200, 3000), surface, 2), NULL, &hit) ||
                        row % (2 * ROWS - 2) == 0 || column % (2 * COLUMNS - 2) == 0);
        }
    }
    uint32_t ball = rig_add_ball(&rig, 0.5F, 1, pose_at(91, 10, 22));
    rig_run(&rig, 120);
    expect_vector(rig_position(&rig, ball), vec3_make(91, 10, 18.5F), 5e-4);
    physics_destroy(rig.world);
}

static void a_sweep_slides_along_what_it_touches(void **state) {
    (void)state;
    Collider *capsule = collider_capsule(0.3F, 1);
    Collider *floors[] = {collider_plane(), collider_box(vec3_make(50, 50, 2)), grid_mesh(10, 20, NULL)};
    for (size_t i = 0; i < COUNT_OF(floors); i++) {
        Rig rig = rig_without_gravity();
        rig_add(&rig, rig_body(floors[i], 0), pose_at(0, 0, i == 1 ? -1 : 0));
        uint32_t wall = rig_add_box(&rig, vec3_make(1, 20, 4), 0, pose_at(8, 0, 0));
        Hit hit;
        assert_true(physics_sweep(rig.world, capsule, pose_at(0.2F, 0.1F, 0.8F), vec3_make(10.2F, 3, 0.8F),
                                  NULL, &hit));
        assert_int_equal(hit.body, wall);
        expect_near(hit.fraction, 0.7, 1e-5);
        expect_vector(hit.normal, vec3_make(-1, 0, 0), 1e-6);
        assert_false(physics_sweep(rig.world, capsule, pose_at(0, 0, 0.79F), vec3_make(0, 0, 2), NULL, &hit));
        assert_true(physics_sweep(rig.world, capsule, pose_at(0, 0, 0.79F), vec3_make(0, 0, 0), NULL, &hit));
        expect_near(hit.fraction, 0, 0);
        expect_vector(hit.normal, vec3_make(0, 0, 1), 1e-6);
        physics_destroy(rig.world);
    }
    collider_release(capsule);
}

static void queries_filter_and_break_ties_by_id(void **state) {
    (void)state;
    Rig rig = rig_without_gravity();
    for (int i = 0; i < 3; i++) {
        PhysicsBody body = rig_body(collider_box(vec3_make(1, 1, 1)), 1);
        body.sensor = i == 0;
        rig_add(&rig, body, pose_at(0.4F * (float)i, 0, 0));
    }
    const QueryFilter filters[] = {{0}, {.sensors = true}, {.ignore = 2}, {.group = 1, .mask = 2}};
    const uint32_t expected[] = {2, 1, 3, 0};
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        Hit hit = {0};
        physics_raycast(rig.world, vec3_make(0.4F, 0, 5), vec3_make(0.4F, 0, 0), &filters[i], &hit);
        assert_int_equal(hit.body, expected[i]);
    }
    Contact deepest = {0};
    physics_penetrations(rig.world, 0.01F, keep_deepest, &deepest);
    assert_true(deepest.a == 2 && deepest.b == 3);
    expect_near(deepest.distance, -0.6, 1e-6);
    expect_vector(deepest.normal, vec3_make(1, 0, 0), 1e-6);
    physics_destroy(rig.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(primitives_have_the_textbook_inertia),
        cmocka_unit_test(meshes_and_compounds_find_their_principal_axes),
        cmocka_unit_test(impossible_shapes_are_refused),
        cmocka_unit_test(wireframes_draw_each_edge_once),
        cmocka_unit_test(rays_and_sweeps_agree_with_distance_fields),
        cmocka_unit_test(a_heightfield_agrees_with_its_data),
        cmocka_unit_test(a_sweep_slides_along_what_it_touches),
        cmocka_unit_test(queries_filter_and_break_ties_by_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
