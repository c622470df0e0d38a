// The recursions, as wide as the file that includes this is compiled for.
#pragma once

#include "sim/physics/robot/factor_kernel.hpp"
#include "sim/physics/robot/newton_euler_kernel.hpp"
#include "sim/physics/robot/posture_kernel.hpp"

namespace physics {
namespace {

constexpr Recursions RECURSIONS = {place,  find_twists, find_bias,  sum_subtrees, find_efforts, find_momenta,
                                   factor, add_wrench,  add_effort, scale,        unscale};

} // namespace
} // namespace physics
