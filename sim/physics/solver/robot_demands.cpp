#include "sim/physics/solver/robot_demands.hpp"

#include <tuple>

namespace physics {
namespace {

struct Limits {
    JointLimits range;
    float margin;
    const Softness &softness;
    float *memory; // the low one's, then the high one's
};

class Lister {
public:
    Lister(RobotDemands &listed, Robot &of, double substep) : demands(listed), robot(of), seconds(substep) {
    }

    void add_link(int index) {
        const Segment &segment = robot.tree.segments[index];
        Link &link = robot.links[index];
        if (segment.dof_count == 1) {
            add_mimic(link, segment);
            add_dof(segment.first_dof, [&] { add_plain_joint(link, segment); });
        } else if (segment.has_rotation()) {
            add_ball(link, segment);
        }
    }

    void add_tendon(Tendon &tendon) {
        const PhysicsTendon &definition = tendon.definition;
        TendonState &state = tendon.state;
        const Quantity &length = tendon.length;
        use(length);
        add_limits(
            {definition.limits, definition.limit_margin, definition.limit_softness, state.limit_impulses},
            length.position, [&] { return state.inverse_mass; });
        add_friction(definition, state.friction_impulse, [&] { return state.inverse_mass; });
        if (tendon.resistance > 0) {
            add(resisting_demand(tendon.resistance * rate(), tendon.resistance, seconds),
                state.spring_impulse);
        }
    }

    // One on a plain joint goes with that joint's others.
    void add_actuator(Actuator &actuator) {
        const PhysicsActuator &definition = actuator.definition;
        if (actuator.resistance > 0 && (definition.transmission != TRANSMISSION_JOINT ||
                                        robot.tree.segments[definition.target].has_rotation())) {
            use(actuator.length);
            add_implicit_force(actuator, 1);
        }
    }

    void add_coupling(Coupling &coupling) {
        const PhysicsCoupling &definition = coupling.definition;
        const float *coefficients = definition.coefficients;
        start_terms();
        double inverse_mass = 0;
        double offset = add_coupled(definition, definition.follower, 1, inverse_mass) - coefficients[0];
        if (definition.leader >= 0) {
            size_t first = demands.terms.size();
            double x = add_coupled(definition, definition.leader, -1, inverse_mass);
            offset -=
                x * (coefficients[1] + x * (coefficients[2] + x * (coefficients[3] + x * coefficients[4])));
            double slope = coefficients[1] +
                           x * (2 * coefficients[2] + x * (3.0 * coefficients[3] + x * 4 * coefficients[4]));
            for (size_t i = first; i < demands.terms.size(); i++) {
                demands.terms[i].weight *= slope;
            }
        }
        add(is_soft(definition.softness)
                ? soft_demand(definition.softness, {offset, rate(), inverse_mass}, seconds)
                : lock_demand(offset),
            coupling.impulse);
    }

private:
    RobotDemands &demands;
    Robot &robot;
    double seconds;
    uint32_t first_term = 0; // of the Jacobian that demands are now added along

    void start_terms() {
        first_term = demands.terms.size();
    }

    void use(const Quantity &quantity) {
        start_terms();
        demands.terms.insert(demands.terms.end(), quantity.terms.begin(), quantity.terms.end());
    }

    // As the substep began.
    double rate() const {
        double sum = 0;
        for (size_t i = first_term; i < demands.terms.size(); i++) {
            sum += demands.terms[i].weight * robot.speeds[demands.terms[i].dof];
        }
        return sum;
    }

    void add(const Demand &demand, float &memory, double *total = nullptr, double total_scale = 1) {
        if (demand.is_response || !robot.is_in_later_stage()) {
            RobotDemand &item = demands.items.emplace_back();
            item.demand = demand;
            item.first_term = first_term;
            item.term_count = uint32_t(demands.terms.size()) - first_term;
            item.memory = &memory;
            item.total = total;
            item.total_scale = total_scale;
        }
    }

    template <typename AddDemands> void add_dof(int dof, const AddDemands &add_demands) {
        start_terms();
        demands.terms.emplace_back() = {dof, 1};
        auto first = uint32_t(demands.items.size());
        add_demands();
        if (demands.items.size() > first) {
            demands.by_dof.emplace_back() = {dof, first, uint32_t(demands.items.size())};
        }
    }

    // Returns how far it is from its reference.
    double add_coupled(const PhysicsCoupling &coupling, int index, double weight, double &inverse_mass) {
        if (coupling.of_tendons) {
            const Tendon &tendon = robot.tendons[index];
            for (const Term &term : tendon.length.terms) {
                demands.terms.push_back({term.dof, term.weight * weight});
            }
            inverse_mass += tendon.state.inverse_mass;
            return tendon.length.position - tendon.state.reference_length;
        }
        const Segment &segment = robot.tree.segments[index];
        demands.terms.push_back({segment.first_dof, weight});
        inverse_mass += is_soft(coupling.softness) ? robot.inverse_mass_of_dof(segment.first_dof) : 0;
        return robot.positions[segment.first_position] - segment.reference;
    }

    template <typename FindInverseMass>
    void add_limits(const Limits &limits, double position, const FindInverseMass &inverse_mass) {
        if (limits.range.low == limits.range.high) {
            add(lock_demand(position - limits.range.low), limits.memory[0]);
        }
        for (int i = 0; i < 2 && limits.range.low < limits.range.high; i++) {
            int side = i == 0 ? 1 : -1;
            double offset = position - (i == 0 ? limits.range.low : limits.range.high) - side * limits.margin;
            if (std::isfinite(offset) && !is_soft(limits.softness)) {
                add(barrier_demand(offset, side, seconds), limits.memory[i]);
            } else if (std::isfinite(offset) && (offset * side < 0 || limits.softness.stiffness > 0)) {
                add(soft_barrier_demand(limits.softness, {offset, rate(), inverse_mass()}, side, seconds),
                    limits.memory[i]);
            } else {
                limits.memory[i] = 0;
            }
        }
    }

