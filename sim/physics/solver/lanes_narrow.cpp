#include "sim/physics/solver/lane_kernels.hpp"

const physics::Kernels physics::NARROW_KERNELS = KERNELS;
