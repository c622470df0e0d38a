// Inverse kinematics by damped least squares (Levenberg and Marquardt): each step is
//
//   J' (J J' + damping I)⁻¹ error
//
// where a joint that the step would take past its limit is left out of J. A search that ends in a local
// minimum is tried again from points spread over the joints' ranges.
#include <numeric>

#include "sim/physics/robot/robot.hpp"

namespace physics {
namespace {

constexpr double NEAR_DISTANCE = 1e-5;
constexpr double NEAR_ANGLE = 1e-4;
// A radian counts as this many metres.
constexpr double ANGLE_WEIGHT = 0.3;
constexpr double LONGEST_STEP = 0.5;
constexpr int MOST_STEPS = 100;
constexpr int MOST_SEARCHES = 24;

struct Attempt {
    Numbers positions, errors;
    Posture posture;
    double cost = 0, distance = 0, angle = 0;

    bool is_within(double share) const {
        return distance <= NEAR_DISTANCE * share && angle <= NEAR_ANGLE * share;
    }
};

// Solves in place, by Cholesky's method, with the lower triangle of a positive definite matrix.
void solve_symmetric(Numbers &matrix, Numbers &values) {
    size_t size = values.size();
    for (size_t i = 0; i < size; i++) {
        double *row = &matrix[i * size];
        for (size_t j = 0; j <= i; j++) {
            double rest = row[j] - std::inner_product(row, row + j, &matrix[j * size], 0.0);
            row[j] = j < i ? rest / matrix[j * size + j] : std::sqrt(std::max(rest, 1e-300));
        }
        values[i] = (values[i] - std::inner_product(row, row + i, values.begin(), 0.0)) / row[i];
    }
    for (size_t i = size; i-- > 0;) {
        values[i] /= matrix[i * size + i];
        for (size_t j = 0; j < i; j++) {
            values[j] -= matrix[i * size + j] * values[i];
        }
    }
}

class Search {
public:
    Search(const Robot &searched, const ReachGoal *first, size_t count)
        : robot(searched), tree(robot.tree), goals(first, first + count), is_used(tree.dofs.size()) {
        for (size_t dof = 0; dof < tree.dofs.size(); dof++) {
            sources.push_back(source_of(int(dof)));
        }
        for (const ReachGoal &goal : goals) {
            tree.visit_carriers(int(goal.link), [&](int dof) {
                int link = tree.dofs[dof].link;
                int leader = tree.dofs[sources[dof].dof].link;
                bool is_held = goal.held && (goal.held[link] || goal.held[leader]);
                if (tree.segments[link].type != LINK_FREE && !is_held) {
                    is_used[sources[dof].dof] = true;
                }
            });
        }
    }

    Attempt descend(const Numbers &start) const {
        Attempt best = evaluate(start);
        double damping = 1e-2;
        for (int i = 0; i < MOST_STEPS && !best.is_within(1e-3) && damping < 1e4; i++) {
            Numbers positions = best.positions;
            tree.advance(positions, find_step(best, damping));
            Attempt next = evaluate(positions);
            if (next.cost < best.cost) {
                best = std::move(next);
                damping = std::max(damping / 4, 1e-10);
            } else {
                damping *= 8;
            }
        }
        return best;
    }

    // Each joint goes round its range by an irrational share of its own, so the points never repeat.
    Numbers scatter(Numbers positions, int search) const {
        for (size_t dof = 0; dof < tree.dofs.size(); dof++) {
            const Segment &segment = tree.segments[tree.dofs[dof].link];
            const JointLimits &limits = robot.links[tree.dofs[dof].link].definition.limits;
            bool is_bounded = limits.low <= limits.high && std::isfinite(limits.high - limits.low);
            if (is_used[dof] && segment.dof_count == 1 && (is_bounded || segment.type == LINK_REVOLUTE)) {
                double share = std::fmod(search * std::sqrt(2 + PI * double(dof)), 1);
                double &position = positions[segment.first_position];
                position = is_bounded ? limits.low + share * (limits.high - limits.low)
                                      : position + (2 * share - 1) * PI;
            }
        }
        return positions;
    }

private:
    // A dof's position is `multiplier` times this one's, plus `offset`. One that mimics nothing is its own.
    struct Source {
        int dof;
        double multiplier, offset;
    };

    const Robot &robot;
    const Articulation &tree;
    std::vector<ReachGoal> goals;
    std::vector<Source> sources;
    std::vector<bool> is_used;

    const PhysicsLink &link_of(int dof) const {
        return robot.links[tree.dofs[dof].link].definition;
    }

    int position_of(int dof) const {
        return tree.segments[tree.dofs[dof].link].first_position;
    }

    Source source_of(int dof) const {
        Source source{dof, 1, 0};
        for (size_t i = 0; i < robot.links.size() && link_of(source.dof).mimic >= 0; i++) {
            const PhysicsLink &link = link_of(source.dof);
            source = {tree.segments[link.mimic].first_dof, source.multiplier * link.mimic_multiplier,
                      source.offset + source.multiplier * link.mimic_offset};
        }
        return source;
    }

