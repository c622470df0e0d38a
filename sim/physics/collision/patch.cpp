// The contact points of one solid and one piece, all at once: find the normal, then clip the polygons that
// face each other.
#include <BulletCollision/NarrowPhaseCollision/btPolyhedralContactClipping.h>

#include "sim/physics/collision/contact.hpp"

namespace physics {
namespace {

// Gathers the candidates for one patch.
class Gatherer {
public:
    Gatherer(const Vector &along, double within) : normal(along), margin(within), points(scratch()) {
        points.clear();
    }

    void add(const Vector &position, double distance) {
        if (distance <= margin) {
            points.push_back({position, distance});
            deepest = std::min(deepest, distance);
        }
    }

    void finish(Patch &patch) const {
        patch.normal = normal;
        choose_points(points.data(), points.size(), patch);
    }

    const Vector normal;
    const double margin;
    double deepest = UNLIMITED;

private:
    std::vector<PatchPoint> &points;

    static std::vector<PatchPoint> &scratch() {
        thread_local std::vector<PatchPoint> points;
        return points;
    }
};

// Cuts a polygon down to what lies over `face`, looking along `direction`, which is out of the face.
void clip_to_face(SupportPolygon &polygon, const SupportPolygon &face, const Vector &direction,
                  const Vector &origin) {
    // In metres. A point on the edge between two faces must not be lost to both.
    constexpr double ON_EDGE = 4e-6;
    thread_local btVertexArray buffers[2];
    btVertexArray *input = &buffers[0];
    btVertexArray *output = &buffers[1];
    input->resizeNoInitialize(0);
    // Bullet drops a lone point, so it goes in twice.
    for (int i = 0; i < std::max(polygon.count, 2); i++) {
        input->push_back(to_bullet(polygon.corners[i % polygon.count] - origin));
    }
    for (int i = 0, last = face.count - 1; i < face.count; last = i++) {
        Vector outward = cross(face.corners[i] - face.corners[last], direction);
        double slack = ON_EDGE * dot(absolute(outward), uniform(1));
        output->resizeNoInitialize(0);
        btPolyhedralContactClipping::clipFace(*input, *output, to_bullet(outward),
                                              float(dot(outward, origin - face.corners[i]) - slack));
        std::swap(input, output);
    }
    polygon.count = std::min(input->size(), int(COUNT_OF(polygon.corners)));
    for (int i = 0; i < polygon.count; i++) {
        polygon.corners[i] = widen((*input)[i]) + origin;
    }
}

// Two edges that lie side by side touch at both ends of the stretch that they share.
void add_parallel_edges(const SupportPolygon &a, const SupportPolygon &b, double rounding_a,
                        double rounding_b, Gatherer &gatherer) {
    Vector along_a = a.corners[1] - a.corners[0];
    Vector along_b = b.corners[1] - b.corners[0];
    if (square(dot(along_a, along_b)) < 0.998 * length_squared(along_a) * length_squared(along_b)) {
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

void add_polygons(const Solid &a, const Solid &b, Gatherer &gatherer) {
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
    clip_to_face(other, face, face_is_a ? normal : -normal, a.pose.origin);
    double slope = 1 / (face_is_a ? facing_a : facing_b);
    for (int i = 0; i < other.count; i++) {
        double height = dot(other.corners[i] - face.corners[0], face.normal) * slope;
        Vector core_a = face_is_a ? other.corners[i] - normal * height : other.corners[i];
        gatherer.add(core_a + normal * a.shape->rounding, height - a.shape->rounding - b.shape->rounding);
    }
}

void clip_along(const Solid &a, const Solid &b, const Vector &normal, double margin, Patch &patch) {
    Gatherer gatherer(normal, margin);
    add_polygons(a, b, gatherer);
    gatherer.finish(patch);
}

void make_patch(const Solid &a, const Solid &b, const Separation &found, double margin, Patch &patch) {
    Gatherer gatherer(found.normal, margin);
    if (!a.shape->is_sphere() && !b.shape->is_sphere()) {
        add_polygons(a, b, gatherer);
    }
    if (gatherer.deepest > found.distance + SLOP) {
        gatherer.add(found.point, found.distance);
    }
    gatherer.finish(patch);
}

bool are_boxes(const Solid &a, const Solid &b) {
    return a.shape->kind == ConvexKind::BOX && b.shape->kind == ConvexKind::BOX;
}

// The normal that they would have, unless they would then overlap by more than a graze.
std::optional<Vector> find_grazing_normal(const Solid &a, const Solid &b) {
    std::optional<Vector> axis = are_boxes(a, b) ? find_box_axis(a, b, GRAZE) : std::nullopt;
    Separation found = axis ? Separation{*axis, gap_along(a, b, *axis), {}} : find_separation(a, b, {});
    return found.distance < -GRAZE ? std::nullopt : std::optional(found.normal);
}

// A solid that would skim past an edge, no deeper than resting bodies lie, must not be stopped by it.
void avoid_graze(const Solid &a, const Piece &piece, const Encounter &encounter, Patch &patch) {
    if (patch.count == 0 || (encounter.is_pressed && dot(encounter.hint, patch.normal) > 0.99)) {
        return;
    }
    double distance = patch.deepest().distance;
    double closing = dot(encounter.travel, patch.normal);
    bool strikes = closing > std::max(distance, SLOP);
    if (distance < -GRAZE || !(strikes || (encounter.is_scenery && distance < CONTACT_MARGIN))) {
        return;
    }
    // Look a little past the impact, and so not beyond a thin obstacle.
    double size = a.shape->inner_radius;
    double depth = distance + std::clamp(closing - distance, 4 * GRAZE, std::max(4 * GRAZE, size));
    Solid ahead = a;
    if (closing > 0.005 * length(encounter.travel) && length(encounter.travel) > SLOP / 10) {
        ahead.pose.origin +=
            encounter.travel * std::min(depth / closing, 1 + (size + depth) / length(encounter.travel));
    } else {
        ahead.pose.origin += patch.normal * depth;
    }
    std::optional<Vector> later = find_grazing_normal(ahead, piece.solid);
    if (!later || dot(*later, patch.normal) > 0.99999) {
        return;
    }
    if (gap_along(a, piece.solid, *later) >= -GRAZE) {
        clip_along(a, piece.solid, *later, encounter.margin, patch);
    } else if (strikes && distance > GRAZE && !cast_solid(a, encounter.travel, piece)) {
        patch.count = 0;
    }
}

void collide_convex(const Solid &a, const Piece &piece, const Encounter &encounter, Patch &patch) {
    const Solid &b = piece.solid;
    if (are_boxes(a, b)) {
        if (std::optional<Vector> normal = find_box_axis(a, b, encounter.margin)) {
            clip_along(a, b, *normal, encounter.margin, patch);
        }
    } else if (gap_along(a, b, normalize(b.pose.origin - a.pose.origin)) <= encounter.margin) {
        Separation found = find_separation(a, b, encounter.hint);
        if (found.distance <= encounter.margin) {
            make_patch(a, b, found, encounter.margin, patch);
        }
    }
    avoid_graze(a, piece, encounter, patch);
}

void collide_plane(const Solid &solid, const Piece &plane, double margin, Patch &patch) {
    Separation found = find_separation(solid, plane);
    if (found.distance > margin) {
        return;
    }
    Gatherer gatherer(found.normal, margin);
    auto add_core = [&](const Vector &core) {
        Vector point = core + found.normal * solid.shape->rounding;
        gatherer.add(point, dot(plane.solid.pose.origin - point, found.normal));
    };
    SupportPolygon polygon;
    solid.find_support_polygon(found.normal, polygon);
    std::for_each(polygon.corners, polygon.corners + polygon.count, add_core);
    if (gatherer.deepest > found.distance + SLOP / 4) {
        gatherer.add(found.point, found.distance);
    }
    gatherer.finish(patch);
}

// Whether a neighbouring triangle lies in the way of a contact on an edge or a corner. `push` is the
// direction in which the triangle would push.
bool is_hidden(const Triangle &triangle, const Vector &push) {
    constexpr double ANGLE = 1e-3;
    const Vector *corners = triangle.corners;
    Vector normal = triangle.normal();
    int top = 0;
    for (int i = 1; i < 3; i++) {
        top = dot(corners[i] - corners[top], push) > 0 ? i : top;
    }
    const int edges[2] = {top, (top + 2) % 3};
    Vector along[2];
    bool level[2];
    for (int i = 0; i < 2; i++) {
        along[i] = normalize(corners[(edges[i] + 1) % 3] - corners[edges[i]]);
        level[i] = std::fabs(dot(along[i], push)) < 10 * ANGLE;
    }
    for (int i = 0; i < 2; i++) {
        bool on_other_edge = level[1 - i] && !level[i];
        if (on_other_edge || !triangle.has_wing[edges[i]] || dot(cross(along[i], normal), push) <= 0) {
            continue;
        }
        if (dot(normalize(reject(triangle.wings[edges[i]] - corners[edges[i]], along[i])), push) > ANGLE) {
            return true;
        }
    }
    return false;
}

// Whether the solid comes near an edge that stands out: a border, or a ridge as seen from the side that
// `push` points to.
bool nears_ridge(const Solid &solid, const Triangle &triangle, const Vector &push, double margin) {
    for (int i = 0; i < 3; i++) {
        const Vector &corner = triangle.corners[i];
        Vector wing = triangle.wings[i] - corner;
        if (triangle.has_wing[i] && dot(wing, push) >= -1e-6 * length(wing)) {
            continue;
        }
        Vector edge = normalize(triangle.corners[(i + 1) % 3] - corner);
        Vector outward = normalize(reject(corner - triangle.corners[(i + 2) % 3], edge));
        if (dot(solid.support(outward) - corner, outward) + solid.shape->rounding > -margin) {
            return true;
        }
    }
    return false;
}

void collide_triangle(const Solid &solid, const Piece &piece, const Encounter &encounter, Patch &patch) {
    const Triangle &triangle = *piece.triangle;
    Vector front = triangle.normal();
    bool in_front = triangle.one_sided || dot(solid.pose.origin - triangle.corners[0], front) >= 0;
    Vector normal = in_front ? -front : front;
    if (gap_along(solid, piece.solid, normal) > encounter.margin) {
        return;
    }
    std::optional<Separation> resting = rest_on_face(solid, piece.solid, normal);
    if (resting) {
        make_patch(solid, piece.solid, *resting, encounter.margin, patch);
        return;
    }
    if (!nears_ridge(solid, triangle, -normal, encounter.margin)) {
        clip_along(solid, piece.solid, normal, encounter.margin, patch);
        return;
    }
    Separation found = find_separation(solid, piece.solid, {});
    if (found.distance > encounter.margin) {
        return;
    }
    bool pulls_under = triangle.one_sided && dot(found.normal, normal) < 0;
    if (pulls_under || is_hidden(triangle, -found.normal)) {
        clip_along(solid, piece.solid, normal, encounter.margin, patch);
    } else {
        make_patch(solid, piece.solid, found, encounter.margin, patch);
        avoid_graze(solid, piece, encounter, patch);
    }
}

} // namespace

void find_patch(const Solid &solid, const Piece &piece, const Encounter &encounter, Patch &patch) {
    patch.count = 0;
    switch (piece.kind) {
    case PartKind::CONVEX:
        collide_convex(solid, piece, encounter, patch);
        break;
    case PartKind::SURFACE:
        collide_triangle(solid, piece, encounter, patch);
        break;
    case PartKind::PLANE:
        collide_plane(solid, piece, encounter.margin, patch);
        break;
    }
}

} // namespace physics
