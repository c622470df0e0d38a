// scripts/make/physics.mk compiles this file for AVX2.
#include "sim/physics/solver/kernels.hpp"

const physics::Kernels physics::WIDE_KERNELS = KERNELS;
