#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <vector>

#include "sim/physics/shapes/surface.hpp"
#include "sim/physics/tree.hpp"

namespace physics {
namespace {

struct GridPoint {
    int row, column;
};

// Bullet's shape finds the cells. It is centred on the middle of its bounds and counts in cells.
class Heightfield : public TriangleSurface {
public:
    Heightfield(std::vector<float> values, GridPoint size, const Box &box)
        : heights(std::move(values)), points(size), spacing{(box.high.x - box.low.x) / (size.column - 1),
                                                            (box.high.y - box.low.y) / (size.row - 1), 1},
          shape(size.column, size.row, heights.data(), float(box.low.z), float(box.high.z), 2, true) {
        bounds = box;
    }

    void visit(const Region &region, Callback<const Triangle &> visitor) const override;
    Crossing cast_ray(const Vector &from, const Vector &travel, double reach) const override;

private:
    std::vector<float> heights;
    GridPoint points;
    Vector spacing;
    btHeightfieldTerrainShape shape;

    Vector to_cells(const Vector &point) const {
        return multiply(point - bounds.center(), {1 / spacing.x, 1 / spacing.y, 1});
    }

    GridPoint to_grid(const btVector3 &corner) const {
        return {int(std::lround(corner.y() + (points.row - 1) / 2.0)),
                int(std::lround(corner.x() + (points.column - 1) / 2.0))};
    }

    Vector vertex(GridPoint at) const {
        return {bounds.low.x + at.column * spacing.x, bounds.low.y + at.row * spacing.y,
                heights[size_t(at.row) * points.column + at.column]};
    }

    Triangle make_triangle(const btVector3 *found) const;
    Crossing cross_cell(const Ray &ray, GridPoint cell) const;
};

Triangle Heightfield::make_triangle(const btVector3 *found) const {
    GridPoint corners[3] = {to_grid(found[0]), to_grid(found[1]), to_grid(found[2])};
    if ((found[1] - found[0]).cross(found[2] - found[0]).z() < 0) {
        std::swap(corners[1], corners[2]);
    }
    Triangle triangle;
    for (int i = 0; i < 3; i++) {
        // On the grid, a triangle and its neighbour make a parallelogram.
        GridPoint next = corners[(i + 1) % 3];
        GridPoint far = corners[(i + 2) % 3];
        GridPoint wing{corners[i].row + next.row - far.row, corners[i].column + next.column - far.column};
        triangle.corners[i] = vertex(corners[i]);
        triangle.has_wing[i] =
            wing.row >= 0 && wing.row < points.row && wing.column >= 0 && wing.column < points.column;
        triangle.wings[i] = triangle.has_wing[i] ? vertex(wing) : Vector{};
    }
    triangle.one_sided = true;
    return triangle;
}

void Heightfield::visit(const Region &region, Callback<const Triangle &> visitor) const {
    struct Forwarder : btTriangleCallback {
        Callback<const btVector3 *> forward;

        explicit Forwarder(Callback<const btVector3 *> callback) : forward(callback) {
        }

        void processTriangle(btVector3 *corners, int, int) override {
            forward(corners);
        }
    };
    if (!region.meets(bounds)) {
        return;
    }
    // Halving makes a long ray cost its length, not the area that it spans.
    Vector stride = absolute(region.travel) - region.start.half() * 2;
    if (stride.x > 4 * spacing.x || stride.y > 4 * spacing.y) {
        Vector half = region.travel / 2;
        visit({region.start, half}, visitor);
        visit({{region.start.low + half, region.start.high + half}, half}, visitor);
        return;
    }
    auto forward = [&](const btVector3 *corners) {
        Triangle triangle = make_triangle(corners);
        if (region.meets(triangle.bounds())) {
            visitor(triangle);
        }
    };
    Forwarder forwarder(forward);
    Box reach = expand(stretch(region.start, region.travel),
                       1e-6 * (std::fabs(bounds.low.z) + std::fabs(bounds.high.z)));
    btDbvtVolume volume = to_volume({to_cells(reach.low), to_cells(reach.high)});
    shape.processAllTriangles(&forwarder, volume.Mins(), volume.Maxs());
}

Crossing Heightfield::cross_cell(const Ray &ray, GridPoint cell) const {
    Vector first = vertex(cell);
    Vector last = vertex({cell.row + 1, cell.column + 1});
    Crossing nearest = cross_triangle(ray, first, vertex({cell.row, cell.column + 1}), last);
    nearest.keep_nearer(cross_triangle(ray, first, last, vertex({cell.row + 1, cell.column})));
    return nearest;
}

// Walks the cells under the ray in order (Amanatides and Woo, "A Fast Voxel Traversal Algorithm for Ray
// Tracing", 1987).
Crossing Heightfield::cast_ray(const Vector &from, const Vector &travel, double reach) const {
    Ray ray(from, travel, 1e-6 * spacing.x);
    double fraction = ray.entry(bounds);
    if (fraction > reach) {
        return {};
    }
    const int counts[2] = {points.column - 1, points.row - 1};
    int cell[2];
    for (int axis = 0; axis < 2; axis++) {
        double place = (ray.at(fraction)[axis] - bounds.low[axis]) / spacing[axis];
        cell[axis] = int(std::clamp(place, 0.0, counts[axis] - 1.0));
    }
    auto exit_along = [&](int axis) {
        double side = bounds.low[axis] + (cell[axis] + (travel[axis] > 0)) * spacing[axis];
        return travel[axis] != 0 ? (side - from[axis]) / travel[axis] : UNLIMITED;
    };
    for (;;) {
        Crossing found = cross_cell(ray, {cell[1], cell[0]});
        int axis = exit_along(1) < exit_along(0);
        fraction = exit_along(axis);
        cell[axis] += travel[axis] > 0 ? 1 : -1;
        if (found.fraction < UNLIMITED || fraction > reach || cell[axis] < 0 || cell[axis] >= counts[axis]) {
            return found;
        }
    }
}

} // namespace

std::unique_ptr<TriangleSurface> make_heightfield(const float *heights, size_t rows, size_t columns,
                                                  double size_x, double size_y) {
    auto [lowest, highest] = std::minmax_element(heights, heights + rows * columns);
    return std::make_unique<Heightfield>(
        std::vector<float>(heights, heights + rows * columns), GridPoint{int(rows), int(columns)},
        Box{{-size_x / 2, -size_y / 2, *lowest}, {size_x / 2, size_y / 2, *highest}});
}

} // namespace physics
