// The drag on a box that has a link's mass and inertia: Stokes's, as on a sphere of its mean width, and the
// quadratic drag on its faces. See "Inertia model" in
// https://mujoco.readthedocs.io/en/stable/computation/fluid.html.
#include "sim/physics/robot/robot.hpp"

namespace physics {

Screw fluid_drag(const Fluid &fluid, const Segment &segment, const Posture::Frame &frame,
                 const Screw &twist) {
    const Vector &moments = segment.moments;
    Vector size{};
    for (int axis = 0; axis < 3; axis++) {
        double spread = moments.x + moments.y + moments.z - 2 * moments[axis];
        size[axis] = std::sqrt(6 * std::max(spread, 0.0) / segment.mass);
    }
    Matrix axes = frame.pose().basis * segment.principal_axes;
    Vector velocity = transpose_times(axes, velocity_at(twist, frame.center) - widen(fluid.wind));
    Vector spin = transpose_times(axes, twist.angular);

    double width = (size.x + size.y + size.z) / 3;
    Vector force = velocity * (-3 * PI * width * fluid.viscosity);
    Vector torque = spin * (-PI * width * square(width) * fluid.viscosity);
    for (int axis = 0; axis < 3; axis++) {
        double one = size[(axis + 1) % 3];
        double other = size[(axis + 2) % 3];
        force[axis] -= fluid.density * one * other * std::fabs(velocity[axis]) * velocity[axis] / 2;
        torque[axis] -= fluid.density * size[axis] * (square(square(one)) + square(square(other))) *
                        std::fabs(spin[axis]) * spin[axis] / 64;
    }
    return {axes * torque, axes * force};
}

} // namespace physics
