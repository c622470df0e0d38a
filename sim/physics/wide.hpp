// Floats and vectors as wide as the file that includes this is compiled for. Everything here is local to that
// file, so that no AVX2 code is ever shared with the rest of the program.
#pragma once

#ifdef __SSE__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include <cstdint>

namespace physics {
namespace {

using Four __attribute__((vector_size(16), may_alias)) = float;

#ifdef __AVX2__
constexpr int WIDTH = 8;
using Wide __attribute__((vector_size(32), may_alias)) = float;
using Mask = decltype(Wide{} > Wide{});

inline Wide root(Wide x) {
    return _mm256_sqrt_ps(x);
}

inline bool any(Mask mask) {
    return _mm256_movemask_ps(Wide(mask)) != 0;
}

// Lane i's row, and beside it that of lane i + 4.
template <typename Address> Wide load_rows(const Address &address, int i) {
    return _mm256_loadu2_m128(reinterpret_cast<const float *>(address(i + 4)),
                              reinterpret_cast<const float *>(address(i)));
}

template <typename Address> void store_rows(const Address &address, int i, Wide rows) {
    _mm256_storeu2_m128(reinterpret_cast<float *>(address(i + 4)), reinterpret_cast<float *>(address(i)),
                        rows);
}

inline Wide weave_low(Wide a, Wide b) {
    return _mm256_unpacklo_ps(a, b);
}

inline Wide weave_high(Wide a, Wide b) {
    return _mm256_unpackhi_ps(a, b);
}
#else
constexpr int WIDTH = 4;
using Wide = Four;
using Mask = decltype(Wide{} > Wide{});

inline Wide root(Wide x) {
#ifdef __SSE__
    return _mm_sqrt_ps(x);
#elif defined(__aarch64__)
    return vsqrtq_f32(x);
#else
    return Wide{__builtin_sqrtf(x[0]), __builtin_sqrtf(x[1]), __builtin_sqrtf(x[2]), __builtin_sqrtf(x[3])};
#endif
}

inline bool any(Mask mask) {
#ifdef __aarch64__
    return vmaxvq_u32(uint32x4_t(mask)) != 0;
#else
    return (mask[0] | mask[1] | mask[2] | mask[3]) != 0;
#endif
}

template <typename Address> Wide load_rows(const Address &address, int i) {
    return *reinterpret_cast<const Four *>(address(i));
}

template <typename Address> void store_rows(const Address &address, int i, Wide rows) {
    *reinterpret_cast<Four *>(address(i)) = rows;
}

inline Wide weave_low(Wide a, Wide b) {
    return __builtin_shufflevector(a, b, 0, 4, 1, 5);
}

inline Wide weave_high(Wide a, Wide b) {
    return __builtin_shufflevector(a, b, 2, 6, 3, 7);
}
#endif

inline Wide all_of(float value) {
    return Wide{} + value;
}

// Both give `b` if either is NaN or both are zero, on every processor. NEON's own fmax and fmin would not.
inline Wide larger(Wide a, Wide b) {
    return a > b ? a : b;
}

inline Wide smaller(Wide a, Wide b) {
    return a < b ? a : b;
}

inline Wide within(Wide value, Wide limit) {
    return larger(smaller(value, limit), -limit);
}

// What cannot move has no mass to speak of.
inline Wide inverse_or_zero(Wide value) {
    return value > 1e-30F ? 1 / value : Wide{};
}

struct WideVector {
    Wide x, y, z;
};

inline WideVector operator+(const WideVector &a, const WideVector &b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

inline WideVector operator-(const WideVector &a, const WideVector &b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

inline WideVector operator-(const WideVector &v) {
    return {-v.x, -v.y, -v.z};
}

inline WideVector operator*(const WideVector &v, Wide factor) {
    return {v.x * factor, v.y * factor, v.z * factor};
}

inline Wide dot(const WideVector &a, const WideVector &b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

inline WideVector cross(const WideVector &a, const WideVector &b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Four floats of each lane.
struct WideRow {
    WideVector vector;
    Wide extra;
};

inline WideRow transposed(Wide a, Wide b, Wide c, Wide d) {
    Wide low_even = weave_low(a, c);
    Wide low_odd = weave_low(b, d);
    Wide high_even = weave_high(a, c);
    Wide high_odd = weave_high(b, d);
    return {{weave_low(low_even, low_odd), weave_high(low_even, low_odd), weave_low(high_even, high_odd)},
            weave_high(high_even, high_odd)};
}

// `address(i)` is where lane i's four floats lie.
template <typename Address> WideRow gather(const Address &address) {
    return transposed(load_rows(address, 0), load_rows(address, 1), load_rows(address, 2),
                      load_rows(address, 3));
}

template <typename Address> void scatter(const Address &address, const WideRow &row) {
    WideRow rows = transposed(row.vector.x, row.vector.y, row.vector.z, row.extra);
    store_rows(address, 0, rows.vector.x);
    store_rows(address, 1, rows.vector.y);
    store_rows(address, 2, rows.vector.z);
    store_rows(address, 3, rows.extra);
}

} // namespace
} // namespace physics
