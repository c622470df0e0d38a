// The C headers, for the C++ that implements them.
#pragma once

#include <cmath>
#include <cstdlib>

extern "C" {
#include "base/attempt.h"
#include "base/memory.h"
#include "base/trace.h"
#include "sim/math/libm.h"
#include "sim/physics/generated.h"
#include "sim/physics/kinematics.h"
#include "sim/physics/query.h"
}
