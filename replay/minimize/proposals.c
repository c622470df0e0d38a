// Tries proposals on several threads, with the result that one thread would come to.
#include "replay/minimize/steps.h"

enum {
    // A smaller case may take a little longer to go wrong.
    SPARE_TICKS = 60,
    // After this many failures in a row, the proposals that are tried lie twice as far apart. So where all
    // are needed, the trials grow with the logarithm of their number.
    PATIENCE = 24,
};

static int64_t ticks_allowed(const Minimizer *minimizer, int64_t tick) {
    return MIN(minimizer->most_ticks, tick + tick / 4 + SPARE_TICKS);
}

// A condition that is true from the start no longer happens.
static bool judge(Minimizer *minimizer, const Trial *trial) {
    progress_report(minimizer->progress, "minimizing, trials", (int64_t)++minimizer->trials, 0);
    return trial->tick > 0 || (trial->tick == 0 && minimizer->tick == 0);
}

bool trial_goes_wrong(Minimizer *minimizer, Trial *trial, int64_t tick) {
    trial->most_ticks = ticks_allowed(minimizer, tick);
    course_prepare(&minimizer->course, NULL, trial, minimizer->cancel);
    course_try(&minimizer->course, trial, &minimizer->fault, minimizer->cancel);
    return judge(minimizer, trial);
}

void follow_trial(Minimizer *minimizer, const Trial *trial) {
    course_follow(&minimizer->course, trial);
    minimizer->tick = trial->tick;
}

// Where the proposals stand.
typedef struct Position {
    size_t next, failures;
} Position;

// The trials that would come next if each one failed.
typedef struct Lookahead {
    const Minimizer *minimizer;
    Trial *trials;
    size_t *proposals;
    size_t count;
} Lookahead;

static void run_trial(void *context, size_t index, int worker) {
    (void)worker;
    const Lookahead *ahead = context;
    const Minimizer *minimizer = ahead->minimizer;
    course_try(&minimizer->course, &ahead->trials[index], &minimizer->fault, minimizer->cancel);
}

static bool make_trial(Minimizer *minimizer, size_t index, Propose *propose, const void *context,
                       Trial *trial) {
    const Parts *best = &minimizer->parts;
    *trial = (Trial){*best, ticks_allowed(minimizer, minimizer->tick)};
    trial->parts.is_dropped = memory_copy(best->is_dropped, best->list.count * sizeof(bool));
    if (!propose(best, index, context, trial->parts.is_dropped)) {
        free(trial->parts.is_dropped);
        return false;
    }
    parts_drop_dependents(&trial->parts, best->is_dropped);
    course_prepare(&minimizer->course, best, trial, minimizer->cancel);
    return true;
}

static Position after_failure(const Minimizer *minimizer, Position position) {
    position.next += (size_t)1 << (minimizer->is_thorough ? 0 : position.failures / PATIENCE);
    position.failures++;
    return position;
}

// Takes the first that went wrong, and throws away the later ones, which were made of another case.
static bool settle(Minimizer *minimizer, Lookahead *ahead, Position *position) {
    bool is_smaller = false;
    for (size_t i = 0; i < ahead->count; i++) {
        Trial *trial = &ahead->trials[i];
        if (!is_smaller && judge(minimizer, trial)) {
            follow_trial(minimizer, trial);
            memcpy(minimizer->parts.is_dropped, trial->parts.is_dropped,
                   trial->parts.list.count * sizeof(bool));
            *position = (Position){ahead->proposals[i] + 1};
            is_smaller = true;
        } else if (!is_smaller) {
            *position = after_failure(minimizer, (Position){ahead->proposals[i], position->failures});
            minimizer->has_skipped |= position->next > ahead->proposals[i] + 1;
        }
        free(trial->parts.is_dropped);
        trial_free(trial);
    }
    return is_smaller;
}

bool try_proposals(Minimizer *minimizer, size_t count, Propose *propose, const void *context) {
    size_t width = (size_t)task_pool_threads(minimizer->pool);
    Lookahead ahead = {minimizer, NEW_ARRAY(Trial, width), NEW_ARRAY(size_t, width)};
    Position position = {0};
    bool is_smaller = false;
    do {
        ahead.count = 0;
        for (Position guess = position; guess.next < count && ahead.count < width;) {
            if (make_trial(minimizer, guess.next, propose, context, &ahead.trials[ahead.count])) {
                ahead.proposals[ahead.count++] = guess.next;
                guess = after_failure(minimizer, guess);
            } else {
                guess.next++;
            }
        }
        task_pool_for(minimizer->pool, ahead.count, run_trial, &ahead);
        is_smaller |= settle(minimizer, &ahead, &position);
    } while (ahead.count > 0 && !cancel_requested(minimizer->cancel));
    free(ahead.trials);
    free(ahead.proposals);
    return is_smaller;
}
