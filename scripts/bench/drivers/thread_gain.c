// Steps a scene on one thread and on two, in turns of a few ticks, so that both meet the same machine.
//
//     thread_gain SCENE TICKS
//
// For each turn it prints the seconds on one thread, the seconds on two, and what the two CPUs were
// meanwhile. On a virtual machine that can change at any moment:
//
//     near      two cores of equal speed, which share a cache
//     far       two cores of equal speed, which pass a cache line slowly
//     unequal   anything else, such as the two hardware threads of one core, or a core in other use
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/task_pool.h"
#include "files/scene_file.h"
#include "sim/assets/library.h"
#include "sim/world/world.h"

enum {
    TIMED_TICKS = 8,
    WARMING_TICKS = 2, // the other world has just had the caches
    PASSES = 200,
    GIVEN_UP = -1,
};

// The second thread may never get a core.
#define LONGEST_RALLY_SECONDS 0.05
// Cores that share a cache pass a line in about 50 ns, and others take over 200.
#define NEAR_SECONDS 130e-9
// A core whose other hardware thread is in use takes about half as long again.
#define MOST_SPEED_DIFFERENCE 0.15

typedef enum Cpus {
    CPUS_NEAR,
    CPUS_FAR,
    CPUS_UNEQUAL,
} Cpus;

typedef struct Rally {
    _Alignas(64) atomic_int passes;
    _Alignas(64) double deadline;
    double seconds_a_pass;
    double work_seconds[2]; // on each side, at once
} Rally;

static Error error;

static void require(bool succeeded) {
    if (!succeeded) {
        fprintf(stderr, "thread_gain: %s\n", error.message);
        exit(1);
    }
}

static bool wait_for_pass(Rally *rally, int pass) {
    for (unsigned spins = 1; rally->passes != pass; spins++) {
        if (rally->passes == GIVEN_UP || (spins % 4096 == 0 && clock_seconds() > rally->deadline)) {
            rally->passes = GIVEN_UP;
            return false;
        }
    }
    return true;
}

// Work that keeps a core's units busy and needs no memory. The quickest of several goes.
static double time_plain_work(void) {
    static const char bytes[8192];
    double least = INFINITY;
    for (int go = 0; go < 8; go++) {
        double start = clock_seconds();
        volatile Hash hash = 0;
        for (int i = 0; i < 200; i++) {
            hash = hash_bytes(hash, bytes, sizeof bytes);
        }
        least = fmin(least, clock_seconds() - start);
    }
    return least;
}

// The clock starts at the third pass, when both threads are known to be running.
static void play_rally(void *context, size_t side, int worker) {
    (void)worker;
    Rally *rally = context;
    double start = 0;
    for (int pass = (int)side; pass <= PASSES + 2 && wait_for_pass(rally, pass); pass += 2) {
        if (pass == 2) {
            start = clock_seconds();
        } else if (pass == PASSES + 2) {
            rally->seconds_a_pass = (clock_seconds() - start) / PASSES;
        }
        rally->passes = pass + 1;
    }
    time_plain_work(); // the other side is then at work too
    rally->work_seconds[side] = time_plain_work();
    time_plain_work();
}

static Cpus examine_cpus(TaskPool *pool) {
    double alone = time_plain_work();
    Rally rally = {.deadline = clock_seconds() + LONGEST_RALLY_SECONDS};
    task_pool_for(pool, 2, play_rally, &rally);
    for (int side = 0; side < 2; side++) {
        if (rally.seconds_a_pass == 0 || fabs(rally.work_seconds[side] / alone - 1) > MOST_SPEED_DIFFERENCE) {
            return CPUS_UNEQUAL;
        }
    }
    return rally.seconds_a_pass < NEAR_SECONDS ? CPUS_NEAR : CPUS_FAR;
}

static double time_ticks(World *world, int ticks) {
    double start = clock_seconds();
    for (int tick = 0; tick < ticks; tick++) {
        require(world_step(world, &error));
    }
    return clock_seconds() - start;
}

int main(int count, char **arguments) {
    require(count == 3 || error_set(&error, ERROR_INVALID, "expected SCENE TICKS"));
    AssetLibrary *library = asset_library_create(&default_limits);
    const Scene *scene = scene_load_file(&(SceneLoad){.library = library}, arguments[1], &error);
    require(scene);
    TaskPool *pool = task_pool_create(2);
    World *alone = world_create(scene, NULL);
    World *shared = world_create(scene, pool);
    const char *const names[] = {"near", "far", "unequal"};
    for (Cpus before = examine_cpus(pool); world_tick(alone) < strtol(arguments[2], NULL, 10);) {
        time_ticks(alone, WARMING_TICKS);
        double on_one = time_ticks(alone, TIMED_TICKS);
        time_ticks(shared, WARMING_TICKS);
        double on_two = time_ticks(shared, TIMED_TICKS);
        Cpus after = examine_cpus(pool);
        printf("%g %g %s\n", on_one, on_two, names[after == before ? after : CPUS_UNEQUAL]);
        before = after;
        require(world_hash(alone) == world_hash(shared) ||
                error_set(&error, ERROR_INVALID, "the hashes differ"));
    }
    world_destroy(alone);
    world_destroy(shared);
    task_pool_destroy(pool);
    scene_release(scene);
    asset_library_destroy(library);
    return 0;
}
