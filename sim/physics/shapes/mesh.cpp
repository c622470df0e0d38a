#include <BulletCollision/CollisionShapes/btOptimizedBvh.h>
#include <BulletCollision/CollisionShapes/btTriangleIndexVertexArray.h>
#include <numeric>
#include <tuple>
#include <vector>

#include "sim/physics/forest.hpp"
#include "sim/physics/shapes/surface.hpp"
#include "sim/physics/tree.hpp"

namespace physics {
namespace {

constexpr uint32_t NO_WING = UINT32_MAX;
// Bullet's compact tree numbers 2^21 triangles in each part of a mesh.
constexpr size_t PART_TRIANGLES = size_t(1) << 20;

// Each side of each triangle: its two vertices as one number, and the corner that it starts at. Sorted.
using Edges = std::vector<std::pair<uint64_t, uint32_t>>;

// Bullet's own search along a ray is in no order, so it cannot stop early. Its nodes are in depth-first
// order, with their boxes on a grid.
class TriangleTree : public btOptimizedBvh {
public:
    template <typename Visit>
    void search_along(const Vector &from, const Vector &travel, const double &reach,
                      const Visit &visit) const {
        using Node = const btQuantizedBvhNode *;
        constexpr double ROUNDING = 0.05; // of a grid step
        Vector scale = widen(m_bvhQuantization);
        Ray ray(multiply(from - widen(m_bvhAabbMin), scale), multiply(travel, scale), ROUNDING);
        auto corner = [](const unsigned short *steps) {
            return Vector{double(steps[0]), double(steps[1]), double(steps[2])};
        };
        auto entry = [&](Node node) {
            return ray.entry({corner(node->m_quantizedAabbMin), corner(node->m_quantizedAabbMax)});
        };
        auto open = [&](Node node, Node *children) {
            if (node->isLeafNode()) {
                visit(size_t(node->getPartId()) * PART_TRIANGLES + size_t(node->getTriangleIndex()));
                return false;
            }
            children[0] = node + 1;
            children[1] = children[0] + (children[0]->isLeafNode() ? 1 : children[0]->getEscapeIndex());
            return true;
        };
        descend_along(&m_quantizedContiguousNodes[0], reach, entry, open);
    }
};

class Mesh : public TriangleSurface {
public:
    std::vector<Vec3> vertices;
    std::vector<uint32_t> indices, wings;
    std::vector<bool> enclosing; // for each triangle

    void find_neighbours();
    void build_tree();
    void visit(const Region &region, Callback<const Triangle &> visitor) const override;
    Crossing cast_ray(const Vector &from, const Vector &travel, double reach) const override;

private:
    TriangleTree tree;

    // The corner that is `steps` further round the same triangle.
    uint32_t after(size_t corner, size_t steps) const {
        return indices[corner - corner % 3 + (corner + steps) % 3];
    }

    void find_wings(const Edges &edges);
    void find_closed_shells(const Edges &edges);
    void visit_triangle(size_t index, const Region &region, Callback<const Triangle &> visitor) const;
};

void Mesh::find_neighbours() {
    Edges edges(indices.size());
    for (uint32_t corner = 0; corner < indices.size(); corner++) {
        uint32_t from = indices[corner];
        uint32_t to = after(corner, 1);
        edges[corner] = {uint64_t(std::min(from, to)) << 32 | std::max(from, to), corner};
    }
    std::sort(edges.begin(), edges.end());
    find_wings(edges);
    find_closed_shells(edges);
}

void Mesh::find_wings(const Edges &edges) {
    wings.assign(indices.size(), NO_WING);
    // A triangle that is stored once for each side is no wing to itself.
    for (size_t i = 0; i < edges.size(); i++) {
        uint32_t corner = edges[i].second;
        for (size_t other = i - std::min<size_t>(i, 3); other < std::min(i + 4, edges.size()); other++) {
            uint32_t wing = after(edges[other].second, 2);
            if (edges[other].first == edges[i].first && wing != after(corner, 2)) {
                wings[corner] = wing;
            }
        }
    }
}

// A shell is a set of triangles joined by edges. It encloses a solid if each edge is run as often one way as
// the other, and its signed volume is positive.
void Mesh::find_closed_shells(const Edges &edges) {
    uint32_t count = indices.size() / 3;
    Forest shells(count);
    for (size_t i = 1; i < edges.size(); i++) {
        if (edges[i].first == edges[i - 1].first) {
            shells.unite(edges[i].second / 3, edges[i - 1].second / 3);
        }
    }
    std::vector<bool> is_open(count);
    int balance = 0;
    for (size_t i = 0; i < edges.size(); i++) {
        uint32_t corner = edges[i].second;
        balance += indices[corner] < after(corner, 1) ? 1 : -1;
        if (balance != 0 && (i + 1 == edges.size() || edges[i + 1].first != edges[i].first)) {
            is_open[shells.root_of(corner / 3)] = true;
            balance = 0;
        }
    }
    std::vector<double> volumes(count);
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        uint32_t shell = shells.root_of(triangle);
        auto corner = [&](size_t i) {
            return widen(vertices[indices[3 * triangle + i]]) - widen(vertices[indices[3 * shell]]);
        };
        volumes[shell] += dot(corner(0), cross(corner(1), corner(2))) / 6;
    }
    // A sheet that is stored once for each side is closed, with a volume of rounding errors.
    double least_volume = 1e-12 * length(bounds.half()) * length_squared(bounds.half());
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        uint32_t shell = shells.root_of(triangle);
        enclosing.push_back(!is_open[shell] && volumes[shell] > least_volume);
    }
}

