// Carries a manifold along as its bodies move, so that a pair which has hardly moved keeps its points. The idea is
// Box3D's contact recycling (Erin Catto, 2026).
//
// The points go with the first body and the normal n with the second. If δ is how far a point has moved as the second
// body sees it,
//
//     distance' = distance - n · δ,    creep' = creep - (δ - n (n · δ)) at the middle of the load.
//
// The solver moves bodies along tangents, so on a support that turns, friction which holds a velocity exactly still
// lets its place creep. Measuring that from the true motion lets the solver undo it.
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

// Past this many radians between the bodies they are rolling, and a point that went with one would climb its side.
constexpr double ROLLING_ANGLE = 0.01;
// The most creep that is remembered, in metres and in radians.
constexpr double MOST_CREEP = 5 * SLOP, MOST_TWIST_CREEP = 0.01;

struct Motion {
    const Vector &travel;
    const Rotation &turn;
    const Matrix &turn_matrix;
};

Motion motion_of(const Body &body) {
    static const Vector NOWHERE{};
    static const Rotation NO_TURN;
    static const Matrix IDENTITY = diagonal(uniform(1));
    return body.pushable || body.is_moving() ? Motion{body.travel, body.turn, body.turn_matrix}
                                             : Motion{NOWHERE, NO_TURN, IDENTITY};
}

// The points stay where they were on the first body's side, and part as the solver reckoned. `offset` is of the first
// centre from the second, before they moved.
void follow_rolling(Manifold &manifold, const Motion &a, const Motion &b, const Vector &offset) {
    Vector normal = widen(manifold.normal);
    Vector closing = a.travel - b.travel - cross(b.turn.v * 2, offset);
    Vector turn = (a.turn.v - b.turn.v) * 2;
    for (int i = 0; i < manifold.count; i++) {
        ContactPoint &point = manifold.points[i];
        point.distance = saturate(point.distance - dot(normal, closing + cross(turn, widen(point.arm))));
    }
    manifold.creep = {};
    manifold.twist_creep = 0;
    manifold.drift = STALE_DRIFT;
}

// `shift` and `turn` are the first body's, as the second sees them.
void follow_creep(Manifold &manifold, const Vector &shift, const Rotation &turn, const Matrix &support_turn) {
    Vector normal = widen(manifold.normal);
    Vector creep{};
    if (manifold.holds_place > 0) {
        creep = reject(widen(manifold.creep) - shift - sweep(turn, friction_arm(manifold)), normal);
        creep = length_squared(creep) > square(MOST_CREEP) ? normalize(creep) * MOST_CREEP : creep;
    }
    manifold.creep = saturate(support_turn * creep);
    double twist = manifold.holds_angle > 0 ? manifold.twist_creep - 2 * turn.w * dot(turn.v, normal) : 0;
    manifold.twist_creep = saturate(std::clamp(twist, -MOST_TWIST_CREEP, MOST_TWIST_CREEP));
}

} // namespace

void follow_contact(const ContactUse &use) {
    Manifold &manifold = *use.manifold;
    Motion a = motion_of(*use.first);
    Motion b = motion_of(*use.second);
    Vector offset = use.first->center - use.second->center;
    Vector start_offset = offset - (a.travel - b.travel);
    Rotation turn = inverse(b.turn) * a.turn;
    double angle = 2 * length(turn.v);
    if (angle > ROLLING_ANGLE) {
        follow_rolling(manifold, a, b, start_offset);
        return;
    }
    Vector shift = transpose_times(b.turn_matrix, offset) - start_offset;
    follow_creep(manifold, shift, turn, b.turn_matrix);

    Vector normal = widen(manifold.normal);
    double closing = dot(normal, shift);
    Vector tilt = sweep(inverse(turn), normal);
    for (int i = 0; i < manifold.count; i++) {
        ContactPoint &point = manifold.points[i];
        Vector arm = widen(point.arm);
        point.distance = saturate(point.distance - closing - dot(tilt, arm));
        point.arm = narrow(a.turn_matrix * arm + Vector{});
    }
    manifold.normal = narrow(b.turn_matrix * normal + Vector{});
    manifold.drift = saturate(manifold.drift + length(shift) + angle * drift_lever(*use.first->definition.collider));
}

void World::outdate_contacts(Body &body) {
    for (Pair *pair : body.pairs) {
        for (Manifold &manifold : pair->state.manifolds) {
            manifold.drift = STALE_DRIFT;
        }
        note(*pair);
    }
}

} // namespace physics
