// Carries a manifold along as its bodies move, so that a pair which has hardly moved keeps its points. The
// idea is Box3D's contact recycling (Erin Catto, 2026).
//
// The points go with the first body and the normal n with the second. If δ is how far a point has moved as
// the second body sees it,
//
//     distance' = distance - n · δ
//
// The solver reckons with straight paths, so on a support that turns, friction which holds a velocity exactly
// still lets its place creep. Creep sums the part of δ across the normal, at the middle of the load, for
// friction to undo. For a contact in the lanes it sums only what the curved paths added to δ. The rest is the
// error of iterating, and feeding that back would set a tower rocking.
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

// Past this many radians between the bodies they are rolling, and a point that went with one would climb its
// side.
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

// The axis times the angle, for a turn of up to a radian or so.
Vector turn_vector(const Rotation &turn) {
    double sine_squared = length_squared(turn.v);
    return turn.v * std::copysign(2 + sine_squared * (1.0 / 3 + 0.15 * sine_squared), turn.w);
}

// How the first body has moved as the second sees it, in the axes that they began with.
class RelativeMotion {
public:
    Motion a, b;
    Rotation turn;
    Vector shift; // of the first one's centre

    explicit RelativeMotion(const ContactUse &use)
        : a(motion_of(*use.first)), b(motion_of(*use.second)), turn(inverse(b.turn) * a.turn) {
        Vector offset = use.first->center - use.second->center;
        start_offset = offset - (a.travel - b.travel);
        shift = transpose_times(b.turn_matrix, offset) - start_offset;
    }

    Vector at(const Vector &arm) const {
        return shift + sweep(turn, arm);
    }

    // As the solver reckoned.
    Vector straight_at(const Vector &arm) const {
        return a.travel - b.travel + cross(turn_vector(a.turn), arm) -
               cross(turn_vector(b.turn), arm + start_offset);
    }

private:
    Vector start_offset;
};

// The points are found again before they are solved, so this serves reports. A corner goes round with its
// body. A point on a round one stays on the side that touches, and follows only the part of the turn that is
// along the normal.
void follow_rolling(const ContactUse &use, const RelativeMotion &motion) {
    Manifold &manifold = *use.manifold;
    Vector normal = widen(manifold.normal);
    bool is_round = use.first->definition.collider->has_round_part;
    for (int i = 0; i < manifold.count; i++) {
        ContactPoint &point = manifold.points[i];
        Vector arm = widen(point.arm);
        point.distance = saturate(point.distance - dot(normal, motion.straight_at(arm)));
        point.arm = saturate(is_round ? arm + normal * dot(normal, cross(turn_vector(motion.a.turn), arm))
                                      : motion.a.turn_matrix * arm);
    }
    manifold.creep = {};
    manifold.twist_creep = 0;
    manifold.drift = STALE_DRIFT;
}

void follow_creep(const ContactUse &use, const RelativeMotion &motion) {
    Manifold &manifold = *use.manifold;
    Vector normal = widen(manifold.normal);
    Vector creep{};
    if (manifold.holds_place > 0 && !use.is_conveyed()) {
        Vector arm = friction_arm(manifold);
        Vector before = widen(manifold.creep);
        Vector reckoned = use.is_exact ? Vector{} : motion.straight_at(arm) - before * CREEP_SHARE;
        creep = reject(before - motion.at(arm) + reckoned, normal);
        creep = length_squared(creep) > square(MOST_CREEP) ? normalize(creep) * MOST_CREEP : creep;
    }
    manifold.creep = saturate(motion.b.turn_matrix * creep);

    double twist = 0;
    if (use.is_exact && manifold.holds_angle) {
        twist = manifold.twist_creep - dot(turn_vector(motion.turn), normal);
    }
    manifold.twist_creep = saturate(std::clamp(twist, -MOST_TWIST_CREEP, MOST_TWIST_CREEP));
}

} // namespace

void follow_contact(const ContactUse &use) {
    Manifold &manifold = *use.manifold;
    RelativeMotion motion(use);
    double angle = 2 * length(motion.turn.v);
    if (angle > ROLLING_ANGLE) {
        follow_rolling(use, motion);
        return;
    }
    follow_creep(use, motion);

    Vector normal = widen(manifold.normal);
    double closing = dot(normal, motion.shift);
    Vector tilt = sweep(inverse(motion.turn), normal);
    for (int i = 0; i < manifold.count; i++) {
        ContactPoint &point = manifold.points[i];
        Vector arm = widen(point.arm);
        point.distance = saturate(point.distance - closing - dot(tilt, arm));
        point.arm = narrow(motion.a.turn_matrix * arm + Vector{});
    }
    manifold.normal = narrow(motion.b.turn_matrix * normal + Vector{});
    double lever = drift_lever(*use.first->definition.collider);
    manifold.drift = saturate(manifold.drift + length(motion.shift) + angle * lever);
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
