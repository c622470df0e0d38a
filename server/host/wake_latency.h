// Helps a thread that wakes on a schedule to get a CPU at once, with no privilege and no larger share.
#pragma once

// Asks Linux 6.12 and later for short time slices, which let the calling thread go ahead of busy ones when it
// wakes. Earlier kernels accept the request and ignore it.
void thread_ask_to_wake_promptly(void);
