#include "sim/physics/solver/rows.hpp"

#include <utility>

#include "sim/physics/solver/duo.hpp"

namespace physics {
namespace {

// Factoring a block costs the square of this for each row.
constexpr size_t FULL_BLOCK_ROWS = 192;
// A sweep that changes less than this share of the impulses' energy has settled.
constexpr double TOLERANCE = 1e-13, SOFT_TOLERANCE = 1e-5;
// A row that gives way less than this cannot move anything.
constexpr double LEAST_DIAGONAL = 1e-14;

template <typename Number> Duo dot_slot(const double *a, const Number *b) {
    return (duo_at(a) * duo_at(b) + duo_at(a + 4) * duo_at(b + 4)) +
           (duo_at(a + 2) * duo_at(b + 2) + duo_at(a + 6) * duo_at(b + 6));
}

double free_impulse(const Row &row, double residual) {
    return row.diagonal > LEAST_DIAGONAL ? row.impulse + residual / (row.diagonal + row.softness) : 0;
}

// How many of its robot's dofs a body's rows reach.
uint32_t reach_of(const Body &body) {
    return body.robot ? body.robot->tree.segments[body.link].carrier + 1 : 0;
}

} // namespace

void Rows::clear() {
    rows.clear();
    value_count = 0;
    pushes.clear();
    extra_ends.clear();
    block_count = 0;
}

template <typename Visit>
__attribute__((always_inline)) inline void Rows::visit_ends(const Row &row, const Visit &visit) const {
    visit(row.ends[0]);
    visit(row.ends[1]);
    for (uint32_t i = 0; __builtin_expect(i < row.extra_count, 0); i++) {
        visit(extra_ends[row.first_extra + i]);
    }
}

double *Rows::add_end(Row::End &end, uint32_t slot, uint32_t size) {
    if (end.size == 0) {
        end = {slot, uint32_t((size + SLOT_SIZE - 1) / SLOT_SIZE), uint32_t(value_count)};
        value_count += size_t(end.size) * SLOT_SIZE;
        if (value_count > values.size()) {
            values.resize(2 * value_count);
        }
        for (uint32_t i = 0; i < end.size; i++) {
            std::fill_n(&values[end.first_value + i * SLOT_SIZE], SLOT_SIZE, 0.0);
        }
    }
    return &values[end.first_value];
}

Row Rows::between(const Body &a, const Body &b, const Direction &direction) {
    Row row;
    row.first_push = pushes.size();
    auto add_body = [&](Row::End &end, const Body &body, const Vector &linear, const Vector &angular) {
        if (body.pushable && body.robot) {
            Robot &robot = *body.robot;
            Screw wrench = robot.wrench_on(body, linear, angular);
            uint32_t size = a.slot == b.slot ? std::max(reach_of(a), reach_of(b)) : reach_of(body);
            robot.factor.add_wrench(int(reach_of(body)) - 1, wrench, add_end(end, body.slot, size));
            pushes.push_back({wrench, &robot.impulses[body.link]});
            row.push_count++;
        } else if (body.pushable) {
            double *scaled = add_end(end, body.slot, SLOT_SIZE);
            for (int axis = 0; axis < 3; axis++) {
                scaled[axis] = linear[axis] * body.move_scale;
                scaled[4 + axis] = dot(body.turn_scale.axis[axis], angular);
            }
        }
    };
    add_body(row.ends[0], a, -direction.linear, -direction.angular_a);
    add_body(row.ends[a.slot == b.slot ? 0 : 1], b, direction.linear, direction.angular_b);
    row.rate = direction.rate(a, b);
    row.diagonal = product(row, row);
    return row;
}

// A body that is in both parts has two ends, whose effects add up.
Row Rows::sum_of(const RowPart (&parts)[2]) {
    auto make_term = [&](const RowPart &part) {
        const auto &[linear, angular_a, angular_b] = part.direction;
        return between(*part.a, *part.b,
                       {linear * part.weight, angular_a * part.weight, angular_b * part.weight});
    };
    Row row = make_term(parts[0]);
    Row second = make_term(parts[1]);
    row.first_extra = extra_ends.size();
    row.extra_count = 2;
    extra_ends.insert(extra_ends.end(), second.ends, second.ends + 2);
    row.rate += second.rate;
    row.diagonal = product(row, row);
    return row;
}

Row Rows::on_dofs(const Robot &robot, const Term *terms, size_t count) {
    int last = 0;
    for (const Term *term = terms; term < terms + count; term++) {
        last = std::max(last, term->dof);
    }
    Row row;
    double *scaled = add_end(row.ends[0], robot.leader->slot, last + 1);
    for (const Term *term = terms; term < terms + count; term++) {
        robot.factor.add_effort(term->dof, term->weight, scaled);
        row.rate += term->weight * robot.next_speeds[term->dof];
    }
    row.diagonal = product(row, row);
    return row;
}

void Rows::start_block() {
    if (block_count == blocks.size()) {
        blocks.emplace_back();
    }
    blocks[block_count].first = rows.size();
    blocks[block_count].is_soft = blocks[block_count].is_swept = false;
    blocks[block_count++].factored.clear();
}

void Rows::soften_block() {
    blocks[block_count - 1].is_soft = true;
}

void Rows::make_room() {
    if (rows.size() - blocks[block_count - 1].first >= FULL_BLOCK_ROWS) {
        start_block();
    }
}

void Rows::load_links() const {
    for (const Row &row : rows) {
        for (uint32_t i = row.first_push; i < row.first_push + row.push_count && row.impulse != 0; i++) {
            *pushes[i].total += pushes[i].wrench * row.impulse;
        }
    }
}

void Rows::restart() {
    for (size_t i = 0; i < block_count; i++) {
        blocks[i].factored.clear();
        blocks[i].is_swept = false;
    }
}

inline double Rows::product(const Row &a, const Row &b) const {
    Duo sum{};
    auto add = [&](const Row::End &of_a, const Row::End &of_b) {
        const double *one = values.data() + of_a.first_value;
        const double *other = values.data() + of_b.first_value;
        size_t count = of_a.slot == of_b.slot ? std::min(of_a.size, of_b.size) * SLOT_SIZE : 0;
        for (size_t i = 0; i < count; i += SLOT_SIZE) {
            sum += dot_slot(one + i, other + i);
        }
    };
    if (__builtin_expect(a.extra_count + b.extra_count > 0, 0)) {
        visit_ends(
            a, [&](const Row::End &of_a) { visit_ends(b, [&](const Row::End &of_b) { add(of_a, of_b); }); });
        return sum[0] + sum[1];
    }
    add(a.ends[0], b.ends[0]);
    if (a.ends[1].size + b.ends[1].size > 0) {
        add(a.ends[0], b.ends[1]);
        add(a.ends[1], b.ends[0]);
        add(a.ends[1], b.ends[1]);
    }
    return sum[0] + sum[1];
}

double Rows::change_in_rate(const Row &row, const Slot *slots) const {
    Duo sum{};
    visit_ends(
        row, [&](const Row::End &end) __attribute__((always_inline)) {
            const double *unit = values.data() + end.first_value;
            for (const Slot *slot = slots + end.slot, *last = slot + end.size; slot < last; slot++) {
                sum += dot_slot(unit, slot->values);
                unit += SLOT_SIZE;
            }
        });
    return sum[0] + sum[1];
}

inline double Rows::residual(const Row &row, const Slot *slots) const {
    return row.target - change_in_rate(row, slots) - row.softness * row.impulse;
}

inline void Rows::apply(const Row &row, double impulse, Slot *slots) const {
    if (impulse == 0) {
        return;
    }
    visit_ends(
        row, [&](const Row::End &end) __attribute__((always_inline)) {
            const double *unit = values.data() + end.first_value;
            for (Slot *slot = slots + end.slot, *last = slot + end.size; slot < last; slot++) {
#pragma GCC unroll 8
                for (size_t k = 0; k < SLOT_SIZE; k++) {
                    slot->values[k] += float(unit[k] * impulse);
                }
                unit += SLOT_SIZE;
            }
        });
}

void Rows::set_impulse(Row &row, double impulse, Slot *slots) const {
    apply(row, impulse - std::exchange(row.impulse, impulse), slots);
}

void Rows::warm_start(Slot *slots) const {
    for (const Row &row : rows) {
        apply(row, row.impulse, slots);
    }
}

double Rows::friction_limit(const FrictionBound &friction_bound) const {
    double limit = 0;
    for (int i = 0; i < friction_bound.row_count; i++) {
        const Row &row = rows[friction_bound.first_row + i];
        limit += row.impulse * (friction_bound.per_load + friction_bound.per_leverage * row.radius);
    }
    return limit;
}

// Lists the rows that it leaves free. Changes are weighed as energies.
[[gnu::flatten]] bool Rows::sweep(uint32_t first, uint32_t end, double tolerance, Slot *slots) {
    double changed = 0;
    double held = 0;
    auto update = [&](uint32_t index, double impulse, bool is_free) {
        Row &row = rows[index];
        changed += square(impulse - row.impulse) * row.diagonal;
        held += square(impulse) * row.diagonal;
        set_impulse(row, impulse, slots);
        if (is_free && row.diagonal > LEAST_DIAGONAL) {
            free_rows.push_back(index);
        }
    };
    free_rows.clear();
    for (uint32_t i = first; i < end; i++) {
        Row &row = rows[i];
        if (row.friction_bound.row_count > 0) {
            row.high = friction_limit(row.friction_bound);
            row.low = -row.high;
        }
        if (row.friction_bound.is_disc) {
            Row &partner = rows[i + 1];
            partner.low = row.low;
            partner.high = row.high;
            double mass = 1 / std::max(row.diagonal + partner.diagonal, LEAST_DIAGONAL);
            Vector next{row.impulse + residual(row, slots) * mass,
                        partner.impulse + residual(partner, slots) * mass, 0};
            bool sticks = length(next) < row.high;
            next = sticks ? next : next * (row.high / std::max(length(next), 1e-300));
            update(i, next.x, sticks);
            update(++i, next.y, sticks);
        } else if (row.low < row.high || row.impulse != row.low) {
            double next = free_impulse(row, residual(row, slots));
            update(i, std::clamp(next, row.low, row.high), row.low < next && next < row.high);
        }
    }
    return changed > tolerance * held;
}

void Rows::factor(Block &block) {
    uint32_t count = free_rows.size();
    // The rows before the first change keep their part of the factor.
    auto kept = uint32_t(
        std::mismatch(free_rows.begin(), free_rows.end(), block.factored.begin(), block.factored.end())
            .first -
        free_rows.begin());
    size_t used = kept > 0 ? uint32_t(block.row_starts[kept - 1] + kept) : 0;
    block.factored = free_rows;
    block.first_columns.resize(count);
    block.row_starts.resize(count);

    for (uint32_t i = count; i-- > 0;) {
        visit_ends(rows[free_rows[i]], [&](const Row::End &end) {
            if (end.slot >= first_users.size()) {
                first_users.resize(end.slot + 1);
            }
            first_users[end.slot] = end.size > 0 ? i : UINT32_MAX;
        });
    }
    for (uint32_t i = kept; i < count; i++) {
        const Row &row = rows[free_rows[i]];
        uint32_t first = i;
        visit_ends(row, [&](const Row::End &end) { first = std::min(first, first_users[end.slot]); });
        block.first_columns[i] = first;
        block.row_starts[i] = used - first;
        used += i - first + 1;
        if (used > block.factor.size()) {
            block.factor.resize(used + used / 2);
        }
        auto entry = [&](uint32_t at_row, uint32_t column) {
            return &block.factor[uint32_t(block.row_starts[at_row] + column)];
        };
        for (uint32_t j = first; j < i; j++) {
            uint32_t from = std::max(first, block.first_columns[j]);
            *entry(i, j) =
                product(row, rows[free_rows[j]]) - dot_run(entry(i, from), entry(j, from), j - from);
        }
        double extra = row.diagonal * row.regularization;
        double pivot = row.diagonal + row.softness + extra;
        for (uint32_t j = first; j < i; j++) {
            double multiplier = *entry(i, j) * *entry(j, j);
            pivot -= multiplier * *entry(i, j);
            *entry(i, j) = multiplier;
        }
        *entry(i, i) = 1 / std::max(pivot, extra);
    }
}

// Moves the free rows toward their joint solution. If one meets a bound first, it stops there, takes that
// row off the list and returns false.
bool Rows::step_together(Block &block, Slot *slots) {
    if (block.factored != free_rows) {
        factor(block);
    }
    uint32_t count = free_rows.size();
    auto entry = [&](uint32_t row, uint32_t column) {
        return &block.factor[uint32_t(block.row_starts[row] + column)];
    };
    steps.resize(count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = block.first_columns[i];
        steps[i] = residual(rows[free_rows[i]], slots) - dot_run(entry(i, first), &steps[first], i - first);
    }
    for (uint32_t i = 0; i < count; i++) {
        steps[i] *= *entry(i, i);
    }
    double share = 1;
    uint32_t stopper = count;
    for (uint32_t i = count; i-- > 0;) {
        double step = steps[i];
        const double *multiplier = entry(i, block.first_columns[i]);
        for (uint32_t j = block.first_columns[i]; j < i; j++) {
            steps[j] -= *multiplier++ * step;
        }
        const Row &row = rows[free_rows[i]];
        double room = (steps[i] > 0 ? row.high : row.low) - row.impulse;
        if (std::fabs(steps[i]) * share > std::fabs(room)) {
            share = std::fabs(room / steps[i]);
            stopper = i;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        Row &row = rows[free_rows[i]];
        set_impulse(row, std::clamp(row.impulse + steps[i] * share, row.low, row.high), slots);
    }
    if (stopper < count) {
        free_rows.erase(free_rows.begin() + stopper);
    }
    return stopper == count;
}

bool Rows::solve(Slot *slots) {
    constexpr int MAX_STEPS = 16;
    bool changed = false;
    for (size_t i = 0; i < block_count; i++) {
        attempt_poll();
        uint32_t end = i + 1 < block_count ? blocks[i + 1].first : rows.size();
        if (end == blocks[i].first) {
            continue;
        }
        bool is_rough = std::exchange(blocks[i].is_swept, true) && blocks[i].is_soft;
        if (!sweep(blocks[i].first, end, is_rough ? SOFT_TOLERANCE : TOLERANCE, slots)) {
            continue;
        }
        changed = true;
        for (int step = 0; step < MAX_STEPS && free_rows.size() > 1; step++) {
            if (step_together(blocks[i], slots)) {
                break;
            }
        }
    }
    return changed;
}

} // namespace physics
