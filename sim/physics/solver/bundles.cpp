#include "sim/physics/solver/bundles.hpp"

#include <utility>

#include "sim/physics/parallel.hpp"

namespace physics {
namespace {

static_assert(LANE_POINTS == MAX_POINTS);

// Contacts of one colour share no body. Those that find none free get a bundle each.
constexpr int COLORS = 64;
constexpr int BINS = (COLORS + 1) * MAX_POINTS;
// Two threads' runs meet in a bundle of each bin, so they must be far longer than those bundles together.
constexpr size_t CONTACTS_PER_TASK = 768;

void put(Floats (&lanes)[3], int lane, const Vector &v) {
    lanes[0][lane] = float(v.x);
    lanes[1][lane] = float(v.y);
    lanes[2][lane] = float(v.z);
}

// Fills one lane's rows.
class Filler {
public:
    Filler(const ContactUse &use, int at)
        : a(*use.first), b(*use.second), lane(at), inverse_mass(square(a.move_scale) + square(b.move_scale)) {
    }

    void fill_point(LaneRow &row, const ContactModel::Point &point, float impulse) const {
        set_mass(row, inverse_mass + square_of(fill(row, point.direction, point.target, impulse)));
    }

    void fill_twisting(LaneRow &row, const Direction &direction, float impulse) const {
        set_mass(row, square_of(fill(row, direction, -direction.rate(a, b), impulse)));
    }

    // Both rows take the mass of the direction that gives way most. With one mass, the impulse of a
    // slipping contact settles exactly against the slip.
    void fill_disc(LaneRow (&rows)[2], const Direction (&directions)[2], const float (&impulses)[2],
                   bool linear) const {
        Scaled first = fill(rows[0], directions[0], -directions[0].rate(a, b), impulses[0]);
        Scaled second = fill(rows[1], directions[1], -directions[1].rate(a, b), impulses[1]);
        double mean = (square_of(first) + square_of(second)) / 2;
        double coupling = dot(first.a, second.a) + dot(first.b, second.b);
        double most = mean + std::sqrt(square(square_of(first) - mean) + square(coupling)) +
                      (linear ? inverse_mass : 0);
        set_mass(rows[0], most);
        rows[1].mass[lane] = rows[0].mass[lane];
    }

private:
    struct Scaled {
        Vector a, b;
    };

    const Body &a, &b;
    int lane;
    double inverse_mass;

    static double square_of(const Scaled &scaled) {
        return length_squared(scaled.a) + length_squared(scaled.b);
    }

    Scaled fill(LaneRow &row, const Direction &direction, double target, float impulse) const {
        Scaled scaled{a.slot ? -transpose_times(a.turn_scale, direction.angular_a) : Vector{},
                      b.slot ? transpose_times(b.turn_scale, direction.angular_b) : Vector{}};
        put(row.a, lane, scaled.a);
        put(row.b, lane, scaled.b);
        row.target[lane] = float(target);
        row.impulse[lane] = impulse;
        return scaled;
    }

