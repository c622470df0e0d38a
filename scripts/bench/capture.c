// What capturing 1,000 moving bodies costs the program that does it, and the thread that writes the file.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "library/orrery.h"

enum {
    BODIES = 1000,
    CONTACTS = 3000,
    // A game does something else between ticks. Flat out, it would wait for the writer.
    PAUSE_MICROSECONDS = 4000,
};

static OrreryError error;
static uint32_t ids[BODIES];
static float positions[BODIES][3], rotations[BODIES][4], velocities[BODIES][3], spins[BODIES][3];
static OrreryCapturedContact contacts[CONTACTS];

static void require(bool succeeded) {
    if (!succeeded) {
        fprintf(stderr, "capture: %s\n", error.message);
        exit(1);
    }
}

static double milliseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Every number of every body changes, as in a pile that tumbles.
static void move(int tick) {
    for (int i = 0; i < BODIES; i++) {
        float phase = (float)i + (float)tick * (0.01F + 1e-5F * (float)i);
        for (int axis = 0; axis < 3; axis++) {
            positions[i][axis] = 10 * sinf(phase + (float)axis);
            velocities[i][axis] = 6 * cosf(phase + (float)axis);
            spins[i][axis] = velocities[i][axis] / 3;
            rotations[i][axis] = sinf(phase) * (float)(axis + 1) / sqrtf(14);
        }
        rotations[i][3] = cosf(phase);
    }
    for (int i = 0; i < CONTACTS; i++) {
        const float *place = positions[i / 3];
        contacts[i] = (OrreryCapturedContact){.a = ids[i / 3],
                                              .b = ids[(i / 3 + 1 + (tick + i / 3) / 100 % 7) % BODIES],
                                              .point = {place[0] + (float)(i % 3), place[1], place[2]},
                                              .normal = {0, 0, 1},
                                              .impulse = fabsf(place[0])};
    }
}

static void measure(const char *name, bool has_velocities, size_t contact_count, int ticks,
                    const char *path) {
    OrreryCapture *capture = orrery_capture_open(
        path, &(OrreryCaptureOptions){sizeof(OrreryCaptureOptions), .overwrite = true}, &error);
    for (int i = 0; i < BODIES; i++) {
        require(capture);
        ids[i] = orrery_capture_add_body(
            capture, "{\"shape\": {\"type\": \"box\", \"size\": [1, 1, 1]}, \"mass\": 1}", &error);
    }
    require(orrery_capture_add_tick(capture, &error) && orrery_capture_flush(capture, &error));
    OrreryMotions motions = {sizeof motions,
                             BODIES,
                             ids,
                             positions[0],
                             rotations[0],
                             has_velocities ? velocities[0] : NULL,
                             has_velocities ? spins[0] : NULL};
    double *walls = calloc((size_t)ticks, sizeof(double)), own = 0;
    double others = milliseconds(CLOCK_THREAD_CPUTIME_ID) - milliseconds(CLOCK_PROCESS_CPUTIME_ID);
    for (int tick = 0; tick < ticks; tick++) {
        move(tick);
        own -= milliseconds(CLOCK_THREAD_CPUTIME_ID);
        walls[tick] = -milliseconds(CLOCK_MONOTONIC);
        require(
            orrery_capture_set_bodies(capture, &motions, &error) &&
            (contact_count == 0 || orrery_capture_add_contacts(capture, contacts, contact_count, &error)) &&
            orrery_capture_add_tick(capture, &error));
        walls[tick] += milliseconds(CLOCK_MONOTONIC);
        own += milliseconds(CLOCK_THREAD_CPUTIME_ID);
        usleep(PAUSE_MICROSECONDS);
    }
    require(orrery_capture_close(capture, &error));
    others += milliseconds(CLOCK_PROCESS_CPUTIME_ID) - milliseconds(CLOCK_THREAD_CPUTIME_ID);
    struct stat facts;
    require(stat(path, &facts) == 0);
    qsort(walls, (size_t)ticks, sizeof(double), compare_doubles);
    printf("  %-32s %.3f ms a tick, %.3f ms of the caller's CPU, %.3f ms of the writer's, %.0f kB\n", name,
           walls[ticks / 2], own / ticks, others / ticks, (double)facts.st_size / ticks / 1000);
    free(walls);
}

int main(void) {
    const char *quick = getenv("ORRERY_BENCH_QUICK");
    int ticks = quick && *quick ? 10 : 600;
    char path[64];
    snprintf(path, sizeof path, "/var/tmp/orrery-bench-%d.orrery", (int)getpid());
    measure("poses and velocities", true, 0, ticks, path);
    measure("poses alone", false, 0, ticks, path);
    measure("with 3,000 contacts too", true, CONTACTS, ticks, path);
    printf("  The first two must cost their caller under 0.2 ms a tick.\n");
    unlink(path);
    return 0;
}
