#include "base/forking.h"

#include "base/memory.h"

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(pthread_mutex_t *) locks;
static unsigned generation;

static void take_locks(void) {
    pthread_mutex_lock(&list_lock);
    for (size_t i = 0; i < locks.count; i++) {
        pthread_mutex_lock(locks.items[i]);
    }
}

static void release_locks(void) {
    for (size_t i = 0; i < locks.count; i++) {
        pthread_mutex_unlock(locks.items[i]);
    }
    pthread_mutex_unlock(&list_lock);
}

static void begin_child(void) {
    generation++;
    release_locks();
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(take_locks, release_locks, begin_child);
}

unsigned fork_generation(void) {
    return generation;
}

void fork_add_lock(pthread_mutex_t *lock) {
    pthread_mutex_lock(&list_lock);
    ARRAY_PUSH(&locks, lock);
    pthread_mutex_unlock(&list_lock);
}

void fork_remove_lock(pthread_mutex_t *lock) {
    pthread_mutex_lock(&list_lock);
    for (size_t i = locks.count; i-- > 0;) {
        if (locks.items[i] == lock) {
            locks.items[i] = locks.items[--locks.count];
            break;
        }
    }
    pthread_mutex_unlock(&list_lock);
}
