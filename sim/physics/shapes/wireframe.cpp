// The lines that show a collider.
#include "sim/physics/shapes/collider.hpp"

using namespace physics;

namespace {

using Pen = Callback<const Vector &, const Vector &>;

// From `center + start`, by way of `center + toward`.
void draw_arc(Pen pen, const Vector &center, const Vector &start, const Vector &toward, int segments) {
    Transform circle{{{start, toward, {}}}, center};
    for (int i = 0; i < segments; i++) {
        pen(circle * circle_point(i), circle * circle_point(i + 1));
    }
}

// Two rims and four lines between them.
void draw_drum(Pen pen, double bottom_radius, double top_radius, double half_height) {
    Vector top{0, 0, half_height};
    draw_arc(pen, -top, {bottom_radius, 0, 0}, {0, bottom_radius, 0}, CIRCLE_POINTS);
    if (half_height == 0) {
        return;
    }
    draw_arc(pen, top, {top_radius, 0, 0}, {0, top_radius, 0}, top_radius > 0 ? CIRCLE_POINTS : 0);
    for (int i = 0; i < CIRCLE_POINTS; i += CIRCLE_POINTS / 4) {
        pen(circle_point(i) * bottom_radius - top, circle_point(i) * top_radius + top);
    }
}

void draw_capsule(Pen pen, double radius, double half_height) {
    draw_drum(pen, radius, radius, half_height);
    for (double end : {-1, 1}) {
        for (int axis = 0; axis < 2; axis++) {
            draw_arc(pen, {0, 0, end * half_height}, unit_axis(axis) * radius, {0, 0, end * radius},
                     CIRCLE_POINTS / 2);
        }
    }
}

void draw_box(Pen pen, const Vector &half) {
    for (int axis = 0; axis < 3; axis++) {
        for (double across : {-1, 1}) {
            for (double up : {-1, 1}) {
                Vector middle = unit_axis((axis + 1) % 3) * across + unit_axis((axis + 2) % 3) * up;
                pen(multiply(middle - unit_axis(axis), half), multiply(middle + unit_axis(axis), half));
            }
        }
    }
}

void draw_hull(Pen pen, const Polytope &hull) {
    for (const Polytope::Edge &edge : hull.edges) {
        pen(hull.vertices[edge.ends[0]], hull.vertices[edge.ends[1]]);
    }
}

void draw_convex(Pen pen, const Convex &shape) {
    switch (shape.kind) {
    case ConvexKind::CAPSULE:
        draw_capsule(pen, shape.rounding, shape.half.z);
        break;
    case ConvexKind::BOX:
        draw_box(pen, shape.half);
        break;
    case ConvexKind::HULL:
        draw_hull(pen, *shape.hull);
        break;
    default:
        draw_drum(pen, shape.half.x, shape.kind == ConvexKind::CONE ? 0 : shape.half.x, shape.half.z);
    }
}

void draw_surface(Pen pen, const TriangleSurface &surface) {
    if (surface.is_generated) {
        return;
    }
    surface.visit({surface.bounds}, [&](const Triangle &triangle) {
        for (int i = 0; i < 3; i++) {
            // Of the two triangles that share an edge, one draws it.
            Vector across = triangle.wings[i] - triangle.corners[(i + 2) % 3];
            if (!triangle.has_wing[i] || across[largest_axis(across)] > 0) {
                pen(triangle.corners[i], triangle.corners[(i + 1) % 3]);
            }
        }
    });
}

void draw_plane(Pen pen) {
    constexpr int METRES = 10;
    for (int line = -METRES; line <= METRES; line++) {
        pen({double(line), -METRES, 0}, {double(line), METRES, 0});
        pen({-METRES, double(line), 0}, {METRES, double(line), 0});
    }
}

} // namespace

void collider_wireframe(const Collider *collider, LineVisitor *visit, void *context) {
    for (const Part &part : collider->parts) {
        auto pen = [&](const Vector &from, const Vector &to) {
            visit(context, narrow(part.pose * from), narrow(part.pose * to));
        };
        if (part.kind == PartKind::CONVEX) {
            draw_convex(pen, part.convex);
        } else if (part.kind == PartKind::SURFACE) {
            draw_surface(pen, *part.surface);
        } else {
            draw_plane(pen);
        }
    }
}
