// A part body shows a ball or free joint as a chain of sliders and hinges would be, after one of its parts.
//
// It is given as a fixed link with no `joint_id`, after all other links. Its parent is the link of the ball
// or free joint, and its one entry in `part_ids` says which part it follows. For the dynamics it is just that
// fixed link, and its `joint` is its parent's. Only what is shown of it differs.
#pragma once

#include "sim/physics/robot/robot.hpp"

namespace physics {

inline bool is_part_body(const Link &link) {
    return link.definition.parent >= 0 && link.definition.joint_id == 0;
}

PhysicsBodyState show_part_body(const Body &body);

} // namespace physics