    void keep_to_limits(Numbers &positions) const {
        for (size_t i = 1; i < tree.segments.size(); i++) {
            const Segment &segment = tree.segments[i];
            const JointLimits &limits = robot.links[i].definition.limits;
            double *position = positions.data() + segment.first_position;
            if (segment.dof_count == 1) {
                *position = clamp_to(*position, limits);
            } else if (segment.type == LINK_BALL && limits.low <= limits.high) {
                Vector turn = turn_of(rotation_at(position));
                if (length(turn) > limits.high) {
                    put(position, rotation_by(normalize(turn) * limits.high));
                }
            }
        }
        for (int dof = 0; dof < int(sources.size()); dof++) {
            if (const Source &source = sources[dof]; source.dof != dof) {
                positions[position_of(dof)] =
                    positions[position_of(source.dof)] * source.multiplier + source.offset;
            }
        }
    }

    Attempt evaluate(const Numbers &positions) const {
        Attempt attempt{positions, Numbers(6 * goals.size()), {}};
        keep_to_limits(attempt.positions);
        tree.place(attempt.positions, attempt.posture);
        for (size_t i = 0; i < goals.size(); i++) {
            const ReachGoal &goal = goals[i];
            const Posture::Frame &frame = attempt.posture.frames[goal.link];
            Vector gap = widen(goal.target.position) - attempt.posture.origin -
                         frame.pose() * widen(goal.frame.position);
            Vector turn =
                turn_of(widen(goal.target.rotation) * inverse(frame.rotation * widen(goal.frame.rotation)));
            gap = goal.has_position ? gap : Vector{};
            turn = goal.has_rotation ? turn : Vector{};
            put(&attempt.errors[6 * i], gap);
            put(&attempt.errors[6 * i + 3], turn * ANGLE_WEIGHT);
            attempt.distance = std::max(attempt.distance, length(gap));
            attempt.angle = std::max(attempt.angle, length(turn));
            attempt.cost += length_squared(gap) + length_squared(turn * ANGLE_WEIGHT);
        }
        return attempt;
    }

    // By columns. Those of dofs that may not move are empty.
    std::vector<Numbers> find_jacobian(const Posture &posture) const {
        std::vector<Numbers> columns(tree.dofs.size());
        for (size_t i = 0; i < goals.size(); i++) {
            const ReachGoal &goal = goals[i];
            Vector point = posture.frames[goal.link].pose() * widen(goal.frame.position);
            tree.visit_carriers(int(goal.link), [&](int dof) {
                const Source &source = sources[dof];
                if (is_used[source.dof]) {
                    columns[source.dof].resize(6 * goals.size());
                    double *entries = &columns[source.dof][6 * i];
                    Screw motion = posture.motions[dof] * source.multiplier;
                    put(entries,
                        vector_at(entries) + velocity_at(motion, point) * (goal.has_position ? 1 : 0));
                    put(entries + 3,
                        vector_at(entries + 3) + motion.angular * (goal.has_rotation ? ANGLE_WEIGHT : 0));
                }
            });
        }
        return columns;
    }

    static Numbers least_squares(const std::vector<Numbers> &columns, Numbers errors, double damping) {
        size_t size = errors.size();
        Numbers matrix(size * size);
        for (size_t i = 0; i < size; i++) {
            matrix[i * size + i] = damping;
        }
        for (const Numbers &column : columns) {
            for (size_t i = 0; i < column.size(); i++) {
                for (size_t j = 0; j <= i; j++) {
                    matrix[i * size + j] += column[i] * column[j];
                }
            }
        }
        solve_symmetric(matrix, errors);
        Numbers step(columns.size());
        std::transform(columns.begin(), columns.end(), step.begin(), [&](const Numbers &column) {
            return std::inner_product(column.begin(), column.end(), errors.begin(), 0.0);
        });
        return step;
    }

    bool is_blocked(const Attempt &attempt, int dof, double step) const {
        const PhysicsLink &link = link_of(dof);
        double position = attempt.positions[position_of(dof)];
        return step != 0 && link.type != LINK_BALL && clamp_to(position + step, link.limits) == position;
    }

    Numbers find_step(const Attempt &attempt, double damping) const {
        std::vector<Numbers> columns = find_jacobian(attempt.posture);
        Numbers step;
        for (bool is_settled = false; !is_settled;) {
            step = least_squares(columns, attempt.errors, damping);
            is_settled = true;
            for (size_t dof = 0; dof < step.size(); dof++) {
                if (is_blocked(attempt, int(dof), step[dof])) {
                    columns[dof].clear();
                    is_settled = false;
                }
            }
        }
        double longest = LONGEST_STEP;
        for (double part : step) {
            longest = std::max(longest, std::fabs(part));
        }
        for (double &part : step) {
            part *= LONGEST_STEP / longest;
        }
        return step;
    }
};

} // namespace

ReachResult reach_goals(const Robot &robot, const ReachGoal *goals, size_t goal_count, Numbers &positions) {
    Search search(robot, goals, goal_count);
    Attempt best = search.descend(positions);
    for (int i = 1; i < MOST_SEARCHES && !best.is_within(1); i++) {
        Attempt other = search.descend(search.scatter(positions, i));
        // It has to be clearly better, to be worth being far from the start.
        if (other.cost < 0.99 * best.cost) {
            best = std::move(other);
        }
    }
    positions = best.positions;
    return {best.is_within(1), saturate(best.distance), saturate(best.angle)};
}

} // namespace physics
