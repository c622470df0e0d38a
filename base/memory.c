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
    return checked(calloc(MAX(count, 1), MAX(size, 1)));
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
