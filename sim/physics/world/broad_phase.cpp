#include "sim/physics/world/broad_phase.hpp"

namespace physics {
namespace {

constexpr double SUBSTEPS_AHEAD = 4;

bool contains(const Box &outer, const Box &inner) {
    return overlap(outer, {inner.low, inner.low}) && overlap(outer, {inner.high, inner.high});
}

Box loosen(const Body &body) {
    if (body.definition.motion == MOTION_STATIC) {
        return body.bounds;
    }
    double size = std::min(body.definition.collider->radius, 2.0);
    Vector ahead = body.travel * SUBSTEPS_AHEAD;
    return expand(stretch(body.bounds, length(ahead) < 4 * size ? ahead : Vector{}), 0.1 * size);
}

bool reaches_plane(const Body &plane, const Box &box) {
    const Collider &collider = *plane.definition.collider;
    if (collider.parts.size() > 1 || plane.definition.motion != MOTION_STATIC) {
        return true;
    }
    Transform pose = plane.pose * collider.parts[0].pose;
    const Vector &up = pose.basis.axis[2];
    Vector lowest{up.x < 0 ? box.high.x : box.low.x, up.y < 0 ? box.high.y : box.low.y,
                  up.z < 0 ? box.high.z : box.low.z};
    return dot(lowest - pose.origin, up) <= CONTACT_MARGIN / 2;
}

bool meet(const Body &a, const Body &b, Box Body::*bounds) {
    if (a.has_plane) {
        return reaches_plane(a, b.*bounds);
    }
    if (b.has_plane) {
        return reaches_plane(b, a.*bounds);
    }
    return overlap(a.*bounds, b.*bounds);
}

} // namespace

bool BroadPhase::are_close(const Body &a, const Body &b) {
    return meet(a, b, &Body::bounds);
}

bool BroadPhase::are_neighbours(const Body &a, const Body &b) {
    return meet(a, b, &Body::loose_bounds);
}

void BroadPhase::mark_unpaired(Body &body) {
    if (!body.unpaired) {
        body.unpaired = true;
        unpaired.push_back(&body);
    }
}

void BroadPhase::update(Body &body) {
    const Collider *collider = body.definition.collider;
    if (!collider) {
        return;
    }
    if (body.has_plane && body.definition.motion == MOTION_STATIC) {
        mark_unpaired(body);
    }
    if (contains(body.loose_bounds, body.bounds)) {
        return;
    }
    body.loose_bounds = loosen(body);
    if (body.leaf) {
        btDbvtVolume volume = to_volume(body.loose_bounds);
        body.tree->update(body.leaf, volume);
    }
    mark_unpaired(body);
}

void BroadPhase::reset(Body &body) {
    remove(body);
    if (!body.definition.collider) {
        return;
    }
    body.loose_bounds = loosen(body);
    mark_unpaired(body);
    if (body.has_plane) {
        planes.push_back(&body);
    } else if (!body.unplaced) {
        body.unplaced = true;
        unplaced.push_back(&body);
    }
}

void BroadPhase::remove(Body &body) {
    if (body.leaf) {
        body.tree->remove(body.leaf);
        body.leaf = nullptr;
    } else {
        planes.erase(std::remove(planes.begin(), planes.end(), &body), planes.end());
    }
}

void BroadPhase::forget_removed() {
    for (std::vector<Body *> *list : {&unplaced, &unpaired}) {
        list->erase(
            std::remove_if(list->begin(), list->end(), [](const Body *body) { return body->removed; }),
            list->end());
    }
}

void BroadPhase::rebuild() {
    for (btDbvt *tree : {&still, &moving}) {
        search_tree(
            tree->m_root, [](const btDbvtVolume &) { return true; },
            [&](void *body) { unplaced.push_back(static_cast<Body *>(body)); });
        tree->clear();
        tree->m_leaves = 0;
    }
    inserted = 0;
}

void BroadPhase::place_all() {
    if (unplaced.empty()) {
        return;
    }
    // Bodies that arrive a few at a time unbalance the trees.
    inserted += int(unplaced.size());
    if (inserted > 64 + (still.m_leaves + moving.m_leaves) / 4) {
        rebuild();
    }
    std::sort(unplaced.begin(), unplaced.end(),
              [](const Body *a, const Body *b) { return shuffled(a->id) < shuffled(b->id); });
    for (Body *body : unplaced) {
        body->unplaced = false;
        if (!body->removed && body->definition.collider && !body->has_plane) {
            body->tree = body->definition.motion == MOTION_STATIC ? &still : &moving;
            body->leaf = body->tree->insert(to_volume(body->loose_bounds), body);
        }
    }
    unplaced.clear();
}

void BroadPhase::visit_new_neighbours(Callback<Body &, Body &> visitor) {
    place_all();
    for (Body *body : unpaired) {
        body->unpaired = false;
        if (body->removed || !body->definition.collider) {
            continue;
        }
        // A neighbour that is still waiting its turn will find this one.
        auto visit = [&](void *data) {
            Body &other = *static_cast<Body *>(data);
            if (&other != body && !other.unpaired && are_neighbours(*body, other)) {
                visitor(*body, other);
            }
        };
        btDbvtVolume volume = to_volume(body->loose_bounds);
        bool everywhere = body->has_plane;
        auto accepts = [&](const btDbvtVolume &node) {
            return everywhere || overlap(node, volume);
        };
        search_tree(still.m_root, accepts, visit);
        search_tree(moving.m_root, accepts, visit);
        std::for_each(planes.begin(), planes.end(), visit);
    }
    unpaired.clear();
}

void BroadPhase::search(const Region &region, Callback<Body &> visitor) {
    place_all();
    auto visit = [&](void *body) {
        visitor(*static_cast<Body *>(body));
    };
    search_region(still, region, visit);
    search_region(moving, region, visit);
    std::for_each(planes.begin(), planes.end(), visit);
}

} // namespace physics
