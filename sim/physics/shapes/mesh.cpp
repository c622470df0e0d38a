#include <BulletCollision/CollisionShapes/btOptimizedBvh.h>
#include <BulletCollision/CollisionShapes/btTriangleIndexVertexArray.h>
#include <numeric>
#include <tuple>
#include <vector>

#include "sim/physics/shapes/surface.hpp"
#include "sim/physics/tree.hpp"

namespace physics {
namespace {

constexpr uint32_t NO_WING = UINT32_MAX;
// Bullet's compact tree numbers 2^21 triangles in each part of a mesh.
constexpr size_t PART_TRIANGLES = size_t(1) << 20;

class Mesh : public TriangleSurface {
public:
    std::vector<Vec3> vertices;
    std::vector<uint32_t> indices, wings;

    void find_wings();
    void build_tree();
    void visit(const Region &region, Callback<const Triangle &> visitor) const override;

private:
    btOptimizedBvh tree;

    // The corner that is `steps` further round the same triangle.
    uint32_t after(size_t corner, size_t steps) const {
        return indices[corner - corner % 3 + (corner + steps) % 3];
    }

    void visit_triangle(size_t index, const Region &region, Callback<const Triangle &> visitor) const;
};

void Mesh::find_wings() {
    std::vector<std::pair<uint64_t, uint32_t>> edges(indices.size());
    for (uint32_t corner = 0; corner < indices.size(); corner++) {
        uint32_t from = indices[corner];
        uint32_t to = after(corner, 1);
        edges[corner] = {uint64_t(std::min(from, to)) << 32 | std::max(from, to), corner};
    }
    std::sort(edges.begin(), edges.end());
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
    mesh->find_wings();
    mesh->build_tree();
    return mesh;
}

} // namespace physics
