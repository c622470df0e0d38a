// scripts/make/physics.mk compiles this file for AVX2.
#include "sim/physics/robot/kernels.hpp"

const physics::Recursions physics::WIDE_RECURSIONS = RECURSIONS;
