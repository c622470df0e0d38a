// The rows of one contact: its points, rigid or soft, and its friction.
#include "sim/physics/solver/mechanism.hpp"

namespace physics {
namespace {

// A narrower gap, in metres, counts as closed. Otherwise rounding would choose three of a car's wheels to
// bear its weight, and it would pull to one side.
constexpr double CLOSED_GAP = 1e-5;

// A response acts only on overlap, so most manifolds that look ahead need no model.
bool may_act(const Manifold &manifold, const ContactMaterial &material) {
    return !is_soft(material.softness) || material.softness.stiffness > 0 ||
           std::any_of(manifold.points, manifold.points + manifold.count,
                       [&](const ContactPoint &point) { return point.distance < material.margin; });
}

// The share of its slip that a soft contact's friction takes off in a substep: a response's damping, and for
// a spring that of MuJoCo's default. A foot that stuck within one substep would take a blow that grew as
// substeps shrank.
double grip_share(const Softness &softness, double seconds) {
    Softness response = is_response(softness) ? softness : softness_default_response();
    double time_constant = response.reference[0];
    double damping = time_constant > 0 ? 2 / time_constant : -response.reference[1];
    double share = damping * seconds / std::clamp<double>(response.impedance[1], 1e-4, 1);
    return share > 0 ? std::min(share, 1.0) : 1;
}

} // namespace

// A trace of give makes contacts share a load evenly, where rigid ones could share it any way.
Row Mechanism::make_contact_row(const ContactUse &use, const Direction &direction) {
    Row row = rows.between(*use.first, *use.second, direction);
    row.softness = 1e-6 * row.diagonal;
    row.regularization = 1e-5;
    return row;
}

void Mechanism::add_rigid_points(ContactRows &contact, const ContactModel &model) {
    for (int i = 0; i < contact.use->manifold->count; i++) {
        Row &row = rows.rows.emplace_back(make_contact_row(*contact.use, model.points[i].direction));
        bool is_closed = contact.use->manifold->points[i].distance - contact.material.margin < CLOSED_GAP;
        row.target = is_closed ? -row.rate : model.points[i].target;
        row.high = UNLIMITED;
        row.impulse = model.start.points[i];
        row.role = RowRole::BARRIER;
        row.error = model.points[i].overlap - SLOP;
        row.radius = model.points[i].radius;
        contact.acts[i] = true;
    }
}

void Mechanism::add_soft_points(ContactRows &contact, const ContactModel &model) {
    const ContactUse &use = *contact.use;
    const Softness &softness = contact.material.softness;
    bool is_spring = softness.stiffness > 0;
    for (int i = 0; i < use.manifold->count; i++) {
        double gap = double(use.manifold->points[i].distance) - contact.material.margin;
        if (gap >= 0 && !is_spring) {
            continue;
        }
        const Direction &direction = model.points[i].direction;
        Row &row = rows.rows.emplace_back(rows.between(*use.first, *use.second, direction));
        double inverse_mass = is_spring ? row.diagonal * use.manifold->count
                                        : inverse_mass_between(*use.first, *use.second).linear;
        row.aim(soft_barrier_demand(
            softness, {gap, start_rate(*use.first, *use.second, direction), inverse_mass}, 1, seconds));
        row.impulse = model.start.points[i];
        row.radius = model.points[i].radius;
        contact.acts[i] = true;
    }
}

void Mechanism::add_friction(ContactRows &contact, const ContactModel &model) {
    const ContactMaterial &material = contact.material;
    uint32_t first = contact.first_row;
    auto count = int(rows.rows.size() - first);
    // Slip and creep then die away together, critically damped.
    auto aim = [&](const Direction &direction) {
        if (!is_soft(material.softness)) {
            return model.mending_rate(direction);
        }
        double share = grip_share(material.softness, seconds);
        const ContactUse &use = *contact.use;
        double belt = use.is_conveyed() ? dot(direction.linear, use.conveying_velocity()) : 0;
        return belt + (start_rate(*use.first, *use.second, direction) - belt) * (1 - share) +
               (model.mending_rate(direction) - belt) * (square(share) / (4 * CREEP_SHARE));
    };
    auto add = [&](const Direction &direction, double impulse, const FrictionBound &friction_bound) {
        Row &row = rows.rows.emplace_back(make_contact_row(*contact.use, direction));
        row.target = aim(direction) - row.rate;
        row.impulse = impulse;
        row.friction_bound = friction_bound;
    };
    contact.slides = material.friction > 0;
    contact.twists = material.spinning_friction > 0 || (contact.slides && count > 1);
    contact.rolls = material.rolling_friction > 0;
    if (contact.slides) {
        add(model.sliding[0], model.start.sliding[0], {first, count, material.friction, 0, true});
        add(model.sliding[1], model.start.sliding[1], {});
    }
    if (contact.twists) {
        add(about(model.normal), model.start.twisting,
            {first, count, material.spinning_friction, material.friction, false});
    }
    if (contact.rolls) {
        add(about(model.sliding[0].linear), model.start.rolling[0],
            {first, count, material.rolling_friction, 0, true});
        add(about(model.sliding[1].linear), model.start.rolling[1], {});
    }
}

void Mechanism::add_contact(const ContactUse &use) {
    ContactRows &contact =
        contact_rows.emplace_back(ContactRows{&use, use.material(), uint32_t(rows.rows.size())});
    if (!may_act(*use.manifold, contact.material)) {
        return;
    }
    ContactModel model(use, contact.material.margin, seconds);
    if (is_soft(contact.material.softness)) {
        add_soft_points(contact, model);
        rows.soften_block();
    } else {
        add_rigid_points(contact, model);
    }
    add_friction(contact, model);
}

ContactImpulses Mechanism::impulses_of(const ContactRows &contact) const {
    const Row *row = rows.rows.data() + contact.first_row;
    auto next = [&] {
        return float((row++)->impulse);
    };
    ContactImpulses impulses{};
    for (int i = 0; i < MAX_POINTS; i++) {
        impulses.points[i] = contact.acts[i] ? next() : 0;
    }
    std::generate_n(impulses.sliding, contact.slides ? 2 : 0, next);
    impulses.twisting = contact.twists ? next() : 0;
    std::generate_n(impulses.rolling, contact.rolls ? 2 : 0, next);
    return impulses;
}

bool Mechanism::aim_bounces() {
    bool any = false;
    for (ContactRows &contact : contact_rows) {
        if (is_soft(contact.material.softness)) {
            continue;
        }
        BounceAim aim = aim_bounce(*contact.use, {seconds, 1}, is_loaded(*contact.use->manifold));
        contact.bounced = aim.bounces;
        for (int i = 0; aim.has_targets && i < contact.use->manifold->count; i++) {
            rows.rows[contact.first_row + i].target = aim.targets[i];
        }
        any |= contact.bounced;
    }
    return any;
}

void Mechanism::store_bounces() const {
    for (const ContactRows &contact : contact_rows) {
        store_bounce(*contact.use, impulses_of(contact), contact.bounced);
    }
}

} // namespace physics
