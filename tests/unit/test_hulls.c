#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sim/assets/decompose.h"
#include "sim/math/random.h"

// How far the point lies outside the hull's faces; negative inside.
static float height_above(const ConvexHull *hull, Vec3 point) {
    float height = -INFINITY;
    for (const uint32_t *face = hull->indices.items; face < hull->indices.items + hull->indices.count;
         face += 3) {
        const Vec3 *at = hull->points.items;
        Vec3 normal = vec3_normalize(
            vec3_cross(vec3_sub(at[face[1]], at[face[0]]), vec3_sub(at[face[2]], at[face[0]])));
        height = MAX(height, vec3_dot(normal, vec3_sub(point, at[face[0]])));
    }
    return height;
}

static void test_a_lattice_gives_the_corners_of_its_box(void **state) {
    (void)state;
    Vec3 points[2 * 125];
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        points[i] = vec3_make((float)(i % 5), (float)(i / 5 % 5) * 2, (float)(i / 25 % 5) * 0.001f);
    }
    ConvexHull hull = convex_hull_create(points, COUNT_OF(points), 256);
    assert_int_equal(hull.points.count, 8);
    assert_float_equal(convex_hull_volume(&hull), 4 * 8 * 0.004, 1e-6);
    convex_hull_free(&hull);

    hull = convex_hull_create(points, 25, 256);
    assert_int_equal(hull.points.count, 4);
    assert_int_equal(hull.indices.count, 0);
    convex_hull_free(&hull);
}

static float reach(const Vec3 *points, size_t count, Vec3 direction) {
    float furthest = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        furthest = MAX(furthest, vec3_dot(points[i], direction));
    }
    return furthest;
}

static void test_random_clouds_lie_inside_their_hulls(void **state) {
    (void)state;
    Random random = random_stream(3, "test");
    for (int trial = 0; trial < 100; trial++) {
        Vec3 points[200];
        uint32_t steps = trial % 2 ? 1000 : 6;
        for (size_t i = 0; i < COUNT_OF(points); i++) {
            float x = (float)random_below(&random, steps) / (float)steps;
            float y = (float)random_below(&random, steps) / (float)steps;
            float z = (float)random_below(&random, steps) / (float)steps;
            points[i] = quat_rotate(quat_from_euler(trial, 2.0 * trial, 0), vec3_make(x, y, z));
        }
        ConvexHull hull = convex_hull_create(points, COUNT_OF(points), 256);
        assert_int_equal(hull.indices.count / 3, 2 * hull.points.count - 4);
        for (int i = 0; i < 300; i++) {
            Vec3 direction = quat_rotate(random_rotation(&random), vec3_make(1, 0, 0));
            assert_float_equal(reach(hull.points.items, hull.points.count, direction),
                               reach(points, COUNT_OF(points), direction), 1e-5);
        }
        convex_hull_free(&hull);
    }
}

static void test_a_capped_hull_of_a_sphere_is_within_two_percent(void **state) {
    (void)state;
    Random random = random_stream(4, "test");
    Vec3 points[5000];
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        double z = 1 - (2.0 * (double)i + 1) / 5000;
        double turn = random_below(&random, 100000) * 2e-5 * PI;
        points[i] =
            vec3_make((float)(sqrt(1 - z * z) * cos(turn)), (float)(sqrt(1 - z * z) * sin(turn)), (float)z);
    }
    ConvexHull hull = convex_hull_create(points, COUNT_OF(points), 256);
    assert_int_equal(hull.points.count, 256);
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        assert_true(height_above(&hull, points[i]) < 0.02f);
    }
    convex_hull_free(&hull);
}

