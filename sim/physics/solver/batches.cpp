#include "sim/physics/solver/batches.hpp"

#include <utility>

#include "sim/physics/parallel.hpp"

namespace physics {
namespace {

static_assert(LANE_POINTS == MAX_POINTS);

// Contacts of one colour share no body. Those that find none free get a batch each.
constexpr int COLORS = 64;
constexpr int BINS = (COLORS + 1) * MAX_POINTS;
// Two threads' runs meet in a batch of each bin, so they must be far longer than those batches together.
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

void fill_lane(Batch &batch, BatchExtras &extras, int lane, const ContactUse &use, double seconds) {
    ContactModel model(use, seconds);
    Filler filler(use, lane);
    batch.slot_a[lane] = use.first->slot;
    batch.slot_b[lane] = use.second->slot;
    batch.scale_a[lane] = float(use.first->move_scale);
    batch.scale_b[lane] = float(use.second->move_scale);
    put(batch.normal, lane, model.normal);
    put(batch.tangents[0], lane, model.sliding[0].linear);
    put(batch.tangents[1], lane, model.sliding[1].linear);
    for (int i = 0; i < use.manifold->count; i++) {
        filler.fill_point(batch.points[i], model.points[i], model.start.points[i]);
        batch.radius[i][lane] = float(model.points[i].radius);
        extras.overlap[i][lane] = float(model.points[i].overlap);
    }
    filler.fill_disc(batch.sliding, model.sliding, model.start.sliding, true);
    filler.fill_twisting(batch.twisting, about(model.normal), model.start.twisting);
    batch.friction[lane] = float(model.friction);
    batch.spinning_friction[lane] = float(model.spinning_friction);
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
void Batches::sort_into_bins(size_t slot_count, size_t *bin_sizes) {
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
        seats[i] = {0, 0, use.manifold->count, has_rolling_friction(use), false};
        bins[i] = uint16_t(color * MAX_POINTS + MAX_POINTS - use.manifold->count);
        bin_sizes[bins[i]] += color < COLORS ? 1 : LANES;
    });
}

void Batches::seat(size_t slot_count) {
    size_t next_place[BINS] = {};
    sort_into_bins(slot_count, next_place);
    size_t total = 0;
    for (int bin = 0; bin < BINS; bin++) {
        total += std::exchange(next_place[bin], total);
        total = bin % MAX_POINTS == MAX_POINTS - 1 ? (total + LANES - 1) / LANES * LANES : total;
    }
    companies.resize(total / LANES);
    for (size_t i = 0; i < seats.size(); i++) {
        Seat &seat = seats[i];
        size_t &place = next_place[bins[i]];
        seat.batch = uint32_t(place / LANES);
        seat.lane = uint8_t(place % LANES);
        place += bins[i] < COLORS * MAX_POINTS ? 1 : LANES;

        Company &company = companies[seat.batch];
        company.used++;
        company.least_points = std::min(company.least_points, seat.point_count);
        company.most_points = std::max(company.most_points, seat.point_count);
        company.rolls |= seat.rolls;
    }
}

// Clears it if its contacts will leave any lane or point unwritten.
void Batches::open_batch(size_t index) {
    const Company &company = companies[index];
    Batch &batch = batches[index];
    bool has_gaps = company.used < LANES || company.least_points < company.most_points;
    if (has_gaps) {
        batch = {};
    }
    if (has_gaps || company.rolls) {
        extras[index] = {};
    }
    batch.used = company.used;
    batch.point_count = company.most_points;
    batch.rolls = company.rolls;
}

template <typename Visit> void Batches::for_contacts(TaskPool *pool, const Visit &visit) const {
    for_runs(pool, seats.size(), CONTACTS_PER_TASK, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; i++) {
            fetch_ahead(*contacts, i);
            visit((*contacts)[i], i);
        }
    });
}

void Batches::build(const std::vector<ContactUse> &uses, size_t slot_count, double seconds, TaskPool *pool) {
    contacts = &uses;
    seats.resize(uses.size());
    companies.clear();
    if (uses.empty()) {
        return;
    }
    seat(slot_count);
    batches.resize(std::max(batches.size(), companies.size()));
    extras.resize(batches.size());
    for (size_t i = 0; i < companies.size(); i++) {
        open_batch(i);
    }
    for_contacts(pool, [&](const ContactUse &use, size_t i) {
        fill_lane(batches[seats[i].batch], extras[seats[i].batch], seats[i].lane, use, seconds);
    });
}

ContactImpulses Batches::impulses_at(const Seat &seat) const {
    const Batch &batch = batches[seat.batch];
    ContactImpulses impulses{};
    for (int i = 0; i < seat.point_count; i++) {
        impulses.points[i] = batch.points[i].impulse[seat.lane];
    }
    bool rolls = companies[seat.batch].rolls;
    for (int i = 0; i < 2; i++) {
        impulses.sliding[i] = batch.sliding[i].impulse[seat.lane];
        impulses.rolling[i] = rolls ? extras[seat.batch].rolling[i].impulse[seat.lane] : 0;
    }
    impulses.twisting = batch.twisting.impulse[seat.lane];
    return impulses;
}

void Batches::store(TaskPool *pool) const {
    for_contacts(pool, [&](const ContactUse &use, size_t i) { store_impulses(use, impulses_at(seats[i])); });
}

void Batches::aim_bounces(double seconds, std::vector<uint32_t> &islands) {
    for (size_t i = 0; i < seats.size(); i++) {
        const ContactUse &use = (*contacts)[i];
        Seat &seat = seats[i];
        BounceAim aim = aim_bounce(use, seconds);
        seat.bounced = aim.bounces;
        if (aim.bounces) {
            islands.push_back(use.island);
        }
        for (int point = 0; aim.has_targets && point < seat.point_count; point++) {
            batches[seat.batch].points[point].target[seat.lane] = float(aim.targets[point]);
        }
    }
}

void Batches::store_bounces(const std::vector<uint32_t> &islands) const {
    for (size_t i = 0; i < seats.size(); i++) {
        const ContactUse &use = (*contacts)[i];
        if (std::binary_search(islands.begin(), islands.end(), use.island)) {
            store_bounce(use, impulses_at(seats[i]).points, seats[i].bounced);
        }
    }
}

} // namespace physics
