// A solid against one triangle of a surface.
//
// An edge may push only in the directions between the normals of its two triangles. Any other push p is
// hidden by the neighbour, which shows as p . w > 0, where w runs from the edge to the neighbour's far
// corner, its wing. That is the test of Voronoi regions in Lin and Canny, "A Fast Algorithm for Incremental
// Distance Calculation", 1991. So the edges that the solid comes near decide how much work is needed:
//
//     flat, or a gentle valley             only the solid's own corners can touch
//     a gentle ridge, or a sharp valley    its lowest face is clipped, along the triangle's normal
//     a sharp ridge, or a border           the true normal is found, and kept unless it is hidden
#include "sim/physics/collision/triangle.hpp"

#include "sim/physics/collision/clip.hpp"
#include "sim/physics/collision/graze.hpp"

namespace physics {
namespace {

// Slopes of a neighbour against the triangle's plane. A gentle ridge is within the 2 degrees by which patches
// are merged anyway.
constexpr double FLAT = 1e-5;
constexpr double GENTLE_RIDGE = 0.035;
constexpr double GENTLE_VALLEY = 0.5;
// In radians: by how much a neighbour has to stand out to hide a push.
constexpr double ANGLE = 1e-3;

// In the order of the work that they need.
enum class Fold {
    SMOOTH,
    CREASE,
    RIDGE,
};

bool is_corner_hidden(const Vector &corner, const std::vector<Facing> &around, const Vector &push) {
    auto is_same = [&](const Vector &other) {
        return is_zero(other - corner);
    };
    auto is_higher = [&](const Vector &other) {
        return dot(other - corner, push) > ANGLE * length(other - corner);
    };
    return std::any_of(around.begin(), around.end(), [&](const Facing &facing) {
        const Vector *corners = facing.triangle->corners;
        return std::any_of(corners, corners + 3, is_same) && std::any_of(corners, corners + 3, is_higher);
    });
}

// Whether a neighbouring triangle lies in the way of a contact on an edge or a corner. `push` is the
// direction in which the triangle would push.
bool is_hidden(const Triangle &triangle, const Vector &normal, const std::vector<Facing> &around,
               const Vector &push) {
    const Vector *corners = triangle.corners;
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
    return !level[0] && !level[1] && is_corner_hidden(corners[top], around, push);
}

class TriangleContact {
public:
    TriangleContact(const Solid &colliding, const Facing &seen, const std::vector<Facing> &others,
                    const Encounter &meeting, Patch &result)
        : solid(colliding), facing(seen), triangle(*seen.triangle), around(others), encounter(meeting),
          reach(meeting.reach()), patch(result),
          shape(make_triangle(triangle.corners)), piece{PartKind::SURFACE,
                                                        {&shape, identity_transform()},
                                                        &triangle} {
    }

    void collide() {
        Fold fold = Fold::SMOOTH;
        for (int i = 0; i < 3; i++) {
            outward[i] = normalize(cross(triangle.corners[(i + 1) % 3] - triangle.corners[i], facing.front));
            levels[i] = dot(outward[i], triangle.corners[i]);
            // What is deep under a valley is over neither of its faces.
            double beside = -solid.extent(-outward[i]) - levels[i];
            if (beside > std::max(reach.along(-outward[i]), GRAZE - std::min(facing.gap, 0.0))) {
                return;
            }
        }
        for (int i = 0; i < 3; i++) {
            Fold own = fold_of(i);
            if (own > fold && levels[i] - solid.extent(outward[i]) <= reach.along(outward[i])) {
                fold = own;
            }
        }
        bool is_shallow = facing.gap >= -shallow_depth(solid);
        if (fold != Fold::RIDGE && (is_shallow || triangle.one_sided)) {
            meet_face(fold, -UNLIMITED);
        } else {
            meet_anywhere();
        }
    }

