#include "sim/physics/solver/condensed.hpp"

namespace physics {
namespace {

constexpr int MOST_GUESSES = 8;
constexpr int MOST_SOLVES = 80;
// A rigid demand is condensed as this many times the robot's inertia.
constexpr double RIGID_INERTIA = 1e5;
// In rad/s or m/s: how far a speed may pass the end of a flat piece.
constexpr double SPEED_SLOP = 1e-6;
// A step goes at most this share of the way to a bound.
constexpr double BOUNDARY_SHARE = 0.99;

bool is_inside(const Demand &demand, double impulse) {
    return demand.low < impulse && impulse < demand.high;
}

// The low bound is side 0, and the high one side 1.
double bound_of(const Demand &demand, int side) {
    return side == 0 ? demand.low : demand.high;
}

double sign_of(int side) {
    return side == 0 ? 1 : -1;
}

} // namespace

void CondensedDemands::begin(RobotDemands &listed, const Numbers &last_speeds, double inertia) {
    whole_inertia = inertia;
    solves = 0;
    items.clear();
    items.reserve(listed.items.size());
    groups.clear();
    guesses.resize(listed.by_dof.size());
    for (const DofDemands &group : listed.by_dof) {
        Item *first = items.data() + items.size();
        double speed = last_speeds[group.dof];
        bool is_held = false;
        for (uint32_t i = group.first; i < group.end; i++) {
            RobotDemand &own = listed.items[i];
            double softness = std::max(own.demand.softness, 1 / (RIGID_INERTIA * inertia));
            items.push_back({&own, group.dof, softness});
            // A float that was at a bound may lie just inside it.
            if (is_inside(own.demand, *own.memory * 1.001) && (!is_held || *own.memory != 0)) {
                speed = own.demand.rate - softness * *own.memory;
                is_held = *own.memory != 0;
            }
        }
        groups.emplace_back(first, items.data() + items.size());
        guess(groups.size() - 1, speed);
    }
}

void CondensedDemands::condense(const Numbers &free_speeds, Numbers &diagonal, Numbers &impulses) const {
    for (const Item &item : items) {
        diagonal[item.dof] += item.piece.inertia;
        impulses[item.dof] +=
            item.piece.constant + item.piece.inertia * (item.piece.rate - free_speeds[item.dof]);
    }
}

void CondensedDemands::guess(size_t group, double speed) {
    guesses[group] = speed;
    for (Item *item = groups[group].first; item < groups[group].second; item++) {
        const Demand &demand = item->listed->demand;
        double impulse = (demand.rate - speed) / item->softness;
        item->piece = is_inside(demand, impulse) ? Piece{0, 1 / item->softness, demand.rate}
                                                 : Piece{std::clamp(impulse, demand.low, demand.high), 0, 0};
    }
}

bool CondensedDemands::revise_guess(size_t group, double speed) {
    const Item *first = groups[group].first;
    const Item *end = groups[group].second;
    double direction = speed > guesses[group] ? 1 : -1;
    auto next_corner = [&](double from) {
        double nearest = direction * UNLIMITED;
        for (const Item *item = first; item < end; item++) {
            for (int side = 0; side < 2; side++) {
                double corner =
                    item->listed->demand.rate - item->softness * bound_of(item->listed->demand, side);
                nearest =
                    (corner - from) * direction > 0 && (corner - nearest) * direction < 0 ? corner : nearest;
            }
        }
        return nearest;
    };
    bool is_flat = std::all_of(first, end, [](const Item &item) { return item.piece.inertia == 0; });
    double corner = next_corner(guesses[group]);
    bool is_wrong = (speed - corner) * direction > (is_flat ? SPEED_SLOP : 0);
    if (is_wrong) {
        guess(group, corner + direction * std::min(std::fabs(next_corner(corner) - corner) / 2, 1.0));
    }
    return is_wrong;
}

// Well inside every bound, and with room times miss alike for all.
void CondensedDemands::start_inside() {
    for (Item &item : items) {
        const Demand &demand = item.listed->demand;
        double room = std::min(whole_inertia, (demand.high - demand.low) / 2);
        item.inside = std::clamp(0.0, demand.low + room, std::max(demand.high - room, demand.low + room));
        for (int side = 0; side < 2; side++) {
            double distance = std::fabs(bound_of(demand, side) - item.inside);
            item.bounds[side] = {distance, whole_inertia / distance};
        }
    }
    aim_inside(0.1);
}

// Newton's step toward room * miss = barrier is itself a straight piece. An infinite bound has no miss.
void CondensedDemands::aim_inside(double share) {
    double sum = 0;
    int count = 0;
    for (const Item &item : items) {
        for (const Bound &bound : item.bounds) {
            sum += bound.miss > 0 ? bound.room * bound.miss : 0;
            count += int(bound.miss > 0);
        }
    }
    barrier = share * sum / std::max(count, 1);
    for (Item &item : items) {
        const auto &[low, high] = item.bounds;
        double give = low.miss / low.room + high.miss / high.room;
        double inertia = 1 / (item.softness + give);
        item.piece = {give * inertia * item.inside, inertia,
                      item.listed->demand.rate + barrier / low.room - barrier / high.room};
    }
}

bool CondensedDemands::step_inside() {
    auto step_of = [&](const Item &item, int side) {
        const Bound &bound = item.bounds[side];
        double room = sign_of(side) * (item.listed->impulse - item.inside);
        return Bound{room, (barrier - bound.miss * room) / bound.room - bound.miss};
    };
    double shortening = 1;
    for (const Item &item : items) {
        for (int side = 0; side < 2; side++) {
            if (const Bound &bound = item.bounds[side]; bound.miss > 0) {
                Bound step = step_of(item, side);
                shortening = std::max({shortening, -step.room / (BOUNDARY_SHARE * bound.room),
                                       -step.miss / (BOUNDARY_SHARE * bound.miss)});
            }
        }
    }
    double share = 1 / shortening;
    for (Item &item : items) {
        for (int side = 0; side < 2; side++) {
            Bound step = step_of(item, side);
            item.bounds[side].room += share * step.room;
            item.bounds[side].miss += share * step.miss;
        }
        item.inside += share * (item.listed->impulse - item.inside);
    }
    bool is_done = share > 0.9 && barrier < 1e-16 * whole_inertia;
    aim_inside(std::clamp(square(1 - share), 0.02, 0.3));
    return !is_done;
}

bool CondensedDemands::revise(const Numbers &speeds) {
    for (Item &item : items) {
        item.listed->impulse =
            item.piece.constant + item.piece.inertia * (item.piece.rate - speeds[item.dof]);
    }
    bool goes_on = false;
    if (++solves > MOST_GUESSES) {
        goes_on = step_inside() && solves < MOST_SOLVES;
    } else {
        for (size_t group = 0; group < groups.size(); group++) {
            goes_on |= revise_guess(group, speeds[groups[group].first->dof]);
        }
        if (goes_on && solves == MOST_GUESSES) {
            start_inside();
        }
    }
    // An impulse is at a bound if the rate is missed, which the next substep's guess has to see.
    for (size_t i = 0; i < items.size() && !goes_on; i++) {
        const Demand &demand = items[i].listed->demand;
        double &impulse = items[i].listed->impulse;
        double miss = speeds[items[i].dof] + items[i].softness * impulse - demand.rate;
        double bound = miss > 0 ? demand.low : demand.high;
        bool is_at_bound = std::fabs(miss) * whole_inertia > 1e3 * std::fabs(impulse - bound);
        impulse = is_at_bound ? bound : std::clamp(impulse, demand.low, demand.high);
    }
    return goes_on;
}

} // namespace physics
