#include "server/host/wake_latency.h"

#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SLICE_NANOSECONDS = 400 * 1000,
    ORDINARY_POLICY = 0
};

// As in sched_setattr(2), for which glibc before 2.41 declares nothing.
typedef struct SchedulingAttributes {
    uint32_t size, policy;
    uint64_t flags;
    int32_t niceness;
    uint32_t priority;
    uint64_t runtime, deadline, period;
} SchedulingAttributes;

void thread_ask_to_wake_promptly(void) {
    SchedulingAttributes attributes = {0};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) == 0 &&
        attributes.policy == ORDINARY_POLICY) {
        attributes.runtime = SLICE_NANOSECONDS;
        syscall(SYS_sched_setattr, 0, &attributes, 0);
    }
}