    template <typename Owner, typename FindInverseMass>
    void add_friction(const Owner &owner, float &memory, const FindInverseMass &inverse_mass) {
        if (owner.friction > 0 && is_response(owner.friction_softness)) {
            add(soft_friction_demand(owner.friction, owner.friction_softness, {0, rate(), inverse_mass()},
                                     seconds),
                memory);
        } else if (owner.friction > 0) {
            add(friction_demand(owner.friction, seconds), memory);
        }
    }

    bool has_servo(const Joint *joint) const {
        return joint && joint->state.motor.mode != MOTOR_OFF && joint->state.motor.mode != MOTOR_EFFORT &&
               robot.is_driven(*joint) && most_effort(*joint) > 0;
    }

    void add_motor(Link &link, Joint &joint, double position) {
        add(motor_demand(joint, position, joint.part < 0 ? link.definition.limits : JointLimits{1, -1},
                         seconds),
            joint.state.impulses[MOTOR_PLACE], &link.motor_impulses[std::max(joint.part, 0)]);
    }

    // `gear` is its velocity for each of the Jacobian's rate.
    void add_implicit_force(Actuator &actuator, double gear) {
        double resistance = actuator.resistance * square(gear);
        Demand demand =
            resisting_demand(actuator.row_force * gear + resistance * rate(), resistance, seconds);
        std::tie(demand.low, demand.high) =
            std::minmax({actuator.row_range.low * gear * seconds, actuator.row_range.high * gear * seconds});
        bool is_whole_force = robot.definition.integrator == INTEGRATOR_CONSERVING;
        add(demand, actuator.state.impulse, is_whole_force ? &actuator.tick_impulse : nullptr, 1 / gear);
    }

    void add_mimic(Link &link, const Segment &segment) {
        const PhysicsLink &definition = link.definition;
        if (definition.mimic >= 0) {
            const Segment &leader = robot.tree.segments[definition.mimic];
            double led = robot.positions[leader.first_position] * definition.mimic_multiplier +
                         definition.mimic_offset;
            start_terms();
            demands.terms.push_back({segment.first_dof, 1});
            demands.terms.push_back({leader.first_dof, -definition.mimic_multiplier});
            add(lock_demand(robot.positions[segment.first_position] - led),
                link.joint->state.impulses[MIMIC_PLACE]);
        }
    }

    void add_plain_joint(Link &link, const Segment &segment) {
        const PhysicsLink &definition = link.definition;
        float *memory = link.joint->state.impulses;
        double position = robot.positions[segment.first_position];
        auto inverse_mass = [&] {
            return robot.inverse_mass_of_dof(segment.first_dof);
        };
        // Published robots give mimic joints limits that their leaders contradict.
        if (definition.mimic < 0) {
            add_limits(
                {definition.limits, definition.limit_margin, definition.limit_softness, memory + LOW_LIMIT},
                position, inverse_mass);
            if (definition.limits.low == definition.limits.high) {
                return;
            }
        }
        add_friction(definition, memory[FRICTION_PLACE], inverse_mass);
        for (int index : link.actuators) {
            Actuator &actuator = robot.actuators[index];
            if (actuator.resistance > 0 && actuator.definition.gear[0] != 0) {
                add_implicit_force(actuator, actuator.definition.gear[0]);
            }
        }
        if (has_servo(link.joint)) {
            add_motor(link, *link.joint, position);
        }
    }

    void add_ball(Link &link, const Segment &segment) {
        const PhysicsLink &definition = link.definition;
        Quantity &measured = robot.measured;
        if (segment.type == LINK_BALL && definition.limits.low <= definition.limits.high) {
            robot.measure_joint(*link.joint, measured);
            use(measured);
            add_limits({{-INFINITY, definition.limits.high},
                        definition.limit_margin,
                        definition.limit_softness,
                        link.joint->state.impulses + LOW_LIMIT},
                       measured.position, [&] { return robot.inverse_mass_of_dof(segment.first_dof); });
        }
        for (int i = 0; i < segment.dof_count && definition.friction > 0; i++) {
            int dof = segment.first_dof + i;
            add_dof(dof, [&] {
                add_friction(definition, link.state.friction_impulses[i],
                             [&] { return robot.inverse_mass_of_dof(dof); });
            });
        }
        for (Joint *part : link.parts) {
            if (has_servo(part)) {
                robot.measure_joint(*part, measured);
                use(measured);
                add_motor(link, *part, measured.position);
            }
        }
    }
};

} // namespace

void RobotDemands::list(Robot &robot, double seconds) {
    items.clear();
    terms.clear();
    by_dof.clear();
    Lister lister(*this, robot, seconds);
    for (Coupling &coupling : robot.couplings) {
        lister.add_coupling(coupling);
    }
    for (const MovingJoint &joint : robot.moving_joints) {
        double position = robot.positions[joint.position];
        if (joint.quiet_low < position && position < joint.quiet_high &&
            joint.state->motor.mode == MOTOR_OFF) {
            joint.state->impulses[LOW_LIMIT] = joint.state->impulses[HIGH_LIMIT] = 0;
        } else {
            lister.add_link(joint.link);
        }
    }
    for (Tendon &tendon : robot.tendons) {
        lister.add_tendon(tendon);
    }
    if (robot.definition.integrator == INTEGRATOR_EULER ||
        robot.definition.integrator == INTEGRATOR_RUNGE_KUTTA) {
        return;
    }
    for (Actuator &actuator : robot.actuators) {
        lister.add_actuator(actuator);
    }
}

} // namespace physics
