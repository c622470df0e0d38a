#include "sim/physics/robot/part_body.hpp"

namespace physics {

// Starts from the joint's frame at rest on its parent, and moves by each part in turn.
PhysicsBodyState show_part_body(const Body &body) {
    static constexpr int AXES[JOINT_PARTS] = {0, 1, 2, 2, 1, 0};
    const Robot &robot = *body.robot;
    const PhysicsLink &definition = robot.links[body.link].definition;
    const Segment &whole = robot.tree.segments[definition.parent];
    const Posture::Frame &parent = robot.posture.frames[whole.parent];
    const Screw &carrying = robot.twists[whole.parent];
    Vector position = parent.pose() * whole.pivot;
    Rotation rotation = parent.rotation * whole.rest_rotation;
    Vector sliding{};
    Vector spin = carrying.angular;

    Joint part;
    part.link = definition.parent;
    Quantity coordinate;
    for (part.part = whole.type == LINK_FREE ? PART_X : PART_YAW; part.part < JOINT_PARTS; part.part++) {
        robot.measure_joint(part, coordinate);
        Vector axis = unit_axis(AXES[part.part]);
        Vector direction = to_matrix(rotation) * axis;
        if (part.part < PART_YAW) {
            position += direction * coordinate.position;
            sliding += direction * coordinate.rate(robot.speeds);
        } else {
            rotation = rotation * rotation_by(axis * coordinate.position);
            spin += direction * coordinate.rate(robot.speeds);
        }
        if (definition.part_ids[part.part] != 0) {
            break;
        }
    }
    return {{narrow(robot.posture.origin + position), narrow(rotation)},
            saturate(velocity_at(carrying, position) + sliding),
            saturate(spin),
            body.is_sleeping()};
}

} // namespace physics
