#include "base/memory.h"

#include <string.h>

#include "base/crash.h"

static void *checked(void *memory) {
    if (!memory) {
        crash_abort("out of memory");
    }
    return memory;
}

void *memory_zeroed(size_t count, size_t size) {
    // calloc passes over the thread's cache of small blocks, and so takes a lock.
    enum {
        SMALL_BYTES = 1024
    };
    if (count != 1 || size == 0 || size > SMALL_BYTES) {
        return checked(calloc(MAX(count, 1), MAX(size, 1)));
    }
    void *memory = checked(malloc(size));
    explicit_bzero(memory, size); // the compiler would join a memset and the malloc into a calloc
    return memory;
}

void *memory_resize(void *memory, size_t count, size_t size) {
    return checked(reallocarray(memory, MAX(count, 1), MAX(size, 1)));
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
    *capacity = MAX(needed, MAX(*capacity * 2, 8));
    return memory_resize(items, *capacity, size);
}
