// Sets of numbers that can be united. The least of a set is its root.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace physics {

class Forest {
public:
    explicit Forest(size_t count = 0) {
        reset(count);
    }

    void reset(size_t count) {
        parents.resize(count);
        std::iota(parents.begin(), parents.end(), 0);
    }

    uint32_t root_of(uint32_t node) {
        while (parents[node] != node) {
            node = parents[node] = parents[parents[node]];
        }
        return node;
    }

    // Returns whether they were apart.
    bool unite(uint32_t a, uint32_t b) {
        a = root_of(a);
        b = root_of(b);
        parents[std::max(a, b)] = std::min(a, b);
        return a != b;
    }

private:
    std::vector<uint32_t> parents;
};

} // namespace physics
