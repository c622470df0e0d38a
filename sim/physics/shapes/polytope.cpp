#include "sim/physics/shapes/polytope.hpp"

#include <LinearMath/btConvexHullComputer.h>
#include <numeric>

namespace physics {
namespace {

// The cosine of half a degree. Bullet rounds points to a grid, which splits flat faces that are tilted.
constexpr double SAME_FACE = 0.99996;
// Up to this many vertices, looking at all is quicker than climbing.
constexpr size_t FEW_VERTICES = 32;

using Indices = std::vector<uint32_t>;

struct Facet {
    Indices corners;
    Vector area; // twice the area, along the outward normal
    bool merged;
};

std::vector<Facet> read_facets(const btConvexHullComputer &computer, const std::vector<Vector> &vertices) {
    std::vector<Facet> facets(computer.faces.size());
    for (int i = 0; i < computer.faces.size(); i++) {
        const btConvexHullComputer::Edge *first = &computer.edges[computer.faces[i]];
        const Vector &pivot = vertices[first->getSourceVertex()];
        const btConvexHullComputer::Edge *edge = first;
        do {
            facets[i].corners.push_back(edge->getSourceVertex());
            facets[i].area +=
                cross(vertices[edge->getSourceVertex()] - pivot, vertices[edge->getTargetVertex()] - pivot);
            edge = edge->getNextEdgeOfFace();
        } while (edge != first);
    }
    std::stable_sort(facets.begin(), facets.end(), [](const Facet &a, const Facet &b) {
        return length_squared(a.area) > length_squared(b.area);
    });
    return facets;
}

// Fills in the triangles and moves the centre of mass to the origin. Returns the volume.
double triangulate(Polytope &hull, const std::vector<Facet> &facets) {
    const Vector apex = hull.vertices[0];
    double volume = 0;
    Vector moment{};
    for (const Facet &facet : facets) {
        for (size_t i = 2; i < facet.corners.size(); i++) {
            hull.triangles.insert(hull.triangles.end(),
                                  {facet.corners[0], facet.corners[i - 1], facet.corners[i]});
            Vector a = hull.vertices[facet.corners[0]] - apex;
            Vector b = hull.vertices[facet.corners[i - 1]] - apex;
            Vector c = hull.vertices[facet.corners[i]] - apex;
            double share = dot(a, cross(b, c)) / 6;
            volume += share;
            moment += (a + b + c) * (share / 4);
        }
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
Indices merge_facets(std::vector<Facet> &facets, const std::vector<Indices> &vertex_facets, uint32_t seed) {
    Vector normal = normalize(facets[seed].area);
    Indices corners = facets[seed].corners;
    facets[seed].merged = true;
    for (size_t i = 0; i < corners.size(); i++) {
        for (uint32_t index : vertex_facets[corners[i]]) {
            Facet &facet = facets[index];
            if (!facet.merged && dot(normalize(facet.area), normal) > SAME_FACE) {
                facet.merged = true;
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
        if (facets[seed].merged || is_zero(facets[seed].area)) {
            continue;
        }
        Vector normal = normalize(facets[seed].area);
        Indices corners = merge_facets(facets, vertex_facets, seed);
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

uint32_t furthest_of(const std::vector<Vector> &vertices, Lists::Span choices, uint32_t best,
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
    if (all.size() <= FEW_VERTICES) {
        hull.landmarks = all;
        return;
    }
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
    btConvexHullComputer computer;
    if (count >= 4) {
        computer.compute(&points->x, sizeof *points, int(count), 0, 0);
    }
    if (computer.faces.size() < 4) {
        return nullptr;
    }
    auto hull = std::make_unique<Polytope>();
    Box bounds;
    for (int i = 0; i < computer.vertices.size(); i++) {
        hull->vertices.push_back(widen(points[computer.original_vertex_index[i]]));
        bounds = merge(bounds, hull->vertices.back());
    }
    std::vector<Facet> facets = read_facets(computer, hull->vertices);
    double size = length(bounds.half());
    if (!(triangulate(*hull, facets) > 1e-9 * size * size * size)) {
        return nullptr;
    }
    build_faces(*hull, facets);
    choose_landmarks(*hull);
    hull->inner_radius = UNLIMITED;
    for (const Vector &normal : hull->face_normals) {
        hull->inner_radius =
            std::min(hull->inner_radius, dot(hull->vertices[hull->furthest_vertex(normal)], normal));
    }
    if (!(hull->inner_radius > 1e-6 * size)) {
        return nullptr;
    }
    return hull;
}

uint32_t Polytope::furthest_vertex(const Vector &direction) const {
    uint32_t best =
        furthest_of(vertices, {landmarks.data(), landmarks.data() + landmarks.size()}, 0, direction);
    while (vertices.size() > FEW_VERTICES) {
        uint32_t next = furthest_of(vertices, neighbours[best], best, direction);
        if (next == best) {
            break;
        }
        best = next;
    }
    return best;
}

} // namespace physics
