// From the patches of many parts and triangles to a few for the whole pair.
#include "sim/physics/collision/contact.hpp"

#include <cassert>

#include "sim/physics/collision/triangle.hpp"

namespace physics {
namespace {

// The cosine of 2 degrees.
constexpr double SAME_NORMAL = 0.9994;

// The index of the highest score above `floor`, or -1. Near ties go to the first, so that the choice
// does not flicker.
template <typename Score> int best_point(size_t count, double floor, const Score &score) {
    int best = -1;
    for (size_t i = 0; i < count; i++) {
        double value = score(i);
        if (value > floor) {
            best = int(i);
            floor = value * 1.02;
        }
    }
    return best;
}

// Of the points that are about as deep as any, one on the outside.
const PatchPoint *choose_first(const PatchPoint *points, size_t count, const Vector &normal) {
    double deepest = UNLIMITED;
    for (size_t i = 0; i < count; i++) {
        deepest = std::min(deepest, points[i].distance);
    }
    // Askew, so that the sides of aligned boxes do not tie.
    Vector outward = reject({0.83, 0.47, 0.29}, normal);
    const PatchPoint *first = points;
    double furthest = -UNLIMITED;
    for (const PatchPoint *point = points; point < points + count; point++) {
        double reach = dot(point->position, outward);
        if (point->distance <= deepest + SLOP / 4 && reach > furthest) {
            first = point;
            furthest = reach;
        }
    }
    return first;
}

void merge_patches(std::vector<Patch> &patches) {
    thread_local std::vector<PatchPoint> points;
    thread_local std::vector<std::pair<double, size_t>> order;
    thread_local std::vector<Patch> unmerged;
    unmerged.assign(patches.begin(), patches.end());
    patches.clear();
    order.clear();
    for (const Patch &patch : unmerged) {
        order.emplace_back(patch.deepest().distance, order.size());
    }
    std::sort(order.begin(), order.end());
    for (size_t first = 0; first < order.size() && patches.size() < MAX_PATCHES; first++) {
        if (unmerged[order[first].second].count == 0) {
            continue;
        }
        Patch &merged = patches.emplace_back(unmerged[order[first].second]);
        points.clear();
        for (size_t i = first; i < order.size(); i++) {
            Patch &other = unmerged[order[i].second];
            if (dot(other.normal, merged.normal) > SAME_NORMAL) {
                points.insert(points.end(), other.points, other.points + other.count);
                other.count = 0;
            }
        }
        if (points.size() > size_t(merged.count)) {
            choose_points(points.data(), points.size(), merged);
        }
    }
}

// A collider of one convex part, or a plane, is met without a search.
bool is_simple(const Collider &collider) {
    return collider.parts.size() == 1 && !collider.parts[0].surface;
}

Solid only_solid(const Collider &collider, const Transform &pose) {
    const Part &part = collider.parts[0];
    return {&part.convex, collider.is_plain ? pose : pose * part.pose};
}

} // namespace

const PatchPoint &Patch::deepest() const {
    return *std::min_element(points, points + count, [](const PatchPoint &a, const PatchPoint &b) {
        return a.distance < b.distance;
    });
}

void choose_points(const PatchPoint *points, size_t count, Patch &patch) {
    constexpr double SAME_POINT = 1e-5;
    patch.count = 0;

    if (count <= MAX_POINTS) {
        for (const PatchPoint *point = points; point < points + count; point++) {
            auto is_same = [&](const PatchPoint &kept) {
                return length_squared(kept.position - point->position) < square(SAME_POINT);
            };
            PatchPoint *same = std::find_if(patch.points, patch.points + patch.count, is_same);
            if (same == patch.points + patch.count) {
                patch.points[patch.count++] = *point;
            } else if (point->distance < same->distance - SLOP) {
                // The first was measured to a hull's merged face, which may lie under the true surface.
                same->distance = point->distance;
            }
        }
        return;
    }
    const PatchPoint *first = choose_first(points, count, patch.normal);
    patch.points[patch.count++] = *first;
    // Points that are not yet touching count for less.
    double touching = std::max(first->distance, 0.0);
    auto weight = [&](size_t i) {
        return 1 / (1 + std::max(points[i].distance - touching, 0.0) / (4 * SLOP));
    };
    auto offset = [&](size_t i) {
        return points[i].position - first->position;
    };
    int second = best_point(count, 0, [&](size_t i) {
        double apart = length_squared(reject(offset(i), patch.normal));
        return apart > square(SAME_POINT) ? apart * weight(i) : 0;
    });
    if (second < 0) {
        return;
    }
    patch.points[patch.count++] = points[second];

    // Twice the area that a point adds beyond an edge of an anticlockwise outline.
    auto beyond = [&](size_t i, const Vector &from, const Vector &to) {
        return dot(cross(offset(i) - from, to - from), patch.normal) * weight(i);
    };
    Vector b = offset(second);
    double least_area = 1e-4 * length_squared(b);
    int third = best_point(count, 0, [&](size_t i) { return std::fabs(beyond(i, {}, b)); });
    if (third < 0 || std::fabs(beyond(third, {}, b)) < least_area * weight(third)) {
        // All are in line, and the first may be in the middle.
        third = best_point(count, least_area, [&](size_t i) { return -dot(offset(i), b); });
        if (third >= 0) {
            patch.points[patch.count++] = points[third];
        }
        return;
    }
    patch.points[patch.count++] = points[third];
    Vector c = offset(third);
    if (beyond(third, {}, b) > 0) {
        std::swap(b, c);
    }
    int fourth = best_point(count, 0, [&](size_t i) {
        double area = std::max({beyond(i, {}, b), beyond(i, b, c), beyond(i, c, {})});
        return area > least_area * weight(i) ? area : 0;
    });
    if (fourth >= 0) {
        patch.points[patch.count++] = points[fourth];
    }
}

void visit_near_pieces(const Collider &a, const Transform &pose_a, const Collider &b, const Transform &pose_b,
                       double margin, Callback<const Solid &, const Piece &> visitor) {
    if (a.is_solid && is_simple(a) && is_simple(b)) {
        visitor(only_solid(a, pose_a), {b.parts[0].kind, only_solid(b, pose_b), nullptr});
        return;
    }
    Region near_b{a.parts.size() > 1 ? expand(b.bounds_at(pose_b), margin) : Box{}};
    a.visit_solids(pose_a, near_b, [&](const Solid &solid) {
        Region near_solid{is_simple(b) ? Box{} : expand(solid.bounds(), margin)};
        b.visit_pieces(pose_b, near_solid, [&](const Piece &piece) { visitor(solid, piece); });
    });
}

void visit_patches(const Collider &a, const Transform &pose_a, const Collider &b, const Transform &pose_b,
                   const Encounter &encounter, CollisionCache &cache, Callback<const Patch &> visitor) {
    // The cache has room for the surroundings of one solid on one surface.
    CollisionCache *usable = a.parts.size() == 1 && b.parts.size() == 1 ? &cache : nullptr;
    Region near_b{a.parts.size() > 1 ? expand(b.bounds_at(pose_b), encounter.margin) : Box{}};
    a.visit_solids(pose_a, near_b, [&](const Solid &solid) {
        Region near_solid{b.parts.size() > 1 ? expand(solid.bounds(), encounter.margin) : Box{}};
        b.visit_parts(pose_b, near_solid, [&](const Part &part) {
            Transform pose = pose_b * part.pose;
            if (part.surface) {
                collide_surface(solid, part.surface, pose, encounter, usable, visitor);
                return;
            }
            Patch patch;
            find_patch(solid, {part.kind, {&part.convex, pose}, nullptr}, encounter, patch);
            if (patch.count > 0) {
                visitor(patch);
            }
        });
    });
}

void find_patches(const Collider &a, const Transform &pose_a, const Collider &b, const Transform &pose_b,
                  const Encounter &encounter, CollisionCache &cache, std::vector<Patch> &patches) {
    patches.clear();
    if (a.is_solid && is_simple(a) && is_simple(b)) {
        Patch patch;
        find_patch(only_solid(a, pose_a), {b.parts[0].kind, only_solid(b, pose_b), nullptr}, encounter,
                   patch);
        if (patch.count > 0) {
            patches.push_back(patch);
        }
        return;
    }
    visit_patches(a, pose_a, b, pose_b, encounter, cache, [&](const Patch &patch) {
        assert(patch.count > 0 && patch.count <= MAX_POINTS);
        patches.push_back(patch);
    });
    if (patches.size() > 1) {
        merge_patches(patches);
    }
}

} // namespace physics
