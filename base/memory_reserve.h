// How a server outlives a shortage of memory.
//
// It keeps a reserve, and frees that when an allocation fails. Every thread can then go on for a while. Work
// whose size comes from input uses that while to give up: it calls memory_check as it goes, or is an attempt
// (attempt.h). Only an allocation that fails with the reserve spent, outside any attempt, ends the program.
#pragma once

#include <stddef.h>

#include "base/buffer.h"
#include "base/cancel.h"
#include "base/error.h"

// Changes the allocators of the whole process, so it is for a program's start, before there are threads.
void memory_keep_reserve(void);
// For a library, which must leave them be: only our own allocations, and attempts, then draw on the reserve.
void memory_keep_reserve_as_guest(void);

// Fails with ERROR_MEMORY if the reserve is spent and cannot be renewed. It costs next to nothing. An attempt
// always passes: it ends only for a shortage that it has met itself.
bool memory_check(Error *error);
// Likewise if `wanted` more bytes are not to be had, which gives an attempt up. Less than a megabyte passes.
bool memory_check_large(size_t wanted, Error *error);
// For work that ran short and may start again. Waits up to two seconds for other work to give memory back.
void memory_wait_for_reserve(const Cancel *cancel);
// buffer_reserve as an attempt. Returns whether there was the memory.
bool memory_try_reserve(Buffer *buffer, size_t size);
// Sets that error, and returns false.
bool memory_fail(Error *error);

// These are for allocators. The first returns whether there was any, and the second whether there is.
bool memory_spend_reserve(void);
bool memory_renew_reserve(void);
// For an allocation that has just failed, after `failures` earlier tries. Spends the reserve or waits a
// little, and returns whether it is worth trying again, as it is for two seconds.
bool memory_wait_for_room(int failures);
void memory_use_reserve_for_new(void);
// For when a thread cannot start. Returns whether it is worth trying again.
bool memory_make_room_for_stack(void);
