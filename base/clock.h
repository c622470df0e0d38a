// Time for pacing and measuring. The simulation core never uses it.
#pragma once

#include <stdint.h>

// Monotonic, from an arbitrary start (CLOCK_MONOTONIC).
int64_t clock_nanoseconds(void);
double clock_seconds(void);
// Seconds since 1970.
double clock_unix_seconds(void);
