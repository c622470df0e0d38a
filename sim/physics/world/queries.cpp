// Contacts, casts and overlaps.
#include "sim/physics/world/world.hpp"

using namespace physics;

namespace {

struct Impulse {
    float normal = 0;
    Vector friction{}; // on the second body
};

// Reports a contact of `first` and `second` with the lower id as `a`.
void report(const Body &first, const Body &second, const Vector &normal, const PatchPoint &point,
            const Impulse &impulse, ContactVisitor *visit, void *context) {
    bool in_order = first.id < second.id;
    Contact contact{std::min(first.id, second.id),
                    std::max(first.id, second.id),
                    narrow(point.position + normal * point.distance),
                    saturate(in_order ? normal : -normal),
                    float(point.distance),
                    impulse.normal,
                    saturate(in_order ? impulse.friction : -impulse.friction)};
    visit(context, &contact);
}

void report_pair(const Pair &pair, ContactVisitor *visit, void *context) {
    const PairState &state = pair.state;
    for (const Manifold &manifold : state.manifolds) {
        float load = load_of(manifold.tick_impulses);
        for (int i = 0; i < manifold.count; i++) {
            const ContactPoint &point = manifold.points[i];
            float impulse = manifold.tick_impulses[i];
            if (impulse > 0 || (state.touching && point.distance < PARTING_GAP)) {
                Vector friction = widen(manifold.tick_friction) * (impulse > 0 ? impulse / load : 0);
                report(*pair.first, *pair.second, widen(manifold.normal),
                       {pair.first->center + widen(point.arm), point.distance}, {impulse, friction}, visit,
                       context);
            }
        }
    }
    if (state.past_impulse > 0) {
        report(*pair.first, *pair.second, widen(state.past_normal), {widen(state.past_point), 0},
               {state.past_impulse, widen(state.past_friction)}, visit, context);
    }
}

bool accepts(const QueryFilter *filter, const Body &body) {
    const PhysicsBody &definition = body.definition;
    if (!filter) {
        return !definition.sensor;
    }
    bool in_groups =
        filter->group == 0 || ((filter->group & definition.mask) && (definition.group & filter->mask));
    return body.id != filter->ignore && in_groups && (filter->sensors || !definition.sensor) &&
           (!filter->accept || filter->accept(filter->context, body.id));
}

// In id order. Which bodies it finds follows from their state, not from the trees.
std::vector<const Body *> bodies_in(const World &world, const Region &region, const QueryFilter *filter) {
    std::vector<const Body *> found;
    world.broad_phase.search(region, [&](const Body &body) {
        if (region.meets(body.bounds) && accepts(filter, body)) {
            found.push_back(&body);
        }
    });
    std::sort(found.begin(), found.end(), [](const Body *a, const Body *b) { return a->id < b->id; });
    return found;
}

// Keeps the first of the nearest impacts.
class Nearest {
public:
    explicit Nearest(Hit *destination) : hit(destination) {
    }

    void offer(const Body &body, const std::optional<Impact> &impact) {
        if (impact && impact->fraction < fraction) {
            fraction = impact->fraction;
            *hit = {body.id, float(fraction), narrow(impact->point), saturate(impact->normal)};
        }
    }

    bool found() const {
        return fraction <= 1;
    }

    // The part of the way that could still hold a nearer one.
    Region remaining(const Region &region) const {
        return {region.start, region.travel * std::min(1.0, fraction)};
    }

private:
    Hit *hit;
    double fraction = UNLIMITED;
};

// Of each pair of pieces that are within `margin`.
void visit_patches(const Collider &a, const Transform &pose, const Body &b, double margin,
                   Callback<const Patch &> visitor) {
    visit_near_pieces(a, pose, *b.definition.collider, b.pose, margin,
                      [&](const Solid &solid, const Piece &piece) {
                          Patch patch;
                          find_patch(solid, piece, {margin, {}, {}, false, false}, patch);
                          if (patch.count > 0) {
                              visitor(patch);
                          }
                      });
}

void report_penetration(const Body &first, const Body &second, double depth, ContactVisitor *visit,
                        void *context) {
    Vector normal{};
    PatchPoint deepest{{}, -depth};
    visit_patches(*first.definition.collider, first.pose, second, 0, [&](const Patch &patch) {
        if (patch.deepest().distance < deepest.distance) {
            deepest = patch.deepest();
            normal = patch.normal;
        }
    });
    if (!is_zero(normal)) {
        report(first, second, normal, deepest, {}, visit, context);
    }
}

} // namespace

