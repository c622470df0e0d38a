#include "base/arena.h"

#include <stdalign.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"

// Blocks start small, since most arenas hold one definition, and double up to this.
enum {
    FIRST_BLOCK_BYTES = 128,
    LARGEST_BLOCK_BYTES = 1 << 20
};

typedef struct ArenaBlock {
    struct ArenaBlock *next;
    size_t used, capacity;
    alignas(max_align_t) char bytes[];
} ArenaBlock;

typedef struct ArenaCleanup {
    struct ArenaCleanup *next;
    void (*release)(const void *thing);
    const void *thing;
} ArenaCleanup;

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    size_t bytes;
    ASSERT(!__builtin_mul_overflow(count, size, &bytes));
    bytes = (bytes + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);

    ArenaBlock *block = arena->blocks;
    if (!block || block->capacity - block->used < bytes) {
        size_t usual = block ? MIN(block->capacity * 2, LARGEST_BLOCK_BYTES) : FIRST_BLOCK_BYTES;
        size_t capacity = MAX(usual, bytes);
        block = memory_zeroed(1, sizeof(ArenaBlock) + capacity);
        block->capacity = capacity;
        block->next = arena->blocks;
        arena->blocks = block;
    }
    block->used += bytes;
    return block->bytes + block->used - bytes;
}

char *arena_copy_text(Arena *arena, const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(arena_allocate(arena, size, 1), text, size);
}

char *arena_copy_optional(Arena *arena, const char *text) {
    return text ? arena_copy_text(arena, text) : NULL;
}

void arena_defer(Arena *arena, void (*release)(const void *thing), const void *thing) {
    ArenaCleanup *cleanup = arena_allocate(arena, 1, sizeof *cleanup);
    *cleanup = (ArenaCleanup){arena->cleanups, release, thing};
    arena->cleanups = cleanup;
}

void arena_free(Arena *arena) {
    for (ArenaCleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->next) {
        cleanup->release(cleanup->thing);
    }
    ArenaBlock *block = arena->blocks;
    *arena = (Arena){0};
    while (block) {
        ArenaBlock *next = block->next;
        free(block);
        block = next;
    }
}
