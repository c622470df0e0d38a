#include "base/clock.h"

#include <time.h>

static int64_t nanoseconds_of(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t clock_nanoseconds(void) {
    return nanoseconds_of(CLOCK_MONOTONIC);
}

double clock_seconds(void) {
    return (double)clock_nanoseconds() / 1e9;
}

double clock_unix_seconds(void) {
    return (double)nanoseconds_of(CLOCK_REALTIME) / 1e9;
}
