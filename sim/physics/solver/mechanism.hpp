// Turns an island's joints and robots, and the contacts that bundles do not suit, into rows.
#pragma once

#include "sim/physics/solver/contact_model.hpp"
#include "sim/physics/solver/rows.hpp"

namespace physics {

class Mechanism {
public:
    Rows rows;

    void build(const std::vector<Robot *> &robots, const std::vector<Joint *> &joints,
               const std::vector<ContactUse> &contacts, size_t slot_count, double substep);
    // `weight` is this substep's share of the tick.
    void store(double weight) const;
    bool needs_push(const Slot *velocities) const;
    // Turns the rows into those that correct positions. `end_push` turns them back.
    void begin_push(const Slot *velocities);
    void end_push();
    // Returns whether any contact bounces.
    bool aim_bounces();
    void store_bounces() const;

private:
    // Where a joint's row goes once it is solved.
    struct JointRow {
        Joint *joint;
        uint32_t row;
        int place;
        Direction direction;
    };

    struct ContactRows {
        const ContactUse *use;
        uint32_t first_row;
        bool rolls, bounced;
    };

    double seconds = 0;
    std::vector<JointRow> joint_rows;
    std::vector<ContactRows> contact_rows;
    std::vector<Row> velocity_rows;

    // Between these two, a joint's row is completed where it lies.
    Row &start_row(const Row &plain);
    void finish_row(Joint &joint, int place, const Direction &direction);
    void add_axis(Joint &joint, int index, const Axis &axis, const Row &row);
    void add_drive(Joint &joint, const Axis &axis, const Row &row);
    void add_joint(Joint &joint, bool closes_loop);
    void add_link_joint(const Robot &robot, const Link &link);
    void add_contact(const ContactUse &use);
    void add_robot(const Robot &robot, const std::vector<Joint *> &joints,
                   const std::vector<ContactUse> &contacts);
    void add_plain_joints(const std::vector<Joint *> &joints, size_t slot_count);
    double position_error(const Row &row, const Slot *velocities) const;
    ContactImpulses impulses_of(const ContactRows &contact) const;
};

} // namespace physics
