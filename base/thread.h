// The one way to start a thread. Each has a name, which `top -H` and crash reports show, and can report the
// overflow of its own stack. It has the default numeric mode, and leaves signals to the program's threads.
#pragma once

#include <pthread.h>
#include <stddef.h>

typedef void *ThreadFunction(void *context);

// `name` has at most 15 bytes, and must outlive the thread. Both return 0 or an errno value.
int thread_start(pthread_t *thread, const char *name, ThreadFunction *function, void *context);
// For a thread that nobody joins.
int thread_start_detached(size_t stack_bytes, const char *name, ThreadFunction *function, void *context);
