// Constraints as rows of any length, for joints and for all that acts on a robot.
//
// Rows are solved in blocks: a Gauss-Seidel sweep finds which are at a bound, then the others are solved
// together, exactly. So a chain holds a load far heavier than its links, and a robot's motors do not fight.
#pragma once

#include "sim/physics/solver/demand.hpp"
#include "sim/physics/solver/slots.hpp"

namespace physics {

// Errors below this, in metres or radians, are left alone.
constexpr double JOINT_SLOP = 1e-6;

// How friction's bound follows the load on a run of rows.
struct FrictionBound {
    uint32_t first_row;
    int row_count; // 0 for a row whose bounds are fixed
    double per_load, per_leverage;
    bool is_disc; // this row and the next share a circular bound
};

// Solved when: change in rate + softness * impulse = target, unless the impulse is at a bound.
struct Row {
    // Where a body's or a robot's values lie in the slots, and the row's for them.
    struct End {
        uint32_t slot, size, first_value; // the size is in slots
    };

    End ends[2] = {};
    double rate = 0;     // before solving
    double diagonal = 0; // the change in rate that a unit impulse makes
    double target = 0, softness = 0;
    double low = 0, high = 0, impulse = 0;
    RowRole role = RowRole::EFFORT;
    double error = 0;  // how far the position has to move, for a lock or a barrier
    double swing = 0;  // the most that a push of one kilogram metre along it turns what it pulls on
    double radius = 0; // the lever arm that it gives to twisting friction
    FrictionBound friction_bound{};
    // Rows may repeat each other. This share of the diagonal shortens a step along such a repeat, and does
    // not move the solution.
    double regularization = 1e-6;
    uint32_t first_push = 0, push_count = 0;   // on robots' links
    uint32_t first_extra = 0, extra_count = 0; // more ends, which only a gear has

    void aim(const Demand &demand) {
        target = demand.rate - rate;
        softness = demand.softness;
        low = demand.low;
        high = demand.high;
        role = demand.role;
        error = demand.error;
    }
};

// One term of a row that is a sum.
struct RowPart {
    const Body *a, *b;
    Direction direction;
    double weight;
};

class Rows {
public:
    std::vector<Row> rows;

    void clear();
    // These make a row to be completed and added. Copies of it share its values.
    Row between(const Body &a, const Body &b, const Direction &direction);
    Row sum_of(const RowPart (&parts)[2]); // not for links
    Row on_dofs(const Robot &robot, const Term *terms, size_t count);
    // The rows added from here on are solved apart from the earlier ones.
    void start_block();
    // Says that this block has a soft contact, whose model is too rough to be worth solving to rounding.
    void soften_block();
    // Starts another if this one has grown too large to factor whole.
    void make_room();

    void warm_start(Slot *slots) const;
    // One pass over the blocks. Returns whether anything changed by more than rounding.
    bool solve(Slot *slots);
    double change_in_rate(const Row &row, const Slot *slots) const;
    // Forgets what was factored, after the rows were changed.
    void restart();
    // Adds the rows' impulses to those of the links that they push.
    void load_links() const;

private:
    struct Block {
        uint32_t first = 0;
        bool is_soft = false, is_swept = false;
        // The free rows, and L D L' of their matrix, each row of L from its first entry that is not zero.
        std::vector<uint32_t> factored, first_columns, row_starts;
        std::vector<double> factor;
    };

    // The wrench of a row's unit impulse on a link, and where that link's impulses are summed.
    struct LinkPush {
        Screw wrench;
        Screw *total;
    };

    std::vector<double> values;
    size_t value_count = 0; // in use
    std::vector<LinkPush> pushes;
    std::vector<Row::End> extra_ends;
    std::vector<Block> blocks;
    size_t block_count = 0;
    std::vector<uint32_t> free_rows, first_users;
    std::vector<double> steps;

    template <typename Visit> void visit_ends(const Row &row, const Visit &visit) const;
    double *add_end(Row::End &end, uint32_t slot, uint32_t size);
    double product(const Row &a, const Row &b) const;
    double residual(const Row &row, const Slot *slots) const;
    void apply(const Row &row, double impulse, Slot *slots) const;
    void set_impulse(Row &row, double impulse, Slot *slots) const;
    double friction_limit(const FrictionBound &friction_bound) const;
    bool sweep(uint32_t first, uint32_t end, double tolerance, Slot *slots);
    void factor(Block &block);
    bool step_together(Block &block, Slot *slots);
};

} // namespace physics
