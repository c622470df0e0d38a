// Distance and shallow depth between points, segments, triangles, boxes and hulls, in double precision.
//
// The cores' Minkowski difference M = A - B reaches h(n) = max(m . n) along a unit normal n, so the gap along
// n is -h(n), and the contact normal is the n with the least h. GJK (Gilbert, Johnson and Keerthi, 1988)
// finds the point v of M that is nearest to a target q outside it. With q = 0 that is the distance. Cores
// that overlap hold the origin, so the target is put just outside instead:
//
//     q = (h(n) + clearance) n,    then    n' = (q - v) / |q - v|,    for which    h(n') <= h(n).
//
// Repeating this descends to a face of M that has the origin under it. That is a local minimum of the depth.
#include <cassert>

#include "sim/physics/collision/search.hpp"

namespace physics {
namespace {

constexpr int MAX_ROUNDS = 8;
constexpr int MAX_STEPS = 32;
// As shares of the smaller solid's size. A far target keeps the first steps near the normal that was given.
constexpr double FIRST_CLEARANCE = 0.25;
constexpr double CLEARANCE = 1e-4;
constexpr double TOLERANCE = 1e-8;

// A vertex of M, and the vertex of A that it comes from, relative to A's origin.
struct Vertex {
    Vector point, on_a;
};

// The point of a simplex that is nearest to a target.
struct Nearest {
    int count;
    int corners[3];
    double weights[3];
    Vector away; // from there to the target
};

class Simplex {
public:
    Vertex vertices[4];
    int count = 0;

    // Keeps only the vertices that the nearest point is made of. Fails if the target is inside.
    bool reduce(const Vector &target, Nearest &nearest) {
        if (count == 4) {
            if (!on_tetrahedron(target, nearest)) {
                count = 3;
                return false;
            }
        } else {
            nearest = count == 3 ? on_triangle(0, 1, 2, target) : on_segment(0, count - 1, target);
        }
        count = nearest.count;
        for (int i = 0; i < count; i++) {
            assert(nearest.corners[i] >= i);
            vertices[i] = vertices[nearest.corners[i]];
        }
        return true;
    }

    Vertex blend(const Nearest &nearest) const {
        Vertex sum{};
        for (int i = 0; i < count; i++) {
            sum.point += vertices[i].point * nearest.weights[i];
            sum.on_a += vertices[i].on_a * nearest.weights[i];
        }
        return sum;
    }

    Nearest on_triangle(int i, int j, int k, const Vector &target) const {
        Vector first = vertices[j].point - vertices[i].point;
        Vector second = vertices[k].point - vertices[i].point;
        Vector offset = target - vertices[i].point;
        Vector normal = cross(first, second);
        double area = length_squared(normal);
        Vector turned = cross(normal, offset);
        double weight_j = dot(turned, second);
        double weight_k = -dot(turned, first);
        double weight_i = area - weight_j - weight_k;
        if (std::min({weight_i, weight_j, weight_k}) > 0) {
            double scale = 1 / area;
            return {3,
                    {i, j, k},
                    {weight_i * scale, weight_j * scale, weight_k * scale},
                    normal * (dot(offset, normal) * scale)};
        }
        // The target is beyond one edge or two.
        Nearest nearest =
            weight_i <= 0 ? on_segment(j, k, target) : on_segment(i, weight_j <= 0 ? k : j, target);
        if (nearest.count == 1 && int(weight_i <= 0) + int(weight_j <= 0) + int(weight_k <= 0) > 1) {
            Nearest other = on_segment(i, weight_k <= 0 ? j : k, target);
            return length_squared(other.away) < length_squared(nearest.away) ? other : nearest;
        }
        return nearest;
    }

private:
    Nearest on_segment(int i, int j, const Vector &target) const {
        Vector along = vertices[j].point - vertices[i].point;
        Vector offset = target - vertices[i].point;
        double way = dot(offset, along);
        if (!(way > 0)) {
            return {1, {i}, {1}, offset};
        }
        if (way >= length_squared(along)) {
            return {1, {j}, {1}, offset - along};
        }
        double share = way / length_squared(along);
        return {2, {i, j}, {1 - share, share}, offset - along * share};
    }

