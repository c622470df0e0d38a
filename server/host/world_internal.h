// What the files of server/host share about a hosted world.
#pragma once

#include <pthread.h>

#include "base/work_pool.h"
#include "server/host/borrowing.h"
#include "server/host/pacer.h"
#include "server/host/recent_snapshots.h"
#include "server/host/shared_history.h"
#include "server/host/state_document.h"

// What the host lends to its worlds. It outlives them.
typedef struct WorldServices {
    WorkPool *workers;   // load and seek
    WorkPool *answering; // write what is at hand, and so never wait behind those
    TaskPool *pool;
    void (*thread_ended)(void *context); // the last thing that a world's thread does
    void *context;
} WorldServices;

typedef struct WaitingOrder {
    Order order;
    int64_t since; // nanoseconds
    struct WaitingOrder *next;
} WaitingOrder;

// First in, first out. Empty when zeroed.
typedef struct OrderLine {
    WaitingOrder *first, *last;
    size_t count;
} OrderLine;

typedef struct Subscription {
    WorldListener *listener;
    void *context;
} Subscription;

struct HostedWorld {
    RefCount references;
    const WorldServices *services;
    SharedHistory *history;
    uint64_t serial;
    char *name, *file;
    Cancel closing;
    _Atomic int interrupting_orders; // that are waiting

    // Guarded by `lock`.
    pthread_mutex_t lock;
    pthread_cond_t wake;
    WorldStatus status;
    const Snapshot *latest;
    RecentSnapshots recent;
    OrderLine looks, changes;
    bool owned; // a thread is using the members below
    // Borrowers and the world's thread take turns, so that neither can starve the other.
    pthread_cond_t free_to_borrow;
    int borrowers_waiting;
    bool was_last_borrowed;
    bool has_alarm; // the world's thread last went to sleep until a set time

    // For the thread that set `owned`.
    LiveRun live;
    WorldStatus draft; // the status to publish next
    Pacer pacer;
    int64_t published_at, warned_at; // nanoseconds
    int64_t tick_cost;               // nanoseconds that a tick of a step takes; 0 if that is not known
    bool has_unpublished_ticks;
    TickHook *tick_hook;
    void *tick_hook_context;

    pthread_mutex_t subscriptions_lock;
    ARRAY(Subscription) subscriptions;

    StateDocuments documents;
};

// With neither a run nor a thread yet. `file` may be NULL.
HostedWorld *hosted_world_create(const WorldServices *services, SharedHistory *history, const char *name,
                                 const char *file);
// Makes `draft` the status and tells the listeners. It takes over `snapshot`; NULL keeps the latest.
void hosted_world_publish(HostedWorld *world, const Snapshot *snapshot);
// Publishes the live run as it is now.
void hosted_world_publish_live(HostedWorld *world);

// The thread holds a reference until the world is closed. If it cannot start, the run is closed.
bool hosted_world_start_thread(HostedWorld *world, Error *error);
// Asks the thread to refuse what is waiting, finish the run and end.
void hosted_world_close(HostedWorld *world);

// For the world's thread, if its status says `capturing`. Returns once that is over, or the world closes.
void hosted_world_follow_capture(HostedWorld *world);

// With the lock held. Fails if the world is closed or is a recording.
bool hosted_world_check_live(const HostedWorld *world, Error *error);
// With the lock held, while nobody owns the world. Whether its thread has work to do now.
bool hosted_world_thread_is_due(const HostedWorld *world);
void hosted_world_stop_owning(HostedWorld *world);

// These are for the thread that owns the world. The first two call the order's `done`.
void order_carry_out(HostedWorld *world, Order *order);
void order_refuse(Order *order, const Error *error);
// Steps once. If that fails, the world pauses and says why. `cancel` may be NULL.
bool hosted_world_tick(HostedWorld *world, const Cancel *cancel, Error *error);
// Between the ticks of a step that began at `started`: answers looks, and fails if the step must end.
bool hosted_world_attend(HostedWorld *world, int64_t started, int64_t now, Error *error);

void world_status_set_problem(WorldStatus *status, const char *problem);
