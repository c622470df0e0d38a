// The contact points of one solid and one piece: find the normal, then the points along it.
#include "sim/physics/collision/clip.hpp"
#include "sim/physics/collision/graze.hpp"
#include "sim/physics/collision/triangle.hpp"

namespace physics {
namespace {

void collide_convex(const Solid &a, const Piece &piece, const Encounter &encounter, Patch &patch) {
    const Solid &b = piece.solid;
    Reach reach = encounter.reach();
    if (a.shape->kind == ConvexKind::BOX && b.shape->kind == ConvexKind::BOX) {
        SeparatingAxis axis = find_box_axis(a, b, reach);
        if (axis.gap > reach.along(axis.normal)) {
            return;
        }
        clip_along(a, b, axis.normal, reach, patch);
    }
    // Boxes that approach by a corner may have no points along any of their own axes.
    if (patch.count == 0) {
        Separation found = find_separation(a, b, encounter.hint, reach);
        if (found.distance > reach.along(found.normal)) {
            return;
        }
        make_patch(a, b, found, reach, patch);
    }
    avoid_graze(a, piece, encounter, patch);
}

void collide_plane(const Solid &solid, const Piece &plane, const Reach &reach, Patch &patch) {
    Separation found = find_separation(solid, plane);
    Gatherer gatherer(found.normal, reach);
    if (found.distance > gatherer.margin) {
        return;
    }
    SupportPolygon polygon;
    solid.find_support_polygon(found.normal, polygon);
    for (int i = 0; i < polygon.count; i++) {
        Vector point = polygon.corners[i] + found.normal * solid.shape->rounding;
        gatherer.add(point, dot(plane.solid.pose.origin - point, found.normal));
    }
    if (gatherer.deepest > found.distance + SLOP / 4) {
        gatherer.add(found.point, found.distance);
    }
    gatherer.finish(patch);
}

} // namespace

void find_patch(const Solid &solid, const Piece &piece, const Encounter &encounter, Patch &patch) {
    patch.count = 0;
    switch (piece.kind) {
    case PartKind::CONVEX:
        collide_convex(solid, piece, encounter, patch);
        break;
    case PartKind::SURFACE: {
        Vector site;
        collide_triangle(solid, face_toward(solid, *piece.triangle), {}, encounter, patch, site);
        break;
    }
    case PartKind::PLANE:
        collide_plane(solid, piece, encounter.reach(), patch);
        break;
    }
}

} // namespace physics
