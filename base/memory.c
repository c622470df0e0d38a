#include "base/memory.h"

#include <string.h>

#include "base/attempt.h"
#include "base/crash.h"
#include "base/memory_reserve.h"

// Returns once it is worth trying again.
static void recover(int failures) {
    memory_spend_reserve();
    attempt_note_shortage(failures == 0);
    if (!memory_wait_for_room(failures)) {
        crash_abort("out of memory");
    }
}

void *memory_zeroed(size_t count, size_t size) {
    // calloc passes over the thread's cache of small blocks, and so takes a lock.
    enum {
        SMALL_BYTES = 1024
    };
    bool is_small = count == 1 && size > 0 && size <= SMALL_BYTES;
    void *memory;
    for (int failures = 0; !(memory = is_small ? malloc(size) : calloc(MAX(count, 1), MAX(size, 1)));
         failures++) {
        recover(failures);
    }
    if (is_small) {
        explicit_bzero(memory, size); // the compiler would join a memset and the malloc into a calloc
    }
    return memory;
}

void *memory_resize(void *memory, size_t count, size_t size) {
    void *resized;
    for (int failures = 0; !(resized = reallocarray(memory, MAX(count, 1), MAX(size, 1))); failures++) {
        recover(failures);
    }
    return resized;
}

void *memory_copy(const void *source, size_t size) {
    void *copy = memory_resize(NULL, size, 1);
    if (size > 0) {
        memcpy(copy, source, size);
    }
    return copy;
}

void *array_grow(void *items, size_t *capacity, size_t needed, size_t size) {
    if (items && needed <= *capacity) {
        return items;
    }
    size_t grown = MAX(needed, MAX(*capacity * 2, 8));
    items = memory_resize(items, grown, size);
    *capacity = grown;
    return items;
}
