#include "sim/physics/solver/kernels.hpp"

const physics::Kernels physics::NARROW_KERNELS = KERNELS;
