#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "sim/features/terrain/terrain_solid.h"
#include "sim/features/terrain/terrain_view.h"
#include "sim/formats/shape_json.h"
#include "sim/math/random.h"

static const char cave_planet[] = "{\"type\": \"terrain\", \"radius\": 60, \"detail\": 1, \"caves\": "
                                  "{\"width\": 5, \"wavelength\": 25, \"depth\": 8},"
                                  " \"noise\": [{\"amplitude\": 6, \"wavelength\": 30}, {\"amplitude\": 3, "
                                  "\"wavelength\": 9, \"overhangs\": true}]}";
static const char slab[] =
    "{\"type\": \"terrain\", \"size\": [150, 70], \"cell\": 0.5, \"detail\": 1.5,"
    " \"noise\": {\"amplitude\": 5, \"wavelength\": 20, \"filter\": \"ridged\", \"terraces\": 3}}";

static const Shape *read_shape(const char *text, Arena *arena) {
    Error error;
    PinnedReader reader;
    json_t *source = json_loads(text, 0, NULL);
    const Shape *shape = shape_read(pinned_reader_start(&reader, NULL, arena, &error), source);
    pinned_reader_finish(&reader);
    json_decref(source);
    if (!shape) {
        fail_msg("%s", error.message);
    }
    return shape;
}

static void simd_noise_has_the_scalar_bits(void **state) {
    (void)state;
    enum {
        COUNT = 1003
    };
    static float coordinates[3][COUNT];
    Random random = random_stream(1, "points");
    for (size_t i = 0; i < 3 * (size_t)COUNT; i++) {
        float value = random_between(&random, -900, 900);
        coordinates[i % 3][i / 3] = i % 7 == 0 ? roundf(value) : value;
    }
    NoisePoints points = {coordinates[0], coordinates[1], coordinates[2], COUNT};
    for (NoiseFilter filter = NOISE_PLAIN; filter <= NOISE_BILLOW; filter++) {
        NoiseLayer layer = {2, 17, 6, 0.5F, 2.1F, 5, filter, .power = 1 + (int)filter, .floor = -1};
        float simd[COUNT] = {0};
        float scalar[COUNT] = {0};
        noise_add(&layer, points, simd);
        noise_add_scalar(&layer, points, scalar);
        assert_memory_equal(simd, scalar, sizeof simd);
        float least = INFINITY;
        float most = -INFINITY;
        for (size_t i = 0; i < COUNT; i++) {
            least = MIN(least, simd[i]);
            most = MAX(most, simd[i]);
        }
        assert_true(least >= -2 && most <= 2 && most - least > 0.5F);
    }
}

static void noise_is_continuous_across_cells_and_zero(void **state) {
    (void)state;
    enum {
        COUNT = 4000
    };
    static float line[COUNT];
    static float values[COUNT];
    for (int i = 0; i < COUNT; i++) {
        line[i] = (float)i / 500 - 4;
    }
    noise_add(&(NoiseLayer){1, 1, 1, 0.5F, 2, .power = 1, .floor = -1},
              (NoisePoints){line, line, line, COUNT}, values);
    for (size_t i = 1; i < COUNT; i++) {
        assert_true(fabsf(values[i] - values[i - 1]) < 0.03F);
    }
}

// In a closed surface, each edge is run as often one way as the other.
typedef struct Edges {
    Map balances;
    Arena arena;
    size_t triangles;
    double volume;
} Edges;

static void count_triangle(Edges *edges, const Vec3 corners[3]) {
    for (size_t i = 0; i < 3; i++) {
        Vec3 ends[] = {corners[i], corners[(i + 1) % 3]};
        int order = memcmp(&ends[0], &ends[1], sizeof(Vec3)); // NOLINT(bugprone-suspicious-memory-comparison)
        Vec3 key[] = {ends[order > 0], ends[order <= 0]};
        int *balance = map_get(&edges->balances, key, sizeof key);
        if (!balance) {
            balance = arena_allocate(&edges->arena, 1, sizeof *balance);
            map_put(&edges->balances, key, sizeof key, balance);
        }
        *balance += (order > 0) - (order < 0);
    }
    edges->volume += vec3_dot(corners[0], vec3_cross(corners[1], corners[2])) / 6;
    edges->triangles++;
}

static void count_model(void *context, const Asset *asset) {
    const Model *model = asset->model;
    for (const uint32_t *index = model->indices; index < model->indices + model->index_count; index += 3) {
        count_triangle(context,
                       (Vec3[]){model->vertices[index[0]].position, model->vertices[index[1]].position,
                                model->vertices[index[2]].position});
    }
}

static void count_solid(void *context, const SurfaceTriangle *triangle) {
    count_triangle(context, triangle->corners);
}

static void assert_closed(Edges *edges) {
    size_t position = 0;
    for (const int *balance; (balance = map_next(&edges->balances, &position));) {
        assert_int_equal(*balance, 0);
    }
    assert_true(edges->triangles > 1000);
    map_free(&edges->balances);
    arena_free(&edges->arena);
}

static void levels_of_detail_join_without_cracks(void **state) {
    (void)state;
    Arena arena = {0};
    const Shape *shapes[] = {read_shape(cave_planet, &arena), read_shape(slab, &arena)};
    const Vec3 eyes[] = {{0, 0, 62}, {-41, 30, 7}, {900, 900, 900}};
    for (size_t s = 0; s < COUNT_OF(shapes); s++) {
        size_t triangles[COUNT_OF(eyes)];
        for (size_t e = 0; e < COUNT_OF(eyes); e++) {
            Edges edges = {0};
            terrain_visit_models(shapes[s]->terrain, eyes[e], count_model, &edges);
            assert_closed(&edges);
            triangles[e] = edges.triangles;
        }
        assert_true(triangles[1] > triangles[2]);
    }
    arena_free(&arena);
}

static void a_smooth_planet_has_the_volume_of_its_sphere(void **state) {
    (void)state;
    Arena arena = {0};
    const Shape *shape = read_shape("{\"type\": \"terrain\", \"radius\": 30.5}", &arena);
    Edges edges = {0};
    terrain_visit_triangles((void *)shape->terrain, shape->bounds, count_solid, &edges);
    assert_float_equal(edges.volume / (4 * PI / 3 * 30.5 * 30.5 * 30.5), 1, 0.003);
    assert_closed(&edges);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simd_noise_has_the_scalar_bits),
        cmocka_unit_test(noise_is_continuous_across_cells_and_zero),
        cmocka_unit_test(levels_of_detail_join_without_cracks),
        cmocka_unit_test(a_smooth_planet_has_the_volume_of_its_sphere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
