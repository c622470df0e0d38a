#include "sim/physics/solver/robot_rows.hpp"

#include "sim/physics/solver/contact_model.hpp"
#include "sim/physics/solver/duo.hpp"

namespace physics {
namespace {

// With more demands on single dofs that act, they are condensed.
constexpr int MOST_DOF_ROWS = 32;
// The most that a push may move a joint, in radians or metres.
constexpr double LONGEST_PUSH = 0.2;

// How much faster a dof may move toward a limit, before the limit acts.
double room_of(const Demand &limit, double speed) {
    return limit.low == 0 ? speed - limit.rate : limit.rate - speed;
}

// A limit may, if it did or if the free motion comes anywhere near it.
bool may_act(const RobotDemand &item, double free_speed) {
    const Demand &demand = item.demand;
    bool is_limit =
        (demand.low == 0 && demand.high == UNLIMITED) || (demand.high == 0 && demand.low == -UNLIMITED);
    return !is_limit || *item.memory != 0 || demand.error != 0 ||
           room_of(demand, free_speed) < 1 + std::fabs(free_speed) / 2;
}

// Other than its own.
bool has_joints(const Robot &robot) {
    return std::any_of(robot.links.begin(), robot.links.end(),
                       [](const Link &link) { return link.body && !link.body->joints.empty(); });
}

} // namespace

// MuJoCo's soft responses do not feel the implicit damping D, which acts on their result:
//
//   change = (M + h D)⁻¹ M (the change without it)
//
// Where they alone act, so it is here. Anything rigid would be undone by that.
bool RobotRows::takes_damping_late() const {
    RobotIntegrator integrator = robot->definition.integrator;
    return (integrator == INTEGRATOR_EULER || integrator == INTEGRATOR_IMPLICIT_FAST) &&
           std::any_of(robot->diagonal.begin(), robot->diagonal.end(),
                       [](double added) { return added > 0; });
}

void RobotRows::set_damping_aside() {
    damping = robot->diagonal;
    std::fill(robot->diagonal.begin(), robot->diagonal.end(), 0.0);
    std::swap(damped_factor, robot->factor);
    robot->factor.factor(robot->tree, robot->posture, robot->diagonal);
    for (size_t dof = 0; dof < damping.size(); dof++) {
        robot->changes[dof] = damping[dof] * (robot->next_speeds[dof] - robot->speeds[dof]);
    }
    robot->factor.solve(robot->changes);
    add_run(robot->next_speeds.data(), robot->changes.data(), 1, damping.size());
}

void RobotRows::apply_damping() {
    for (size_t dof = 0; dof < damping.size(); dof++) {
        robot->changes[dof] = damping[dof] * (solved_speeds[dof] - robot->speeds[dof]);
    }
    damped_factor.solve(robot->changes);
    add_run(solved_speeds.data(), robot->changes.data(), -1, damping.size());
}

void RobotRows::begin(Robot &solved, double substep, bool is_alone) {
    robot = &solved;
    seconds = substep;
    robot->accelerate(seconds);
    demands.list(*robot, seconds);
    bool has_only_responses =
        is_alone && std::all_of(demands.items.begin(), demands.items.end(),
                                [](const RobotDemand &item) { return item.demand.is_response; });
    bool is_joined = has_only_responses && has_joints(*robot);
    is_damped_late = has_only_responses && (is_joined || !demands.items.empty()) && takes_damping_late();
    if (is_damped_late) {
        set_damping_aside();
    }
    if (has_only_responses && !is_joined && !demands.items.empty() && few_responses.solve(*robot, demands)) {
        demands.items.clear();
        demands.by_dof.clear();
    }
    choose_rows();
}

bool RobotRows::begin_stage(Robot &solved, double substep) {
    robot = &solved;
    seconds = substep;
    robot->accelerate(seconds);
    demands.list(*robot, seconds);
    if (demands.items.empty() || few_responses.solve(*robot, demands)) {
        return false;
    }
    choose_rows();
    return true;
}

void RobotRows::choose_rows() {
    int acting = 0;
    for (const DofDemands &group : demands.by_dof) {
        for (uint32_t i = group.first; i < group.end; i++) {
            demands.items[i].is_row = may_act(demands.items[i], robot->next_speeds[group.dof]);
            acting += int(demands.items[i].is_row);
        }
    }
    is_condensed = acting > MOST_DOF_ROWS;
    if (is_condensed) {
        for (const DofDemands &group : demands.by_dof) {
            for (uint32_t i = group.first; i < group.end; i++) {
                demands.items[i].is_row = false;
            }
        }
        free_speeds = robot->next_speeds;
        condensed.begin(demands, robot->speeds, robot->total_mass * square(robot->extent));
    }
}

void RobotRows::condense() {
    if (!is_condensed) {
        return;
    }
    Numbers &changes = robot->changes;
    std::fill(changes.begin(), changes.end(), 0.0);
    diagonal = robot->diagonal;
    condensed.condense(free_speeds, diagonal, changes);
    robot->factor.factor(robot->tree, robot->posture, diagonal);
    robot->factor.solve(changes);
    for (size_t dof = 0; dof < changes.size(); dof++) {
        robot->next_speeds[dof] = free_speeds[dof] + changes[dof];
    }
}

void RobotRows::add_rows(Rows &rows) {
    for (RobotDemand &item : demands.items) {
        if (item.is_row) {
            rows.make_room();
            item.row = rows.rows.size();
            Row &row = rows.rows.emplace_back(
                rows.on_dofs(*robot, demands.terms.data() + item.first_term, item.term_count));
            row.aim(item.demand);
            row.regularization = item.demand.is_response ? 1e-12 : row.regularization;
            row.impulse = std::clamp<double>(*item.memory, row.low, row.high);
        }
    }
}

bool RobotRows::add_passed_limits() {
    bool has_added = false;
    for (const DofDemands &group : demands.by_dof) {
        for (uint32_t i = group.first; i < group.end; i++) {
            RobotDemand &item = demands.items[i];
            if (!item.is_row && room_of(item.demand, solved_speeds[group.dof]) < 0) {
                item.is_row = has_added = true;
            }
        }
    }
    return has_added;
}

void RobotRows::find_changes(const Slot *slots, Numbers &changes) const {
    changes.resize(robot->dof_count());
    const Slot *own = slots + robot->leader->slot;
    bool is_changed = false;
    for (size_t dof = 0; dof < changes.size(); dof++) {
        changes[dof] = own[dof / SLOT_SIZE].values[dof % SLOT_SIZE];
        is_changed |= changes[dof] != 0;
    }
    if (is_changed) {
        robot->factor.unscale(changes);
    }
}

bool RobotRows::revise(const Slot *velocities) {
    find_changes(velocities, solved_speeds);
    for (size_t dof = 0; dof < solved_speeds.size(); dof++) {
        solved_speeds[dof] += robot->next_speeds[dof];
    }
    return is_condensed ? condensed.revise(solved_speeds) : add_passed_limits();
}

void RobotRows::store(const Rows &rows) {
    for (RobotDemand &item : demands.items) {
        item.impulse = item.is_row ? rows.rows[item.row].impulse : item.impulse;
        *item.memory = saturate(item.impulse);
        if (item.total) {
            *item.total += item.impulse * item.total_scale;
        }
    }
}

void RobotRows::find_held_efforts(Numbers &efforts) const {
    std::vector<Screw> &beyond = robot->scratch;
    beyond = robot->impulses;
    robot->tree.sum_subtrees(beyond);
    robot->tree.find_efforts(robot->posture, beyond, efforts);
    for (double &effort : efforts) {
        effort *= 1 / seconds;
    }
    for (const RobotDemand &item : demands.items) {
        for (uint32_t i = 0; i < item.term_count && !item.demand.is_response; i++) {
            const Term &term = demands.terms[item.first_term + i];
            efforts[term.dof] += term.weight * item.impulse / seconds;
        }
    }
}

void RobotRows::finish(const Slot *pushes, const Slot *rebounds) {
    if (is_damped_late) {
        apply_damping();
    }
    Numbers &shift = robot->shift;
    shift.clear();
    if (pushes) {
        find_changes(pushes, shift);
    }
    for (const RobotDemand &item : demands.items) {
        if (!item.is_row && std::fabs(item.demand.error) > JOINT_SLOP) {
            shift.resize(robot->dof_count());
            shift[demands.terms[item.first_term].dof] += item.demand.error * PUSH_SHARE;
        }
    }
    double longest = LONGEST_PUSH;
    for (double part : shift) {
        longest = std::max(longest, std::fabs(part));
    }
    for (double &part : shift) {
        part *= LONGEST_PUSH / longest;
    }
    if (!rebounds) {
        robot->next_speeds = solved_speeds;
        return;
    }
    // It still moves by the speeds that it had before the rebound.
    find_changes(rebounds, robot->changes);
    shift.resize(robot->dof_count());
    for (size_t dof = 0; dof < shift.size(); dof++) {
        robot->next_speeds[dof] += robot->changes[dof];
        shift[dof] += (solved_speeds[dof] - robot->next_speeds[dof]) * seconds;
    }
}

} // namespace physics
