#include "base/log.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/forking.h"
#include "base/text.h"

enum {
    KEPT_LINES = 2000,
    LONGEST_LINE_BYTES = 4000
};

FORK_SAFE_MUTEX(lock)
static LogLine kept[KEPT_LINES];
static uint64_t line_count;
static LogLevel least_level = LOG_LEVEL_INFO;
static bool prints = true;

void log_set_level(LogLevel level) {
    least_level = level;
}

void log_stop_printing(void) {
    prints = false;
}

const char *log_level_name(LogLevel level) {
    static const char *const names[] = {"debug", "info", "warning", "error"};
    return names[level];
}

void log_write(LogLevel level, const char *format, ...) {
    if (level < least_level) {
        return;
    }
    Buffer raw = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&raw, format, arguments);
    va_end(arguments);
    buffer_truncate(&raw, LONGEST_LINE_BYTES);
    char *text = text_printable(buffer_text(&raw), false);
    buffer_free(&raw);

    pthread_mutex_lock(&lock);
    if (prints && level == LOG_LEVEL_INFO) {
        fprintf(stderr, "%s\n", text);
    } else if (prints) {
        fprintf(stderr, "%s: %s\n", log_level_name(level), text);
    }
    LogLine *line = &kept[line_count++ % KEPT_LINES];
    free(line->text);
    *line = (LogLine){line_count, clock_unix_seconds(), level, text};
    pthread_mutex_unlock(&lock);
}

void log_visit(uint64_t after, void (*visit)(const LogLine *line, void *context), void *context) {
    pthread_mutex_lock(&lock);
    uint64_t oldest = line_count > KEPT_LINES ? line_count - KEPT_LINES : 0;
    for (uint64_t i = MAX(after, oldest); i < line_count; i++) {
        visit(&kept[i % KEPT_LINES], context);
    }
    pthread_mutex_unlock(&lock);
}
