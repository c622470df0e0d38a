// All of a contact's points at once. Of the two polygons that face each other, the one that is squarer to the
// normal n is the reference face, with the normal f and a corner c. The other is cut by a plane through each
// of its edges, parallel to n (Sutherland and Hodgman, "Reentrant Polygon Clipping", 1974). Each corner p
// that is left is a contact point, at the distance (p - c) . f / |n . f|.
#include "sim/physics/collision/clip.hpp"

namespace physics {
namespace {

constexpr int MAX_CORNERS = sizeof(SupportPolygon::corners) / sizeof(Vector);
// The squared cosine of 2.5 degrees.
constexpr double PARALLEL = 0.998;

// Keeps what has a height of at most zero. Returns the number of corners.
int cut(const Vector *corners, const double *heights, int count, Vector *kept) {
    int kept_count = 0;
    // A segment has one edge, not two.
    for (int i = 0, last = count > 2 ? count - 1 : 0; i < count && kept_count + 2 <= MAX_CORNERS;
         last = i++) {
        if ((heights[last] > 0) != (heights[i] > 0)) {
            double share = heights[last] / (heights[last] - heights[i]);
            kept[kept_count++] = corners[last] + (corners[i] - corners[last]) * share;
        }
        kept[kept_count] = corners[i];
        kept_count += int(!(heights[i] > 0));
    }
    return kept_count;
}

// Cuts a polygon down to what lies over `face`, looking along `direction`, which is out of the face.
void clip_to_face(SupportPolygon &polygon, const SupportPolygon &face, const Vector &direction) {
    Vector spare[MAX_CORNERS];
    Vector *corners = polygon.corners;
    Vector *kept = spare;
    for (int i = 0, last = face.count - 1; i < face.count; last = i++) {
        Vector outward = cross(face.corners[i] - face.corners[last], direction);
        double level = dot(outward, face.corners[i]) + ON_EDGE * dot(absolute(outward), uniform(1));
        double heights[MAX_CORNERS];
        double highest = 0;
        for (int k = 0; k < polygon.count; k++) {
            heights[k] = dot(outward, corners[k]) - level;
            highest = std::max(highest, heights[k]);
        }
        if (highest > 0) {
            polygon.count = cut(corners, heights, polygon.count, kept);
            std::swap(corners, kept);
        }
    }
    if (corners == spare) {
        std::copy_n(spare, polygon.count, polygon.corners);
    }
}

// Two edges that lie side by side touch at both ends of the stretch that they share.
void add_parallel_edges(const SupportPolygon &a, const SupportPolygon &b, double rounding_a,
                        double rounding_b, Gatherer &gatherer) {
    Vector along_a = a.corners[1] - a.corners[0];
    Vector along_b = b.corners[1] - b.corners[0];
    if (square(dot(along_a, along_b)) < PARALLEL * length_squared(along_a) * length_squared(along_b)) {
        return;
    }
    double start = dot(b.corners[0] - a.corners[0], along_a) / length_squared(along_a);
    double end = dot(b.corners[1] - a.corners[0], along_a) / length_squared(along_a);
    if (std::max(start, end) <= 0 || std::min(start, end) >= 1) {
        return;
    }
    for (double share : {std::clamp(start, 0.0, 1.0), std::clamp(end, 0.0, 1.0)}) {
        Vector on_a = a.corners[0] + along_a * share;
        Vector on_b = b.corners[0] + along_b * ((share - start) / (end - start));
        gatherer.add(on_a + gatherer.normal * rounding_a,
                     dot(on_b - on_a, gatherer.normal) - rounding_a - rounding_b);
    }
}

} // namespace

void add_facing_points(const Solid &a, const Solid &b, Gatherer &gatherer) {
    const Vector &normal = gatherer.normal;
    SupportPolygon of_a;
    SupportPolygon of_b;
    a.find_support_polygon(normal, of_a);
    b.find_support_polygon(-normal, of_b);
    double facing_a = of_a.count > 2 ? dot(of_a.normal, normal) : 0;
    double facing_b = of_b.count > 2 ? -dot(of_b.normal, normal) : 0;
    if (std::max(facing_a, facing_b) < 0.5) {
        if (of_a.count == 2 && of_b.count == 2) {
            add_parallel_edges(of_a, of_b, a.shape->rounding, b.shape->rounding, gatherer);
        }
        return;
    }
    bool face_is_a = facing_a > facing_b + 1e-7;
    const SupportPolygon &face = face_is_a ? of_a : of_b;
    SupportPolygon &other = face_is_a ? of_b : of_a;
    clip_to_face(other, face, face_is_a ? normal : -normal);
    double slope = 1 / (face_is_a ? facing_a : facing_b);
    for (int i = 0; i < other.count; i++) {
        double height = dot(other.corners[i] - face.corners[0], face.normal) * slope;
        Vector core_a = face_is_a ? other.corners[i] - normal * height : other.corners[i];
        gatherer.add(core_a + normal * a.shape->rounding, height - a.shape->rounding - b.shape->rounding);
    }
}

void clip_along(const Solid &a, const Solid &b, const Vector &normal, const Reach &reach, Patch &patch) {
    Gatherer gatherer(normal, reach);
    add_facing_points(a, b, gatherer);
    gatherer.finish(patch);
}

void make_patch(const Solid &a, const Solid &b, const Separation &found, const Reach &reach, Patch &patch) {
    bool are_crossed = a.shape->kind == ConvexKind::CAPSULE && b.shape->kind == ConvexKind::CAPSULE &&
                       square(dot(a.pose.basis.axis[2], b.pose.basis.axis[2])) < PARALLEL;
    if (are_crossed || a.shape->is_sphere() || b.shape->is_sphere()) {
        patch.normal = found.normal;
        patch.points[0] = {found.point, found.distance};
        patch.count = int(found.distance <= reach.along(found.normal));
        return;
    }
    Gatherer gatherer(found.normal, reach, found.distance);
    add_facing_points(a, b, gatherer);
    if (gatherer.deepest > std::min(found.distance + SLOP, gatherer.margin)) {
        gatherer.add(found.point, found.distance);
    }
    gatherer.finish(patch);
}

} // namespace physics
