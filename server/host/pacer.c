#include "server/host/pacer.h"

#include "base/memory.h"

static const double CATCH_UP_NANOSECONDS = 0.25e9;

enum {
    LEAST_CATCH_UP_TICKS = 4
};

Pacer pacer_start(double rate, double speed, int64_t now) {
    return (Pacer){.period = speed > 0 ? 1e9 / (rate * speed) : 0, .origin = now};
}

// Counting from an origin, rather than adding periods, keeps rounding from building up.
int64_t pacer_due(const Pacer *pacer) {
    return pacer->origin + (int64_t)((double)(pacer->ticks + 1) * pacer->period);
}

// How many ticks it may be behind: a quarter of a second's worth, and at least four.
static int64_t pacer_catch_up_limit(const Pacer *pacer) {
    return MAX(LEAST_CATCH_UP_TICKS, (int64_t)(CATCH_UP_NANOSECONDS / pacer->period));
}

int64_t pacer_take(Pacer *pacer, int64_t now) {
    if (pacer->period == 0) {
        return 0;
    }
    int64_t behind = (int64_t)((double)(now - pacer_due(pacer)) / pacer->period);
    int64_t lost = MAX(0, behind - pacer_catch_up_limit(pacer));
    pacer->ticks += 1 + lost;
    return lost;
}
