// Chooses between the two solvers for each set of bodies that joints connect, by the state alone.
//
// Iterating in the lanes is some thirty times cheaper than solving exactly, but an error takes a pass to
// cross each joint, and more where a light body holds a heavy one. So the lanes take what is short or has
// many paths for a load, and chains, bridges and machines stay exact.
#include "sim/physics/solver/joint_lanes.hpp"
#include "sim/physics/world/cohort.hpp"

namespace physics {
namespace {

constexpr float MOST_MASS_RATIO = 30;
// A net has at least this many bodies, and this many loops for each.
constexpr size_t NET_BODIES = 64;
constexpr double NET_LOOPS = 0.6;
// A figure, such as a ragdoll, hangs from nothing, and has at least so many joints, none further than this
// from its first body.
constexpr size_t FIGURE_JOINTS = 6;
constexpr uint32_t FIGURE_DEPTH = 8;
// A fitting, such as a door, has at most so many.
constexpr size_t FITTING_JOINTS = 3;

constexpr uint32_t UNSEEN = UINT32_MAX;

// Found breadth first. A body's `node` is its depth meanwhile.
class JointSet {
public:
    void collect(Body &first) {
        bodies.assign(1, &first);
        joints.clear();
        links = 0;
        is_anchored = false;
        first.node = 0;
        for (size_t next = 0; next < bodies.size(); next++) {
            visit(*bodies[next]);
        }
    }

    void mark_joints() const {
        LaneUse use = choose();
        for (Joint *joint : joints) {
            joint->lane_use = use;
            joint->lane_kind = lane_kind_of(*joint);
        }
    }

private:
    std::vector<Body *> bodies, neighbours;
    std::vector<Joint *> joints;
    size_t links = 0; // pairs of its bodies with a joint or more between them
    bool is_anchored = false;

    void visit(const Body &body) {
        neighbours.clear();
        for (Joint *joint : body.joints) {
            Body &other = joint->other(body);
            if (joint->state.broken) {
                continue;
            }
            is_anchored |= !other.pushable;
            if (!other.pushable || other.id > body.id) {
                joints.push_back(joint);
            }
            if (other.pushable && other.id > body.id) {
                neighbours.push_back(&other);
            }
            if (other.pushable && other.node == UNSEEN) {
                other.node = body.node + 1;
                bodies.push_back(&other);
            }
        }
        std::sort(neighbours.begin(), neighbours.end());
        links += std::unique(neighbours.begin(), neighbours.end()) - neighbours.begin();
    }

    bool has_like_masses() const {
        auto [light, heavy] =
            std::minmax_element(bodies.begin(), bodies.end(), [](const Body *a, const Body *b) {
                return a->definition.mass.mass < b->definition.mass.mass;
            });
        return (*heavy)->definition.mass.mass <= MOST_MASS_RATIO * (*light)->definition.mass.mass;
    }

    LaneUse choose() const {
        if (!has_like_masses() || !std::all_of(joints.begin(), joints.end(),
                                               [](const Joint *joint) { return fits_lanes(*joint); })) {
            return LaneUse::NEVER;
        }
        size_t loops = links + 1 - bodies.size();
        bool is_net = bodies.size() >= NET_BODIES && double(loops) >= NET_LOOPS * double(bodies.size());
        bool is_short_and_free = !is_anchored && bodies.back()->node <= FIGURE_DEPTH;
        if (is_net || (is_short_and_free && joints.size() >= FIGURE_JOINTS)) {
            return LaneUse::ALWAYS;
        }
        return is_short_and_free || joints.size() <= FITTING_JOINTS ? LaneUse::IN_A_CROWD : LaneUse::NEVER;
    }
};

} // namespace

void choose_lane_joints(const std::vector<Body *> &bodies) {
    for (Body *body : bodies) {
        body->node = UNSEEN;
    }
    JointSet set;
    for (Body *body : bodies) {
        if (body->pushable && body->node == UNSEEN && !body->joints.empty()) {
            set.collect(*body);
            set.mark_joints();
        }
    }
}

} // namespace physics
