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
    bool is_taken = sem_clockwait(semaphore, CLOCK_MONOTONIC, &until) == 0;
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
    // It does not know sem_clockwait, and would miss that this follows the post.
    extern void __tsan_acquire(void *address);
    if (is_taken) {
        __tsan_acquire(semaphore);
    }
#endif
#endif
    return is_taken;
}
