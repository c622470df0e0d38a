// What happens when the program itself is at fault: a report that names the cause, the build, the thread,
// the world and the tick, with a backtrace. It goes to standard error and to a file.
#pragma once

#include <stdint.h>

// Catches fatal signals. `build` must outlive the program. The report's file is orrery-crash-PID.txt, in
// $ORRERY_CRASH_DIR, or else in $TMPDIR or /tmp.
void crash_install(const char *build);

// Give the calling thread a second stack, on which to report the overflow of its first, and take it back.
// base/thread.h calls them.
void crash_enter_thread(void);
void crash_leave_thread(void);

// Notes what the calling thread is working on. `world` must stay valid until the next call; NULL clears.
void crash_note_world(const char *world, int64_t tick);

// Has `rescue` called after the report is written, on the thread that crashed, to save what can be saved.
// It gets a few seconds. There is one at a time; NULL clears it.
void crash_set_rescue(void (*rescue)(void *context), void *context);

__attribute__((noreturn)) void crash_abort(const char *reason);