void physics_contacts(const PhysicsWorld *world, uint32_t body, ContactVisitor *visit, void *context) {
    std::vector<const Pair *> pairs;
    if (body != 0) {
        pairs.assign(world->body(body).pairs.begin(), world->body(body).pairs.end());
    } else {
        for (const auto &entry : world->bodies) {
            const Body *owner = entry.second.get();
            std::copy_if(owner->pairs.begin(), owner->pairs.end(), std::back_inserter(pairs),
                         [&](const Pair *pair) { return pair->first == owner; });
        }
    }
    std::sort(pairs.begin(), pairs.end(), [](const Pair *a, const Pair *b) { return a->key < b->key; });
    for (const Pair *pair : pairs) {
        report_pair(*pair, visit, context);
    }
}

bool physics_touching(const PhysicsWorld *world, uint32_t a, uint32_t b) {
    const Pair *pair = world->find_pair(world->body(a), world->body(b));
    return pair && pair->state.touching;
}

bool physics_raycast(const PhysicsWorld *world, Vec3 from, Vec3 to, const QueryFilter *filter, Hit *hit) {
    Vector start = widen(from);
    Vector travel = widen(to) - start;
    if (is_zero(travel)) {
        return false;
    }
    // The width lets it hit an edge that it runs exactly along.
    Region ray{box_around(start, uniform(1e-6)), travel};
    Nearest nearest(hit);
    for (const Body *body : bodies_in(*world, ray, filter)) {
        if (nearest.remaining(ray).meets(body->bounds)) {
            body->definition.collider->visit_pieces(
                body->pose, nearest.remaining(ray),
                [&](const Piece &piece) { nearest.offer(*body, cast_ray(start, travel, piece)); });
        }
    }
    return nearest.found();
}

bool physics_sweep(const PhysicsWorld *world, const Collider *collider, Pose from, Vec3 to,
                   const QueryFilter *filter, Hit *hit) {
    Transform pose = widen(from);
    Vector travel = widen(to) - pose.origin;
    if (is_zero(travel)) {
        return false;
    }
    Region path{expand(collider->bounds_at(pose), SLOP), travel};
    Nearest nearest(hit);
    for (const Body *body : bodies_in(*world, path, filter)) {
        collider->visit_solids(pose, {path.start}, [&](const Solid &solid) {
            Region own_path = nearest.remaining({expand(solid.bounds(), SLOP), travel});
            body->definition.collider->visit_pieces(body->pose, own_path, [&](const Piece &piece) {
                nearest.offer(*body, cast_solid(solid, travel, piece));
            });
        });
    }
    return nearest.found();
}

void physics_overlap(const PhysicsWorld *world, const Collider *collider, Pose pose, float margin,
                     const QueryFilter *filter, ContactVisitor *visit, void *context) {
    Transform placed = widen(pose);
    const Body nobody;
    for (const Body *body :
         bodies_in(*world, {expand(collider->bounds_at(placed), std::max(margin, 0.0F))}, filter)) {
        visit_patches(*collider, placed, *body, margin, [&](const Patch &patch) {
            report(nobody, *body, patch.normal, patch.deepest(), {}, visit, context);
        });
    }
}

void physics_penetrations(const PhysicsWorld *world, float depth, ContactVisitor *visit, void *context) {
    for (const Body *body : world->bodies_in_order()) {
        if (!body->definition.collider) {
            continue;
        }
        for (const Body *other : bodies_in(*world, {body->bounds}, nullptr)) {
            const Body &first = goes_first(*body, *other) ? *body : *other;
            const Body &second = &first == body ? *other : *body;
            if (other->id > body->id && relation_of(first, second) == Relation::CONTACT) {
                report_penetration(first, second, depth, visit, context);
            }
        }
    }
}
