// A stretch of a list that is kept elsewhere.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace physics {

template <typename Item> struct Slice {
    Item *first, *last;

    Item *begin() const {
        return first;
    }

    Item *end() const {
        return last;
    }

    Item *data() const {
        return first;
    }

    size_t size() const {
        return size_t(last - first);
    }

    Item &operator[](size_t index) const {
        return first[index];
    }

    // All but the last so many, and those.
    std::pair<Slice, Slice> split(size_t count) const {
        Item *cut = last - std::min(count, size());
        return {{first, cut}, {cut, last}};
    }
};

template <typename List> auto slice_of(List &list, size_t begin, size_t end) {
    using Item = std::remove_reference_t<decltype(*list.data())>;
    return Slice<Item>{list.data() + begin, list.data() + end};
}

} // namespace physics
