// A world's thread: it takes orders from their lines and ticks when the pacer says so, and otherwise sleeps.
#include <inttypes.h>
#include <semaphore.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/thread.h"
#include "server/host/wake_latency.h"
#include "server/host/world_internal.h"

#define MILLISECONDS(count) ((int64_t)(count)*1000 * 1000)

enum {
    STACK_BYTES = 2 << 20, // the usual 8 MiB would take 2 GiB of address space at the limit on worlds
    MOST_WAITING_ORDERS = 4096,
    PATIENCE_SECONDS = 10,
    // A step within these bounds costs less than waking the world's thread and being woken by it.
    QUICK_NANOSECONDS = 400 * 1000,
    QUICK_TICKS = 64,
    QUICK_BODIES = 256,
    QUICK_COMMANDS = 64,
};

static const int64_t LEAST_PUBLISH_INTERVAL = MILLISECONDS(4);
static const int64_t PUNCTUAL = MILLISECONDS(2);
static const int64_t LEAST_WARNING_INTERVAL = MILLISECONDS(10000);
// So that a pause from one client does not spoil the ordinary steps of another.
static const int64_t UNINTERRUPTED = MILLISECONDS(250);

static Metric waiting_orders = {
    .name = "orrery_queue_depth", .help = "Jobs waiting", .kind = METRIC_GAUGE, .labels = "queue=\"orders\""};
static Metric overruns = {.name = "orrery_overruns_total",
                          .help = "Times that a world fell further behind than it may catch up"};
static Metric lost_ticks = {.name = "orrery_lost_ticks_total",
                            .help = "Wall time that overruns gave up, in ticks"};
static Metric paced_ticks = {.name = "orrery_paced_ticks_total", .help = "Ticks that were due at a set time"};
static Metric late_ticks = {.name = "orrery_late_ticks_total",
                            .help = "Paced ticks that started over 2 ms late"};

static bool interrupts(const Order *order) {
    return order->interrupts || order->kind == ORDER_PAUSE || order->kind == ORDER_RESET;
}

static void line_add(OrderLine *line, const Order *order) {
    WaitingOrder *waiting =
        memory_copy(&(WaitingOrder){*order, clock_nanoseconds(), NULL}, sizeof(WaitingOrder));
    *(line->last ? &line->last->next : &line->first) = waiting;
    line->last = waiting;
    line->count++;
    metric_add(&waiting_orders, 1);
}

// Takes the first order of a line, if it has waited since `latest` or longer.
static bool take_order(HostedWorld *world, OrderLine *line, int64_t latest, Order *order) {
    pthread_mutex_lock(&world->lock);
    WaitingOrder *waiting = line->first && line->first->since <= latest ? line->first : NULL;
    if (waiting) {
        line->first = waiting->next;
        line->last = line->first ? line->last : NULL;
        line->count--;
    }
    pthread_mutex_unlock(&world->lock);
    if (!waiting) {
        return false;
    }
    metric_add(&waiting_orders, -1);
    *order = waiting->order;
    world->interrupting_orders -= interrupts(order);
    free(waiting);
    return true;
}

// Orders that arrive meanwhile wait for the next round, so that no flood of them can hold up a tick.
static void carry_out_line(HostedWorld *world, OrderLine *line, int64_t now) {
    for (Order order; !cancel_requested(&world->closing) && take_order(world, line, now, &order);) {
        order_carry_out(world, &order);
    }
}

static void refuse_line(HostedWorld *world, OrderLine *line, int64_t latest, const Error *error) {
    for (Order order; take_order(world, line, latest, &order);) {
        order_refuse(&order, error);
    }
}

static bool fail_closed(const HostedWorld *world, Error *error) {
    return error_set(error, ERROR_NOT_FOUND, "the world \"%s\" has been closed", world->name);
}

bool hosted_world_attend(HostedWorld *world, int64_t started, int64_t now, Error *error) {
    if (cancel_requested(&world->closing)) {
        return fail_closed(world, error);
    }
    carry_out_line(world, &world->looks, now);
    if (now - started > UNINTERRUPTED && world->interrupting_orders > 0) {
        return error_set(error, ERROR_CONFLICT, "a pause or a reset ended the step at tick %" PRId64,
                         world_tick(world->live.world));
    }
    if (now - started > UNINTERRUPTED) {
        Error busy;
        error_set(&busy, ERROR_BUSY,
                  "the world has been busy with a long step for %d seconds; a pause would end it",
                  PATIENCE_SECONDS);
        refuse_line(world, &world->changes, now - MILLISECONDS(PATIENCE_SECONDS * 1000), &busy);
    }
    return true;
}