void Mesh::build_tree() {
    btTriangleIndexVertexArray parts;
    for (size_t first = 0; first < indices.size() / 3; first += PART_TRIANGLES) {
        btIndexedMesh part;
        part.m_numTriangles = int(std::min(PART_TRIANGLES, indices.size() / 3 - first));
        part.m_triangleIndexBase = reinterpret_cast<const unsigned char *>(&indices[3 * first]);
        part.m_triangleIndexStride = 3 * sizeof(uint32_t);
        part.m_numVertices = int(vertices.size());
        part.m_vertexBase = reinterpret_cast<const unsigned char *>(vertices.data());
        part.m_vertexStride = sizeof(Vec3);
        parts.addIndexedMesh(part);
    }
    btDbvtVolume volume = to_volume(bounds);
    tree.build(&parts, true, volume.Mins(), volume.Maxs());
}

void Mesh::visit_triangle(size_t index, const Region &region, Callback<const Triangle &> visitor) const {
    Triangle triangle;
    for (int i = 0; i < 3; i++) {
        triangle.corners[i] = widen(vertices[indices[3 * index + i]]);
    }
    if (!region.meets(triangle.bounds())) {
        return;
    }
    for (int i = 0; i < 3; i++) {
        uint32_t wing = wings[3 * index + i];
        triangle.has_wing[i] = wing != NO_WING;
        triangle.wings[i] = wing != NO_WING ? widen(vertices[wing]) : Vector{};
    }
    triangle.one_sided = false;
    triangle.encloses = enclosing[index];
    visitor(triangle);
}

void Mesh::visit(const Region &region, Callback<const Triangle &> visitor) const {
    struct Forwarder : btNodeOverlapCallback {
        Callback<size_t> forward;

        explicit Forwarder(Callback<size_t> callback) : forward(callback) {
        }

        void processNode(int part, int triangle) override {
            forward(size_t(part) * PART_TRIANGLES + size_t(triangle));
        }
    };
    if (!region.meets(bounds)) {
        return;
    }
    auto forward = [&](size_t index) {
        visit_triangle(index, region, visitor);
    };
    Forwarder forwarder(forward);
    if (length(region.travel) <= length(region.start.half())) {
        btDbvtVolume volume = to_volume(stretch(region.start, region.travel));
        tree.reportAabbOverlappingNodex(&forwarder, volume.Mins(), volume.Maxs());
        return;
    }
    Vector from = region.start.center();
    btVector3 half = to_bullet(region.start.half() + uniform(1e-6 * (length(from) + length(region.travel))));
    tree.reportBoxCastOverlappingNodex(&forwarder, to_bullet(from), to_bullet(from + region.travel), -half,
                                       half);
}

Crossing Mesh::cast_ray(const Vector &from, const Vector &travel, double reach) const {
    Ray ray(from, travel, 0);
    Crossing nearest;
    tree.search_along(from, travel, reach, [&](size_t triangle) {
        const uint32_t *corners = &indices[3 * triangle];
        nearest.keep_nearer(cross_triangle(ray, widen(vertices[corners[0]]), widen(vertices[corners[1]]),
                                           widen(vertices[corners[2]])));
        reach = std::min(reach, nearest.fraction);
    });
    return nearest;
}

// Returns the new index of each vertex.
std::vector<uint32_t> weld(const Vec3 *vertices, size_t count, std::vector<Vec3> &welded) {
    auto place = [&](uint32_t i) {
        return std::make_tuple(vertices[i].x, vertices[i].y, vertices[i].z);
    };
    std::vector<uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return place(a) < place(b); });
    std::vector<uint32_t> renamed(count);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || place(order[i]) != place(order[i - 1])) {
            welded.push_back(vertices[order[i]]);
        }
        renamed[order[i]] = welded.size() - 1;
    }
    welded.shrink_to_fit();
    return renamed;
}

} // namespace

std::unique_ptr<TriangleSurface> make_mesh(const Vec3 *vertices, size_t vertex_count, const uint32_t *indices,
                                           size_t triangle_count) {
    auto mesh = std::make_unique<Mesh>();
    std::vector<uint32_t> renamed = weld(vertices, vertex_count, mesh->vertices);
    mesh->indices.reserve(3 * triangle_count);
    for (const uint32_t *corner = indices; corner < indices + 3 * triangle_count; corner += 3) {
        Vector a = widen(vertices[corner[0]]);
        Vector b = widen(vertices[corner[1]]);
        Vector c = widen(vertices[corner[2]]);
        if (!is_zero(cross(b - a, c - a))) {
            mesh->indices.insert(mesh->indices.end(),
                                 {renamed[corner[0]], renamed[corner[1]], renamed[corner[2]]});
            mesh->bounds = merge(merge(merge(mesh->bounds, a), b), c);
        }
    }
    if (mesh->indices.empty()) {
        return nullptr;
    }
    mesh->encloses_volume = true;
    mesh->find_neighbours();
    mesh->build_tree();
    return mesh;
}

} // namespace physics
