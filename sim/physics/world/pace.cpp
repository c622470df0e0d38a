// Chooses, by the state alone, the islands whose contacts are found again in each substep.
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

// Contacts are found at least this often, in seconds, unless a substep is longer. A fall from rest then stays
// within CONTACT_MARGIN.
constexpr double LONGEST_SPAN = 0.021;
// Corners leave the straight paths that a span assumes for them, when they turn by more radians than this.
constexpr double LIVELY_TURN = 0.25;
// Of the smaller body's radius. A normal turns by up to about as many radians.
constexpr double GLANCING_SHARE = 0.1;

bool is_lively(const Body &body, const Span &span) {
    const Collider *collider = body.definition.collider;
    if (!collider) {
        return false;
    }
    return length_squared(body.velocity() * span.seconds()) > square(longest_reach(*collider)) ||
           (!collider->is_ball && length_squared(body.spin() * span.seconds()) > square(LIVELY_TURN));
}

// It bounces, or it knocks a body on by much of its size, into what that body has not looked ahead for.
bool is_lively(const ContactUse &use, const Span &span) {
    double least_speed = use.restitution() > 0 ? LEAST_BOUNCE_SPEED : UNLIMITED;
    if (use.first->pushable && use.second->pushable) {
        double size = std::min(use.first->definition.collider->inner_radius,
                               use.second->definition.collider->inner_radius);
        least_speed = std::min(least_speed, size / 2 / span.seconds());
    }
    for (int i = 0; i < use.manifold->count && least_speed < UNLIMITED; i++) {
        if (use.closing_speed(i) > least_speed) {
            return true;
        }
    }
    return false;
}

// The bodies will meet only after passing each other by much of their size, when its normal is out of date.
bool is_glancing(const ContactUse &use, const Span &span) {
    const Body &first = *use.first;
    const Body &second = *use.second;
    if (first.has_plane || second.has_plane) {
        return false;
    }
    const Body &smaller =
        first.definition.collider->radius < second.definition.collider->radius ? first : second;
    double passing = length(reject(second.velocity() - first.velocity(), use.normal())) * span.seconds();
    for (int i = 0; i < use.manifold->count && passing > GLANCING_SHARE * smaller.definition.collider->radius;
         i++) {
        double gap = use.manifold->points[i].distance;
        if (gap > PARTING_GAP && gap < use.closing_speed(i) * span.seconds()) {
            return true;
        }
    }
    return false;
}

// It has to be swept, or it goes further in the span than its contacts look ahead.
bool is_fast(const Body &body, const Span &span) {
    const Collider *collider = body.definition.collider;
    if (!collider || body.definition.mask == 0) {
        return false;
    }
    double longest =
        body.definition.ccd ? collider->inner_radius / 2 : longest_reach(*collider) * span.substeps;
    return length_squared(body.velocity() * span.seconds()) > square(longest);
}

// A fast body has to meet the others where they are at that time.
void refine_around(Cohort &cohort, const Body &body) {
    cohort.islands[body.node].is_fine.raise_if(true);
    for (const Pair *pair : body.pairs) {
        const Body &other = pair->other(body);
        if (other.pushable && other.state.awake) {
            cohort.islands[other.node].is_fine.raise_if(BroadPhase::are_close(body, other));
        }
    }
}

bool is_small_and_coarse(const Island &island) {
    return !island.is_fine && island.contacts > 0 && island.contacts + island.joints <= SMALL_ISLAND;
}

void find_fine_islands(Cohort &cohort, const Span &span, Team &team) {
    team.share(cohort.bodies.size(), BODIES_PER_RUN, [&](const Run &run) {
        run.visit(cohort.bodies, [&](const Body *body, size_t place) {
            Island &island = cohort.islands[body->node];
            if (body->node == place) {
                island.is_fine.raise_if(island.needs_rows());
                island.is_fine.raise_if(is_small_and_coarse(island) && island.has(MOVING_SUPPORT));
            }
            island.is_fine.raise_if(is_small_and_coarse(island) && is_lively(*body, span));
            if (is_fast(*body, span)) {
                refine_around(cohort, *body);
            }
        });
        for (const ContactUse &use : run.of(cohort.contacts)) {
            Island &island = cohort.islands[use.island];
            island.is_fine.raise_if(is_small_and_coarse(island) &&
                                    (is_lively(use, span) || is_glancing(use, span)));
        }
    });
}

} // namespace

Span longest_span(const PhysicsSettings &settings) {
    double substep = double(settings.tick_seconds) / settings.substeps;
    return {substep, int(std::clamp(LONGEST_SPAN / substep, 1.0, double(settings.substeps)))};
}

size_t choose_paces(Cohort &cohort, const Span &span, Team &team) {
    auto is_fine = [&](uint32_t root) {
        return span.substeps == 1 || cohort.islands[root].is_fine;
    };
    if (span.substeps > 1) {
        find_fine_islands(cohort, span, team);
    }
    team.share(cohort.bodies.size(), BODIES_PER_RUN, [&](const Run &run) {
        for (Body *body : run.of(cohort.bodies)) {
            write_if_changed(body->pace, is_fine(body->node) ? Pace::FINE : Pace::COARSE);
        }
    });
    return std::count_if(cohort.roots.begin(), cohort.roots.end(), is_fine);
}

} // namespace physics
