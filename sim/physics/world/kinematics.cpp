// Questions about a robot's configuration. Each works on a posture of its own.
#include "sim/physics/world/world.hpp"

using namespace physics;

namespace {

// A caller's quaternions need not be of unit length.
Numbers positions_of(const Robot &robot, const double *given) {
    if (!given) {
        return robot.positions;
    }
    Numbers positions(given, given + robot.positions.size());
    for (const Segment &segment : robot.tree.segments) {
        if (segment.has_rotation()) {
            double *rotation = &positions[segment.rotation_position()];
            put(rotation, normalize(rotation_at(rotation)));
        }
    }
    return positions;
}

Posture posture_of(const Robot &robot, const double *positions) {
    Posture posture;
    robot.tree.place(positions_of(robot, positions), posture);
    return posture;
}

Numbers rates_of(const Robot &robot, const double *given) {
    return given ? Numbers(given, given + robot.dof_count()) : Numbers(robot.dof_count());
}

} // namespace

RobotCoordinates physics_robot_size(const PhysicsWorld *world, uint32_t robot) {
    const Robot &asked = world->robot(robot);
    return {asked.positions.size(), asked.speeds.size()};
}

RobotCoordinates physics_link_coordinates(const PhysicsWorld *world, uint32_t robot, size_t link) {
    const Robot &asked = world->robot(robot);
    ASSERT(link < asked.links.size());
    return {size_t(asked.tree.segments[link].first_position), size_t(asked.tree.segments[link].first_dof)};
}

void physics_get_configuration(const PhysicsWorld *world, uint32_t robot, double *positions,
                               double *velocities) {
    const Robot &asked = world->robot(robot);
    if (positions) {
        std::copy(asked.positions.begin(), asked.positions.end(), positions);
    }
    if (velocities) {
        std::copy(asked.speeds.begin(), asked.speeds.end(), velocities);
    }
}

void physics_set_configuration(PhysicsWorld *world, uint32_t robot, const double *positions,
                               const double *velocities) {
    Robot &placed = world->robot(robot);
    if (positions) {
        placed.positions = positions_of(placed, positions);
        std::transform(placed.positions.begin(), placed.positions.end(), placed.positions.begin(),
                       keep_finite);
        placed.follow_angles();
        placed.show_base_pose();
    }
    if (velocities) {
        std::transform(velocities, velocities + placed.dof_count(), placed.speeds.begin(), keep_finite);
    }
    world->place(placed);
}

void physics_forward_kinematics(const PhysicsWorld *world, uint32_t robot, const double *positions,
                                Pose *poses) {
    Posture posture = posture_of(world->robot(robot), positions);
    std::transform(posture.frames.begin(), posture.frames.end(), poses, [&](const Posture::Frame &frame) {
        return Pose{narrow(posture.origin + frame.origin), narrow(frame.rotation)};
    });
}

void physics_jacobian(const PhysicsWorld *world, uint32_t robot, const double *positions, size_t link,
                      Vec3 point, double *jacobian) {
    const Robot &asked = world->robot(robot);
    ASSERT(link < asked.links.size());
    Posture posture = posture_of(asked, positions);
    size_t count = asked.dof_count();
    std::fill_n(jacobian, 6 * count, 0.0);
    Vector place = posture.frames[link].pose() * widen(point);
    asked.tree.visit_carriers(int(link), [&](int dof) {
        Vector velocity = velocity_at(posture.motions[dof], place);
        for (int axis = 0; axis < 3; axis++) {
            jacobian[axis * count + dof] = velocity[axis];
            jacobian[(3 + axis) * count + dof] = posture.motions[dof].angular[axis];
        }
    });
}

void physics_mass_matrix(const PhysicsWorld *world, uint32_t robot, const double *positions, double *matrix) {
    const Robot &asked = world->robot(robot);
    asked.tree.find_mass_matrix(posture_of(asked, positions), matrix);
}

void physics_inverse_dynamics(const PhysicsWorld *world, uint32_t robot, const double *positions,
                              const double *velocities, const double *accelerations, double *efforts) {
    const Robot &asked = world->robot(robot);
    const Articulation &tree = asked.tree;
    Posture posture = posture_of(asked, positions);
    // By d'Alembert's principle, the accelerations count as wrenches that are applied against them.
    Numbers wanted = rates_of(asked, accelerations);
    std::vector<Screw> applied;
    tree.find_twists(posture, wanted, applied);
    for (size_t i = 0; i < applied.size(); i++) {
        const Posture::Frame &frame = posture.frames[i];
        const PhysicsBody &body = asked.links[i].definition.body;
        Vector gravity = world->gravity_at(posture.origin + frame.center) * body.gravity_scale;
        Screw needed = frame.inertia * applied[i];
        applied[i] = {-torque_about(needed, frame.center), gravity * body.mass.mass - needed.linear};
    }
    std::vector<Screw> wrenches;
    tree.find_bias(posture, rates_of(asked, velocities), applied, wrenches);
    for (size_t dof = 0; dof < wanted.size(); dof++) {
        efforts[dof] =
            dot(posture.motions[dof], wrenches[tree.dofs[dof].link]) + tree.dofs[dof].armature * wanted[dof];
    }
}

ReachResult physics_inverse_kinematics(const PhysicsWorld *world, uint32_t robot, const double *start,
                                       const ReachGoal *goals, size_t goal_count, double *positions) {
    const Robot &asked = world->robot(robot);
    ASSERT(std::all_of(goals, goals + goal_count,
                       [&](const ReachGoal &goal) { return goal.link < asked.links.size(); }));
    Numbers found = positions_of(asked, start);
    ReachResult result = reach_goals(asked, goals, goal_count, found);
    std::copy(found.begin(), found.end(), positions);
    return result;
}
