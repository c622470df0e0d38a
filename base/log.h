// The program's log: standard error, and the latest lines in memory for the log page. Thread-safe.
// Control characters are escaped, so users' text cannot forge a line or drive a terminal.
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef enum LogLevel {
    LOG_LEVEL_DEBUG,
    LOG_LEVEL_INFO,
    LOG_LEVEL_WARNING,
    LOG_LEVEL_ERROR
} LogLevel;

void log_write(LogLevel level, const char *format, ...) PRINTF_LIKE(2);

#define log_debug(...) log_write(LOG_LEVEL_DEBUG, __VA_ARGS__)
#define log_info(...) log_write(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_warning(...) log_write(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_error(...) log_write(LOG_LEVEL_ERROR, __VA_ARGS__)

// Lines below this level are dropped. The default is LOG_LEVEL_INFO.
void log_set_level(LogLevel level);
// From now on, lines are only kept in memory.
void log_stop_printing(void);
const char *log_level_name(LogLevel level);

typedef struct LogLine {
    uint64_t number; // from 1
    double unix_seconds;
    LogLevel level;
    char *text;
} LogLine;

// Visits the kept lines that follow number `after`, oldest first. `visit` must not log.
void log_visit(uint64_t after, void (*visit)(const LogLine *line, void *context), void *context);
