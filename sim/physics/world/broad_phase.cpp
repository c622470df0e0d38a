#include "sim/physics/world/broad_phase.hpp"

#include <utility>

namespace physics {
namespace {

// Loose bounds reach as far ahead as this many of the body's last moves.
constexpr double MOVES_AHEAD = 2;
// Bodies are paired so many at a time, which bounds the memory when they all overlap.
constexpr size_t BODIES_PER_TAKE = 512, SEARCHES_PER_RUN = 16;

Box loosen(const Body &body) {
    if (body.definition.motion == MOTION_STATIC) {
        return body.bounds;
    }
    double size = std::min(body.definition.collider->radius, 2.0);
    Vector ahead = body.travel * MOVES_AHEAD;
    return expand(stretch(body.bounds, length(ahead) < 4 * size ? ahead : Vector{}), 0.1 * size);
}

// A body that has slowed down would keep the neighbours that it needed at speed.
bool is_slack(const Body &body) {
    Vector spare = body.loose_bounds.half() - body.bounds.half();
    double allowed = 0.3 * std::min(body.definition.collider->radius, 2.0);
    return std::max({spare.x, spare.y, spare.z}) > allowed + MOVES_AHEAD * length(body.travel);
}

// Bullet's trees make a list of leaves that have one centre, so each is stretched a little in its own way.
btDbvtVolume leaf_volume(const Body &body) {
    uint32_t bits = shuffled(shuffled(body.id) >> 8);
    Vector askew{double(bits >> 22), double(bits >> 12 & 1023), double(bits >> 2 & 1023)};
    double unit = 1e-5 * std::min(body.definition.collider->radius, 1.0);
    return to_volume(stretch(body.loose_bounds, askew * unit));
}

Box intersect(const Box &a, const Box &b) {
    return {maximum(a.low, b.low), minimum(a.high, b.high)};
}

} // namespace

bool BroadPhase::reaches_plane(const Body &plane, const Box &box) {
    const Collider &collider = *plane.definition.collider;
    if (collider.parts.size() > 1 || plane.definition.motion != MOTION_STATIC) {
        return true;
    }
    Transform pose = plane.pose * collider.parts[0].pose;
    const Vector &up = pose.basis.axis[2];
    Vector lowest{up.x < 0 ? box.high.x : box.low.x, up.y < 0 ? box.high.y : box.low.y,
                  up.z < 0 ? box.high.z : box.low.z};
    return dot(lowest - pose.origin, up) <= CONTACT_MARGIN / 2 + plane.margin();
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
    bool has_left = !contains(body.loose_bounds, body.bounds);
    if (!has_left && !is_slack(body)) {
        return;
    }
    // Bounds that only shrink gain no neighbours.
    body.loose_bounds = has_left ? loosen(body) : intersect(body.loose_bounds, loosen(body));
    if (!std::exchange(body.outgrown, true)) {
        outgrown.push_back(&body);
    }
    if (has_left) {
        mark_unpaired(body);
    }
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
    for (std::vector<Body *> *list : {&unplaced, &outgrown, &unpaired}) {
        list->erase(
            std::remove_if(list->begin(), list->end(), [](const Body *body) { return body->removed; }),
            list->end());
    }
}

void BroadPhase::rebuild() {
    for (Tree *tree : {&still, &moving}) {
        search_tree(
            tree->leaves.m_root, [](const btDbvtVolume &) { return true; },
            [&](void *body) { unplaced.push_back(static_cast<Body *>(body)); });
        tree->leaves.clear();
        tree->leaves.m_leaves = 0;
        tree->groups = 0;
        tree->bits = {};
    }
    inserted = 0;
}

void BroadPhase::place_all() {
    if (unplaced.empty()) {
        return;
    }
    // Bodies that arrive a few at a time unbalance the trees.
    inserted += int(unplaced.size());
    if (inserted > 64 + (still.leaves.m_leaves + moving.leaves.m_leaves) / 4) {
        rebuild();
    }
    std::sort(unplaced.begin(), unplaced.end(),
              [](const Body *a, const Body *b) { return shuffled(a->id) < shuffled(b->id); });
    for (Body *body : unplaced) {
        body->unplaced = false;
        if (!body->removed && body->definition.collider && !body->has_plane) {
            Tree &tree = body->definition.motion == MOTION_STATIC ? still : moving;
            tree.groups |= body->definition.group;
            tree.bits.add(geom_bits_of(*body));
            body->tree = &tree.leaves;
            body->leaf = tree.leaves.insert(leaf_volume(*body), body);
        }
    }
    unplaced.clear();
}

// A tree is brought up to date only when it is searched, which bodies that meet nothing never cause.
void BroadPhase::refit() {
    for (Body *body : outgrown) {
        body->outgrown = false;
        if (body->leaf) {
            btDbvtVolume volume = leaf_volume(*body);
            body->tree->update(body->leaf, volume);
        }
    }
    outgrown.clear();
}

// Of two that are both unpaired, the one with the lower id finds the other.
void BroadPhase::find_neighbours(Body &body, const Wanted &is_wanted, Neighbours &neighbours) const {
    auto visit = [&](void *data) {
        Body &other = *static_cast<Body *>(data);
        if ((!other.unpaired || other.id > body.id) && are_neighbours(body, other) &&
            is_wanted(body, other)) {
            neighbours.emplace_back(&body, &other);
        }
    };
    btDbvtVolume volume = to_volume(body.loose_bounds);
    bool everywhere = body.has_plane;
    for (const Tree *tree : {&still, &moving}) {
        if (tree->may_meet(body)) {
            search_tree(
                tree->leaves.m_root,
                [&](const btDbvtVolume &node) { return everywhere || overlap(node, volume); }, visit);
        }
    }
    std::for_each(planes.begin(), planes.end(), visit);
}

// A body that has been taken is found again by those that still wait, which `is_wanted` has to refuse.
const BroadPhase::Neighbours &BroadPhase::take_new_neighbours(Team &team, const Wanted &is_wanted) {
    place_all();
    size_t first = unpaired.size() - std::min(unpaired.size(), BODIES_PER_TAKE);
    auto taken = unpaired.begin() + ptrdiff_t(first);
    if (std::any_of(taken, unpaired.end(),
                    [&](const Body *body) { return still.may_meet(*body) || moving.may_meet(*body); })) {
        refit();
    }
    found.resize(team.size());
    std::for_each(found.begin(), found.end(), std::mem_fn(&Neighbours::clear));
    team.share(unpaired.size() - first, SEARCHES_PER_RUN, [&](size_t begin, size_t end, size_t member) {
        for (size_t i = first + begin; i < first + end; i++) {
            if (!unpaired[i]->removed && unpaired[i]->definition.collider) {
                find_neighbours(*unpaired[i], is_wanted, found[member]);
            }
        }
    });
    std::for_each(taken, unpaired.end(), [](Body *body) { body->unpaired = false; });
    unpaired.resize(first);
    for (size_t member = 1; member < found.size(); member++) {
        found[0].insert(found[0].end(), found[member].begin(), found[member].end());
    }
    return found[0];
}

void BroadPhase::search(const Region &region, Callback<Body &> visitor) {
    place_all();
    refit();
    auto visit = [&](void *body) {
        visitor(*static_cast<Body *>(body));
    };
    search_region(still.leaves, region, visit);
    search_region(moving.leaves, region, visit);
    std::for_each(planes.begin(), planes.end(), visit);
}

void BroadPhase::search(const Ray &ray, const double &reach, Callback<Body &> visitor) {
    place_all();
    refit();
    auto visit = [&](void *body) {
        visitor(*static_cast<Body *>(body));
    };
    std::for_each(planes.begin(), planes.end(), visit);
    search_along(still.leaves, ray, reach, visit);
    search_along(moving.leaves, ray, reach, visit);
}

} // namespace physics
