#include "sim/physics/world/broad_phase.hpp"

#include <utility>

namespace physics {
namespace {

// Loose bounds reach as far ahead as this many of the body's last moves.
constexpr double MOVES_AHEAD = 2;
// Bodies are paired some at a time, which bounds the memory when they all overlap: as many as can have so
// many neighbours, and at least the second figure.
constexpr size_t NEIGHBOURS_PER_TAKE = 1 << 22, LEAST_BODIES_PER_TAKE = 512;
constexpr size_t SEARCHES_PER_RUN = 8, FLAGS_PER_RUN = 64;
constexpr size_t LEAST_SHARED_REFITS = 24;
constexpr size_t STILL_TREE = 0;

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

void BroadPhase::begin(size_t thread_count) {
    trees = std::vector<Tree>(1 + std::min(thread_count, MOST_MOVING_TREES));
}

// Changes only the body, so it may be called on any thread.
BroadPhase::Update BroadPhase::loosen_again(Body &body) const {
    Update needed{&body, body.tree, false, false};
    if (!body.definition.collider) {
        return needed;
    }
    bool has_left = !contains(body.loose_bounds, body.bounds);
    if (has_left || is_slack(body)) {
        // Bounds that only shrink gain no neighbours.
        body.loose_bounds = has_left ? loosen(body) : intersect(body.loose_bounds, loosen(body));
        needed.is_outgrown = !std::exchange(body.outgrown, true);
    }
    // A body that is not yet in a tree is unpaired itself, and will find this one.
    bool may_have_neighbours = !planes.empty() || still.may_meet(body) || moving.may_meet(body);
    if ((has_left && may_have_neighbours) || (body.has_plane && body.definition.motion == MOTION_STATIC)) {
        needed.is_unpaired = !std::exchange(body.unpaired, true);
    }
    return needed;
}

void BroadPhase::list(const Update &needed) {
    if (needed.is_outgrown) {
        trees[needed.tree].outgrown.push_back(needed.body);
    }
    if (needed.is_unpaired) {
        unpaired.push_back(needed.body);
    }
}

void BroadPhase::update(Body &body) {
    list(loosen_again(body));
}

void BroadPhase::reset(Body &body) {
    remove(body);
    if (!body.definition.collider) {
        return;
    }
    body.loose_bounds = loosen(body);
    list({&body, body.tree, false, !std::exchange(body.unpaired, true)});
    if (body.has_plane) {
        planes.push_back(&body);
    } else if (!body.unplaced) {
        body.unplaced = true;
        unplaced.push_back(&body);
    }
}

void BroadPhase::remove(Body &body) {
    if (body.leaf) {
        trees[body.tree].leaves.remove(body.leaf);
        body.leaf = nullptr;
    } else {
        planes.erase(std::remove(planes.begin(), planes.end(), &body), planes.end());
    }
}

void BroadPhase::forget_removed() {
    auto forget = [](std::vector<Body *> &list) {
        list.erase(std::remove_if(list.begin(), list.end(), std::mem_fn(&Body::removed)), list.end());
    };
    forget(unplaced);
    forget(unpaired);
    for (Tree &tree : trees) {
        forget(tree.outgrown);
    }
}

void BroadPhase::rebuild() {
    for (Tree &tree : trees) {
        search_tree(
            tree.leaves.m_root, [](const btDbvtVolume &) { return true; },
            [&](void *body) { unplaced.push_back(static_cast<Body *>(body)); });
        tree.leaves.clear();
        tree.leaves.m_leaves = 0;
    }
    still = moving = {};
    inserted = 0;
}

size_t BroadPhase::count_leaves() const {
    size_t count = 0;
    for (const Tree &tree : trees) {
        count += tree.leaves.m_leaves;
    }
    return count;
}

uint8_t BroadPhase::tree_for(const Body &body) const {
    bool is_still = body.definition.motion == MOTION_STATIC;
    return is_still ? STILL_TREE : STILL_TREE + 1 + body.home * (trees.size() - 1) / HOME_COUNT;
}

void BroadPhase::follow_home(Body &body) {
    if (body.leaf && body.tree != tree_for(body)) {
        remove(body);
        body.unplaced = true;
        unplaced.push_back(&body);
    }
}

void BroadPhase::place_all() {
    if (unplaced.empty()) {
        return;
    }
    // Before a body changes trees, so that none is listed by another's.
    Team alone;
    refit(alone);
    // Bodies that arrive a few at a time unbalance the trees.
    inserted += unplaced.size();
    if (inserted > 64 + count_leaves() / 4) {
        rebuild();
    }
    for (Body *body : unplaced) {
        body->tree = tree_for(*body);
    }
    std::sort(unplaced.begin(), unplaced.end(), [](const Body *a, const Body *b) {
        return std::make_pair(a->tree, shuffled(a->id)) < std::make_pair(b->tree, shuffled(b->id));
    });
    for (Body *body : unplaced) {
        body->unplaced = false;
        if (!body->removed && body->definition.collider && !body->has_plane) {
            Kinds &kinds = body->tree == STILL_TREE ? still : moving;
            kinds.groups |= body->definition.group;
            kinds.bits.add(geom_bits_of(*body));
            body->leaf = trees[body->tree].leaves.insert(leaf_volume(*body), body);
        }
    }
    unplaced.clear();
}

// A tree is brought up to date only when it is searched, which bodies that meet nothing never cause.
void BroadPhase::refit(Team &team) {
    size_t count = 0;
    size_t last_used = STILL_TREE + 1;
    for (size_t i = 0; i < trees.size(); i++) {
        count += trees[i].outgrown.size();
        last_used = trees[i].outgrown.empty() ? last_used : std::max(last_used, i);
    }
    if (count == 0) {
        return;
    }
    refit_tree(trees[STILL_TREE]);
    size_t run_count = count < LEAST_SHARED_REFITS ? 1 : team.count_runs(last_used, 1);
    team.share(run_count, 1, [&](const Run &run) {
        for (size_t i = run.index; i < last_used; i += run_count) {
            refit_tree(trees[STILL_TREE + 1 + i]);
        }
    });
}

void BroadPhase::refit_tree(Tree &tree) {
    for (Body *body : tree.outgrown) {
        body->outgrown = false;
        if (body->leaf) {
            btDbvtVolume volume = leaf_volume(*body);
            tree.leaves.update(body->leaf, volume);
        }
    }
    tree.outgrown.clear();
}

void BroadPhase::prepare_search() {
    place_all();
    Team alone;
    refit(alone);
}

// Of two that are both unpaired, the one with the lower id finds the other.
void BroadPhase::find_neighbours(Body &body, const Wanted &is_wanted, Neighbours &found) const {
    auto visit = [&](void *data) {
        Body &other = *static_cast<Body *>(data);
        if ((!other.unpaired || other.id > body.id) && are_neighbours(body, other) &&
            is_wanted(body, other)) {
            found.emplace_back(&body, &other);
        }
    };
    btDbvtVolume volume = to_volume(body.loose_bounds);
    bool everywhere = body.has_plane;
    for (size_t i = 0; i < trees.size(); i++) {
        if ((i == STILL_TREE ? still : moving).may_meet(body)) {
            search_tree(
                trees[i].leaves.m_root,
                [&](const btDbvtVolume &node) { return everywhere || overlap(node, volume); }, visit);
        }
    }
    std::for_each(planes.begin(), planes.end(), visit);
}

// A body that has been taken is found again by those that still wait, which `is_wanted` has to refuse.
const BroadPhase::Neighbours &BroadPhase::take_new_neighbours(Team &team, const Wanted &is_wanted) {
    place_all();
    size_t count = std::min(unpaired.size(),
                            std::max(NEIGHBOURS_PER_TAKE / (count_leaves() + 1), LEAST_BODIES_PER_TAKE));
    Slice<Body *> taken{unpaired.data() + unpaired.size() - count, unpaired.data() + unpaired.size()};
    if (std::any_of(taken.begin(), taken.end(),
                    [&](const Body *body) { return still.may_meet(*body) || moving.may_meet(*body); })) {
        refit(team);
    }
    neighbour_collector.collect(team, count, SEARCHES_PER_RUN, neighbours,
                                [&](const Run &run, Neighbours &found) {
                                    for (Body *body : run.of(taken)) {
                                        if (!body->removed && body->definition.collider) {
                                            find_neighbours(*body, is_wanted, found);
                                        }
                                    }
                                });
    team.share(count, FLAGS_PER_RUN, [&](const Run &run) {
        for (Body *body : run.of(taken)) {
            body->unpaired = false;
        }
    });
    unpaired.resize(unpaired.size() - count);
    return neighbours;
}

void BroadPhase::search(const Region &region, Callback<Body &> visitor) {
    prepare_search();
    auto visit = [&](void *body) {
        visitor(*static_cast<Body *>(body));
    };
    for (const Tree &tree : trees) {
        search_region(tree.leaves, region, visit);
    }
    std::for_each(planes.begin(), planes.end(), visit);
}

void BroadPhase::search(const Ray &ray, const double &reach, Callback<Body &> visitor) {
    prepare_search();
    auto visit = [&](void *body) {
        visitor(*static_cast<Body *>(body));
    };
    std::for_each(planes.begin(), planes.end(), visit);
    for (const Tree &tree : trees) {
        search_along(tree.leaves, ray, reach, visit);
    }
}

} // namespace physics