    Vector find_site() const {
        Vector site{};
        for (int i = 0; i < patch.count; i++) {
            const PatchPoint &point = patch.points[i];
            Vector across = point.position + patch.normal * point.distance;
            site += (beyond_edges(across) <= GRAZE ? across : landing(point)) / patch.count;
        }
        site -= facing.up * dot(site - triangle.corners[0], facing.up);
        for (int i = 0; i < 3; i++) {
            site -= outward[i] * std::max(0.0, dot(outward[i], site) - levels[i] + SLOP);
        }
        return site;
    }

private:
    const Solid &solid;
    const Facing &facing;
    const Triangle &triangle;
    const std::vector<Facing> &around;
    const Encounter &encounter;
    const Reach reach;
    Patch &patch;
    const Convex shape;
    const Piece piece;
    // The planes through the edges, square to the triangle.
    Vector outward[3];
    double levels[3];

    Fold fold_of(int edge) const {
        if (!triangle.has_wing[edge]) {
            return Fold::RIDGE;
        }
        Vector wing = triangle.wings[edge] - triangle.corners[edge];
        double rise = dot(wing, facing.up);
        double run = dot(wing, outward[edge]);
        if (rise >= -FLAT * std::fabs(run)) {
            return rise <= GENTLE_VALLEY * run ? Fold::SMOOTH : Fold::CREASE;
        }
        // A round end could slip between the two faces.
        return rise >= -GENTLE_RIDGE * run && !solid.shape->is_round() ? Fold::CREASE : Fold::RIDGE;
    }

    // Negative for a point that lies over the triangle.
    double beyond_edges(const Vector &point) const {
        return std::max({dot(outward[0], point) - levels[0], dot(outward[1], point) - levels[1],
                         dot(outward[2], point) - levels[2]});
    }

    // Where a point will be when it has closed its gap, or where it is if it will not.
    Vector landing(const PatchPoint &point) const {
        double closing = -dot(encounter.travel, facing.up);
        bool lands = point.distance > 0 && point.distance < closing;
        return lands ? point.position + encounter.travel * (point.distance / closing) : point.position;
    }

    // A corner counts if it is over the face, or if it is about to land there.
    void add_corner(const Vector &core, double deepest, Gatherer &gatherer) const {
        Vector position = core - facing.up * solid.shape->rounding;
        PatchPoint point{position, dot(position - triangle.corners[0], facing.up)};
        if (point.distance > gatherer.margin || point.distance < deepest) {
            return;
        }
        double slack = ON_EDGE + GENTLE_VALLEY * std::max(0.0, -point.distance - solid.shape->rounding);
        if (beyond_edges(position) <= slack || beyond_edges(landing(point)) <= ON_EDGE) {
            gatherer.add(position, point.distance);
        }
    }

    // Along the triangle's normal. Points below `deepest` would be false.
    void meet_face(Fold fold, double deepest) {
        if (fold != Fold::SMOOTH && !solid.shape->is_sphere()) {
            clip_along(solid, piece.solid, -facing.up, reach, patch);
            if (patch.count > 0 && patch.deepest().distance >= deepest) {
                return;
            }
        }
        Gatherer gatherer(-facing.up, reach);
        SupportPolygon polygon;
        solid.find_support_polygon(-facing.up, polygon);
        for (int i = 0; i < polygon.count; i++) {
            add_corner(polygon.corners[i], deepest, gatherer);
        }
        if (gatherer.deepest > facing.gap + SLOP / 4) {
            add_corner(facing.lowest, deepest, gatherer);
        }
        gatherer.finish(patch);
    }

    bool may_push(const Vector &normal, double distance) const {
        bool pulls_under = dot(normal, facing.up) > 1e-3;
        // A deep push toward the far side would take the solid through, unless there is nothing to go round.
        bool has_wings = triangle.has_wing[0] || triangle.has_wing[1] || triangle.has_wing[2];
        if (pulls_under && (triangle.one_sided || (has_wings && distance < -shallow_depth(solid)))) {
            return false;
        }
        return !is_hidden(triangle, facing.front, around, -normal);
    }

