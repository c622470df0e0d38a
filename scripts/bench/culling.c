// What culling and cached shadow maps save: each scene is drawn as usual and with `draw_everything`, in turn.
// With an argument, only the rows whose names match that pattern are measured.
#include <stdio.h>
#include <time.h>

#include "render_offscreen/camera/view_camera.h"
#include "render_offscreen/renderer.h"
#include "sim/assets/library.h"
#include "sim/formats/scene_json.h"
#include "sim/math/random.h"
#include "sim/world/world.h"

#define BOX "{\"type\": \"box\", \"size\": [0.8, 0.8, 0.8]}"
#define SPHERE "{\"type\": \"sphere\", \"radius\": 0.4}"

enum {
    LAYERS = 10,
    MAX_FRAMES = 41
};

typedef struct Row {
    const char *name, *shape;
    int side;         // of the grid, in bodies
    int one_moves_in; // the others are static
    bool shadows;
} Row;

static const Row rows[] = {
    {"1,000 boxes", BOX, 10, 1, false},
    {"1,000 boxes, shadows", BOX, 10, 1, true},
    {"1,000 boxes, 10 moving, shadows", BOX, 10, 100, true},
    {"1,000 spheres", SPHERE, 10, 1, false},
    {"1,000 spheres, shadows", SPHERE, 10, 1, true},
    {"100,000 boxes", BOX, 100, 1, false},
    {"100,000 boxes, shadows", BOX, 100, 1, true},
};

static void require(bool ok, const Error *error) {
    if (!ok) {
        fprintf(stderr, "%s\n", error->message);
        exit(1);
    }
}

static const Scene *make_grid(const Row *row, AssetLibrary *library) {
    Random random = random_stream(1, "grid");
    double reach = row->side / 10.0;
    double middle = (row->side - 1) / 2.0;
    Buffer text = {0};
    buffer_printf(&text,
                  "{\"substeps\": 1, \"views\": [{\"eye\": [%g, %g, %g], \"target\": [0, 0, 5]}],"
                  "\"bodies\": [{\"shape\": {\"type\": \"plane\"}}",
                  14 * reach, -18 * reach, 5 + 9 * reach);
    for (int i = 0; i < row->side * row->side * LAYERS; i++) {
        int place[3] = {i % row->side, i / row->side % row->side, i / row->side / row->side};
        buffer_printf(&text, ",{\"shape\": %s, \"position\": [%g, %g, %g], \"color\": \"#%06x\"", row->shape,
                      1.2 * (place[0] - middle), 1.2 * (place[1] - middle), 0.6 + 1.2 * place[2],
                      0x303030 | random_below(&random, 1 << 24));
        if (i % row->one_moves_in == 0) {
            buffer_printf(&text, ", \"motion\": \"kinematic\", \"velocity\": [%g, 0.02, 0.02]",
                          random_between(&random, -0.05f, 0.05f));
        }
        buffer_append_char(&text, '}');
    }
    buffer_append_text(&text, "]}");
    Error error;
    const Scene *scene = scene_from_source(text.data, text.size, library, &error);
    require(scene, &error);
    buffer_free(&text);
    return scene;
}

static double cpu_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(Renderer *renderer, const Row *row, AssetLibrary *library, int frames) {
    Error error;
    const Scene *scene = make_grid(row, library);
    World *world = world_create(scene, NULL);
    double times[2][MAX_FRAMES] = {0};
    RenderStats stats = {0};
    for (int everything = 1; everything >= 0; everything--) {
        for (int frame = 0; frame < frames; frame++) {
            require(world_step(world, &error), &error);
            RenderRequest request = {world_snapshot(world, 0), .outputs = RENDER_COLOR,
                                     .shadows = row->shadows, .draw_everything = everything};
            require(view_camera(request.snapshot, NULL, NULL, &request.camera, &error), &error);
            RenderResult result;
            double start = cpu_milliseconds();
            require(renderer_draw(renderer, &request, &result, &error), &error);
            times[everything][frame] = cpu_milliseconds() - start;
            stats = result.stats;
            render_result_free(&result);
            snapshot_release(request.snapshot);
        }
        qsort(times[everything], (size_t)frames, sizeof(double), compare_times);
    }
    double usual = times[0][frames / 2];
    printf("%-32s %8.2f %10.2f %6.2fx %7zu %8zu\n", row->name, usual, times[1][frames / 2],
           times[1][frames / 2] / usual, stats.models_drawn, stats.shadow_casters_drawn);
    world_destroy(world);
    scene_release(scene);
}

int main(int count, char **arguments) {
    Error error;
    Renderer *renderer = renderer_create(GL_BACKEND_AUTO, &error);
    require(renderer, &error);
    AssetLibrary *library = asset_library_create(&default_limits);
    const char *quick = getenv("ORRERY_BENCH_QUICK");
    bool is_quick = quick && *quick;
    printf("%-32s %8s %10s %7s %7s %8s\n", "640x480, median CPU ms a frame", "usual", "everything", "gain",
           "drawn", "casters");
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++) {
        bool is_large = row->side > 10;
        if (text_matches(row->name, count > 1 ? arguments[1] : "*") && !(is_quick && is_large)) {
            measure(renderer, row, library, is_quick || is_large ? 7 : MAX_FRAMES);
        }
    }
    renderer_destroy(renderer);
    asset_library_destroy(library);
    return 0;
}
