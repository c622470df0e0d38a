#include "sim/physics/robot/kernels.hpp"

namespace physics {

const Recursions NARROW_RECURSIONS = RECURSIONS;

const Recursions &choose_recursions([[maybe_unused]] bool avoid_avx2) {
#ifdef __x86_64__
    if (!avoid_avx2 && __builtin_cpu_supports("avx2")) {
        return WIDE_RECURSIONS;
    }
#endif
    return NARROW_RECURSIONS;
}

} // namespace physics
