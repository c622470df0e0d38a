// What each kind of order does. When it is done is up to world_thread.c.
#include "server/host/order.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/crash.h"
#include "base/log.h"
#include "base/trace.h"
#include "server/host/branch.h"
#include "server/host/world_internal.h"
#include "sim/features/rules/rules.h"
#include "sim/formats/undo_commands.h"

enum {
    ATTEND_NANOSECONDS = 5 * 1000 * 1000,
    LONG_STEP_NANOSECONDS = 200 * 1000 * 1000,
    // A shorter tick is waited for, which costs less than going back.
    LONG_TICK_NANOSECONDS = 500 * 1000 * 1000,
};

static TraceStage ticking = TRACE_STAGE("tick");

static bool call_tick_hook(HostedWorld *world, Error *error) {
    // While a fork replays commands, those that the hook gave are among them.
    if (!world->tick_hook || world->live.replayed < world->live.to_replay.count) {
        return true;
    }
    return world->tick_hook(world->tick_hook_context, error);
}

typedef struct TickUnderWay {
    const HostedWorld *world;
    const Cancel *cancel;
    int64_t started;
} TickUnderWay;

static bool is_unwanted(const void *context) {
    const TickUnderWay *tick = context;
    const HostedWorld *world = tick->world;
    return (cancel_requested(&world->closing) || cancel_requested(tick->cancel) ||
            world->interrupting_orders > 0) &&
           clock_nanoseconds() - tick->started > LONG_TICK_NANOSECONDS;
}

// Returns whether it is as it was before.
static bool recover_if_abandoned(HostedWorld *world) {
    LiveRun *live = &world->live;
    if (!world_is_abandoned(live->world) || live_run_recover(live, world->services->pool, &world->closing)) {
        return true;
    }
    // It is empty, so readers keep what they had.
    snapshot_release(live->recorded);
    live->recorded = snapshot_retain(world->latest);
    return false;
}

static void stop_for(HostedWorld *world, const Error *error) {
    WorldStatus *status = &world->draft;
    status->running = false;
    status->halted = world_halt_reason(world->live.world) != NULL;
    world_status_set_problem(status, error->message);
    log_error("world \"%s\" has %s: %s", world->name, status->halted ? "halted" : "paused", error->message);
    hosted_world_publish_live(world);
}

static bool try_tick(HostedWorld *world, const Cancel *cancel, Error *error) {
    TraceSpan span = trace_begin(&ticking);
    crash_note_world(world->name, world_tick(world->live.world));
    int64_t started = clock_nanoseconds();
    Interruption interruption = {is_unwanted, &(TickUnderWay){world, cancel, started}};
    // A world with no history has nothing to go back to.
    bool may_abandon = history_keeps_ticks(world->live.history, NULL);
    bool stepped = live_run_step(&world->live, may_abandon ? &interruption : NULL, error);
    world->draft.tick_nanoseconds += clock_nanoseconds() - started;
    world->draft.ticks_taken += stepped;
    crash_note_world(NULL, 0);
    trace_end(span);
    return stepped;
}

// The tick that finds no memory is not always the one that took it. Only a greedy one fails twice.
static bool may_try_again(HostedWorld *world, const Error *error) {
    if (error->kind != ERROR_MEMORY || !world_is_abandoned(world->live.world) ||
        !recover_if_abandoned(world)) {
        return false;
    }
    log_warning("world \"%s\" tries again, without its annotations: %s", world->name, error->message);
    return true;
}

bool hosted_world_tick(HostedWorld *world, const Cancel *cancel, Error *error) {
    bool may_step = call_tick_hook(world, error);
    if (may_step &&
        (try_tick(world, cancel, error) || (may_try_again(world, error) && try_tick(world, cancel, error)))) {
        world->has_unpublished_ticks = true;
        world->draft.problem[0] = '\0';
        return true;
    }
    bool is_whole = recover_if_abandoned(world);
    if (may_step && error->kind == ERROR_CANCELLED && (is_whole || cancel_requested(&world->closing))) {
        return error_set(error, ERROR_CONFLICT, "a pause or a reset ended the step at tick %" PRId64,
                         world_tick(world->live.world));
    }
    stop_for(world, error);
    return false;
}

bool hosted_world_apply(HostedWorld *world, const CommandBatch *batch, Error *error) {
    bool was_whole = !world_is_abandoned(world->live.world);
    bool is_applied = live_run_apply(&world->live, batch, error);
    if (was_whole && !recover_if_abandoned(world)) {
        stop_for(world, error);
    }
    return is_applied;
}

static bool check_expectations(const HostedWorld *world, const Order *order, Error *error) {
    int run = world->live.run;
    int64_t tick = world_tick(world->live.world);
    if (order->expected_run != 0 && order->expected_run != run) {
        return error_set(error, ERROR_CONFLICT,
                         "expected run %" PRId64 ", but the world is in run %d, at tick %" PRId64,
                         order->expected_run, run, tick);
    }
    if (order->expects_tick && order->expected_tick != tick) {
        return error_set(error, ERROR_CONFLICT,
                         "expected tick %" PRId64 ", but the world is at tick %" PRId64, order->expected_tick,
                         tick);
    }
    return true;
}

static bool apply(HostedWorld *world, const Order *order, Error *error) {
    if (!hosted_world_apply(world, order->batch, error)) {
        return false;
    }
    if (order->batch->commands.count > 0) {
        hosted_world_publish_live(world);
    }
    return true;
}

