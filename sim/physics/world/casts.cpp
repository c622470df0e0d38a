// Rays and sweeps through a world.
#include "sim/physics/world/search.hpp"

using namespace physics;

namespace {

struct BodyImpact {
    uint32_t body;
    Impact impact;

    bool operator<(const BodyImpact &other) const {
        return std::tie(impact.fraction, body) < std::tie(other.impact.fraction, other.body);
    }

    Hit hit() const {
        return {body, float(impact.fraction), narrow(impact.point), saturate(impact.normal)};
    }
};

// The two collectors. `reach` is the share of the way that still matters.
struct Nearest {
    double reach = 1;
    std::optional<BodyImpact> best;

    void offer(const BodyImpact &found) {
        if (!best || found < *best) {
            best = found;
            reach = found.impact.fraction;
        }
    }

    bool report(Hit *hit) const {
        if (best) {
            *hit = best->hit();
        }
        return best.has_value();
    }
};

struct Every {
    double reach = 1;
    std::vector<BodyImpact> all;

    void offer(const BodyImpact &found) {
        all.push_back(found);
    }

    void report(HitVisitor *visit, void *context) {
        std::sort(all.begin(), all.end());
        for (const BodyImpact &found : all) {
            Hit hit = found.hit();
            visit(context, &hit);
        }
    }
};

// The order of the trees, which depends on history, changes no answer: a body's bounds lie within the boxes
// above it and clear of its surface, so no body is passed over that could have tied with the nearest.
template <typename Collector>
Collector trace_ray(const World &world, Vec3 from, Vec3 to, const QueryFilter *filter) {
    Ray ray(widen(from), widen(to) - widen(from), 1e-6);
    Collector collector;
    if (is_zero(ray.travel)) {
        return collector;
    }
    world.broad_phase.search(ray, collector.reach, [&](const Body &body) {
        if (ray.entry(body.bounds) > collector.reach || !accepts(filter, body)) {
            return;
        }
        if (auto impact = cast_ray(ray, *body.definition.collider, body.pose, collector.reach)) {
            collector.offer({body.id, *impact});
        }
    });
    return collector;
}

std::optional<Impact> sweep_at(const Collider &collider, const Transform &pose, const Vector &travel,
                               const Body &body, double reach) {
    std::optional<Impact> first;
    collider.visit_solids(pose, {expand(collider.bounds_at(pose), SLOP)}, [&](const Solid &solid) {
        Box start = expand(solid.bounds(), SLOP);
        body.definition.collider->visit_pieces(body.pose, {start, travel * reach}, [&](const Piece &piece) {
            if (piece.triangle && !Region{start, travel * reach}.meets(piece.triangle->bounds())) {
                return;
            }
            std::optional<Impact> impact = cast_solid(solid, travel, piece);
            if (impact && (!first || impact->fraction < first->fraction)) {
                first = impact;
                reach = std::min(reach, impact->fraction);
            }
        });
    });
    return first;
}

template <typename Collector>
Collector trace_sweep(const World &world, const Collider &collider, Pose from, Vec3 to,
                      const QueryFilter *filter) {
    Transform pose = widen(from);
    Vector travel = widen(to) - pose.origin;
    Collector collector;
    if (is_zero(travel)) {
        return collector;
    }
    Box start = expand(collider.bounds_at(pose), SLOP);
    for (const Body *body : bodies_in(world, {start, travel}, filter)) {
        if (!Region{start, travel * collector.reach}.meets(body->bounds)) {
            continue;
        }
        if (auto impact = sweep_at(collider, pose, travel, *body, collector.reach)) {
            collector.offer({body->id, *impact});
        }
    }
    return collector;
}

} // namespace

bool physics_raycast(const PhysicsWorld *world, Vec3 from, Vec3 to, const QueryFilter *filter, Hit *hit) {
    return trace_ray<Nearest>(*world, from, to, filter).report(hit);
}

void physics_raycast_all(const PhysicsWorld *world, Vec3 from, Vec3 to, const QueryFilter *filter,
                         HitVisitor *visit, void *context) {
    trace_ray<Every>(*world, from, to, filter).report(visit, context);
}

bool physics_sweep(const PhysicsWorld *world, const Collider *collider, Pose from, Vec3 to,
                   const QueryFilter *filter, Hit *hit) {
    return trace_sweep<Nearest>(*world, *collider, from, to, filter).report(hit);
}

void physics_sweep_all(const PhysicsWorld *world, const Collider *collider, Pose from, Vec3 to,
                       const QueryFilter *filter, HitVisitor *visit, void *context) {
    trace_sweep<Every>(*world, *collider, from, to, filter).report(visit, context);
}
