#include "http/linger.h"

#include "base/memory.h"

// A longer yield went to something other than the client.
#define BRIEF_YIELD_SECONDS 500e-6
// A longer one means that the process was stopped, which says nothing of what is to come.
#define LONGEST_TURN_SECONDS 0.05
// The most of the time that such turns may take.
#define SHARE_LOST 0.05
// What they may take at a stretch, so that a commit of the recorder's pauses nothing.
#define FORGIVEN_SECONDS 0.01

void linger_expect_client(Linger *linger, double now) {
    linger->expected_by = now + LINGER_SECONDS;
}

bool linger_is_due(const Linger *linger, double now) {
    return now < linger->expected_by && now >= linger->paused_until;
}

void linger_note_yield(Linger *linger, double start, double end) {
    double lost = MIN(end - start, LONGEST_TURN_SECONDS);
    if (lost > BRIEF_YIELD_SECONDS) {
        double earliest = start - FORGIVEN_SECONDS / SHARE_LOST;
        linger->paused_until = MAX(linger->paused_until, earliest) + lost / SHARE_LOST;
    }
}
