// In free flight, semi-implicit Euler keeps exactly
//
//     E = ½ m |v + k/2|² - m (k/h) · x + ½ ω' I ω
//
// where k is a substep's kick of gravity. With a share α of the rebound, its change over the span is a
// quadratic ΔE(α) = a α² + b α + c. The island takes the largest α in [0, 1] with ΔE(α) <= max(c, 0).
#include "sim/physics/solver/rebound.hpp"

namespace physics {
namespace {

struct EnergyChange {
    double a = 0, b = 0, c = 0;
    bool is_driven = false; // by a motor or a moving support, whose work this does not count

    // In scaled velocities, where energy is half the square.
    void add(const Vector &before, const Vector &after, const Vector &rebound) {
        a += length_squared(rebound) / 2;
        b += dot(after, rebound);
        c += dot(after - before, after + before) / 2;
    }

    double largest_share() const {
        double spare = std::max(-c, 0.0);
        if (is_driven || !(a + b > spare)) {
            return 1;
        }
        return a > 0 ? (std::sqrt(b * b + 4 * a * spare) - b) / (2 * a) : 0;
    }
};

void add_body(EnergyChange &change, const Body &body, const Slot &solved, const Slot &rebounding,
              double substep) {
    Vector velocity = body.velocity() / body.move_scale;
    Vector half_kick = body.kick / (2 * body.move_scale);
    change.add(velocity - half_kick, velocity + linear_part(solved) + half_kick,
               linear_part(rebounding) - linear_part(solved));
    change.c -= body.definition.mass.mass * dot(body.kick, body.travel) / substep;
    Vector spin = scaled_spin(body);
    change.add(spin, spin + angular_part(solved), angular_part(rebounding) - angular_part(solved));
}

} // namespace

void share_rebounds(const IslandGroup &group, const std::vector<uint32_t> &islands, const SlotList &solved,
                    const SlotList &rebounding, double substep) {
    // The last is for all the islands that do not bounce.
    std::vector<EnergyChange> changes(islands.size() + 1);
    auto change_of = [&](const Body &body) -> EnergyChange & {
        auto found = std::lower_bound(islands.begin(), islands.end(), body.node);
        return found != islands.end() && *found == body.node ? changes[found - islands.begin()]
                                                             : changes.back();
    };
    auto note_drive = [&](const Body &a, const Body &b, bool has_motor) {
        change_of(a.pushable ? a : b).is_driven |= has_motor || a.drives_contacts() || b.drives_contacts();
    };
    for (const ContactUse &use : group.contacts) {
        note_drive(*use.first, *use.second, false);
    }
    for (const std::vector<Joint *> *joints : {&group.exact_joints, &group.lane_joints}) {
        for (const Joint *joint : *joints) {
            note_drive(*joint->a, *joint->b, joint->state.motor.mode != MOTOR_OFF);
        }
    }
    std::vector<Body *> by_id = group.bodies;
    put_in_id_order(by_id);
    for (const Body *body : by_id) {
        if (body->robot) {
            change_of(*body).is_driven = true;
        } else {
            add_body(change_of(*body), *body, solved[body->slot], rebounding[body->slot], substep);
        }
    }
    for (Body *body : group.bodies) {
        const EnergyChange &change = change_of(*body);
        body->rebound_share = &change == &changes.back() ? 0 : change.largest_share();
    }
}

} // namespace physics