    // The last vertex is the newest, so the answer is on one of its three faces.
    bool on_tetrahedron(const Vector &target, Nearest &nearest) const {
        static constexpr int FACES[3][2] = {{0, 1}, {1, 2}, {0, 2}};
        const Vector &apex = vertices[3].point;
        Vector edges[3] = {vertices[0].point - apex, vertices[1].point - apex, vertices[2].point - apex};
        double volume = dot(cross(edges[0], edges[1]), edges[2]);
        double least = UNLIMITED;
        for (int face = 0; face < 3; face++) {
            if (dot(cross(edges[face], edges[(face + 1) % 3]), target - apex) * volume > 0) {
                continue;
            }
            Nearest other = on_triangle(FACES[face][0], FACES[face][1], 3, target);
            if (length_squared(other.away) < least) {
                least = length_squared(other.away);
                nearest = other;
                if (other.count == 3) {
                    break;
                }
            }
        }
        return least < UNLIMITED;
    }
};

class Search {
public:
    Search(const Solid &first, const Solid &second, const Reach &within)
        : a(first), b(second), reach(within), offset(b.pose.origin - a.pose.origin), size(smaller_size(a, b)),
          rounding(total_rounding(a, b)) {
    }

    Descent run(const Vector &start) {
        simplex.vertices[simplex.count++] = aim(start);
        Separation best = describe(simplex.vertices[0]);
        if (is_out_of_reach()) {
            return {best, true};
        }
        for (int round = 0; round < MAX_ROUNDS; round++) {
            double clearance = round == 0 ? FIRST_CLEARANCE : height < -TOLERANCE * size ? 0 : CLEARANCE;
            double lift = std::max(0.0, height + clearance * size);
            Nearest nearest{};
            bool is_outside = approach(normal * lift, nearest);
            if (is_out_of_reach()) {
                return {describe(simplex.vertices[0]), true};
            }
            // Only rounding errors make it worse.
            if (!is_outside || (lift > 0 && -height - rounding < best.distance - CLEARANCE * size)) {
                break;
            }
            Nearest under = simplex.count == 3 ? simplex.on_triangle(0, 1, 2, {}) : nearest;
            Vertex found = simplex.blend(under.count == 3 ? under : nearest);
            best = describe(found);
            if (lift == 0 || length_squared(reject(found.point, normal)) < square(CLEARANCE * size)) {
                return {best, true};
            }
        }
        return {best, false};
    }

private:
    const Solid &a, &b;
    const Reach &reach;
    const Vector offset;
    const double size, rounding;
    Simplex simplex;
    Vector normal;
    double height; // h(normal)

    // Takes a new normal, and returns the vertex that is furthest along it.
    Vertex aim(const Vector &direction) {
        Vector on_a = a.pose.basis * a.shape->support(transpose_times(a.pose.basis, direction));
        Vector on_b = b.pose.basis * b.shape->support(transpose_times(b.pose.basis, -direction)) + offset;
        normal = direction;
        height = dot(on_a - on_b, normal);
        return {on_a - on_b, on_a};
    }

    bool is_out_of_reach() const {
        return -height - rounding > reach.along(normal);
    }

    Separation describe(const Vertex &vertex) const {
        return {normal, -height - rounding, a.pose.origin + vertex.on_a + normal * a.shape->rounding};
    }

    // GJK, from the simplex that is there. Fails if the target is not outside.
    bool approach(const Vector &target, Nearest &nearest) {
        for (int step = 1;; step++) {
            if (!simplex.reduce(target, nearest) || !(length_squared(nearest.away) > 1e-200)) {
                return false;
            }
            Vertex next = aim(normalize(nearest.away));
            double progress = height - dot(simplex.vertices[0].point, normal);
            if (!(progress > TOLERANCE * size) || is_out_of_reach() || step == MAX_STEPS) {
                return true;
            }
            simplex.vertices[simplex.count++] = next;
        }
    }
};

} // namespace

Descent descend(const Solid &a, const Solid &b, const Vector &start, const Reach &reach) {
    assert(!a.shape->is_curved() && !b.shape->is_curved());
    return Search(a, b, reach).run(start);
}

} // namespace physics