static void report_overrun(HostedWorld *world, int64_t lost, int64_t now) {
    WorldStatus *status = &world->draft;
    status->overruns++;
    status->lost_ticks += lost;
    metric_add(&overruns, 1);
    metric_add(&lost_ticks, (double)lost);
    if (status->overruns == 1 || now - world->warned_at > LEAST_WARNING_INTERVAL) {
        world->warned_at = now;
        log_warning("overrun: world \"%s\" cannot keep up at tick %" PRId64
                    ", and runs slower than asked (%" PRId64 " ticks' time given up so far)",
                    world->name, world_tick(world->live.world), status->lost_ticks);
    }
}

static void tick_if_due(HostedWorld *world) {
    int64_t now = clock_nanoseconds();
    int64_t lateness = now - pacer_due(&world->pacer);
    if (!world->draft.running || lateness < 0) {
        return;
    }
    if (world->pacer.period > 0) {
        metric_add(&paced_ticks, 1);
        metric_add(&late_ticks, lateness > PUNCTUAL);
    }
    int64_t lost = pacer_take(&world->pacer, now);
    if (lost > 0) {
        report_overrun(world, lost, now);
    }
    Error error;
    if (!hosted_world_tick(world, NULL, &error)) {
        return;
    }
    now = clock_nanoseconds();
    if (pacer_due(&world->pacer) > now || now - world->published_at >= LEAST_PUBLISH_INTERVAL) {
        hosted_world_publish_live(world);
    }
}

// With the lock held, while nobody owns the world. When its thread next has work; INT64_MAX for never.
static int64_t next_work_time(const HostedWorld *world) {
    if (world->looks.count + world->changes.count > 0 || cancel_requested(&world->closing)) {
        return 0;
    }
    if (world->status.running) {
        return pacer_due(&world->pacer);
    }
    return world->has_unpublished_ticks ? world->published_at + LEAST_PUBLISH_INTERVAL : INT64_MAX;
}

static bool is_borrowers_turn(const HostedWorld *world) {
    return world->borrowers_waiting > 0 && !world->was_last_borrowed && !cancel_requested(&world->closing);
}

// Sleeps until there is something to do and nobody else owns the world, and then owns it.
static void wait_for_work(HostedWorld *world) {
    pthread_mutex_lock(&world->lock);
    for (;;) {
        int64_t due = world->owned || is_borrowers_turn(world) ? INT64_MAX : next_work_time(world);
        if (due <= clock_nanoseconds()) {
            break;
        }
        world->has_alarm = due != INT64_MAX;
        struct timespec until = {due / MILLISECONDS(1000), due % MILLISECONDS(1000)};
        if (world->has_alarm) {
            pthread_cond_timedwait(&world->wake, &world->lock, &until);
        } else {
            pthread_cond_wait(&world->wake, &world->lock);
        }
    }
    world->owned = true;
    world->was_last_borrowed = false;
    pthread_mutex_unlock(&world->lock);
}

void hosted_world_stop_owning(HostedWorld *world) {
    pthread_mutex_lock(&world->lock);
    world->owned = false;
    if (hosted_world_thread_is_due(world) || (next_work_time(world) != INT64_MAX && !world->has_alarm)) {
        pthread_cond_signal(&world->wake);
    }
    pthread_cond_broadcast(&world->free_to_borrow);
    pthread_mutex_unlock(&world->lock);
}

bool hosted_world_thread_is_due(const HostedWorld *world) {
    int64_t due = next_work_time(world);
    return due != INT64_MAX && due <= clock_nanoseconds();
}

void hosted_world_answer_looks(HostedWorld *world) {
    carry_out_line(world, &world->looks, INT64_MAX);
}

static void shut_down(HostedWorld *world) {
    Error error;
    fail_closed(world, &error);
    refuse_line(world, &world->looks, INT64_MAX, &error);
    refuse_line(world, &world->changes, INT64_MAX, &error);
    live_run_close(&world->live);
    world->draft.running = false;
    world->draft.closed = true;
    hosted_world_publish(world, NULL);
    pthread_cond_broadcast(&world->free_to_borrow);
}

static void *run_world(void *argument) {
    HostedWorld *world = argument;
    if (world->draft.capturing) {
        hosted_world_follow_capture(world);
    }
    thread_ask_to_wake_promptly();
    for (wait_for_work(world); !cancel_requested(&world->closing); wait_for_work(world)) {
        int64_t now = clock_nanoseconds();
        carry_out_line(world, &world->looks, now);
        carry_out_line(world, &world->changes, now);
        tick_if_due(world);
        if (!world->draft.running) {
            hosted_world_publish_changes(world);
        }
        hosted_world_stop_owning(world);
    }
    shut_down(world);
    const WorldServices *services = world->services;
    hosted_world_release(world);
    services->thread_ended(services->context);
    return NULL;
}

