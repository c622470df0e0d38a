// The half of cli.h that talks to the terminal: messages, progress and signals.
#include "server/cli/cli.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json_writer.h"
#include "base/log.h"

static const double progress_interval_seconds = 0.2;

static pthread_mutex_t progress_lock = PTHREAD_MUTEX_INITIALIZER;
static double next_progress_time;
static bool progress_is_shown;
static Cancel interruption;

ExitStatus cli_fail(const Error *error) {
    cli_progress_end();
    char *message = text_printable(error->message, true);
    fprintf(stderr, "orrery: %s\n", message);
    free(message);
    return error->kind == ERROR_CANCELLED ? EXIT_INTERRUPTED : EXIT_BAD_INPUT;
}

void cli_print_warnings(const TextList *warnings) {
    for (size_t i = 0; i < warnings->count; i++) {
        log_warning("%s", warnings->items[i]);
    }
}

void cli_print(const Buffer *text) {
    cli_progress_end();
    fwrite(buffer_text(text), 1, text->size, stdout);
    putchar('\n');
}

void cli_print_tree(const json_t *tree) {
    Buffer text = {0};
    jw_tree(&(JsonWriter){.out = &text, .indented_levels = 2}, NULL, tree);
    cli_print(&text);
    buffer_free(&text);
}

void cli_print_lines(const TextList *lines, const char *indent) {
    cli_progress_end();
    for (size_t i = 0; i < lines->count; i++) {
        char *printable = text_printable(lines->items[i], false);
        printf("%s%s\n", indent, printable);
        free(printable);
    }
    fflush(stdout);
}

ExitStatus exit_status_of(CheckStatus status) {
    static const ExitStatus statuses[] = {
        [CHECK_PASSED] = EXIT_FINE,
        [CHECK_CANNOT_JUDGE] = EXIT_CANNOT_JUDGE,
        [CHECK_FAILED] = EXIT_CHECK_FAILED,
        [CHECK_ERROR] = EXIT_BAD_INPUT,
        [CHECK_INTERRUPTED] = EXIT_INTERRUPTED,
    };
    return statuses[status];
}

ExitStatus exit_status_worst(ExitStatus a, ExitStatus b) {
    static const ExitStatus worst_first[] = {EXIT_INTERRUPTED, EXIT_BAD_INPUT, EXIT_CHECK_FAILED,
                                             EXIT_CANNOT_JUDGE};
    for (size_t i = 0; i < COUNT_OF(worst_first); i++) {
        if (a == worst_first[i] || b == worst_first[i]) {
            return worst_first[i];
        }
    }
    return EXIT_FINE;
}

static void on_interruption(int signal_number) {
    (void)signal_number;
    cancel_request(&interruption);
}

const Cancel *cli_cancel_on_signal(void) {
    struct sigaction action = {.sa_handler = on_interruption, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return &interruption;
}

void cli_progress(const char *label, int64_t done, int64_t total) {
    double now = clock_seconds();
    pthread_mutex_lock(&progress_lock);
    // Work that ends within the first interval shows nothing.
    bool is_due = next_progress_time > 0 && now >= next_progress_time;
    if (is_due || next_progress_time == 0) {
        next_progress_time = now + progress_interval_seconds;
    }
    if (is_due && isatty(STDERR_FILENO)) {
        char *printable = text_printable(label, false);
        fprintf(stderr, "\r%s: %" PRId64, printable, done);
        free(printable);
        if (total > 0) {
            fprintf(stderr, " of %" PRId64 " (%.0f%%)", total, 100.0 * (double)done / (double)total);
        }
        fputs("\033[K", stderr);
        progress_is_shown = true;
    }
    pthread_mutex_unlock(&progress_lock);
}

void cli_progress_end(void) {
    pthread_mutex_lock(&progress_lock);
    if (progress_is_shown) {
        fputs("\r\033[K", stderr);
        progress_is_shown = false;
    }
    pthread_mutex_unlock(&progress_lock);
}

static void report_progress(void *context, const char *label, int64_t done, int64_t total) {
    (void)context;
    cli_progress(label, done, total);
}

static void end_progress(void *context) {
    (void)context;
    cli_progress_end();
}

const Progress cli_terminal_progress = {.report = report_progress, .end = end_progress};