// A running mean, in which a checkpoint or a moment off the CPU counts for little.
static void note_tick_cost(HostedWorld *world, int64_t nanoseconds) {
    world->tick_cost =
        world->tick_cost ? world->tick_cost + (nanoseconds - world->tick_cost) / 16 : nanoseconds;
}

static bool take_ticks(HostedWorld *world, const Order *order, Error *error) {
    int64_t started = clock_nanoseconds(), attended = started, now = started;
    for (int64_t taken = 0; taken < order->ticks; taken++) {
        if (now - attended >= ATTEND_NANOSECONDS) {
            if (cancel_requested(order->cancel)) {
                return error_set(error, ERROR_CANCELLED, "the step was cancelled");
            }
            world->draft.stepping = now - started > LONG_STEP_NANOSECONDS;
            hosted_world_publish_live(world);
            if (!hosted_world_attend(world, started, now, error)) {
                return false;
            }
            attended = now = clock_nanoseconds();
        }
        if (!hosted_world_tick(world, order->cancel, error)) {
            return false;
        }
        if (order->after_tick) {
            order->after_tick(world->live.world, order->context);
        }
        int64_t before = now;
        now = clock_nanoseconds();
        note_tick_cost(world, now - before);
    }
    return true;
}

static bool step(HostedWorld *world, const Order *order, Error *error) {
    if (world->draft.running) {
        return error_set(error, ERROR_CONFLICT, "the world is running: pause it before you step it");
    }
    if (!live_run_can_change(&world->live, error) ||
        (order->batch && !hosted_world_apply(world, order->batch, error))) {
        return false;
    }
    bool finished = take_ticks(world, order, error);
    bool was_long = world->draft.stepping;
    world->draft.stepping = false;
    if (was_long || world->has_unpublished_ticks ||
        (order->ticks == 0 && world_is_edited(world->live.world))) {
        hosted_world_publish_live(world);
    }
    return finished;
}

static void pause_world(HostedWorld *world) {
    if (world->draft.running) {
        world->draft.running = false;
        hosted_world_publish(world, NULL);
    }
}

static void restart_pacer(HostedWorld *world) {
    double rate = world_scene(world->live.world)->settings.rate;
    world->pacer = pacer_start(rate, world->draft.speed, clock_nanoseconds());
}

static bool resume(HostedWorld *world, const Order *order, Error *error) {
    if (!live_run_can_change(&world->live, error)) {
        return false;
    }
    if (!world->draft.running || world->draft.speed != order->speed) {
        world->draft.running = true;
        world->draft.speed = order->speed;
        restart_pacer(world);
        hosted_world_publish(world, NULL);
    }
    return true;
}

static bool reset(HostedWorld *world, const Order *order, Error *error) {
    LiveRun next;
    if (!branch_start(order->branch, hosted_world_history(world), world->name, &next, error)) {
        return false;
    }
    live_run_close(&world->live);
    world->live = next;
    Error misfit;
    if (order->batch && !hosted_world_apply(world, order->batch, &misfit)) {
        log_warning("run %d starts without the commands that came with it: %s", next.run, misfit.message);
    }
    world->tick_cost = 0;
    world->draft.running = world->draft.running && order->keeps_pace;
    world->draft.halted = false;
    world->draft.problem[0] = '\0';
    restart_pacer(world);
    hosted_world_publish_live(world);
    return true;
}

static bool dispatch(HostedWorld *world, const Order *order, Error *error) {
    switch (order->kind) {
    case ORDER_LOOK:
        return true;
    case ORDER_APPLY:
        return apply(world, order, error);
    case ORDER_STEP:
        return step(world, order, error);
    case ORDER_PAUSE:
        pause_world(world);
        return true;
    case ORDER_RESUME:
        return resume(world, order, error);
    case ORDER_RESET:
        return reset(world, order, error);
    }
    return error_set(error, ERROR_INVALID, "unknown order");
}

static void conclude(Order *order, const Outcome *outcome, const Error *error) {
    if (order->batch) {
        batch_release(order->batch);
    }
    branch_destroy(order->branch);
    order->done(outcome, error, order->context);
}

void order_refuse(Order *order, const Error *error) {
    conclude(order, NULL, error);
}

static UndoPoint take_undo_point(const World *world) {
    return undo_point_take(world, rules_text(world));
}

static json_t *commands_back_to(const UndoPoint *before, const World *world) {
    UndoPoint after = take_undo_point(world);
    json_t *commands = undo_commands(before, &after);
    undo_point_free(&after);
    return commands;
}

void order_carry_out(HostedWorld *world, Order *order) {
    if (world->has_unpublished_ticks) {
        hosted_world_publish_live(world);
    }
    // An order that has been taken in is carried out even if its client has gone: only long work is cut
    // short.
    Error error;
    UndoPoint before = order->undoable ? take_undo_point(world->live.world) : (UndoPoint){0};
    if (check_expectations(world, order, &error) && dispatch(world, order, &error)) {
        json_t *undo = order->undoable ? commands_back_to(&before, world->live.world) : NULL;
        conclude(order, &(Outcome){&world->live, &world->draft, world->latest, undo}, NULL);
        json_decref(undo);
    } else {
        order_refuse(order, &error);
    }
    undo_point_free(&before);
}
