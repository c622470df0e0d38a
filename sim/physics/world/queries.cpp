// Contacts and overlaps.
#include "sim/physics/world/search.hpp"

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

double gap_between(const Box &a, const Box &b) {
    return length(maximum(maximum(a.low - b.high, b.low - a.high), {}));
}

std::optional<Approach> find_approach(const Collider &collider, const Transform &pose, const Body &body,
                                      double margin) {
    std::optional<Separation> nearest;
    visit_near_pieces(collider, pose, *body.definition.collider, body.pose, margin,
                      [&](const Solid &solid, const Piece &piece) {
                          double reach = nearest ? nearest->distance : margin;
                          if (piece.triangle &&
                              gap_between(solid.bounds(), piece.triangle->bounds()) > std::max(reach, 0.0)) {
                              return;
                          }
                          Separation found = find_separation(solid, piece);
                          if (nearest ? found.distance < reach : found.distance <= reach) {
                              nearest = found;
                          }
                      });
    if (!nearest) {
        return std::nullopt;
    }
    auto [normal, distance, point] = *nearest;
    return Approach{body.id, saturate(distance), narrow(point), narrow(point + normal * distance),
                    saturate(normal)};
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
    std::sort(pairs.begin(), pairs.end(), [](const Pair *a, const Pair *b) { return a->key() < b->key(); });
    for (const Pair *pair : pairs) {
        report_pair(*pair, visit, context);
    }
}

bool physics_touching(const PhysicsWorld *world, uint32_t a, uint32_t b) {
    const Pair *pair = world->find_pair(world->body(a), world->body(b));
    return pair && pair->state.touching;
}

void physics_nearby(const PhysicsWorld *world, const Collider *collider, Pose pose, float margin,
                    const QueryFilter *filter, ApproachVisitor *visit, void *context) {
    Transform placed = widen(pose);
    for (const Body *body : bodies_in(*world, {expand(collider->bounds_at(placed), margin)}, filter)) {
        if (std::optional<Approach> approach = find_approach(*collider, placed, *body, margin)) {
            visit(context, &*approach);
        }
    }
}

bool physics_nearest(const PhysicsWorld *world, const Collider *collider, Pose pose, float margin,
                     const QueryFilter *filter, Approach *nearest) {
    auto keep_nearer = [](void *context, const Approach *approach) {
        auto *kept = static_cast<Approach *>(context);
        *kept = approach->distance < kept->distance ? *approach : *kept;
    };
    *nearest = {0, INFINITY};
    for (float reach = -1; nearest->body == 0 && reach < margin;) {
        reach = std::min(margin, std::max(2 * reach, float(collider->radius / 4)));
        physics_nearby(world, collider, pose, reach, filter, keep_nearer, nearest);
    }
    return nearest->body != 0;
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
