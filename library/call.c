#include "library/call.h"

#include <pthread.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/memory_reserve.h"
#include "base/version.h"
#include "files/import_process.h"
#include "library/helper_program.h"
#include "sim/fingerprint.h"

static const OrreryErrorCode codes[] = {
    [ERROR_NONE] = ORRERY_SYSTEM,         [ERROR_INVALID] = ORRERY_INVALID,
    [ERROR_FORBIDDEN] = ORRERY_FORBIDDEN, [ERROR_NOT_FOUND] = ORRERY_NOT_FOUND,
    [ERROR_CONFLICT] = ORRERY_CONFLICT,   [ERROR_LIMIT] = ORRERY_LIMIT,
    [ERROR_BUSY] = ORRERY_BUSY,           [ERROR_UNAVAILABLE] = ORRERY_UNAVAILABLE,
    [ERROR_CANCELLED] = ORRERY_CANCELLED, [ERROR_PRECONDITION] = ORRERY_CONFLICT,
    [ERROR_MEMORY] = ORRERY_MEMORY,       [ERROR_SYSTEM] = ORRERY_SYSTEM,
};

enum {
    INTERRUPT_CHECK_NANOSECONDS = 20 * 1000 * 1000,
    LARGEST_OPTIONS_BYTES = 4096
};

static _Thread_local struct {
    bool (*keep_going)(void *context);
    void *context;
    int64_t due;
} interrupt_check;

static void become_guest(void) {
    log_stop_printing();
    memory_keep_reserve_as_guest();
    import_process_use_helper(helper_program_find());
}

void call_begin(Call *call, OrreryError *report) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    call->hosts_mode = numeric_mode_pin();
    call->report = report;
    call->error.kind = ERROR_NONE;
    call->error.message[0] = '\0';
    pthread_once(&once, become_guest);
}

bool call_end(Call *call, bool succeeded) {
    if (!succeeded && call->report) {
        call->report->code = codes[call->error.kind];
        snprintf(call->report->message, sizeof call->report->message, "%s", call->error.message);
    }
    numeric_mode_restore(&call->hosts_mode);
    return succeeded;
}

void *call_end_with(Call *call, void *result) {
    call_end(call, result != NULL);
    return result;
}

bool error_null(const char *name, Error *error) {
    return error_set(error, ERROR_INVALID, "`%s` is NULL", name);
}

bool options_read(const void *given, void *options, size_t size, Error *error) {
    memset(options, 0, size);
    if (!given) {
        return true;
    }
    size_t given_size = *(const size_t *)given;
    // The size of a pointer would drop every option in silence, and an odd one would cut a member in two.
    if (given_size <= sizeof given || given_size % sizeof given_size || given_size > LARGEST_OPTIONS_BYTES) {
        return error_set(error, ERROR_INVALID, "the options' `size` is %zu: set it to their sizeof",
                         given_size);
    }
    for (size_t i = size; i < given_size; i++) {
        if (((const char *)given)[i]) {
            return error_set(error, ERROR_INVALID, "an option is set that Orrery " ORRERY_VERSION " lacks");
        }
    }
    memcpy(options, given, MIN(size, given_size));
    return true;
}

void orrery_set_interrupt_check(bool (*keep_going)(void *context), void *context) {
    interrupt_check.keep_going = keep_going;
    interrupt_check.context = context;
}

bool call_may_go_on(Error *error) {
    int64_t now = interrupt_check.keep_going ? clock_nanoseconds() : 0;
    if (!interrupt_check.keep_going || now < interrupt_check.due) {
        return true;
    }
    interrupt_check.due = now + INTERRUPT_CHECK_NANOSECONDS;
    return interrupt_check.keep_going(interrupt_check.context) ||
           error_set(error, ERROR_CANCELLED, "the call was interrupted");
}

const char *orrery_version(void) {
    return ORRERY_VERSION;
}

const char *orrery_engine(void) {
    Call call;
    call_begin(&call, NULL);
    return call_end_with(&call, (char *)engine_fingerprint());
}

void orrery_free(void *memory) {
    free(memory);
}
