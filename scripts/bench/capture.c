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
};

typedef struct Moment {
    float positions[BODIES][3], rotations[BODIES][4], velocities[BODIES][3], spins[BODIES][3];
} Moment;

static OrreryError error;
static uint32_t ids[BODIES];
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
static void move(Moment *moment, int tick) {
    for (int i = 0; i < BODIES; i++) {
        float phase = (float)i + (float)tick * (0.01F + 1e-5F * (float)i);
        for (int axis = 0; axis < 3; axis++) {
            moment->positions[i][axis] = 10 * sinf(phase + (float)axis);
            moment->velocities[i][axis] = 6 * cosf(phase + (float)axis);
            moment->spins[i][axis] = moment->velocities[i][axis] / 3;
            moment->rotations[i][axis] = sinf(phase) * (float)(axis + 1) / sqrtf(14);
        }
        moment->rotations[i][3] = cosf(phase);
    }
}

static void find_contacts(const Moment *moment, int tick, size_t count) {
    for (int i = 0; i < (int)count; i++) {
        const float *place = moment->positions[i / 3];
        contacts[i] = (OrreryCapturedContact){.a = ids[i / 3],
                                              .b = ids[(i / 3 + 1 + (tick + i / 3) / 100 % 7) % BODIES],
                                              .point = {place[0] + (float)(i % 3), place[1], place[2]},
                                              .normal = {0, 0, 1},
                                              .impulse = fabsf(place[0])};
    }
}

static OrreryCapture *open_capture(const char *path) {
    OrreryCaptureOptions options = {sizeof options, .overwrite = true};
    const char *crate = "{\"shape\": {\"type\": \"box\", \"size\": [1, 1, 1]}, \"mass\": 1}";
    OrreryCapture *capture = orrery_capture_open(path, &options, &error);
    require(capture);
    for (int i = 0; i < BODIES; i++) {
        ids[i] = orrery_capture_add_body(capture, crate, &error);
    }
    require(orrery_capture_add_tick(capture, &error) && orrery_capture_flush(capture, &error));
    return capture;
}

typedef struct Load {
    const char *name;
    bool has_velocities;
    size_t contact_count;
    unsigned pause_microseconds; // for what a game does between ticks
} Load;

static void add_tick(OrreryCapture *capture, const Load *load, const Moment *moment) {
    OrreryMotions motions = {sizeof motions, BODIES, ids, moment->positions[0], moment->rotations[0]};
    motions.velocities = load->has_velocities ? moment->velocities[0] : NULL;
    motions.angular_velocities = load->has_velocities ? moment->spins[0] : NULL;
    require(orrery_capture_set_bodies(capture, &motions, &error) &&
            (load->contact_count == 0 ||
             orrery_capture_add_contacts(capture, contacts, load->contact_count, &error)) &&
            orrery_capture_add_tick(capture, &error));
}

static void measure(const Load *load, const Moment *moments, int ticks, const char *path) {
    OrreryCapture *capture = open_capture(path);
    double *walls = calloc((size_t)ticks, sizeof(double)), own = 0, wall = 0;
    double others = milliseconds(CLOCK_THREAD_CPUTIME_ID) - milliseconds(CLOCK_PROCESS_CPUTIME_ID);
    for (int tick = 0; tick < ticks; tick++) {
        // An engine has just worked on the numbers that it hands over.
        Moment moment = moments[tick];
        find_contacts(&moment, tick, load->contact_count);
        own -= milliseconds(CLOCK_THREAD_CPUTIME_ID);
        walls[tick] = -milliseconds(CLOCK_MONOTONIC);
        add_tick(capture, load, &moment);
        walls[tick] += milliseconds(CLOCK_MONOTONIC);
        own += milliseconds(CLOCK_THREAD_CPUTIME_ID);
        wall += walls[tick];
        if (load->pause_microseconds > 0) {
            usleep(load->pause_microseconds);
        }
    }
    require(orrery_capture_close(capture, &error));
    others += milliseconds(CLOCK_PROCESS_CPUTIME_ID) - milliseconds(CLOCK_THREAD_CPUTIME_ID);
    struct stat facts;
    require(stat(path, &facts) == 0);
    qsort(walls, (size_t)ticks, sizeof(double), compare_doubles);
    printf("  %-28s %8.3f %8.3f %12.3f %12.3f %6.0f\n", load->name, walls[ticks / 2], wall / ticks,
           own / ticks, others / ticks, (double)facts.st_size / ticks / 1000);
    free(walls);
}

int main(void) {
    static const Load loads[] = {
        {"poses and velocities", true, 0, 4000},
        {"poses alone", false, 0, 4000},
        {"with no pause between ticks", true, 0, 0},
        {"with 3,000 contacts too", true, CONTACTS, 4000},
    };
    const char *quick = getenv("ORRERY_BENCH_QUICK");
    int ticks = quick && *quick ? 10 : 1000;
    Moment *moments = calloc((size_t)ticks, sizeof(Moment));
    for (int tick = 0; tick < ticks; tick++) {
        move(&moments[tick], tick);
    }
    char path[64];
    snprintf(path, sizeof path, "/var/tmp/orrery-bench-%d.orrery", (int)getpid());
    printf("  %-28s %8s %8s %12s %12s %6s\n", "ms a tick", "median", "mean", "caller's CPU", "writer's CPU",
           "kB");
    for (size_t i = 0; i < sizeof loads / sizeof loads[0]; i++) {
        measure(&loads[i], moments, ticks, path);
    }
    printf("  Without contacts, the ceiling for the caller's CPU is 0.2 ms a tick.\n");
    unlink(path);
    free(moments);
    return 0;
}
