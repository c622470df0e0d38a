// A hosted world in the hands of a thread that is not its own. A program that has the host inside it uses
// its worlds this way, which spares each call two changes of thread. The world's own thread waits meanwhile.
#pragma once

#include "server/host/order.h"

// Waits for its turn. Fails if the world is closed or is a recording.
bool hosted_world_borrow(HostedWorld *world, Error *error);
void hosted_world_give_back(HostedWorld *world);
// For a world that has been deleted: returns once its run has ended and its hook will not be called again.
void hosted_world_wait_until_closed(HostedWorld *world);

// The rest are for whichever thread has the world: a borrower, or any thread that is inside a TickHook.

LiveRun *hosted_world_live(HostedWorld *world);
// The heart of an ORDER_APPLY, which tells no reader.
bool hosted_world_apply(HostedWorld *world, const CommandBatch *batch, Error *error);
// Carries out an order at once. Its `done` is not used.
bool hosted_world_order_here(HostedWorld *world, const Order *order, Error *error);
// Answers the looks that are waiting, for a borrower that waits for one of them itself.
void hosted_world_answer_looks(HostedWorld *world);
// Says that snapshots of the world would now differ, although no command has changed it. Readers get one
// within a few milliseconds, or at once after hosted_world_publish_changes.
void hosted_world_note_change(HostedWorld *world);
void hosted_world_publish_changes(HostedWorld *world);

// Called before each step, on the thread that takes it. It may apply commands. If it fails, the step is
// not taken and the world pauses.
typedef bool TickHook(void *context, Error *error);
// NULL takes it away.
void hosted_world_set_tick_hook(HostedWorld *world, TickHook *hook, void *context);

// In a child of fork(), where the host and its history have no threads and must be left alone: gives the
// simulation to the caller. Fails if a thread was changing it when the process forked.
World *hosted_world_take_after_fork(HostedWorld *world, Error *error);
