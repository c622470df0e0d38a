// This is C++ because that is how the physics reports a failed allocation.
#include <atomic>
#include <new>
#include <utility>

extern "C" {
#include "base/attempt.h"
#include "base/memory_reserve.h"
}

struct Attempt {
    const Interruption *interruption;
    std::atomic<ErrorKind> failure{ERROR_NONE};
};

namespace {

struct GivenUp {};

thread_local Attempt *current;

// Spending the reserve gives the other threads room while this one unwinds.
void on_failed_new() {
    if (!memory_spend_reserve() || current) {
        throw std::bad_alloc();
    }
}

} // namespace

Attempt *attempt_current(void) {
    return current;
}

void attempt_assist(Attempt *attempt, AttemptWork *work, void *context) {
    if (!attempt) {
        work(context);
        return;
    }
    Attempt *outer = std::exchange(current, attempt);
    try {
        work(context);
    } catch (const std::bad_alloc &) {
        memory_spend_reserve();
        attempt->failure = ERROR_MEMORY;
    } catch (const GivenUp &) {
        // The attempt has the cause.
    }
    current = outer;
}

bool attempt_run(AttemptWork *work, void *context, const Interruption *interruption, Error *error) {
    if (current) {
        work(context);
        return true;
    }
    memory_renew_reserve();
    Attempt attempt{interruption};
    attempt_assist(&attempt, work, context);
    if (attempt.failure == ERROR_CANCELLED) {
        return error_set(error, ERROR_CANCELLED, "it was abandoned");
    }
    return attempt.failure == ERROR_NONE || memory_fail(error);
}

void attempt_poll(void) {
    Attempt *attempt = current;
    if (!attempt) {
        return;
    }
    const Interruption *interruption = attempt->interruption;
    if (attempt->failure == ERROR_NONE && interruption && interruption->is_due(interruption->context)) {
        attempt->failure = ERROR_CANCELLED;
    }
    if (attempt->failure != ERROR_NONE) {
        throw GivenUp();
    }
}

void attempt_note_shortage(bool can_go_on) {
    if (current) {
        current->failure = ERROR_MEMORY;
    }
    if (!can_go_on) {
        attempt_poll();
    }
}

void memory_use_reserve_for_new(void) {
    std::set_new_handler(on_failed_new);
}
