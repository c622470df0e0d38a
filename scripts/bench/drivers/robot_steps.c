// Steps a model under random controls, and prints the wall and CPU seconds of a step, with its hash.
//
//     robot_steps MODEL SHARES EPISODES ACTIONS STEPS
//
// Each episode starts afresh, and holds each of its actions for so many steps. SHARES is a file of floats
// from 0 to 1, which place the controls in their ranges.
#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "files/scene_file.h"
#include "sim/assets/library.h"
#include "sim/world/readings.h"
#include "sim/world/robot_commands.h"
#include "sim/world/world.h"

static Error error;

static void require(bool succeeded) {
    if (!succeeded) {
        fprintf(stderr, "robot_steps: %s\n", error.message);
        exit(1);
    }
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// Gives a list of floats for each action, in one array.
static float *read_actions(World *world, FILE *shares, size_t actions, size_t *width) {
    const Snapshot *snapshot = world_snapshot(world, 0);
    Readings readings = snapshot_readings(snapshot);
    *width = readings.actuators.count;
    size_t count = actions * *width;
    float *controls = memory_resize(NULL, count, sizeof *controls);
    require(fread(controls, sizeof *controls, count, shares) == count ||
            error_set(&error, ERROR_INVALID, "there are too few shares"));
    for (size_t i = 0; i < count; i++) {
        JointLimits range = readings.actuators.items[i % *width].actuator->physics.control_range;
        controls[i] = range.low + (range.high - range.low) * controls[i];
    }
    readings_free(&readings);
    snapshot_release(snapshot);
    return controls;
}

static void act(World *world, float *controls, size_t width, long steps) {
    ControlCommand control = {{&control_type}, .values = {controls, width}};
    require(world_apply(world, &(const Command *){&control.command}, 1, &error));
    for (long step = 0; step < steps; step++) {
        require(world_step(world, &error));
    }
}

int main(int count, char **arguments) {
    require(count == 6 || error_set(&error, ERROR_INVALID, "expected MODEL SHARES EPISODES ACTIONS STEPS"));
    AssetLibrary *library = asset_library_create(&default_limits);
    const Scene *scene = scene_load_file(&(SceneLoad){.library = library}, arguments[1], &error);
    require(scene);
    FILE *shares = fopen(arguments[2], "rb");
    require(shares || error_from_errno(&error, "cannot open the shares"));
    long episodes = strtol(arguments[3], NULL, 10);
    long actions = strtol(arguments[4], NULL, 10);
    long steps = strtol(arguments[5], NULL, 10);

    double wall = 0;
    double cpu = 0;
    for (long episode = 0; episode < episodes; episode++) {
        World *world = world_create(scene, NULL);
        size_t width = 0;
        float *controls = read_actions(world, shares, (size_t)actions, &width);
        wall -= clock_seconds();
        cpu -= cpu_seconds();
        for (long action = 0; action < actions; action++) {
            act(world, controls + action * width, width, steps);
        }
        cpu += cpu_seconds();
        wall += clock_seconds();
        free(controls);
        world_destroy(world);
    }
    double total = (double)(episodes * actions * steps);
    printf("%g %g\n", wall / total, cpu / total);
    fclose(shares);
    scene_release(scene);
    asset_library_destroy(library);
    return 0;
}