    void set_mass(LaneRow &row, double inverse) const {
        row.mass[lane] = inverse > 0 ? float(1 / inverse) : 0;
    }
};

bool has_rolling_friction(const ContactUse &use) {
    return use.first->definition.rolling_friction > 0 || use.second->definition.rolling_friction > 0;
}

void fill_lane(ContactBundle &bundle, BundleExtras &extras, int lane, const ContactUse &use, double seconds) {
    ContactModel model(use, seconds);
    Filler filler(use, lane);
    bundle.slot_a[lane] = use.first->slot;
    bundle.slot_b[lane] = use.second->slot;
    bundle.scale_a[lane] = float(use.first->move_scale);
    bundle.scale_b[lane] = float(use.second->move_scale);
    put(bundle.normal, lane, model.normal);
    put(bundle.tangents[0], lane, model.sliding[0].linear);
    put(bundle.tangents[1], lane, model.sliding[1].linear);
    for (int i = 0; i < use.manifold->count; i++) {
        filler.fill_point(bundle.points[i], model.points[i], model.start.points[i]);
        bundle.radius[i][lane] = float(model.points[i].radius);
        extras.overlap[i][lane] = float(model.points[i].overlap);
    }
    filler.fill_disc(bundle.sliding, model.sliding, model.start.sliding, true);
    filler.fill_twisting(bundle.twisting, about(model.normal), model.start.twisting);
    bundle.friction[lane] = float(model.friction);
    bundle.spinning_friction[lane] = float(model.spinning_friction);
    if (model.rolling_friction > 0) {
        filler.fill_disc(extras.rolling, {about(model.sliding[0].linear), about(model.sliding[1].linear)},
                         model.start.rolling, false);
        extras.rolling_friction[lane] = float(model.rolling_friction);
    }
}

void fetch_ahead(const std::vector<ContactUse> &contacts, size_t index) {
    constexpr size_t AHEAD = 8;
    if (index + AHEAD < contacts.size()) {
        prefetch(contacts[index + AHEAD].manifold);
    }
}

} // namespace

// Within a colour, contacts with as many points sit together.
void ContactBundles::sort_into_bins(size_t slot_count, size_t *bin_sizes) {
    colors_taken.assign(slot_count, 0);
    bins.resize(contacts->size());
    for_contacts(nullptr, [&](const ContactUse &use, size_t i) {
        uint64_t &of_a = colors_taken[use.first->slot];
        uint64_t &of_b = colors_taken[use.second->slot];
        uint64_t free = ~(of_a | of_b);
        int color = free ? __builtin_ctzll(free) : COLORS;
        of_a |= free & -free;
        of_b |= free & -free;
        colors_taken[STILL_SLOT] = 0;
        places[i] = {0, 0, use.manifold->count, has_rolling_friction(use), false};
        bins[i] = uint16_t(color * MAX_POINTS + MAX_POINTS - use.manifold->count);
        bin_sizes[bins[i]] += color < COLORS ? 1 : LANES;
    });
}

void ContactBundles::assign_lanes(size_t slot_count) {
    size_t next_place[BINS] = {};
    sort_into_bins(slot_count, next_place);
    size_t total = 0;
    for (int bin = 0; bin < BINS; bin++) {
        total += std::exchange(next_place[bin], total);
        total = bin % MAX_POINTS == MAX_POINTS - 1 ? (total + LANES - 1) / LANES * LANES : total;
    }
    layouts.resize(total / LANES);
    for (size_t i = 0; i < places.size(); i++) {
        LanePlace &lane_place = places[i];
        size_t &place = next_place[bins[i]];
        lane_place.bundle = uint32_t(place / LANES);
        lane_place.lane = uint8_t(place % LANES);
        place += bins[i] < COLORS * MAX_POINTS ? 1 : LANES;

        BundleLayout &layout = layouts[lane_place.bundle];
        layout.used++;
        layout.least_points = std::min(layout.least_points, lane_place.point_count);
        layout.most_points = std::max(layout.most_points, lane_place.point_count);
        layout.rolls |= lane_place.rolls;
    }
}

// Clears it if its contacts will leave any lane or point unwritten.
void ContactBundles::open_bundle(size_t index) {
    const BundleLayout &layout = layouts[index];
    ContactBundle &bundle = bundles[index];
    bool has_gaps = layout.used < LANES || layout.least_points < layout.most_points;
    if (has_gaps) {
        bundle = {};
    }
    if (has_gaps || layout.rolls) {
        extras[index] = {};
    }
    bundle.used = layout.used;
    bundle.point_count = layout.most_points;
    bundle.rolls = layout.rolls;
}

template <typename Visit> void ContactBundles::for_contacts(TaskPool *pool, const Visit &visit) const {
    for_runs(pool, places.size(), CONTACTS_PER_TASK, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; i++) {
            fetch_ahead(*contacts, i);
            visit((*contacts)[i], i);
        }
    });
}

void ContactBundles::build(const std::vector<ContactUse> &uses, size_t slot_count, double seconds,
                           TaskPool *pool) {
    contacts = &uses;
    places.resize(uses.size());
    layouts.clear();
    if (uses.empty()) {
        return;
    }
    assign_lanes(slot_count);
    bundles.resize(std::max(bundles.size(), layouts.size()));
    extras.resize(bundles.size());
    for (size_t i = 0; i < layouts.size(); i++) {
        open_bundle(i);
    }
    for_contacts(pool, [&](const ContactUse &use, size_t i) {
        fill_lane(bundles[places[i].bundle], extras[places[i].bundle], places[i].lane, use, seconds);
    });
}

ContactImpulses ContactBundles::impulses_at(const LanePlace &lane_place) const {
    const ContactBundle &bundle = bundles[lane_place.bundle];
    ContactImpulses impulses{};
    for (int i = 0; i < lane_place.point_count; i++) {
        impulses.points[i] = bundle.points[i].impulse[lane_place.lane];
    }
    bool rolls = layouts[lane_place.bundle].rolls;
    for (int i = 0; i < 2; i++) {
        impulses.sliding[i] = bundle.sliding[i].impulse[lane_place.lane];
        impulses.rolling[i] = rolls ? extras[lane_place.bundle].rolling[i].impulse[lane_place.lane] : 0;
    }
    impulses.twisting = bundle.twisting.impulse[lane_place.lane];
    return impulses;
}

void ContactBundles::store(TaskPool *pool) const {
    for_contacts(pool, [&](const ContactUse &use, size_t i) { store_impulses(use, impulses_at(places[i])); });
}

void ContactBundles::aim_bounces(double seconds, std::vector<uint32_t> &islands) {
    for (size_t i = 0; i < places.size(); i++) {
        const ContactUse &use = (*contacts)[i];
        LanePlace &lane_place = places[i];
        BounceAim aim = aim_bounce(use, seconds);
        lane_place.bounced = aim.bounces;
        if (aim.bounces) {
            islands.push_back(use.island);
        }
        for (int point = 0; aim.has_targets && point < lane_place.point_count; point++) {
            bundles[lane_place.bundle].points[point].target[lane_place.lane] = float(aim.targets[point]);
        }
    }
}

void ContactBundles::store_bounces(const std::vector<uint32_t> &islands) const {
    for (size_t i = 0; i < places.size(); i++) {
        const ContactUse &use = (*contacts)[i];
        if (std::binary_search(islands.begin(), islands.end(), use.island)) {
            store_bounce(use, impulses_at(places[i]).points, places[i].bounced);
        }
    }
}

} // namespace physics
