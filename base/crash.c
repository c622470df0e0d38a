#include "base/crash.h"

#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

enum {
    MOST_FRAMES = 64,
    RESCUE_SECONDS = 5,
    SIGNAL_STACK_BYTES = 256 * 1024
};

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

static const char *build_name;
static char report_path[PATH_MAX];
static void (*rescue_function)(void *context);
static void *rescue_context;

static _Thread_local const char *abort_reason;
static _Thread_local const char *current_world;
static _Thread_local int64_t current_tick;

// Only calls that are safe in a signal handler may be used from here to on_fatal_signal.
static void put(int descriptor, const char *text) {
    ssize_t written = write(descriptor, text, strlen(text));
    (void)written;
}

static void put_number(int descriptor, uint64_t number) {
    char digits[24] = {0};
    char *start = digits + sizeof digits - 1;
    do {
        *--start = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    put(descriptor, start);
}

static void write_report(int descriptor, int signal_number) {
    put(descriptor, "Orrery crashed. This is a fault in the program; please report it.\ncause: ");
    put(descriptor, abort_reason ? abort_reason : sigdescr_np(signal_number));
    put(descriptor, "\nbuild: ");
    put(descriptor, build_name);
    put(descriptor, "\nworld: ");
    put(descriptor, current_world ? current_world : "none on this thread");
    if (current_world) {
        put(descriptor, "\ntick: ");
        put_number(descriptor, (uint64_t)current_tick);
    }
    put(descriptor, "\nbacktrace:\n");
    void *frames[MOST_FRAMES];
    backtrace_symbols_fd(frames, backtrace(frames, MOST_FRAMES), descriptor);
}

static void on_fatal_signal(int signal_number) {
    static bool crashing;
    if (__atomic_exchange_n(&crashing, true, __ATOMIC_SEQ_CST)) {
        // Another thread is reporting, and will end the program.
        sleep(RESCUE_SECONDS + 1);
        _exit(EXIT_FAILURE);
    }
    write_report(STDERR_FILENO, signal_number);
    int file = open(report_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file >= 0) {
        write_report(file, signal_number);
        close(file);
        put(STDERR_FILENO, "This report is also in ");
        put(STDERR_FILENO, report_path);
        put(STDERR_FILENO, "\n");
    }
    if (rescue_function) {
        // The rescue may wait on a lock that the crashed code holds.
        alarm(RESCUE_SECONDS);
        rescue_function(rescue_context);
    }
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

void crash_install(const char *build) {
    build_name = build;
    const char *folder = getenv("ORRERY_CRASH_DIR");
    folder = folder ? folder : getenv("TMPDIR");
    snprintf(report_path, sizeof report_path, "%s/orrery-crash-%d.txt", folder ? folder : "/tmp",
             (int)getpid());

    // The first backtrace loads a library, which a signal handler must not do.
    void *frame;
    backtrace(&frame, 1);

    static char signal_stack[SIGNAL_STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction present;
        // A sanitizer's own handler says more than this one can.
        if (sigaction(fatal_signals[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL) {
            sigaction(fatal_signals[i], &action, NULL);
        }
    }
}

void crash_note_world(const char *world, int64_t tick) {
    current_world = world;
    current_tick = tick;
}

void crash_set_rescue(void (*rescue)(void *context), void *context) {
    rescue_context = context;
    rescue_function = rescue;
}

void crash_abort(const char *reason) {
    abort_reason = reason;
    if (!build_name) {
        fprintf(stderr, "%s\n", reason);
    }
    abort();
}
