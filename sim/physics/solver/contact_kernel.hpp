// Contacts in lanes, by projected Gauss-Seidel with warm starting (Catto, "Iterative Dynamics with Temporal
// Coherence", 2005). contact_model.hpp states the model. A row's impulse is updated by
//
//     λ' = project(λ + (target - J u) / (J J'))
//
// onto λ >= 0 for a point, and onto a disc or an interval in proportion to the load for friction.
//
// The rows stay as they are through all the substeps of a step, and a point's distance follows from the
// bodies' displacements x: distance(t) = distance(0) + opening * t + J x. This is linear on purpose. An
// anchor that turned with its body would climb the side of whatever rolls.
//
// An impact is no guide to the next substep, and a few passes may not take all of it back, which would add
// energy. So a warm start's load may at most double from one substep to the next, beyond what stops a slow
// approach.
#pragma once

#include "sim/physics/solver/wide_bodies.hpp"

namespace physics {
namespace {

template <int COUNT> class ContactKernel : LaneWindow {
public:
    ContactKernel(ContactBundle &lanes, ContactExtras &more, int first_lane, const LaneSettings &given)
        : LaneWindow(first_lane), bundle(lanes), extras(more), settings(given) {
    }

    void start(const Slots &slots) {
        WideBody a(slots, bundle.ends.a + first);
        WideBody b(slots, bundle.ends.b + first);
        at(bundle.ends.scale_a) = a.move_scale;
        at(bundle.ends.scale_b) = b.move_scale;
        WideVector normal = read(&Manifold::normal).vector;
        put(bundle.normal, normal);
        WideVector middle = start_points(a, b, normal);
        start_friction(a, b, normal, middle);
        at(extras.trusted_load) = read(&Manifold::turning).extra;
        scale_impulses(trusted_share());
        apply_impulses(slots, all_of(1));
    }

    void solve(const Slots &slots) {
        WideEnds ends(bundle.ends, first, slots.velocities);
        Wide opening = dot(at(bundle.normal), ends.linear_rate());
        Wide wanted[COUNT];
        Wide impulses[COUNT];
        Mask acts{};
        for_points([&](int i) {
            LaneRow &row = bundle.points[i].row;
            wanted[i] = at(row.target) - opening - ends.angular_rate(row);
            impulses[i] = at(row.impulse);
            acts |= larger(wanted[i], impulses[i]) > 0;
        });
        // A contact with no load has no friction either.
        if (!any(acts)) {
            return;
        }
        settle_points(ends, wanted, impulses);
        for_points([&](int i) { at(bundle.points[i].row.impulse) = impulses[i]; });
        solve_friction(ends);
        ends.store();
    }

    void push(const Slots &slots) {
        WideEnds ends(bundle.ends, first, slots.displacements);
        Wide opened = dot(at(bundle.normal), ends.linear_rate());
        Wide distances[COUNT];
        Wide wanted[COUNT];
        Mask overlaps{};
        for_points([&](int i) {
            ContactExtras::Point &point = extras.points[i];
            LaneRow &row = bundle.points[i].row;
            distances[i] =
                at(point.distance) + at(point.opening) * settings.elapsed + opened + ends.angular_rate(row);
            Wide depth = -distances[i] - settings.slop;
            wanted[i] = smaller(smaller(depth, depth * settings.push_share), all_of(settings.longest_push));
            overlaps |= depth > 0;
            if (settings.is_first_push) {
                at(point.total_impulse) += at(row.impulse);
            }
            if (!settings.is_last_substep) {
                aim_point(i, distances[i]);
            }
        });
        for (int i = 0; i < 2 && settings.is_first_push; i++) {
            at(extras.total_sliding[i]) += at(bundle.sliding[i].impulse);
        }
        if (settings.is_first_push && !settings.is_last_substep) {
            forget_impacts(slots);
        }
        if (any(overlaps)) {
            Wide impulses[COUNT] = {};
            settle_points(ends, wanted, impulses);
            ends.store();
        }
    }

    void remember(const Slots &) {
        Wide impulses[MANIFOLD_POINTS] = {};
        Wide totals[MANIFOLD_POINTS];
        spread(read(&Manifold::tick_impulses), totals);
        for_points([&](int i) {
            impulses[i] = storable(at(bundle.points[i].row.impulse));
            totals[i] = storable(totals[i] + at(extras.points[i].total_impulse));
        });
        write(&Manifold::impulses, {{impulses[0], impulses[1], impulses[2]}, impulses[3]});
        write(&Manifold::tick_impulses, {{totals[0], totals[1], totals[2]}, totals[3]});

        WideRow summed = read(&Manifold::tick_friction);
        summed.vector = storable(summed.vector + at(bundle.tangents[0]) * at(extras.total_sliding[0]) +
                                 at(bundle.tangents[1]) * at(extras.total_sliding[1]));
        write(&Manifold::tick_friction, summed);

        WideVector friction = along_tangents(bundle.sliding);
        Wide twisting = at(bundle.twisting.impulse);
        WideVector turning = at(bundle.normal) * twisting;
        if (bundle.rolls) {
            turning = turning + along_tangents(extras.rolling);
        }
        write(&Manifold::friction,
              {storable(friction), holds(root(dot(friction, friction)), friction_limits().sliding)});
        write(&Manifold::turning, {storable(turning), storable(at(extras.trusted_load))});
    }

private:
    struct FrictionLimits {
        Wide load, sliding, twisting;
    };

    ContactBundle &bundle;
    ContactExtras &extras;
    const LaneSettings &settings;

    template <typename Visit> static void for_points(const Visit &visit) {
#pragma GCC unroll 4
        for (int i = 0; i < COUNT; i++) {
            visit(i);
        }
    }

    // The four floats from that member on.
    template <typename Member> WideRow read(Member Manifold::*member) const {
        return gather([&](int i) -> const void * { return &(extras.manifolds[first + i]->*member); });
    }

    template <typename Member> void write(Member Manifold::*member, const WideRow &row) const {
        Four nowhere;
        auto address = [&](int i) -> void * {
            return first + i < bundle.used ? static_cast<void *>(&(extras.manifolds[first + i]->*member))
                                           : &nowhere;
        };
        scatter(address, row);
    }

    static void spread(const WideRow &row, Wide (&values)[MANIFOLD_POINTS]) {
        values[0] = row.vector.x;
        values[1] = row.vector.y;
        values[2] = row.vector.z;
        values[3] = row.extra;
    }

    // As `saturate`: finite, and never -0.
    static Wide storable(Wide value) {
        return within(value, all_of(1e30F)) + 0.0F;
    }

    static WideVector storable(const WideVector &v) {
        return {storable(v.x), storable(v.y), storable(v.z)};
    }

    static Wide holds(Wide impulse, Wide limit) {
        return impulse < limit * 0.999F ? all_of(1) : Wide{};
    }

    Wide inverse_mass() const {
        return at(bundle.ends.scale_a) * at(bundle.ends.scale_a) +
               at(bundle.ends.scale_b) * at(bundle.ends.scale_b);
    }

    Wide product(LaneRow &one, LaneRow &other) const {
        return dot(at(one.a), at(other.a)) + dot(at(one.b), at(other.b));
    }

    WideVector along_tangents(LaneRow (&rows)[2]) const {
        return at(bundle.tangents[0]) * at(rows[0].impulse) + at(bundle.tangents[1]) * at(rows[1].impulse);
    }

    // These two fill in a row's angular parts, and return its rate as the step began.
    Wide start_about(LaneRow &row, const WideBody &a, const WideBody &b, const WideVector &axis_a,
                     const WideVector &axis_b) const {
        put(row.a, -a.scaled(axis_a));
        put(row.b, b.scaled(axis_b));
        return dot(axis_b, b.spin) - dot(axis_a, a.spin);
    }

    Wide start_along(LaneRow &row, const WideBody &a, const WideBody &b, const WideVector &unit,
                     const WideVector &arm) const {
        return dot(unit, b.velocity - a.velocity) +
               start_about(row, a, b, cross(arm, unit), cross(arm + at(extras.offset), unit));
    }

    // See usable_gap in contact_model.cpp.
    void aim_point(int index, Wide distance) {
        LaneRow &row = bundle.points[index].row;
        Wide gap = larger(at(row.impulse) > 0 ? distance - settings.slop : distance, Wide{});
        at(row.target) = gap * (-1 / settings.seconds) - at(extras.points[index].opening);
    }

    // Returns the centre of friction.
    WideVector start_points(const WideBody &a, const WideBody &b, const WideVector &normal) {
        Mask count;
        for (int i = 0; i < WIDTH; i++) {
            count[i] = extras.manifolds[first + i]->count;
        }
        Wide impulses[MANIFOLD_POINTS];
        spread(read(&Manifold::impulses), impulses);
        WideVector arms[COUNT];
        WideVector middle{};
        Wide total_weight{};
        for_points([&](int i) {
            ContactBundle::Point &point = bundle.points[i];
            auto [arm, distance] =
                gather([&](int lane) -> const void * { return &extras.manifolds[first + lane]->points[i]; });
            Mask exists = count > i;
            arms[i] = arm + normal * (smaller(distance, Wide{}) * 0.5F);
            at(extras.points[i].opening) = start_along(point.row, a, b, normal, arms[i]);
            at(extras.points[i].distance) = exists ? distance : all_of(1e18F);
            at(extras.points[i].total_impulse) = Wide{};
            at(point.row.mass) =
                exists ? inverse_or_zero(inverse_mass() + product(point.row, point.row)) : Wide{};
            at(point.row.impulse) = impulses[i];
            aim_point(i, at(extras.points[i].distance));
            for (int earlier = 0; earlier < i; earlier++) {
                at(point.coupling[earlier]) = inverse_mass() + product(point.row, bundle.points[earlier].row);
            }
            Wide apart = larger(distance, Wide{}) + settings.slop;
            Wide weight = exists ? impulses[i] + 1e-12F / (apart * apart) : Wide{};
            middle = middle + arms[i] * weight;
            total_weight += weight;
        });
        middle = middle * inverse_or_zero(total_weight);
        for_points([&](int i) {
            WideVector spoke = arms[i] - middle;
            at(bundle.points[i].radius) = count > 1 ? root(dot(spoke, spoke)) : Wide{};
        });
        return middle;
    }

    // Both rows take the mass of the direction that gives way most, from the larger eigenvalue of their
    // block. With one mass, the impulse of a slipping contact settles exactly against the slip.
    void weigh_disc(LaneRow (&rows)[2], Wide linear) {
        Wide first_square = product(rows[0], rows[0]);
        Wide mean = (first_square + product(rows[1], rows[1])) * 0.5F;
        Wide coupling = product(rows[0], rows[1]);
        Wide spread = root((first_square - mean) * (first_square - mean) + coupling * coupling);
        at(rows[0].mass) = inverse_or_zero(mean + spread + linear);
    }

    void start_friction(const WideBody &a, const WideBody &b, const WideVector &normal,
                        const WideVector &middle) {
        Mask is_upright = normal.z * normal.z > 0.49F;
        WideVector across{is_upright ? normal.z : -normal.y, is_upright ? Wide{} : normal.x,
                          is_upright ? -normal.x : Wide{}};
        across = across * inverse_or_zero(root(dot(across, across)));
        const WideVector tangents[2] = {across, cross(normal, across)};

        Wide is_loaded = friction_limits().load > 0 ? all_of(1) : Wide{};
        WideVector friction = read(&Manifold::friction).vector * is_loaded;
        WideVector turning = read(&Manifold::turning).vector * is_loaded;
        WideVector creep = read(&Manifold::creep).vector;
        for (int i = 0; i < 2; i++) {
            put(bundle.tangents[i], tangents[i]);
            LaneRow &row = bundle.sliding[i];
            at(row.target) =
                -start_along(row, a, b, tangents[i], middle) - dot(creep, tangents[i]) * settings.creep_rate;
            at(row.impulse) = dot(friction, tangents[i]);
            at(extras.total_sliding[i]) = Wide{};
        }
        weigh_disc(bundle.sliding, inverse_mass());

        LaneRow &twisting = bundle.twisting;
        at(twisting.target) = -start_about(twisting, a, b, normal, normal);
        at(twisting.mass) = inverse_or_zero(product(twisting, twisting));
        at(twisting.impulse) = dot(turning, normal);
        for (int i = 0; i < 2 && bundle.rolls; i++) {
            LaneRow &row = extras.rolling[i];
            at(row.target) = -start_about(row, a, b, tangents[i], tangents[i]);
            at(row.impulse) = at(extras.rolling_friction) > 0 ? dot(turning, tangents[i]) : Wide{};
        }
        if (bundle.rolls) {
            weigh_disc(extras.rolling, Wide{});
        }
    }

    // Of the impulses, for the next warm start.
    Wide trusted_share() {
        constexpr float SLOW_APPROACH = 1; // m/s
        Wide load = friction_limits().load;
        Wide ceiling = at(extras.trusted_load) * 2 + inverse_or_zero(inverse_mass()) * SLOW_APPROACH;
        at(extras.trusted_load) = smaller(load, ceiling);
        return load > ceiling ? ceiling / load : all_of(1);
    }

    void scale_impulses(Wide factor) {
        for_points([&](int i) { at(bundle.points[i].row.impulse) *= factor; });
        at(bundle.twisting.impulse) *= factor;
        for (int i = 0; i < 2; i++) {
            at(bundle.sliding[i].impulse) *= factor;
            if (bundle.rolls) {
                at(extras.rolling[i].impulse) *= factor;
            }
        }
    }

    void apply_impulses(const Slots &slots, Wide factor) {
        WideEnds ends(bundle.ends, first, slots.velocities);
        auto turn = [&](LaneRow &row) {
            ends.turn(row, at(row.impulse) * factor);
        };
        for_points([&](int i) { turn(bundle.points[i].row); });
        ends.shove((at(bundle.normal) * friction_limits().load + along_tangents(bundle.sliding)) * factor);
        turn(bundle.twisting);
        for (int i = 0; i < 2; i++) {
            turn(bundle.sliding[i]);
            if (bundle.rolls) {
                turn(extras.rolling[i]);
            }
        }
        ends.store();
    }

    // The bodies already have the whole of the next warm start.
    void forget_impacts(const Slots &slots) {
        Wide share = trusted_share();
        if (any(share < 1)) {
            apply_impulses(slots, share - 1);
            scale_impulses(share);
        }
    }

    // The points of a contact are settled among themselves first, by sweeps over their own small matrix. One
    // sweep would favour the first corner, which is enough to set a tower rocking.
    void settle_points(WideEnds &ends, const Wide (&wanted)[COUNT], Wide (&impulses)[COUNT]) {
        constexpr int SWEEPS = COUNT > 1 ? 3 : 1;
        Wide changes[COUNT] = {};
#pragma GCC unroll 16
        for (int step = 0; step < SWEEPS * COUNT; step++) {
            int i = step % COUNT;
            Wide rest = wanted[i];
#pragma GCC unroll 4
            for (int earlier = step - COUNT + 1; earlier < step; earlier++) {
                if (earlier >= 0) {
                    int j = earlier % COUNT;
                    rest -=
                        at(i > j ? bundle.points[i].coupling[j] : bundle.points[j].coupling[i]) * changes[j];
                }
            }
            changes[i] = larger(rest * at(bundle.points[i].row.mass), -impulses[i]);
        }
        Wide total{};
        for_points([&](int i) {
            impulses[i] += changes[i];
            ends.turn(bundle.points[i].row, changes[i]);
            total += changes[i];
        });
        ends.shove(at(bundle.normal) * total);
    }

    FrictionLimits friction_limits() const {
        Wide load{};
        Wide leverage{};
        for_points([&](int i) {
            load += at(bundle.points[i].row.impulse);
            leverage += at(bundle.points[i].row.impulse) * at(bundle.points[i].radius);
        });
        return {load, load * at(bundle.friction),
                leverage * at(bundle.friction) + load * at(bundle.spinning_friction)};
    }

    void solve_friction(WideEnds &ends) {
        FrictionLimits limits = friction_limits();
        LaneRow &row = bundle.twisting;
        Wide next = within(at(row.impulse) + (at(row.target) - ends.angular_rate(row)) * at(row.mass),
                           limits.twisting);
        ends.turn(row, next - at(row.impulse));
        at(row.impulse) = next;
        if (bundle.rolls) {
            Wide changes[2] = {};
            solve_disc(ends, extras.rolling, limits.load * at(extras.rolling_friction), changes);
        }
        WideVector rate = ends.linear_rate();
        Wide changes[2] = {dot(at(bundle.tangents[0]), rate), dot(at(bundle.tangents[1]), rate)};
        solve_disc(ends, bundle.sliding, limits.sliding, changes);
        ends.shove(at(bundle.tangents[0]) * changes[0] + at(bundle.tangents[1]) * changes[1]);
    }

    // Two rows whose impulses stay within a circle. `values` brings their linear rates and takes the changes.
    void solve_disc(WideEnds &ends, LaneRow (&rows)[2], Wide limit, Wide (&values)[2]) {
        Wide next[2];
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++) {
            next[i] = at(rows[i].impulse) +
                      (at(rows[i].target) - values[i] - ends.angular_rate(rows[i])) * at(rows[0].mass);
        }
        Wide size = root(next[0] * next[0] + next[1] * next[1]);
        Wide factor = size >= limit ? limit / larger(size, all_of(1e-30F)) : all_of(1);
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++) {
            values[i] = next[i] * factor - at(rows[i].impulse);
            at(rows[i].impulse) = next[i] * factor;
            ends.turn(rows[i], values[i]);
        }
    }
};

} // namespace
} // namespace physics
