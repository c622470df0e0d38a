#include "base/crash.h"

#include <backtrace.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/memory.h"

enum {
    MOST_FRAMES = 64,
    STAGE_SECONDS = 10,
    REPORT_BYTES = 32 * 1024,
    SIGNAL_STACK_BYTES = 256 * 1024
};

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

static const char *build_name;
static char build_id[2 * 32 + 1];
static char report_path[PATH_MAX];
static struct backtrace_state *symbols;
static void (*rescue_function)(void *context);
static void *rescue_context;
static int fatal_signal;

static _Thread_local void *signal_stack;
static _Thread_local const char *abort_reason;
static _Thread_local const char *current_world;
static _Thread_local int64_t current_tick;

// For a crash on a thread that has no world of its own, such as a helper of one.
static struct {
    bool is_busy;
    char world[256];
    int64_t tick;
} latest;

static struct {
    char text[REPORT_BYTES];
    size_t size, sent;
    int file, frame_count;
} report;

// Only calls that are safe in a signal handler may be used from here to on_fatal_signal.
static void put(const char *text) {
    size_t size = MIN(strlen(text), sizeof report.text - report.size);
    memcpy(report.text + report.size, text, size);
    report.size += size;
}

static void put_number(uint64_t number, unsigned base) {
    char digits[24] = {0};
    char *start = digits + sizeof digits - 1;
    do {
        *--start = "0123456789abcdef"[number % base];
        number /= base;
    } while (number);
    put(start);
}

static void send_report(void) {
    const int descriptors[] = {STDERR_FILENO, report.file};
    for (size_t i = 0; i < COUNT_OF(descriptors); i++) {
        ssize_t written = write(descriptors[i], report.text + report.sent, report.size - report.sent);
        (void)written;
    }
    report.sent = report.size;
}

static void put_heading(void) {
    put("Orrery crashed. This is a fault in the program; please report it.\ncause: ");
    put(abort_reason ? abort_reason : sigdescr_np(fatal_signal));
    put("\nbuild: ");
    put(build_name);
    put(", id ");
    put(build_id);
    char thread_name[16] = {0};
    prctl(PR_GET_NAME, thread_name);
    put("\nthread: ");
    put(thread_name);
    // Never given back, so that other threads leave `latest` as it is.
    __atomic_test_and_set(&latest.is_busy, __ATOMIC_ACQUIRE);
    if (current_world || latest.world[0]) {
        put("\nworld: ");
        put(current_world ? current_world : latest.world);
        put(current_world ? "" : " (the last to step; this thread was not stepping one)");
        put("\ntick: ");
        put_number((uint64_t)(current_world ? current_tick : latest.tick), 10);
    } else {
        put("\nworld: none has stepped");
    }
    put("\nbacktrace:\n");
}

static void ignore_failure(void *context, const char *message, int number) {
    (void)context, (void)message, (void)number;
}

static void keep_symbol(void *name, uintptr_t address, const char *symbol, uintptr_t start, uintptr_t size) {
    (void)address, (void)start, (void)size;
    *(const char **)name = symbol;
}

static int put_frame(void *context, uintptr_t address, const char *file, int line, const char *function) {
    (void)context;
    if (!function) {
        backtrace_syminfo(symbols, address, keep_symbol, ignore_failure, &function);
    }
    put("  0x");
    put_number(address, 16);
    put(" ");
    put(function ? function : "?");
    if (file) {
        put(" at ");
        put(file);
        put(":");
        put_number((uint64_t)line, 10);
    }
    put("\n");
    return 0;
}

static int put_caller(void *context, uintptr_t address) {
    if (address == UINTPTR_MAX) {
        return true; // past the outermost frame
    }
    size_t size_before = report.size;
    backtrace_pcinfo(symbols, address, put_frame, ignore_failure, context);
    if (report.size == size_before) {
        put_frame(context, address, NULL, 0, NULL);
    }
    return ++report.frame_count >= MOST_FRAMES;
}

static void die(int unused) {
    (void)unused;
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, fatal_signal);
    signal(fatal_signal, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &fatal, NULL);
    raise(fatal_signal);
}

// Each stage may wait on a lock that the crashed code holds, so each has a deadline.
static void on_fatal_signal(int signal_number) {
    int none = 0;
    if (!__atomic_compare_exchange_n(&fatal_signal, &none, signal_number, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST)) {
        // The first crash is being reported, and that will end the program.
        while (true) {
            pause();
        }
    }
    signal(SIGALRM, die);
    alarm(STAGE_SECONDS);
    report.file = open(report_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    put_heading();
    send_report();
    backtrace_simple(symbols, 1, put_caller, ignore_failure, NULL);
    if (report.file >= 0) {
        put("This report is in ");
        put(report_path);
        put("\n");
    }
    send_report();
    if (rescue_function) {
        alarm(STAGE_SECONDS);
        rescue_function(rescue_context);
    }
    die(0);
}

// The first object is the program. The id is the linker's hash of it, as `readelf -n` shows.
static int read_build_id(struct dl_phdr_info *program, size_t size, void *context) {
    (void)size, (void)context;
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
        const ElfW(Nhdr) *note = (const void *)(program->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE && note->n_type == NT_GNU_BUILD_ID) {
            const uint8_t *bytes = (const uint8_t *)(note + 1) + note->n_namesz;
            for (size_t at = 0; at < MIN(note->n_descsz, sizeof build_id / 2); at++) {
                snprintf(build_id + 2 * at, 3, "%02x", bytes[at]);
            }
        }
    }
    return 1;
}

void crash_enter_thread(void) {
    stack_t present;
    if (sigaltstack(NULL, &present) != 0 || !(present.ss_flags & SS_DISABLE)) {
        return; // a sanitizer has given it one
    }
    void *stack = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack != MAP_FAILED) {
        signal_stack = stack;
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = SIGNAL_STACK_BYTES}, NULL);
    }
}

void crash_leave_thread(void) {
    if (signal_stack) {
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
        munmap(signal_stack, SIGNAL_STACK_BYTES);
        signal_stack = NULL;
    }
}

static const char *report_folder(void) {
    static const char *const variables[] = {"ORRERY_CRASH_DIR", "TMPDIR"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *folder = getenv(variables[i]);
        if (folder && *folder) {
            return folder;
        }
    }
    return "/tmp";
}

void crash_install(const char *build) {
    build_name = build;
    dl_iterate_phdr(read_build_id, NULL);
    snprintf(report_path, sizeof report_path, "%s/orrery-crash-%d.txt", report_folder(), (int)getpid());
    // It reads the symbols only when they are wanted, and takes its memory from mmap.
    symbols = backtrace_create_state("/proc/self/exe", false, ignore_failure, NULL);

    crash_enter_thread();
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
    if (world && !__atomic_test_and_set(&latest.is_busy, __ATOMIC_ACQUIRE)) {
        size_t size = strnlen(world, sizeof latest.world - 1);
        memcpy(latest.world, world, size);
        latest.world[size] = '\0';
        latest.tick = tick;
        __atomic_clear(&latest.is_busy, __ATOMIC_RELEASE);
    }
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
