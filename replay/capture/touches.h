// Turns each tick's captured contacts into `touch` and `part` events.
#pragma once

#include "base/buffer.h"
#include "sim/world/captured.h"

// Empty when zeroed.
typedef struct Touches {
    Map by_bodies;
    ARRAY(struct Touch *) pairs; // in the order that they began
} Touches;

// Appends to an event log. Each contact's `a` is the lower id, and both are in `bodies`.
void touches_update(Touches *touches, const CapturedContact *contacts, size_t count, const BodyTable *bodies,
                    Buffer *events);
void touches_free(Touches *touches);
