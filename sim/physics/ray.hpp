// A segment, readied for testing against many boxes.
#pragma once

#include "sim/physics/geometry.hpp"

namespace physics {

class Ray {
public:
    Vector from, travel;

    // The width lets it enter a box whose face it runs exactly along.
    Ray(const Vector &start, const Vector &way, double width)
        : from(start), travel(way), for_low(start + uniform(width)),
          for_high(start - uniform(width)), inverse{reciprocal(way.x), reciprocal(way.y), reciprocal(way.z)} {
    }

    Vector at(double fraction) const {
        return from + travel * fraction;
    }

    // The fraction of the way at which it enters the box, or infinity. A larger box is never entered later.
    double entry(const Box &box) const {
        Vector first = multiply(box.low - for_low, inverse);
        Vector second = multiply(box.high - for_high, inverse);
        Vector near = minimum(first, second);
        Vector far = maximum(first, second);
        double enter = std::max(std::max(near.x, near.y), std::max(near.z, 0.0));
        return enter <= std::min(std::min(far.x, far.y), far.z) ? enter : UNLIMITED;
    }

private:
    Vector for_low, for_high, inverse;

    static double reciprocal(double value) {
        return std::fabs(value) > 1e-200 ? 1 / value : 1e200;
    }
};

// Where a ray meets a surface. The normal faces the ray, and may be of any length.
struct Crossing {
    double fraction = UNLIMITED;
    Vector normal{};

    void keep_nearer(const Crossing &other) {
        *this = other.fraction < fraction ? other : *this;
    }
};

// From either side (Möller and Trumbore, "Fast, Minimum Storage Ray-Triangle Intersection", 1997). Triangles
// count as a trace larger than they are, so that no ray slips between two.
inline Crossing cross_triangle(const Ray &ray, const Vector &a, const Vector &b, const Vector &c) {
    constexpr double OVERHANG = 1e-7;
    Vector normal = cross(b - a, c - a);
    double rate = dot(normal, ray.travel);
    Vector offset = a - ray.from;
    Vector moment = cross(offset, ray.travel);
    double scale = 1 / rate;
    double fraction = dot(normal, offset) * scale;
    double weight_b = dot(moment, c - a) * scale;
    double weight_c = -dot(moment, b - a) * scale;
    bool is_inside = std::min(std::min(weight_b, weight_c), 1 - weight_b - weight_c) >= -OVERHANG;
    return rate != 0 && fraction >= 0 && is_inside ? Crossing{fraction, rate < 0 ? normal : -normal}
                                                   : Crossing{};
}

// Goes down a tree of boxes, nearer child first, to each leaf that the ray enters within `reach`, which a
// visit may shorten. `open(node, children)` fills in two children, or visits a leaf and returns false.
template <typename Node, typename Entry, typename Open>
void descend_along(Node node, const double &reach, const Entry &entry, const Open &open) {
    Node children[2];
    while (open(node, children)) {
        double entries[2] = {entry(children[0]), entry(children[1])};
        int near = entries[1] < entries[0];
        if (entries[1 - near] <= reach) {
            descend_along(children[near], reach, entry, open);
            near = 1 - near;
        }
        if (!(entries[near] <= reach)) {
            return;
        }
        node = children[near];
    }
}

} // namespace physics