bool hosted_world_start_thread(HostedWorld *world, Error *error) {
    Metric *listed_from_the_start[] = {&waiting_orders, &overruns, &lost_ticks, &paced_ticks, &late_ticks};
    for (size_t i = 0; i < COUNT_OF(listed_from_the_start); i++) {
        metric_add(listed_from_the_start[i], 0);
    }
    int failure = thread_start_detached(STACK_BYTES, "world", run_world, hosted_world_retain(world));
    if (failure) {
        live_run_close(&world->live);
        hosted_world_release(world);
        return error_set(error, ERROR_BUSY, "cannot start a thread for the world: %s", strerror(failure));
    }
    return true;
}

void hosted_world_close(HostedWorld *world) {
    pthread_mutex_lock(&world->lock);
    cancel_request(&world->closing);
    pthread_cond_signal(&world->wake);
    pthread_mutex_unlock(&world->lock);
}

bool hosted_world_check_live(const HostedWorld *world, Error *error) {
    if (cancel_requested(&world->closing)) {
        return fail_closed(world, error);
    }
    if (world->status.captured) {
        return error_set(error, ERROR_CONFLICT,
                         "the world \"%s\" is a capture: another engine simulates it, so it can only be read",
                         world->name);
    }
    if (world->status.recorded) {
        return error_set(error, ERROR_CONFLICT,
                         "the world \"%s\" is a recording, and read-only: fork it to go on from any tick, "
                         "or with {\"tick\": 0, \"replay\": true} to play it again",
                         world->name);
    }
    return true;
}

static bool check_open_to(const HostedWorld *world, const OrderLine *line, Error *error) {
    if (!hosted_world_check_live(world, error)) {
        return false;
    }
    if (line->count >= MOST_WAITING_ORDERS) {
        return error_set(error, ERROR_BUSY, "%d orders are waiting for this world already",
                         MOST_WAITING_ORDERS);
    }
    return true;
}

// With the lock held.
static bool is_quick_step(const HostedWorld *world, const Order *order) {
    bool is_idle = !world->owned && !world->status.running && world->looks.count + world->changes.count == 0;
    if (!is_idle || order->kind != ORDER_STEP || world->tick_cost == 0 || world->tick_hook) {
        return false;
    }
    bool is_small = world->latest->bodies.count <= QUICK_BODIES &&
                    (!order->batch || order->batch->commands.count <= QUICK_COMMANDS);
    return is_small && order->ticks <= MIN(QUICK_TICKS, QUICK_NANOSECONDS / world->tick_cost) &&
           history_has_room(hosted_world_history(world));
}

void hosted_world_order(HostedWorld *world, const Order *order) {
    Order taken = *order;
    taken.batch = taken.batch ? batch_retain(taken.batch) : NULL;
    OrderLine *line = taken.kind == ORDER_LOOK ? &world->looks : &world->changes;
    Error error;

    pthread_mutex_lock(&world->lock);
    bool is_open = check_open_to(world, line, &error);
    bool is_quick = is_open && is_quick_step(world, &taken);
    if (is_quick) {
        world->owned = true;
        hosted_world_retain(world); // `done` may release the caller's reference
    } else if (is_open) {
        line_add(line, &taken);
        world->interrupting_orders += interrupts(&taken);
        pthread_cond_signal(&world->wake);
    }
    pthread_mutex_unlock(&world->lock);

    if (is_quick) {
        order_carry_out(world, &taken);
        hosted_world_stop_owning(world);
        hosted_world_release(world);
    } else if (!is_open) {
        order_refuse(&taken, &error);
    }
}

void hosted_world_prepare_step(HostedWorld *world) {
    pthread_mutex_lock(&world->lock);
    if (check_open_to(world, &world->changes, NULL) &&
        is_quick_step(world, &(Order){ORDER_STEP, .ticks = 1})) {
        recent_snapshots_make_room(&world->recent, world->latest);
    }
    pthread_mutex_unlock(&world->lock);
}

typedef struct OrderWaiter {
    const Order *order;
    sem_t finished;
    bool succeeded;
    Error *error;
} OrderWaiter;

static void wake_waiter(const Outcome *outcome, const Error *error, void *context) {
    OrderWaiter *waiter = context;
    if (waiter->order->done) {
        waiter->order->done(outcome, error, waiter->order->context);
    }
    waiter->succeeded = !error || error_set(waiter->error, error->kind, "%s", error->message);
    sem_post(&waiter->finished);
}

bool hosted_world_order_and_wait(HostedWorld *world, const Order *order, Error *error) {
    ASSERT(!order->after_tick);
    OrderWaiter waiter = {.order = order, .error = error};
    sem_init(&waiter.finished, 0, 0);
    Order relayed = *order;
    relayed.done = wake_waiter;
    relayed.context = &waiter;
    hosted_world_order(world, &relayed);
    while (sem_wait(&waiter.finished) != 0) {
        // A signal cut the wait short.
    }
    sem_destroy(&waiter.finished);
    return waiter.succeeded;
}
