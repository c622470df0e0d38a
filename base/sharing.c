#include "base/sharing.h"

#include "base/clock.h"
#include "base/memory.h"

enum {
    // Each way is judged by the quickest of so many rounds. The first finds the caches cold.
    TRIAL_ROUNDS = 3,
    LEAST_HELD_ROUNDS = 16,
    MOST_HELD_ROUNDS = 2000,
    // Trials lose about one part in so many of the time. Sharing is mostly the better way, so it is left for
    // a trial more seldom than it is tried.
    PARTS_WHILE_ALONE = 40,
    PARTS_WHILE_SHARED = 160,
};

int64_t sharing_clock(void) {
    return clock_nanoseconds();
}

bool sharing_begin(Sharing *sharing) {
    sharing->began = clock_nanoseconds();
    return !sharing->is_alone;
}

void sharing_end(Sharing *sharing) {
    sharing_count(sharing, clock_nanoseconds() - sharing->began);
}

static void judge_trial(Sharing *sharing) {
    int64_t better = MAX(MIN(sharing->least, sharing->least_before_trial), 1);
    int64_t loss = MAX(sharing->least, sharing->least_before_trial) - better;
    bool is_trial_better = sharing->least < sharing->least_before_trial;
    sharing->is_alone = is_trial_better == sharing->is_alone;
    // A change is tried again soon, since noise may have caused it.
    int64_t parts = sharing->is_alone ? PARTS_WHILE_ALONE : PARTS_WHILE_SHARED;
    int64_t held = is_trial_better ? 0 : loss * TRIAL_ROUNDS * parts / better;
    sharing->rounds_to_hold = (int)MIN(held, MOST_HELD_ROUNDS);
}

void sharing_count(Sharing *sharing, int64_t nanoseconds) {
    int length = sharing->is_trial ? TRIAL_ROUNDS : MAX(sharing->rounds_to_hold, LEAST_HELD_ROUNDS);
    bool is_first_judged = sharing->rounds == length - TRIAL_ROUNDS;
    sharing->least = is_first_judged ? nanoseconds : MIN(sharing->least, nanoseconds);
    if (++sharing->rounds < length) {
        return;
    }
    if (sharing->is_trial) {
        judge_trial(sharing);
    } else {
        sharing->least_before_trial = sharing->least;
        sharing->is_alone = !sharing->is_alone;
    }
    sharing->is_trial = !sharing->is_trial;
    sharing->rounds = 0;
}
