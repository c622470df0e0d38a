// Work that can be given up halfway, when memory runs out or when nobody wants it any more.
//
// Giving up unwinds the stack. C++ frees what it holds on the way and C does not, so work keeps what it makes
// where its caller can find and destroy it.
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef void AttemptWork(void *context);

// Asked very often, from any thread that takes part.
typedef struct Interruption {
    bool (*is_due)(const void *context);
    const void *context;
} Interruption;

// Fails with ERROR_MEMORY or ERROR_CANCELLED. `interruption` may be NULL. Inside another attempt it is part
// of that one, and they are given up together: so what a step does never depends on the memory at hand.
bool attempt_run(AttemptWork *work, void *context, const Interruption *interruption, Error *error);
// A place where the calling thread's attempt, if it has one, may be given up. Hold no lock.
void attempt_poll(void);

// For loops that threads share. Each does its part through attempt_assist, which always returns. The
// attempt's own thread polls once all are done. With a NULL attempt, the work is only called.
typedef struct Attempt Attempt;
Attempt *attempt_current(void);
void attempt_assist(Attempt *attempt, AttemptWork *work, void *context);

// For allocators. Ends the calling thread's attempt at once, or with `can_go_on` at its next poll. Returns if
// there is none.
void attempt_note_shortage(bool can_go_on);
