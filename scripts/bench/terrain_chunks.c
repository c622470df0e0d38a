// SIMD noise against the scalar path, and how many terrain chunks are built a second.
#include <stdio.h>

#include "base/clock.h"
#include "sim/features/terrain/terrain_solid.h"
#include "sim/features/terrain/terrain_view.h"
#include "sim/formats/shape_json.h"
#include "sim/math/bounds.h"
#include "sim/math/random.h"

enum {
    POINTS = 1 << 16,
    REPEATS = 9
};

static const char planet[] =
    "{\"type\": \"terrain\", \"radius\": 500, \"caves\": {\"width\": 6},"
    " \"noise\": [{\"amplitude\": 25, \"wavelength\": 300}, {\"amplitude\": 2, \"wavelength\": 30}]}";

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_seconds(void (*add)(const NoiseLayer *, NoisePoints, float *), NoisePoints points) {
    static float sums[POINTS];
    NoiseLayer layer = {1, 100, 6, 0.5F, 2, .power = 1, .floor = -1};
    double seconds[REPEATS];
    for (size_t i = 0; i < REPEATS; i++) {
        double start = clock_seconds();
        add(&layer, points, sums);
        seconds[i] = clock_seconds() - start;
    }
    qsort(seconds, REPEATS, sizeof *seconds, compare_doubles);
    return seconds[REPEATS / 2];
}

static void measure_noise(void) {
    static float coordinates[3 * POINTS];
    Random random = random_stream(1, "points");
    for (size_t i = 0; i < COUNT_OF(coordinates); i++) {
        coordinates[i] = random_between(&random, -500, 500);
    }
    NoisePoints points = {coordinates, coordinates + POINTS, coordinates + 2 * (size_t)POINTS, POINTS};
    double scalar = median_seconds(noise_add_scalar, points);
    double simd = median_seconds(noise_add, points);
    printf("noise of 6 octaves: scalar %.1f ns a point, SIMD %.1f ns, %.1f times as fast\n",
           scalar / POINTS * 1e9, simd / POINTS * 1e9, scalar / simd);
}

static void count_model(void *context, const Asset *model) {
    (void)model;
    ++*(size_t *)context;
}

static void measure_chunks(int threads) {
    Arena arena = {0};
    PinnedReader reader;
    json_t *source = json_loads(planet, 0, NULL);
    const Terrain *terrain = shape_read(pinned_reader_start(&reader, NULL, &arena, NULL), source)->terrain;
    pinned_reader_finish(&reader);
    json_decref(source);

    Bounds boxes[400];
    Random random = random_stream(1, "places");
    for (size_t i = 0; i < COUNT_OF(boxes); i++) {
        Vec3 place = quat_rotate(random_rotation(&random), vec3_make(0, 0, 500));
        boxes[i] = bounds_grow((Bounds){place, place}, 3);
    }
    TaskPool *pool = task_pool_create(threads);
    double start = clock_seconds();
    terrain_prepare(terrain, boxes, COUNT_OF(boxes), pool);
    double rate = (double)terrain->solid_chunks->chunks.count / (clock_seconds() - start);
    printf("collision chunks of 8 cells a side, %d thread(s): %.0f a second\n", threads, rate);
    task_pool_destroy(pool);

    if (threads == 1) {
        size_t models = 0;
        start = clock_seconds();
        terrain_visit_models(terrain, vec3_make(0, 0, 505), count_model, &models);
        rate = (double)terrain->drawn_chunks->chunks.count / (clock_seconds() - start);
        printf("drawn chunks of 16 cells a side: %.0f a second; a view from the ground needs %zu, of which "
               "%zu have a surface\n",
               rate, terrain->drawn_chunks->chunks.count, models);
    }
    arena_free(&arena);
}

int main(void) {
    measure_noise();
    measure_chunks(1);
    measure_chunks(2);
    return 0;
}
