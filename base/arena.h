// Memory and references that all end together. An Arena is empty when zeroed, and not thread-safe.
#pragma once

#include <stddef.h>

typedef struct Arena {
    struct ArenaBlock *blocks;
    struct ArenaCleanup *cleanups;
} Arena;

// Zeroed, and aligned for any type.
__attribute__((returns_nonnull)) void *arena_allocate(Arena *arena, size_t count, size_t size);
__attribute__((returns_nonnull)) char *arena_copy_text(Arena *arena, const char *text);
// The same, but NULL gives NULL.
char *arena_copy_optional(Arena *arena, const char *text);

// Calls `release(thing)` when the arena is freed, latest first.
void arena_defer(Arena *arena, void (*release)(const void *thing), const void *thing);

// Leaves the arena empty and usable.
void arena_free(Arena *arena);
