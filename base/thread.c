#include "base/thread.h"

#include <errno.h>
#include <signal.h>

#include "base/crash.h"
#include "base/memory.h"
#include "base/memory_reserve.h"
#include "base/numeric_mode.h"

enum {
    // A function with a few paths on its stack could step over the usual single page.
    GUARD_BYTES = 128 * 1024
};

typedef struct Launch {
    const char *name;
    ThreadFunction *function;
    void *context;
} Launch;

static void *run_thread(void *argument) {
    Launch launch = *(Launch *)argument;
    free(argument);
    pthread_setname_np(pthread_self(), launch.name);
    numeric_mode_pin();
    crash_enter_thread();
    void *result = launch.function(launch.context);
    crash_leave_thread();
    return result;
}

// A fault must reach the thread that caused it. Of the rest, SIGPIPE and SIGXFSZ then come back as errors.
static void block_signals(pthread_attr_t *attributes) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        sigdelset(&blocked, faults[i]);
    }
    pthread_attr_setsigmask_np(attributes, &blocked);
}

// Destroys the attributes.
static int start(pthread_t *thread, pthread_attr_t *attributes, Launch launch) {
    pthread_attr_setguardsize(attributes, GUARD_BYTES);
    block_signals(attributes);
    Launch *copy = memory_copy(&launch, sizeof launch);
    int failure;
    do {
        failure = pthread_create(thread, attributes, run_thread, copy);
    } while (failure == EAGAIN && memory_make_room_for_stack());
    pthread_attr_destroy(attributes);
    if (failure) {
        free(copy);
    }
    return failure;
}

int thread_start(pthread_t *thread, const char *name, ThreadFunction *function, void *context) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    return start(thread, &attributes, (Launch){name, function, context});
}

int thread_start_detached(size_t stack_bytes, const char *name, ThreadFunction *function, void *context) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_t thread;
    return start(&thread, &attributes, (Launch){name, function, context});
}
