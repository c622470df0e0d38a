// When the event loop stays awake for a client in lock-step, to which falling asleep and waking would cost
// more than a step. Times are in seconds, and come from the caller.
//
// A thread that lingers yields its CPU, which the client may need. If a busy program takes it instead, the
// request waits out that program's whole turn, where a sleeping thread would have been woken at once. So such
// turns get only a small share of the time.
#pragma once

#include <stdbool.h>

// A client that asks again this soon is in lock-step.
#define LINGER_SECONDS 100e-6

// Expects nobody when zeroed.
typedef struct Linger {
    double expected_by;
    double paused_until;
} Linger;

// A client in lock-step has had its reply.
void linger_expect_client(Linger *linger, double now);
bool linger_is_due(const Linger *linger, double now);
void linger_note_yield(Linger *linger, double start, double end);
