// Decides when each tick is due. The step size never changes: a world that falls behind runs ticks back to
// back, up to a bound, and gives up the rest of the lost time.
#pragma once

#include <stdint.h>

typedef struct Pacer {
    double period;  // nanoseconds of wall time a tick; 0 is as fast as it can
    int64_t origin; // when counting began
    int64_t ticks;  // taken since then
} Pacer;

// Times are in nanoseconds. The first tick is due one period after `now`.
Pacer pacer_start(double rate, double speed, int64_t now);
int64_t pacer_due(const Pacer *pacer);
// Takes the tick that is due. Returns how many ticks' time it gave up; more than 0 is an overrun.
int64_t pacer_take(Pacer *pacer, int64_t now);
