// Searching Bullet's dynamic trees of boxes, whose own searches share scratch space between threads.
#pragma once

#include <BulletCollision/BroadphaseCollision/btDbvt.h>
#include <vector>

#include "sim/physics/ray.hpp"

namespace physics {

inline Box to_box(const btDbvtVolume &volume) {
    return {widen(volume.Mins()), widen(volume.Maxs())};
}

// Holds the box in spite of rounding.
inline btDbvtVolume to_volume(const Box &box) {
    Vector slack = maximum(absolute(box.low), absolute(box.high)) * 2e-7 + uniform(1e-9);
    return btDbvtVolume::FromMM(to_bullet(box.low - slack), to_bullet(box.high + slack));
}

// Bullet's own test takes six branches.
inline bool overlap(const btDbvtVolume &a, const btDbvtVolume &b) {
    auto gap = [&](int axis) {
        return std::max(a.Mins()[axis] - b.Maxs()[axis], b.Mins()[axis] - a.Maxs()[axis]);
    };
    return std::max(std::max(gap(0), gap(1)), gap(2)) <= 0;
}

// Visits the data of each leaf that `accepts` a path of volumes down to it, in no fixed order.
template <typename Accepts, typename Visit>
void search_tree(const btDbvtNode *node, const Accepts &accepts, const Visit &visit) {
    constexpr int DEPTH = 64;
    const btDbvtNode *stack[DEPTH];
    int count = 0;
    if (node) {
        stack[count++] = node;
    }
    while (count > 0) {
        node = stack[--count];
        if (!accepts(node->volume)) {
            continue;
        }
        if (node->isleaf()) {
            visit(node->data);
            continue;
        }
        for (const btDbvtNode *child : node->childs) {
            if (count < DEPTH) {
                stack[count++] = child;
            } else {
                search_tree(child, accepts, visit);
            }
        }
    }
}

template <typename Visit> void search_region(const btDbvt &tree, const Region &region, const Visit &visit) {
    search_tree(
        tree.m_root, [&](const btDbvtVolume &volume) { return region.meets(to_box(volume)); }, visit);
}

// Visits the data of each leaf that the ray enters within `reach`, nearer ones first as a rule.
template <typename Visit>
void search_along(const btDbvt &tree, const Ray &ray, const double &reach, const Visit &visit) {
    using Node = const btDbvtNode *;
    auto entry = [&](Node node) {
        return ray.entry(to_box(node->volume));
    };
    auto open = [&](Node node, Node *children) {
        if (node->isleaf()) {
            visit(node->data);
            return false;
        }
        std::copy_n(node->childs, 2, children);
        return true;
    };
    if (tree.m_root) {
        descend_along<Node>(tree.m_root, reach, entry, open);
    }
}

// Bullet does not balance its trees: leaves that arrive in order make a list, and in this order a tree.
inline uint32_t shuffled(uint32_t index) {
    return index * 0x9e3779b1U;
}

} // namespace physics
