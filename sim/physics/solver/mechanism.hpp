// Turns an island's joints and robots, and the contacts that bundles do not suit, into rows.
#pragma once

#include "sim/physics/solver/contact_model.hpp"
#include "sim/physics/solver/runge_kutta.hpp"

namespace physics {

class Mechanism {
public:
    Rows rows;

    // Once a substep. It accelerates the robots.
    void begin(const std::vector<Robot *> &robots, const IslandGroup &group, double substep);
    void build(const std::vector<Joint *> &joints, const std::vector<ContactUse> &contacts,
               size_t slot_count);
    // After the velocities are solved. If it returns true, they have to be built and solved again; see
    // robot_rows.hpp.
    bool revise(const Slot *velocities);
    // `weight` is this substep's share of the tick.
    void store(double weight);
    bool needs_push(const Slot *velocities) const;
    // Turns the rows into those that correct positions. `end_push` turns them back.
    void begin_push(const Slot *velocities);
    void end_push();
    // Returns whether any contact bounces.
    bool aim_bounces();
    void store_bounces() const;
    // Leaves the robots ready to advance. `rebounds` is null if nothing bounced.
    void finish(const Slot *pushes, const Slot *rebounds);

private:
    // Where a joint's row goes once it is solved.
    struct JointRow {
        Joint *joint;
        uint32_t row;
        int place;
        Direction direction;
    };

    // The rows of its points that can act come first. Then, for each of these that is set, those of friction.
    struct ContactRows {
        const ContactUse *use;
        ContactMaterial material;
        uint32_t first_row;
        bool acts[MAX_POINTS];
        bool slides, twists, rolls;
        bool bounced;
    };

    double seconds = 0;
    std::vector<RobotRows> robot_rows; // the first `robot_count` are in use
    size_t robot_count = 0;
    RungeKutta runge_kutta;
    bool has_pushed = false;
    std::vector<JointRow> joint_rows;
    std::vector<ContactRows> contact_rows;
    std::vector<Row> velocity_rows;

    void add_row(Joint &joint, int place, const Direction &direction, const Row &plain, const Demand &demand);
    void add_axis(Joint &joint, int index, const Axis &axis, const Row &row);
    void add_drive(Joint &joint, const Axes &axes, int index, const Row &row);
    void add_gear(Joint &gear);
    void add_joint(Joint &joint, bool closes_loop);
    Row make_contact_row(const ContactUse &use, const Direction &direction);
    void add_rigid_points(ContactRows &contact, const ContactModel &model);
    void add_soft_points(ContactRows &contact, const ContactModel &model);
    void add_friction(ContactRows &contact, const ContactModel &model);
    void add_contact(const ContactUse &use);
    void add_robot(RobotRows &own, const std::vector<Joint *> &joints,
                   const std::vector<ContactUse> &contacts);
    void add_plain_joints(const std::vector<Joint *> &joints, size_t slot_count);
    double position_error(const Row &row, const Slot *velocities) const;
    ContactImpulses impulses_of(const ContactRows &contact) const;
};

} // namespace physics
