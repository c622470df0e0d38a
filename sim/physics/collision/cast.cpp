// Casts. Bullet estimates the time of impact, and Newton's method settles it: the distance d between convex
// solids is convex in the share t of the travel, so t += d / (normal . travel) never steps past the impact
// (conservative advancement; Mirtich, "Impulse-based Dynamic Simulation of Rigid Body Systems", 1996).
#include <BulletCollision/NarrowPhaseCollision/btSubSimplexConvexCast.h>
#include <BulletCollision/NarrowPhaseCollision/btVoronoiSimplexSolver.h>

#include "sim/physics/collision/separation.hpp"
#include "sim/physics/collision/view.hpp"

namespace physics {
namespace {

// Nearer than this share of the smaller's size, two solids touch.
constexpr double TOUCHING = 1e-3;

Solid moved(Solid solid, const Vector &travel) {
    solid.pose.origin += travel;
    return solid;
}

// The fraction of the way at which Bullet finds that they meet.
std::optional<double> estimate_impact(const Solid &a, const Vector &travel, const Solid &b) {
    Rescaling rescaling(a, b);
    SolidView view_a(a, rescaling, a.shape->rounding);
    SolidView view_b(b, rescaling, b.shape->rounding);
    btVoronoiSimplexSolver simplex;
    btConvexCast::CastResult result;
    result.m_subSimplexCastMaxIterations = 64;
    result.m_subSimplexCastEpsilon = 1e-3F;
    const btTransform &still = btTransform::getIdentity();
    if (!btSubsimplexConvexCast(&view_a, &view_b, &simplex)
             .calcTimeOfImpact(still, translation(to_bullet(travel * rescaling.scale)), still, still,
                               result)) {
        return std::nullopt;
    }
    return result.m_fraction;
}

// Newton's method from a fraction at or before the impact. A solid has to get `depth` in to count as hitting.
std::optional<Impact> settle_impact(const Solid &solid, const Vector &travel, const Piece &piece,
                                    double fraction, double depth) {
    constexpr int MAX_ROUNDS = 12;
    double near_enough = depth > 0 ? -depth / 2 : TOUCHING * solid.shape->inner_radius;
    for (int round = 1;; round++) {
        Separation found = find_separation(moved(solid, travel * fraction), piece);
        double closing = dot(found.normal, travel);
        if (!(closing > 1e-4 * length(travel))) {
            return std::nullopt;
        }
        double touch = std::max(0.0, fraction + found.distance / closing);
        if (touch > 1) {
            return std::nullopt;
        }
        if (found.distance < near_enough || piece.kind == PartKind::PLANE || round == MAX_ROUNDS) {
            Impact impact{touch, found.point + travel * (touch - fraction), -found.normal};
            return depth > 0 ? settle_impact(solid, travel, piece, touch, 0).value_or(impact) : impact;
        }
        fraction += (found.distance + depth) / closing;
    }
}

std::optional<Impact> cast(const Solid &solid, const Vector &travel, const Piece &piece, double depth) {
    if (piece.kind == PartKind::PLANE) {
        return settle_impact(solid, travel, piece, 0, depth);
    }
    // Begin and end near the target, to spare Bullet the digits of a long way.
    Vector direction = normalize(travel);
    double distance = length(travel);
    double size = smaller_size(solid, piece.solid);
    double begin = std::max(0.0, (gap_along(solid, piece.solid, direction) - size) / distance);
    double end = std::min(1.0, -gap_along(solid, piece.solid, -direction) / distance);
    if (!(begin < end)) {
        return std::nullopt;
    }
    if (begin == 0 && find_separation(solid, piece).distance < TOUCHING * size) {
        return settle_impact(solid, travel, piece, 0, depth);
    }
    std::optional<double> share =
        estimate_impact(moved(solid, travel * begin), travel * (end - begin), piece.solid);
    if (!share) {
        return std::nullopt;
    }
    return settle_impact(solid, travel, piece, begin + std::clamp(*share, 0.0, 1.0) * (end - begin), depth);
}

double skimming_depth(const Solid &solid) {
    return std::min(GRAZE, solid.shape->inner_radius / 10);
}

} // namespace

std::optional<Impact> cast_solid(const Solid &solid, const Vector &travel, const Piece &piece) {
    return cast(solid, travel, piece, skimming_depth(solid));
}

bool will_strike(const Solid &solid, const Vector &travel, const Piece &piece) {
    return settle_impact(solid, travel, piece, 0, skimming_depth(solid)).has_value();
}

std::optional<Impact> cast_point(const Vector &from, const Vector &travel, const Solid &solid) {
    Convex dot_shape = make_ball(0, solid.shape->inner_radius);
    return cast({&dot_shape, {diagonal(uniform(1)), from}}, travel, {PartKind::CONVEX, solid, nullptr}, 0);
}

} // namespace physics