    // As if the edge had no ends, so that the solid cannot be led out past one of them.
    void meet_ridge(int edge) {
        const Vector &start = triangle.corners[edge];
        Vector along = triangle.corners[(edge + 1) % 3] - start;
        Vector unit = normalize(along);
        double span = solid.extent(unit) + solid.extent(-unit);
        Convex line{ConvexKind::CAPSULE, {0, 0, 2 * span}, 0, UNLIMITED, nullptr, nullptr, nullptr};
        Vector middle = start + unit * dot(solid.pose.origin - start, unit);
        Separation found =
            find_separation(solid, {&line, {{{facing.front, outward[edge], unit}}, middle}}, {}, reach);
        if (found.distance > GRAZE || !may_push(found.normal, found.distance)) {
            return;
        }
        double way = dot(found.point - start, unit);
        if (way >= -SLOP && way <= length(along) + SLOP) {
            make_patch(solid, piece.solid, found, reach, patch);
        } else {
            clip_along(solid, piece.solid, found.normal, reach, patch);
        }
    }

    // The triangle may not push along the normal that it has by itself.
    void meet_instead(const Separation &found) {
        bool cuts = found.distance < 0;
        for (int i = 0; i < 3 && cuts && patch.count == 0; i++) {
            if (fold_of(i) == Fold::RIDGE && solid.extent(outward[i]) > levels[i]) {
                meet_ridge(i);
            }
        }
        if (patch.count > 0) {
            return;
        }
        // Unless the triangle cuts the solid, what is behind its plane may have gone round it.
        bool is_deep = found.distance < -shallow_depth(solid);
        meet_face(is_deep ? Fold::CREASE : Fold::SMOOTH, cuts || triangle.one_sided ? -UNLIMITED : -GRAZE);
        // What has gone through at a slant ends under some other triangle, which it does not cut.
        if (patch.count == 0 && is_deep && !triangle.one_sided) {
            patch = {-facing.up, {{facing.lowest - facing.up * solid.shape->rounding, facing.gap}}, 1};
        }
    }

    void meet_anywhere() {
        // The lowest point is over the face, and further from its edges than it is deep.
        bool rests = beyond_edges(facing.lowest) <= std::min(0.0, facing.gap + solid.shape->rounding) &&
                     facing.gap >= -shallow_depth(solid);
        Separation found =
            rests ? Separation{-facing.up, facing.gap, facing.lowest - facing.up * solid.shape->rounding}
                  : find_separation(solid, piece.solid, {}, reach);
        if (found.distance > reach.along(found.normal)) {
            return;
        }
        if (!rests && !may_push(found.normal, found.distance)) {
            meet_instead(found);
            return;
        }
        make_patch(solid, piece.solid, found, reach, patch);
        avoid_graze(solid, piece, encounter, patch);
        if (patch.count > 0 && !is_zero(patch.normal - found.normal) && !may_push(patch.normal, 0)) {
            patch.count = 0;
        }
    }
};

} // namespace

Facing face_toward(const Solid &solid, const Triangle &triangle) {
    Vector front = triangle.normal();
    bool in_front = triangle.one_sided || dot(solid.pose.origin - triangle.corners[0], front) >= 0;
    Vector up = in_front ? front : -front;
    Vector lowest = solid.support(-up);
    return {&triangle, front, up, lowest, dot(lowest - triangle.corners[0], up) - solid.shape->rounding};
}

void collide_triangle(const Solid &solid, const Facing &facing, const std::vector<Facing> &around,
                      const Encounter &encounter, Patch &patch, Vector &site) {
    patch.count = 0;
    if (facing.gap > encounter.reach().along(-facing.up)) {
        return;
    }
    TriangleContact contact(solid, facing, around, encounter, patch);
    contact.collide();
    if (patch.count > 0) {
        site = contact.find_site();
    }
}

} // namespace physics
