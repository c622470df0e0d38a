// Sums over runs of doubles, two at a time, as every processor can.
#pragma once

#include <cstddef>

#ifdef __SSE2__
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace physics {

using Duo __attribute__((vector_size(16), aligned(8), may_alias)) = double;

inline Duo duo_at(const double *numbers) {
    return *reinterpret_cast<const Duo *>(numbers);
}

inline Duo duo_at(const float *numbers) {
#ifdef __SSE2__
    return _mm_cvtps_pd(_mm_castsi128_ps(_mm_loadu_si64(numbers)));
#elif defined(__aarch64__)
    return vcvt_f64_f32(vld1_f32(numbers));
#else
    return Duo{numbers[0], numbers[1]};
#endif
}

inline double dot_run(const double *a, const double *b, size_t count) {
    Duo sum{};
    for (size_t i = 0; i + 1 < count; i += 2) {
        sum += duo_at(a + i) * duo_at(b + i);
    }
    return sum[0] + sum[1] + (count % 2 ? a[count - 1] * b[count - 1] : 0);
}

inline void add_run(double *sums, const double *added, double weight, size_t count) {
    for (size_t i = 0; i + 1 < count; i += 2) {
        *reinterpret_cast<Duo *>(sums + i) += duo_at(added + i) * weight;
    }
    if (count % 2) {
        sums[count - 1] += added[count - 1] * weight;
    }
}

} // namespace physics
