// What lets a child of fork() go on without exec. Only the thread that forked lives on there, so the child
// must not inherit a lock that another held, nor wait for a thread that it does not have.
#pragma once

#include <pthread.h>

// Differs between a process and each of its ancestors. Keep it with what has threads, to tell if they exist.
unsigned fork_generation(void);

// Every fork() waits for this lock and holds it. Whoever holds it must take no other such lock.
void fork_add_lock(pthread_mutex_t *lock);
void fork_remove_lock(pthread_mutex_t *lock);

// Defines such a lock for a whole file.
#define FORK_SAFE_MUTEX(name)                                                                                \
    static pthread_mutex_t name = PTHREAD_MUTEX_INITIALIZER;                                                 \
    __attribute__((constructor)) static void add_##name(void) {                                              \
        fork_add_lock(&(name));                                                                              \
    }

// Defines a lock that only makes threads take turns, and guards no data. A child gets it unlocked, and no
// fork() waits for it, so whoever holds it may take the locks above.
#define FORK_RENEWED_MUTEX(name)                                                                             \
    static pthread_mutex_t name = PTHREAD_MUTEX_INITIALIZER;                                                 \
    static void renew_##name(void) {                                                                         \
        pthread_mutex_init(&(name), NULL);                                                                   \
    }                                                                                                        \
    __attribute__((constructor)) static void watch_forks_for_##name(void) {                                  \
        pthread_atfork(NULL, NULL, renew_##name);                                                            \
    }
