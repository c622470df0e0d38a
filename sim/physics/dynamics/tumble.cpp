// Euler's equations by the implicit midpoint rule, with the turn that matches it (Lewis and Simo, "Conserving
// algorithms for the dynamics of Hamiltonian systems on Lie groups", 1994):
//
//     I (ω' - ω) = h (I ω̄) × ω̄,    ω̄ = (ω + ω') / 2,    R' = R cay(h ω̄)
//
// The rule keeps every quadratic invariant, so the energy and the size of the momentum I ω stay as they are.
// It turns I ω by the Cayley rotation cay(-h ω̄), so the momentum in the world, R I ω, stays too. A Cayley
// rotation falls short of its angle θ, so h is stretched by tan(θ/2) / (θ/2), which makes a steady spin
// exact.
#include "sim/physics/dynamics/tumble.hpp"

namespace physics {
namespace {

// The most radians in one piece of a step. Fixed-point iteration then gains over half a digit a round.
constexpr double LONGEST_TURN = 0.4;
constexpr int MAX_PIECES = 64, MAX_ROUNDS = 16;

// tan(x) / x, from the square of a small x.
double tangent_ratio(double squared) {
    return 1 + squared * (1.0 / 3 + squared * (2.0 / 15 + squared * (17.0 / 315 + squared * 62 / 2835)));
}

// `coupling` holds the coefficients of Euler's equations, such as (Iy - Iz) / Ix.
Tumble midpoint_step(const Vector &spin, const Vector &coupling, double seconds) {
    double speed_squared = length_squared(spin);
    double half_step = seconds / 2 * tangent_ratio(speed_squared * square(seconds / 2));
    Vector weights = coupling * half_step;
    Vector middle = spin;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        Vector next =
            spin + multiply(weights, {middle.y * middle.z, middle.z * middle.x, middle.x * middle.y});
        double change = length_squared(next - middle);
        middle = next;
        if (change <= 1e-18 * speed_squared) {
            break;
        }
    }
    return {middle * 2 - spin, normalize(Rotation{middle * half_step, 1})};
}

} // namespace

Tumble tumble(const Vector &spin, const Vector &inertia, double seconds) {
    Vector coupling{(inertia.y - inertia.z) / inertia.x, (inertia.z - inertia.x) / inertia.y,
                    (inertia.x - inertia.y) / inertia.z};
    // No real body's coefficients pass 1, but a scene may give any inertia.
    double most_coupling = std::max(1.0, std::fabs(coupling[largest_axis(coupling)]));
    double needed = length(spin) * seconds * most_coupling / LONGEST_TURN;
    // A wobble that is too fast to follow is left out, which at least keeps the energy.
    if (!(needed < MAX_PIECES)) {
        return {spin, rotation_by(spin * seconds)};
    }
    int pieces = int(needed) + 1;
    Tumble whole = midpoint_step(spin, coupling, seconds / pieces);
    for (int i = 1; i < pieces; i++) {
        Tumble piece = midpoint_step(whole.spin, coupling, seconds / pieces);
        whole = {piece.spin, whole.turn * piece.turn};
    }
    return whole;
}

} // namespace physics
