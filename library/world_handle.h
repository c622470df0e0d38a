// The inside of an OrreryWorld: a hosted world, which the calling thread borrows for the length of a call.
//
// A function that asks the live world something looks like this:
//
//     WorldCall call;
//     return world_call_end(&call, world_call_hold(&call, world, error) &&
//                                      answer(handle_live(world)->world, &call.base.error));
#pragma once

#include "library/call.h"
#include "library/family.h"
#include "server/host/borrowing.h"

typedef struct HostTask {
    char *name;
    uint32_t every;
    OrreryTask *function; // NULL once it is removed
    void *context;
} HostTask;

struct OrreryWorld {
    // Constant, until a child of fork() first uses the handle.
    Family *family;
    HostedWorld *hosted;
    _Atomic unsigned generation;

    char *name, *folder, *warnings;
    _Atomic(const void *) holder;     // tells which thread has the world through this handle; NULL for none
    _Atomic bool has_unshown_changes; // the latest snapshot may be behind
    ARRAY(HostTask) tasks;            // for the holder
    struct Serving *serving;
};

// Takes over both references, also if it fails. A NULL `hosted` has failed to open.
OrreryWorld *handle_create(Family *family, HostedWorld *hosted, const char *folder, Error *error);
// The TickHook of a world that has tasks.
bool handle_run_tasks(void *handle, Error *error);

typedef struct WorldCall {
    Call base;
    OrreryWorld *borrowed; // to give back
} WorldCall;

// Begins a call, and checks the handle. The world is not held, so use only what is thread-safe.
bool world_call_begin(WorldCall *call, OrreryWorld *world, OrreryError *report);
// The same, and holds the world until the call ends. It fails for a recording.
bool world_call_hold(WorldCall *call, OrreryWorld *world, OrreryError *report);
// For a call that has begun without.
bool handle_hold(WorldCall *call, OrreryWorld *world);
// These end a call that has begun, whether or not that succeeded.
bool world_call_end(WorldCall *call, bool succeeded);
void *world_call_end_with(WorldCall *call, void *result);

// Whether this thread has the world. At the start of a call, that means that a task has made it.
bool handle_is_held_here(const OrreryWorld *world);
// Fails if it has. `action` is what a task may not do.
bool handle_check_not_held(const OrreryWorld *world, const char *action, Error *error);

// These are for the holder.
LiveRun *handle_live(OrreryWorld *world);
// Readers will see the change within milliseconds, and this handle's at once.
void handle_note_change(OrreryWorld *world);

// Call before reading through the host, so that the read sees all that the handle has done.
void handle_show_changes(OrreryWorld *world);
// Call again and again while waiting for the host. False if the thread's interrupt check says to stop.
bool handle_keeps_waiting(void *handle);

// Turns ORRERY_NOW into TICK_NOW.
int64_t tick_of_argument(uint64_t tick);
