// A turn between two frames as a swing, which leans the second's X away from the first's, and a twist about
// that axis. Unlike Euler angles, each means the same however large the other is.
#pragma once

#include "sim/physics/dynamics/joint.hpp"

namespace physics {

// Twist has no meaning at a swing of half a turn, so a 6dof joint's swing stops short of that.
constexpr float MOST_SWING = 2.97F;

// These add a joint's axes of turning. The frames are in the world.
void add_ball_axes(const Joint &joint, const Rotation &frame_a, const Rotation &frame_b, Axes &axes);
void add_swing_twist_axes(const Joint &joint, const Rotation &frame_a, const Rotation &frame_b, Axes &axes);

// A ball's axes of swing go round with the direction that it leans in. This turns its impulses to match.
void follow_lean(Joint &joint);

} // namespace physics
