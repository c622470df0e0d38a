#pragma once

#include <semaphore.h>

// Waits on, whatever signals arrive.
static inline void semaphore_wait(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) {
    }
}
