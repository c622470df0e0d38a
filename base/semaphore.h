#pragma once

#include <semaphore.h>
#include <stdbool.h>
#include <time.h>

// Waits on, whatever signals arrive.
static inline void semaphore_wait(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) {
    }
}

// Gives up after a millisecond, for a waiter that has other things to see to.
static inline bool semaphore_wait_briefly(sem_t *semaphore) {
    const long second = 1000000000, patience = second / 1000;
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += (until.tv_nsec + patience) / second;
    until.tv_nsec = (until.tv_nsec + patience) % second;
    return sem_clockwait(semaphore, CLOCK_MONOTONIC, &until) == 0;
}
