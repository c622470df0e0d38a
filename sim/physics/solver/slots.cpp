// Between substeps, each body is warm-started with the whole reaction that it last felt: its solved velocity
// less its unconstrained one. While the rows stay as they are, that equals applying every impulse again, and
// costs a pass over the bodies in place of one over the constraints.
#include "sim/physics/solver/slots.hpp"

#include <utility>

#include "sim/physics/robot/robot.hpp"

namespace physics {
namespace {

// The still slot has its cache line to itself.
constexpr uint32_t FIRST_SLOT = STILL_SLOT + SLOTS_PER_LINE;
constexpr size_t NUMBERED_PER_RUN = 256;

Slot to_slot(const Vector &linear, const Vector &angular) {
    return {{float(linear.x), float(linear.y), float(linear.z), 0, float(angular.x), float(angular.y),
             float(angular.z), 0}};
}

// A light link under great tension would swing faster than substeps can follow. It is given the least inertia
// that keeps it stable (Andrews, Teichmann and Kry, "Geometric Stiffness for Real-time Constrained Multibody
// Dynamics", 2017). Returns the change in its scaled spin that keeps its angular momentum.
Vector steady_against_tension(Body &body, double seconds) {
    double least_inertia = 0;
    for (const Joint *joint : body.joints) {
        const Pose &frame = joint->a == &body ? joint->definition.frame_a : joint->definition.frame_b;
        if (!joint->state.broken) {
            double arm_squared = length_squared(widen(frame.position) - body.local_center);
            least_inertia += seconds * std::sqrt(length_squared(widen(joint->state.pull)) * arm_squared);
        }
    }
    Vector change{};
    for (int axis = 0; axis < 3; axis++) {
        double excess = least_inertia * square(body.principal_turn_scale[axis]);
        if (excess > 1) {
            Vector &scale = body.turn_scale.axis[axis];
            scale = scale / std::sqrt(excess);
            change[axis] = -dot(body.spin(), scale) / length_squared(scale) * (1 - 1 / excess);
        }
    }
    return change;
}

} // namespace

Vector scaled_spin(const Body &body) {
    Vector scaled{};
    for (int axis = 0; axis < 3; axis++) {
        const Vector &scale = body.turn_scale.axis[axis];
        scaled[axis] = is_zero(scale) ? 0 : dot(body.spin(), scale) / length_squared(scale);
    }
    return scaled;
}

void BodySlots::assign(const IslandGroup &group, std::vector<Robot *> &robots, Team &team, bool are_shared) {
    static_assert(SLOTS_PER_LINE == 2);
    spacing_shift = are_shared && !group.needs_rows ? 1 : 0;
    slot_count = FIRST_SLOT;
    supports.clear();
    robots.clear();
    if (!group.needs_rows) {
        team.share(group.bodies.size(), NUMBERED_PER_RUN, [&](const Run &run) {
            run.visit(group.bodies, [&](Body *body, size_t i) {
                write_if_changed(body->slot, uint32_t(FIRST_SLOT + i * stride()));
            });
        });
        slot_count += group.bodies.size() * stride();
        return;
    }
    for (Body *body : group.bodies) {
        if (!body->robot) {
            body->slot = slot_count++;
        } else if (body == body->robot->leader) {
            body->slot = slot_count;
            slot_count += (body->robot->dof_count() + SLOT_SIZE - 1) / SLOT_SIZE;
            robots.push_back(body->robot);
        } else {
            body->slot = body->robot->leader->slot;
        }
    }
}

uint32_t BodySlots::add_support(const Body &body) {
    supports.push_back(&body);
    return std::exchange(slot_count, slot_count + stride());
}

void BodySlots::clear(size_t slot) {
    velocities[slot] = displacements[slot] = {};
    bodies[place_of(slot)] = {};
    courses[place_of(slot)] = {};
    if (has_poses) {
        poses[place_of(slot)] = {{}, {}, quat_identity()};
    }
}

// The slots of plain bodies are left to the threads that load them.
void BodySlots::allocate(const IslandGroup &group) {
    velocities.resize(slot_count);
    displacements.resize(slot_count);
    has_poses = !group.lane_joints.empty();
    bodies.resize(std::max(bodies.size(), place_of(slot_count)));
    courses.resize(bodies.size());
    poses.resize(has_poses ? bodies.size() : poses.size());
    size_t slot = slot_count - supports.size() * stride();
    for (size_t i = 0; i < (group.needs_rows ? slot : FIRST_SLOT); i++) {
        clear(i);
    }
    for (const Body *support : supports) {
        clear(slot);
        bodies[place_of(slot)].velocity.vector = support->state.velocity;
        bodies[place_of(slot)].spin.vector = support->state.spin;
        slot += stride();
    }
}

void BodySlots::load(Body &body, const Span &span) {
    ASSERT(body.pushable && body.slot != STILL_SLOT && body.slot < slot_count - supports.size());
    clear(body.slot);
    Course &course = courses[place_of(body.slot)];
    if (body.joints.size() > 1) {
        course.unconstrained = velocities[body.slot] =
            to_slot({}, steady_against_tension(body, span.substep));
    }
    const Vector *scales = body.turn_scale.axis;
    bodies[place_of(body.slot)] = {
        {{narrow(scales[0]), float(body.move_scale)}, {narrow(scales[1]), 0}, {narrow(scales[2]), 0}},
        {body.state.velocity, 0},
        {body.state.spin, 0}};
    if (span.substeps > 1) {
        Vector gain = body.velocity() * (body.linear_decay - 1) + body.kick;
        course.gain = to_slot(gain / body.move_scale,
                              transpose_times(body.turn_scale, widen(body.state.torque) * span.substep));
        course.decay = to_slot(uniform(body.linear_decay), uniform(1));
    }
}

// The turn is the series of tan(θ/2), normalised.
void BodySlots::find_pose(size_t slot, float elapsed) {
    const SlotBody &body = bodies[place_of(slot)];
    const float *moved = displacements[slot].values;
    Vec3 shift = vec3_scale({moved[0], moved[1], moved[2]}, body.turn_scale[0].extra);
    Vec3 turn = vec3_scale(body.spin.vector, elapsed);
    for (int axis = 0; axis < 3; axis++) {
        turn = vec3_add(turn, vec3_scale(body.turn_scale[axis].vector, moved[4 + axis]));
    }
    float squared = vec3_dot(turn, turn);
    float factor = 0.5F + squared * (1.0F / 24 + squared * (1.0F / 240));
    float cosine = 1 / std::sqrt(1 + squared * factor * factor);
    Vec3 sine = vec3_scale(turn, factor * cosine);
    poses[place_of(slot)] = {displacements[slot],
                             {vec3_add(shift, vec3_scale(body.velocity.vector, elapsed)), 0},
                             {sine.x, sine.y, sine.z, cosine}};
}

inline void BodySlots::advance(size_t slot, float seconds, bool is_last) {
    Course course = courses[place_of(slot)];
    Slot velocity = velocities[slot];
    Slot displacement = displacements[slot];
    Slot next;
    for (size_t i = 0; i < SLOT_SIZE; i++) {
        course.carried.values[i] += velocity.values[i] * seconds;
        displacement.values[i] += velocity.values[i] * seconds;
        float reaction = velocity.values[i] - course.unconstrained.values[i];
        course.unconstrained.values[i] = velocity.values[i] * course.decay.values[i] + course.gain.values[i];
        next.values[i] = course.unconstrained.values[i] + reaction;
    }
    courses[place_of(slot)] = course;
    displacements[slot] = displacement;
    if (!is_last) {
        velocities[slot] = next;
    }
}

void BodySlots::advance(const Run &run, const Span &span, int substep) {
    size_t used = (slot_count - FIRST_SLOT) / stride();
    size_t begin = FIRST_SLOT + run.begin(used) * stride();
    size_t end = FIRST_SLOT + run.end(used) * stride();
    auto seconds = float(span.substep);
    for (size_t slot = begin; slot < end; slot += stride()) {
        advance(slot, seconds, substep == span.substeps);
    }
    for (size_t slot = begin; slot < end && has_poses; slot += stride()) {
        find_pose(slot, seconds * float(substep));
    }
}

void BodySlots::advance(const Slice<const uint32_t> &listed, const Span &span, int substep) {
    auto seconds = float(span.substep);
    for (uint32_t slot : listed) {
        advance(slot, seconds, substep == span.substeps);
    }
    for (size_t i = 0; i < listed.size() && has_poses; i++) {
        find_pose(listed[i], seconds * float(substep));
    }
}

Slot BodySlots::push_of(size_t slot) const {
    Slot push;
    for (size_t i = 0; i < SLOT_SIZE; i++) {
        push.values[i] = displacements[slot].values[i] - courses[place_of(slot)].carried.values[i];
    }
    return push;
}

void BodySlots::set_push(size_t slot, const Slot &push) {
    for (size_t i = 0; i < SLOT_SIZE; i++) {
        displacements[slot].values[i] = courses[place_of(slot)].carried.values[i] + push.values[i];
    }
}

} // namespace physics
