// Orrery inside a program: a task keeps five balls in the air, and the inspector shows a page about them.
//
//     cc juggler.c -o juggler $(pkg-config --cflags --libs orrery) && ./juggler
//     orrery verify juggler.orrery
#include <orrery.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    BALLS = 5,
    TASK_TICKS = 4
};

static const char *const names[BALLS] = {"red", "amber", "green", "blue", "violet"};
static const unsigned colors[BALLS] = {0xE5484D, 0xFFB224, 0x46A758, 0x3E63DD, 0x8E4EC6};
static atomic_int kicks[BALLS]; // the task writes these and the page reads them, on different threads

static bool add_balls(OrreryWorld *world, OrreryError *error) {
    bool ok = true;
    for (int i = 0; ok && i < BALLS; i++) {
        ok = orrery_world_applyf(
            world, error,
            "{\"op\": \"spawn\", \"body\": {\"name\": %s, \"color\": \"#%06x\", \"mass\": 1,"
            " \"shape\": {\"type\": \"sphere\", \"radius\": 0.2}, \"position\": [%d, 0, %g]}}",
            names[i], colors[i], i - 2, 1.5 + 0.4 * i);
    }
    return ok;
}

static bool juggle(OrreryWorld *world, void *context) {
    (void)context;
    OrreryState *state = orrery_world_state(world, ORRERY_NOW, NULL);
    const float *positions = orrery_state_values(state, ORRERY_BODY_POSITIONS, NULL);
    const float *velocities = orrery_state_values(state, ORRERY_BODY_VELOCITIES, NULL);
    for (int i = 0; i < BALLS; i++) {
        const OrreryItem *ball = orrery_state_find(state, ORRERY_BODIES, names[i]);
        if (!ball) {
            continue; // somebody has removed it in the inspector
        }
        const float *at = &positions[3 * (size_t)ball->index];
        if (at[2] < 1 && velocities[3 * ball->index + 2] <= 0) {
            orrery_world_set_velocity(world, ball->name, (float[]){0, 0, 4 + 0.5F * (float)i}, NULL, NULL);
            kicks[i]++;
        }
        orrery_world_draw_line(world, at, (float[]){at[0], at[1], 0}, colors[i], TASK_TICKS, NULL);
        orrery_world_watch(world, ball->name, at[2], NULL);
    }
    orrery_state_free(state);
    return true;
}

static void write_kicks(OrreryPage *page, void *context) {
    (void)context;
    orrery_page_html(page, "<table><thead><tr><th>Ball</th><th>Kicks</th></tr></thead>");
    for (int i = 0; i < BALLS; i++) {
        orrery_page_html(page, "<tr><td>%s</td><td>%d</td></tr>", names[i], kicks[i]);
    }
    orrery_page_html(page, "</table>");
}

int main(void) {
    const char *scene = "{\"bodies\": [{\"name\": \"ground\", \"shape\": {\"type\": \"plane\"}}], \"views\":"
                        " [{\"name\": \"front\", \"eye\": [1, -7, 2.5], \"target\": [0, 0, 1.4]}]}";
    OrreryError error;
    OrreryWorldOptions options = {.size = sizeof options, .record = "juggler.orrery", .overwrite = true};
    OrreryWorld *world = orrery_world_from_json(scene, &options, &error);
    bool ok = world && add_balls(world, &error) &&
              orrery_world_add_task(world, "juggle", TASK_TICKS, juggle, NULL, &error) &&
              orrery_world_add_page(world, "/kicks", "Kicks", write_kicks, NULL, &error) &&
              orrery_world_resume(world, 1, &error);
    const char *url = ok ? orrery_world_serve(world, NULL, &error) : NULL;
    if (url) {
        printf("Watch at %s and press Enter to stop.\n", url);
        fflush(stdout);
        getchar();
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    orrery_world_close(world);
    return url ? 0 : 1;
}
