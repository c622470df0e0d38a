// Decides whether a job that recurs is worth sharing among threads, by trying the other way now and then.
// Where cores share no cache, or other programs keep them busy, a job of many short loops is quicker on one
// thread.
//
// The answer depends on the clock, so it may only choose between ways that give the same result.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// All zero to begin with, which shares the job.
typedef struct Sharing {
    bool is_alone, is_trial;
    int rounds, rounds_to_hold;               // made in this way; and to be made before the next trial
    int64_t began, least, least_before_trial; // in nanoseconds
} Sharing;

// Returns whether to share this round.
bool sharing_begin(Sharing *sharing);
void sharing_end(Sharing *sharing);
// In place of sharing_end, for a round that was timed by other means.
void sharing_count(Sharing *sharing, int64_t nanoseconds);

// In nanoseconds, for other choices of the same kind, such as which thread does how much.
int64_t sharing_clock(void);
