// Orders: the only way to a hosted world's live state. One thread carries them out at a time, between ticks
// and in order of arrival, except that looks go first.
//
// A long step stays atomic without starving anybody: looks are answered between its ticks, a pause or a
// reset ends it, and other orders that it keeps waiting for ten seconds are refused with ERROR_BUSY.
// A long tick is abandoned for the same causes, and the world goes back to how it was before that tick.
#pragma once

#include "server/host/branch.h"

typedef enum OrderKind {
    ORDER_LOOK,  // changes nothing
    ORDER_APPLY, // applies `batch`
    ORDER_STEP,  // applies `batch`, if there is one, and takes `ticks` steps; the world must be paused
    ORDER_PAUSE,
    ORDER_RESUME, // at `speed`
    ORDER_RESET,  // starts a new run from `branch`, paused unless `keeps_pace`, with `batch` if it fits
} OrderKind;

// Valid during the call that it is passed to.
typedef struct Outcome {
    const LiveRun *live;
    const WorldStatus *status;
    const Snapshot *snapshot; // the world now, without contacts
    json_t *undo;             // for an order that is `undoable`: the commands that would take its batch back
} Outcome;

// One of `outcome` and `error` is NULL. The world waits meanwhile.
typedef void OrderDone(const Outcome *outcome, const Error *error, void *context);

typedef struct Order {
    OrderKind kind;
    const CommandBatch *batch; // retained
    int64_t ticks;
    float speed;
    Branch *branch; // taken over
    bool keeps_pace;
    bool undoable;   // for ORDER_APPLY
    bool interrupts; // a long tick, as a pause or a reset does anyway

    // ERROR_CONFLICT unless the world is there. An `expected_run` of 0 is any.
    bool expects_tick;
    int64_t expected_tick, expected_run;

    const Cancel *cancel;                                  // optional; must last until `done`
    void (*after_tick)(const World *world, void *context); // optional, for a step
    OrderDone *done;                                       // called exactly once
    void *context;
} Order;

// Never waits. A step that is known to take only microseconds may be carried out before this returns.
void hosted_world_order(HostedWorld *world, const Order *order);
// Returns once the order is carried out or refused, so it is for workers. Here `done` is optional.
bool hosted_world_order_and_wait(HostedWorld *world, const Order *order, Error *error);
// Makes room for the next step's snapshot while a client thinks, if the world is idle and its steps are
// quick.
void hosted_world_prepare_step(HostedWorld *world);
