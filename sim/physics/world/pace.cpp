// Chooses, by the state alone, the islands whose contacts are found again in each substep.
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

// Contacts are found at least this often, in seconds, unless a substep is longer. A fall from rest then stays
// within CONTACT_MARGIN.
constexpr double LONGEST_SPAN = 0.021;
// Corners leave the straight paths that a span assumes for them, when they turn by more radians than this.
constexpr double LIVELY_TURN = 0.25;

bool is_lively(const Body &body, const Span &span) {
    const Collider *collider = body.definition.collider;
    if (!collider) {
        return false;
    }
    return length_squared(body.velocity() * span.seconds()) > square(longest_reach(*collider)) ||
           (!collider->is_ball && length_squared(body.spin() * span.seconds()) > square(LIVELY_TURN));
}

bool is_lively(const ContactUse &use) {
    for (int i = 0; i < use.manifold->count && use.restitution() > 0; i++) {
        if (use.closing_speed(i) > LEAST_BOUNCE_SPEED) {
            return true;
        }
    }
    return false;
}

bool needs_sweeping(const Body &body, const Span &span) {
    const PhysicsBody &definition = body.definition;
    return definition.ccd && definition.collider &&
           length(body.velocity()) * span.seconds() > definition.collider->inner_radius / 2;
}

// A sweep has to meet the others where they are at that time.
void refine_around(Cohort &cohort, const Body &body) {
    cohort.islands[body.node].is_fine = true;
    for (const Pair *pair : body.pairs) {
        const Body &other = pair->other(body);
        if (other.pushable && other.state.awake && BroadPhase::are_close(body, other)) {
            cohort.islands[other.node].is_fine = true;
        }
    }
}

bool is_small_and_coarse(const Island &island) {
    return !island.is_fine && island.contacts > 0 && island.contacts + island.joints <= SMALL_ISLAND;
}

} // namespace

Span longest_span(const PhysicsSettings &settings) {
    double substep = double(settings.tick_seconds) / settings.substeps;
    return {substep, int(std::clamp(LONGEST_SPAN / substep, 1.0, double(settings.substeps)))};
}

size_t choose_paces(Cohort &cohort, const Span &span) {
    if (span.substeps == 1) {
        for (Body *body : cohort.bodies) {
            body->pace = Pace::FINE;
        }
        return cohort.bodies.size();
    }
    for (Island &island : cohort.islands) {
        island.is_fine = island.needs_rows();
        island.is_fine |= is_small_and_coarse(island) && island.has_moving_support;
    }
    for (const Body *body : cohort.bodies) {
        Island &island = cohort.islands[body->node];
        island.is_fine |= is_small_and_coarse(island) && is_lively(*body, span);
        if (needs_sweeping(*body, span)) {
            refine_around(cohort, *body);
        }
    }
    for (const ContactUse &use : cohort.contacts) {
        Island &island = cohort.islands[use.island];
        island.is_fine |= is_small_and_coarse(island) && is_lively(use);
    }
    size_t fine_count = 0;
    for (Body *body : cohort.bodies) {
        body->pace = cohort.islands[body->node].is_fine ? Pace::FINE : Pace::COARSE;
        fine_count += body->pace == Pace::FINE;
    }
    return fine_count;
}

} // namespace physics
