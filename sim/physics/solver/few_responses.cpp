#include "sim/physics/solver/few_responses.hpp"

#include "sim/physics/solver/duo.hpp"

namespace physics {
namespace {

constexpr int MOST_SWEEPS = 40;
// A sweep that changes less than this share of the impulses' energy has settled.
constexpr double SETTLED_CHANGE = 1e-12;

} // namespace

void FewResponses::build(const Robot &robot, const RobotDemands &demands) {
    size_t count = demands.items.size();
    size_t width = robot.dof_count();
    jacobians.resize(MOST * width);
    std::fill_n(jacobians.data(), count * width, 0.0);
    for (size_t i = 0; i < count; i++) {
        const RobotDemand &item = demands.items[i];
        misses[i] = item.demand.rate;
        impulses[i] = 0;
        for (uint32_t k = 0; k < item.term_count; k++) {
            const Term &term = demands.terms[item.first_term + k];
            robot.factor.add_effort(term.dof, term.weight, &jacobians[i * width]);
            misses[i] -= term.weight * robot.next_speeds[term.dof];
        }
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++) {
            matrix[i][j] = matrix[j][i] = dot_run(&jacobians[i * width], &jacobians[j * width], width);
        }
        matrix[i][i] += demands.items[i].demand.softness;
    }
}

bool FewResponses::settle(const RobotDemands &demands) {
    size_t count = demands.items.size();
    double masses[MOST];
    for (size_t i = 0; i < count; i++) {
        masses[i] = matrix[i][i] > 0 ? 1 / matrix[i][i] : 0;
    }
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        double changed = 0;
        double held = 0;
        for (size_t i = 0; i < count; i++) {
            const Demand &demand = demands.items[i].demand;
            double next = std::min(std::max(impulses[i] + misses[i] * masses[i], demand.low), demand.high);
            double change = next - impulses[i];
            impulses[i] = next;
            changed += square(change) * matrix[i][i];
            held += square(next) * matrix[i][i];
            for (size_t j = 0; j < count; j++) {
                misses[j] -= matrix[i][j] * change;
            }
        }
        if (changed <= SETTLED_CHANGE * held || count == 1) {
            return true;
        }
    }
    return false;
}

bool FewResponses::solve(Robot &robot, const RobotDemands &demands) {
    if (demands.items.size() > MOST) {
        return false;
    }
    build(robot, demands);
    if (!settle(demands)) {
        return false;
    }
    Numbers &changes = robot.changes;
    size_t width = changes.size();
    std::fill(changes.begin(), changes.end(), 0.0);
    for (size_t i = 0; i < demands.items.size(); i++) {
        *demands.items[i].memory = saturate(impulses[i]);
        add_run(changes.data(), &jacobians[i * width], impulses[i], width);
    }
    robot.factor.unscale(changes);
    add_run(robot.next_speeds.data(), changes.data(), 1, width);
    return true;
}

} // namespace physics