// Sweeps an anticlockwise outline of (radius, z) about the Z axis.
static ConvexHullList decompose_lathe(const float outline[][2], uint32_t count, uint32_t sides) {
    ModelVertex *vertices = NEW_ARRAY(ModelVertex, (size_t)count * sides);
    ARRAY(uint32_t) indices = {0};
    for (uint32_t side = 0; side < sides; side++) {
        for (uint32_t i = 0; i < count; i++) {
            double turn = 2 * PI * (side + 0.5) / sides;
            vertices[side * count + i].position =
                vec3_make(outline[i][0] * (float)cos(turn), outline[i][0] * (float)sin(turn), outline[i][1]);
            uint32_t here = side * count;
            uint32_t next = (side + 1) % sides * count;
            uint32_t up = (i + 1) % count;
            uint32_t corners[] = {here + i, next + i, next + up, here + i, next + up, here + up};
            for (size_t k = 0; k < COUNT_OF(corners); k++) {
                ARRAY_PUSH(&indices, corners[k]);
            }
        }
    }
    Model shape = {.vertices = vertices,
                   .vertex_count = count * sides,
                   .indices = indices.items,
                   .index_count = (uint32_t)indices.count};
    const Asset *asset = model_asset_create(NULL, "lathe", &shape, NULL);
    ConvexHullList hulls = {0};
    decompose(asset->model, &hulls);
    asset_release(asset);
    ARRAY_FREE(&indices);
    free(vertices);
    return hulls;
}

// Frees the hulls.
static void check_pieces(ConvexHullList *hulls, double volume, double excess, Vec3 hollow_point) {
    double total = 0;
    for (size_t i = 0; i < hulls->count; i++) {
        total += convex_hull_volume(&hulls->items[i]);
        assert_true(hulls->items[i].indices.count > 0);
        assert_true(height_above(&hulls->items[i], hollow_point) > 0);
        convex_hull_free(&hulls->items[i]);
    }
    ARRAY_FREE(hulls);
    assert_in_range(1000 * total / volume, 990, 1000 * (1 + excess));
}

static void test_a_convex_model_is_not_cut(void **state) {
    (void)state;
    const float cylinder[][2] = {{0, 0}, {1, 0}, {1, 2}, {0, 2}};
    assert_int_equal(decompose_lathe(cylinder, COUNT_OF(cylinder), 48).count, 0);
}

static void test_a_square_tray_is_cut_at_its_inner_edges(void **state) {
    (void)state;
    const float tray[][2] = {{0, 0}, {1, 0}, {1, 1}, {0.9f, 1}, {0.9f, 0.1f}, {0, 0.1f}};
    ConvexHullList hulls = decompose_lathe(tray, COUNT_OF(tray), 4);
    check_pieces(&hulls, 2 * (1 - 0.81 * 0.9), 0.01, vec3_make(0.6f, 0.6f, 0.15f));
}

static void test_the_walls_of_an_open_surface_get_a_thickness(void **state) {
    (void)state;
    const float sheet[][2] = {{1, 0}, {1, 1}};
    ConvexHullList hulls = decompose_lathe(sheet, COUNT_OF(sheet), 4);
    double walls = 4 * M_SQRT2 * 0.005 * sqrt(2 + 2 + 1);
    // A piece at a corner may add 1% of the whole hull's volume, which is 2.
    check_pieces(&hulls, walls, 0.02 / walls, vec3_make(0.6f, 0.6f, 0.5f));
}

static void test_a_ring_keeps_its_hole(void **state) {
    (void)state;
    const float ring[][2] = {{1, 0}, {1.5f, 0}, {1.5f, 0.5f}, {1, 0.5f}};
    ConvexHullList hulls = decompose_lathe(ring, COUNT_OF(ring), 128);
    check_pieces(&hulls, PI * 1.25 * 0.5, 0.12, vec3_make(0.8f, 0.1f, 0.25f));
}

static void test_a_cup_stays_hollow(void **state) {
    (void)state;
    const float cup[][2] = {{0, 0}, {1, 0}, {1, 2}, {0.9f, 2}, {0.9f, 0.2f}, {0, 0.2f}};
    ConvexHullList hulls = decompose_lathe(cup, COUNT_OF(cup), 64);
    check_pieces(&hulls, PI * (2 - 0.81 * 1.8), 0.35, vec3_make(0.4f, 0.4f, 0.35f));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_lattice_gives_the_corners_of_its_box),
        cmocka_unit_test(test_random_clouds_lie_inside_their_hulls),
        cmocka_unit_test(test_a_capped_hull_of_a_sphere_is_within_two_percent),
        cmocka_unit_test(test_a_convex_model_is_not_cut),
        cmocka_unit_test(test_a_square_tray_is_cut_at_its_inner_edges),
        cmocka_unit_test(test_the_walls_of_an_open_surface_get_a_thickness),
        cmocka_unit_test(test_a_ring_keeps_its_hole),
        cmocka_unit_test(test_a_cup_stays_hollow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
