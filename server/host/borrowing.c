#include "server/host/borrowing.h"

#include "server/host/world_internal.h"

static bool must_wait(const HostedWorld *world) {
    if (world->status.closed || world->status.recorded) {
        return false;
    }
    return world->owned || cancel_requested(&world->closing) ||
           (world->was_last_borrowed && hosted_world_thread_is_due(world));
}

bool hosted_world_borrow(HostedWorld *world, Error *error) {
    pthread_mutex_lock(&world->lock);
    world->borrowers_waiting++;
    while (must_wait(world)) {
        pthread_cond_signal(&world->wake);
        pthread_cond_wait(&world->free_to_borrow, &world->lock);
    }
    world->borrowers_waiting--;
    bool is_borrowed = hosted_world_check_live(world, error);
    if (is_borrowed) {
        world->owned = true;
        world->was_last_borrowed = true;
    }
    pthread_mutex_unlock(&world->lock);
    return is_borrowed;
}

void hosted_world_give_back(HostedWorld *world) {
    hosted_world_stop_owning(world);
}

void hosted_world_wait_until_closed(HostedWorld *world) {
    pthread_mutex_lock(&world->lock);
    while (!world->status.closed) {
        pthread_cond_wait(&world->free_to_borrow, &world->lock);
    }
    pthread_mutex_unlock(&world->lock);
}

LiveRun *hosted_world_live(HostedWorld *world) {
    return &world->live;
}

typedef struct OrderHere {
    const Order *order;
    Error *error;
    bool succeeded;
} OrderHere;

static void relay_tick(const World *world, void *context) {
    const Order *order = ((const OrderHere *)context)->order;
    order->after_tick(world, order->context);
}

static void note_outcome(const Outcome *outcome, const Error *error, void *context) {
    OrderHere *here = context;
    here->succeeded = outcome || error_set(here->error, error->kind, "%s", error->message);
}

bool hosted_world_order_here(HostedWorld *world, const Order *order, Error *error) {
    OrderHere here = {order, error};
    Order relayed = *order;
    relayed.batch = batch_retain(order->batch);
    relayed.after_tick = order->after_tick ? relay_tick : NULL;
    relayed.done = note_outcome;
    relayed.context = &here;
    order_carry_out(world, &relayed);
    return here.succeeded;
}

void hosted_world_note_change(HostedWorld *world) {
    live_run_forget_snapshot(&world->live);
    world->has_unpublished_ticks = true;
}

void hosted_world_publish_changes(HostedWorld *world) {
    if (world->has_unpublished_ticks) {
        hosted_world_publish_live(world);
    }
}

void hosted_world_set_tick_hook(HostedWorld *world, TickHook *hook, void *context) {
    world->tick_hook = hook;
    world->tick_hook_context = context;
}

World *hosted_world_take_after_fork(HostedWorld *world, Error *error) {
    if (world->status.recorded) {
        error_set(error, ERROR_CONFLICT, "a recording does not stay open across fork(): open it again here");
        return NULL;
    }
    if (world->live.is_changing || !world->live.world) {
        error_set(error, ERROR_CONFLICT,
                  "the world was closed, or another thread was changing it, at the fork()");
        return NULL;
    }
    World *taken = world->live.world;
    world->live.world = NULL;
    return taken;
}
