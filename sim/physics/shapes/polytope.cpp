#include "sim/physics/shapes/polytope.hpp"

#include <map>
#include <numeric>

extern "C" {
#include "sim/math/convex_hull.h"
}

namespace physics {
namespace {

// The cosine of half a degree. Rounding the points to single precision bends flat faces that are tilted.
constexpr double SAME_FACE = 0.99996;
// Up to this many vertices, looking at all is quicker than climbing.
constexpr size_t FEW_VERTICES = 64;

using Indices = std::vector<uint32_t>;

// One of the hull's triangles.
struct Facet {
    Indices corners;
    Vector area;   // twice the area, along the outward normal
    uint32_t face; // that it is merged into
};

constexpr uint32_t NO_FACE = UINT32_MAX;

// The largest come first, since their normals are the surest.
std::vector<Facet> list_facets(const Polytope &hull) {
    std::vector<Facet> facets;
    for (size_t i = 0; i < hull.triangles.size(); i += 3) {
        const uint32_t *corners = &hull.triangles[i];
        const Vector &pivot = hull.vertices[corners[0]];
        facets.push_back({{corners, corners + 3},
                          cross(hull.vertices[corners[1]] - pivot, hull.vertices[corners[2]] - pivot),
                          NO_FACE});
    }
    std::stable_sort(facets.begin(), facets.end(), [](const Facet &a, const Facet &b) {
        return length_squared(a.area) > length_squared(b.area);
    });
    return facets;
}

// Moves the centre of mass to the origin. Returns the volume.
double center_on_mass(Polytope &hull) {
    const Vector apex = hull.vertices[0];
    double volume = 0;
    Vector moment{};
    for (size_t i = 0; i < hull.triangles.size(); i += 3) {
        Vector a = hull.vertices[hull.triangles[i]] - apex;
        Vector b = hull.vertices[hull.triangles[i + 1]] - apex;
        Vector c = hull.vertices[hull.triangles[i + 2]] - apex;
        double share = dot(a, cross(b, c)) / 6;
        volume += share;
        moment += (a + b + c) * (share / 4);
    }
    hull.center = apex + moment / volume;
    for (Vector &vertex : hull.vertices) {
        vertex -= hull.center;
    }
    return volume;
}

// Andrew's monotone chain, in the plane that `normal` faces.
Indices outline(const std::vector<Vector> &vertices, Indices corners, const Vector &normal) {
    Vector across = any_perpendicular(normal);
    Vector up = cross(normal, across);
    auto key = [&](uint32_t i) {
        return std::make_tuple(dot(vertices[i], across), dot(vertices[i], up), i);
    };
    std::sort(corners.begin(), corners.end(), [&](uint32_t a, uint32_t b) { return key(a) < key(b); });
    Indices loop;
    for (int half = 0; half < 2; half++) {
        size_t start = loop.size();
        for (uint32_t next : corners) {
            while (loop.size() >= start + 2) {
                const Vector &before = vertices[loop[loop.size() - 2]];
                if (dot(cross(vertices[loop.back()] - before, vertices[next] - before), normal) > 0) {
                    break;
                }
                loop.pop_back();
            }
            loop.push_back(next);
        }
        loop.pop_back();
        std::reverse(corners.begin(), corners.end());
    }
    return loop;
}

// Drops the corners that add the least area.
void thin_outline(const std::vector<Vector> &vertices, Indices &loop) {
    while (loop.size() > MAX_FACE_CORNERS) {
        size_t least = 0;
        double least_area = UNLIMITED;
        for (size_t i = 0; i < loop.size(); i++) {
            const Vector &corner = vertices[loop[i]];
            double area = length_squared(cross(vertices[loop[(i + 1) % loop.size()]] - corner,
                                               vertices[loop[(i + loop.size() - 1) % loop.size()]] - corner));
            if (area < least_area) {
                least = i;
                least_area = area;
            }
        }
        loop.erase(loop.begin() + ptrdiff_t(least));
    }
}

// Returns the corners of all the facets that it reaches from `seed` without tilting.
Indices merge_facets(std::vector<Facet> &facets, const std::vector<Indices> &vertex_facets, uint32_t seed,
                     uint32_t face) {
    Vector normal = normalize(facets[seed].area);
    Indices corners = facets[seed].corners;
    facets[seed].face = face;
    for (size_t i = 0; i < corners.size(); i++) {
        for (uint32_t index : vertex_facets[corners[i]]) {
            Facet &facet = facets[index];
            if (facet.face == NO_FACE &&
                (is_zero(facet.area) || dot(normalize(facet.area), normal) > SAME_FACE)) {
                facet.face = face;
                corners.insert(corners.end(), facet.corners.begin(), facet.corners.end());
            }
        }
    }
    std::sort(corners.begin(), corners.end());
    corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
    return corners;
}

void build_faces(Polytope &hull, std::vector<Facet> &facets) {
    size_t count = hull.vertices.size();
    std::vector<Indices> vertex_facets(count);
    std::vector<Indices> neighbours(count);
    std::vector<Indices> vertex_faces(count);
    for (uint32_t index = 0; index < facets.size(); index++) {
        const Indices &corners = facets[index].corners;
        for (size_t i = 0; i < corners.size(); i++) {
            vertex_facets[corners[i]].push_back(index);
            neighbours[corners[i]].push_back(corners[(i + 1) % corners.size()]);
        }
    }
    for (uint32_t seed = 0; seed < facets.size(); seed++) {
        if (facets[seed].face != NO_FACE || is_zero(facets[seed].area)) {
            continue;
        }
        Vector normal = normalize(facets[seed].area);
        Indices corners = merge_facets(facets, vertex_facets, seed, hull.face_normals.size());
        for (uint32_t corner : corners) {
            vertex_faces[corner].push_back(hull.face_normals.size());
        }
        Indices loop = outline(hull.vertices, corners, normal);
        thin_outline(hull.vertices, loop);
        hull.face_corners.add(loop);
        hull.face_normals.push_back(normal);
    }
    for (size_t i = 0; i < count; i++) {
        hull.neighbours.add(neighbours[i]);
        hull.vertex_faces.add(vertex_faces[i]);
    }
}

void find_edges(Polytope &hull, const std::vector<Facet> &facets) {
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> faces;
    for (const Facet &facet : facets) {
        for (size_t i = 0; i < 3; i++) {
            uint32_t from = facet.corners[i];
            uint32_t to = facet.corners[(i + 1) % 3];
            auto [other, is_first] = faces.emplace(std::minmax(from, to), facet.face);
            if (!is_first && other->second != facet.face) {
                hull.edges.push_back({{from, to}, {facet.face, other->second}});
            }
        }
    }
}

uint32_t furthest_of_packed(const std::vector<Polytope::FourVertices> &packed, const Vector &direction) {
    Vec3 along = narrow(direction);
    auto larger = [](Quad a, Quad b) {
        return a > b ? a : b;
    };
    auto largest = [&](Quad values) {
        values = larger(values, __builtin_shufflevector(values, values, 2, 3, 0, 1));
        return larger(values, __builtin_shufflevector(values, values, 1, 0, 3, 2));
    };
    Quad indices{0, 1, 2, 3};
    Quad best{};
    Quad best_reach = Quad{} - std::numeric_limits<float>::infinity();
    for (const Polytope::FourVertices &four : packed) {
        Quad reach = four.x * along.x + four.y * along.y + four.z * along.z;
        best = larger(best, reach > best_reach ? indices : Quad{});
        best_reach = larger(reach, best_reach);
        indices += 4;
    }
    return uint32_t(largest(best_reach == largest(best_reach) ? best : Quad{})[0]);
}

// The spare places hold the centre, which is never the furthest.
void pack_vertices(Polytope &hull) {
    hull.packed.resize((hull.vertices.size() + 3) / 4);
    for (size_t i = 0; i < hull.vertices.size(); i++) {
        hull.packed[i / 4].x[i % 4] = float(hull.vertices[i].x);
        hull.packed[i / 4].y[i % 4] = float(hull.vertices[i].y);
        hull.packed[i / 4].z[i % 4] = float(hull.vertices[i].z);
    }
}

uint32_t furthest_of(const std::vector<Vector> &vertices, Slice<const uint32_t> choices, uint32_t best,
                     const Vector &direction) {
    double best_reach = dot(vertices[best], direction);
    for (uint32_t index : choices) {
        double reach = dot(vertices[index], direction);
        if (reach > best_reach) {
            best = index;
            best_reach = reach;
        }
    }
    return best;
}

void choose_landmarks(Polytope &hull) {
    Indices all(hull.vertices.size());
    std::iota(all.begin(), all.end(), 0);
    for (double x : {-1, 0, 1}) {
        for (double y : {-1, 0, 1}) {
            for (double z : {-1, 0, 1}) {
                hull.landmarks.push_back(
                    furthest_of(hull.vertices, {all.data(), all.data() + all.size()}, 0, {x, y, z}));
            }
        }
    }
}

} // namespace

std::unique_ptr<Polytope> Polytope::around(const Vec3 *points, size_t count) {
    auto hull = std::make_unique<Polytope>();
    ConvexHull found = convex_hull_create(points, count, count);
    Box bounds;
    for (size_t i = 0; i < found.points.count; i++) {
        hull->vertices.push_back(widen(found.points.items[i]));
        bounds = merge(bounds, hull->vertices.back());
    }
    hull->triangles.assign(found.indices.items, found.indices.items + found.indices.count);
    convex_hull_free(&found);
    double size = length(bounds.half());
    if (hull->triangles.empty() || !(center_on_mass(*hull) > 1e-9 * size * size * size)) {
        return nullptr;
    }
    std::vector<Facet> facets = list_facets(*hull);
    build_faces(*hull, facets);
    find_edges(*hull, facets);
    if (hull->vertices.size() <= FEW_VERTICES) {
        pack_vertices(*hull);
    } else {
        choose_landmarks(*hull);
    }
    for (const Vector &normal : hull->face_normals) {
        hull->face_heights.push_back(dot(hull->vertices[hull->furthest_vertex(normal)], normal));
    }
    hull->inner_radius = *std::min_element(hull->face_heights.begin(), hull->face_heights.end());
    if (!(hull->inner_radius > 1e-6 * size)) {
        return nullptr;
    }
    return hull;
}

uint32_t Polytope::furthest_vertex(const Vector &direction) const {
    if (!packed.empty()) {
        return std::min<uint32_t>(furthest_of_packed(packed, direction), vertices.size() - 1);
    }
    uint32_t best =
        furthest_of(vertices, {landmarks.data(), landmarks.data() + landmarks.size()}, 0, direction);
    for (;;) {
        uint32_t next = furthest_of(vertices, neighbours[best], best, direction);
        if (next == best) {
            return best;
        }
        best = next;
    }
}

} // namespace physics
