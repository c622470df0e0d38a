// Allocation, growable arrays and reference counts.
//
// These never return NULL: check sizes that come from input against a limit first, and large ones with
// memory_check (memory_reserve.h). Release with free().
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)

__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *memory, size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_copy(const void *source, size_t size);

#define NEW(Type) ((Type *)memory_zeroed(1, sizeof(Type)))
#define NEW_ARRAY(Type, count) ((Type *)memory_zeroed(count, sizeof(Type)))

// A growable array, empty when zeroed. The macros take a pointer to one and evaluate it more than once.
#define ARRAY(Type)                                                                                          \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

// Returns `items`, moved if need be so that it holds at least `needed` elements.
__attribute__((returns_nonnull)) void *array_grow(void *items, size_t *capacity, size_t needed, size_t size);

#define ARRAY_RESERVE(array, needed)                                                                         \
    ((array)->items = array_grow((array)->items, &(array)->capacity, needed, sizeof *(array)->items))
#define ARRAY_PUSH(array, ...)                                                                               \
    (ARRAY_RESERVE(array, (array)->count + 1), (array)->items[(array)->count++] = (__VA_ARGS__))
// These two keep the order of the other elements.
#define ARRAY_INSERT(array, index, ...)                                                                      \
    (ARRAY_RESERVE(array, (array)->count + 1),                                                               \
     memmove((array)->items + (index) + 1, (array)->items + (index),                                         \
             ((array)->count++ - (index)) * sizeof *(array)->items),                                         \
     (array)->items[index] = (__VA_ARGS__))
#define ARRAY_REMOVE(array, index)                                                                           \
    memmove((array)->items + (index), (array)->items + (index) + 1,                                          \
            (--(array)->count - (index)) * sizeof *(array)->items)
#define ARRAY_FREE(array)                                                                                    \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

// A thread-safe count of owners. It can be changed through a const pointer: the thing it counts is
// immutable, the count is not.
typedef struct RefCount {
    int extra_owners; // zeroed memory has one owner
} RefCount;

static inline void refcount_retain(const RefCount *count) {
    __atomic_fetch_add((int *)&count->extra_owners, 1, __ATOMIC_RELAXED);
}

// Returns true for the last owner, who then frees the thing.
static inline bool refcount_release(const RefCount *count) {
    return __atomic_fetch_sub((int *)&count->extra_owners, 1, __ATOMIC_ACQ_REL) == 0;
}

static inline bool refcount_is_shared(const RefCount *count) {
    return __atomic_load_n(&count->extra_owners, __ATOMIC_ACQUIRE) > 0;
}
