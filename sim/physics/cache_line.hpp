// Memory moves between cores, and into their caches, a line at a time. What two threads write must not share
// one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <new>

namespace physics {

constexpr size_t CACHE_LINE = 64;

// Asks for an object, or its first bytes, to be brought into the cache. It may be null.
template <typename Object> void prefetch(const Object *object, size_t size = sizeof(Object)) {
    auto start = reinterpret_cast<uintptr_t>(object);
#pragma GCC unroll 16
    for (size_t offset = 0; offset < size + CACHE_LINE - 1; offset += CACHE_LINE) {
        __builtin_prefetch(reinterpret_cast<const void *>(start + std::min(offset, size - 1)));
    }
    // GCC finds that a function which only prefetches has no effect, and drops the calls to it.
    asm volatile("");
}

// Takes the line from any other core that has it.
inline void prefetch_for_writing(const void *address) {
#ifdef __x86_64__
    asm volatile("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

enum class Access {
    READ,
    WRITE,
};

// Asked for together, lines come from another core many times as fast as when each is waited for.
[[gnu::always_inline]] inline void prefetch_between(const void *first, const void *end, Access access) {
#pragma GCC unroll 8
    for (auto *line = static_cast<const char *>(first); line < end; line += CACHE_LINE) {
        if (access == Access::WRITE) {
            prefetch_for_writing(line);
        } else {
            __builtin_prefetch(line);
        }
    }
    asm volatile("");
}

// Writing the value that is there already would still take its line from the other cores.
template <typename Value> void write_if_changed(Value &field, Value value) {
    if (field != value) {
        field = value;
    }
}

// std::copy, but never by memmove. Between lists that begin at nearly the same place in a page, as large ones
// do, its string instruction is several times slower on some of AMD's cores (glibc's bug 30994).
template <typename Item> Item *copy_items(const Item *first, const Item *last, Item *to) {
    for (; first < last; first++) {
        *to++ = *first;
        asm volatile("");
    }
    return to;
}

// Gives a list whole lines of its own.
template <typename Item> struct LineAllocator {
    using value_type = Item;

    static Item *allocate(size_t count) {
        size_t size = (count * sizeof(Item) + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
        return static_cast<Item *>(::operator new(size, std::align_val_t(CACHE_LINE)));
    }

    static void deallocate(Item *items, size_t) {
        ::operator delete(items, std::align_val_t(CACHE_LINE));
    }

    bool operator==(const LineAllocator &) const {
        return true;
    }

    bool operator!=(const LineAllocator &) const {
        return false;
    }
};

} // namespace physics
