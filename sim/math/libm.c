// Each function reduces its argument with extra precision, then sums a Taylor series.
#include "sim/math/libm.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/memory.h"

// About 106 bits, as the unevaluated sum of two doubles.
typedef struct Wide {
    double high, low;
} Wide;

static const Wide HALF_PI = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};
// `high` has 40 bits, so its product with any exponent is exact.
static const Wide LOG_OF_TWO = {0x1.62e42fefa2000p-1, 0x1.9ef35793c7673p-41};

static Wide wide_sum(double a, double b) {
    double sum = a + b;
    double b_share = sum - a;
    return (Wide){sum, (a - (sum - b_share)) + (b - b_share)};
}

static Wide wide_halves(double x) {
    double spread = x * (0x1p27 + 1);
    double high = spread - (spread - x);
    return (Wide){high, x - high};
}

static Wide wide_product(double a, double b) {
    Wide x = wide_halves(a);
    Wide y = wide_halves(b);
    double product = a * b;
    return (Wide){product, ((x.high * y.high - product) + x.high * y.low + x.low * y.high) + x.low * y.low};
}

static Wide wide_add(Wide a, Wide b) {
    Wide sum = wide_sum(a.high, b.high);
    return wide_sum(sum.high, sum.low + (a.low + b.low));
}

static Wide wide_multiply(Wide a, Wide b) {
    Wide product = wide_product(a.high, b.high);
    return wide_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

static Wide wide_negate(Wide x) {
    return (Wide){-x.high, -x.low};
}

static double polynomial(double x, const double *coefficients, size_t count) {
    double sum = coefficients[count - 1];
    for (size_t i = count - 1; i > 0; i--) {
        sum = sum * x + coefficients[i - 1];
    }
    return sum;
}

// 64 bits of the binary fraction 2 / pi, after skipping `skipped` (which may be negative).
static uint64_t two_over_pi_bits(int skipped) {
    static const uint64_t WORDS[] = {
        0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
        0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
        0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
        0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
        0xf0cfbc209af4361d};
    int word = (skipped + 64) / 64;
    int shift = (skipped + 64) % 64;
    return shift == 0 ? WORDS[word] : WORDS[word] << shift | WORDS[word + 1] >> (64 - shift);
}

// Writes a finite x >= 0 as a number of quarter turns, modulo 4, and a rest within an eighth of a turn.
static Wide reduce_angle(double x, unsigned *quarters) {
    *quarters = 0;
    if (x <= HALF_PI.high / 2) {
        return (Wide){x, 0};
    }
    int exponent = 0;
    __uint128_t mantissa = (uint64_t)(frexp(x, &exponent) * 0x1p53);
    // Earlier bits of 2 / pi only add whole turns.
    int skipped = exponent - 55;
    __uint128_t turns = (mantissa * two_over_pi_bits(skipped) << 64) +
                        mantissa * two_over_pi_bits(skipped + 64) +
                        (mantissa * two_over_pi_bits(skipped + 128) >> 64);
    *quarters = (unsigned)((turns + ((__uint128_t)1 << 125)) >> 126);
    __uint128_t fraction = turns << 2;
    bool negative = fraction >> 127;
    fraction = negative ? -fraction : fraction;

    const uint64_t low_bits = ((uint64_t)1 << 43) - 1;
    Wide rest = wide_sum((double)(uint64_t)(fraction >> 86) * 0x1p-42,
                         (double)((uint64_t)(fraction >> 43) & low_bits) * 0x1p-85);
    rest.low += (double)((uint64_t)fraction & low_bits) * 0x1p-128;
    rest = wide_multiply(rest, HALF_PI);
    return negative ? wide_negate(rest) : rest;
}

static double sine_of_quarters(unsigned quarters, Wide rest) {
    static const double SINE[] = {
        -1.0 / 6,        1.0 / 120,        -1.0 / 5040,          1.0 / 362880,
        -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000};
    static const double COSINE[] = {1.0 / 24,        -1.0 / 720,         1.0 / 40320,         -1.0 / 3628800,
                                    1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000};
    double x = rest.high;
    double square = x * x;
    double value = 0;
    if (quarters & 1) {
        double tail = square * square * polynomial(square, COSINE, COUNT_OF(COSINE)) - x * rest.low;
        value = 1 - (square / 2 - tail);
    } else {
        value = x + (x * square * polynomial(square, SINE, COUNT_OF(SINE)) + rest.low * (1 - square / 2));
    }
    return quarters & 2 ? -value : value;
}

static double shifted_sine(double x, unsigned added_quarters) {
    if (!isfinite(x)) {
        return NAN;
    }
    unsigned quarters = 0;
    Wide rest = reduce_angle(fabs(x), &quarters);
    return sine_of_quarters(quarters + added_quarters, rest);
}

double exact_sin(double x) {
    double value = shifted_sine(x, 0);
    return signbit(x) ? -value : value;
}

double exact_cos(double x) {
    return shifted_sine(x, 1);
}

double exact_tan(double x) {
    return exact_sin(x) / exact_cos(x);
}

// For x in 0..1.
static Wide small_arctangent(double x) {
    static const Wide OF_EIGHTHS[] = {{0, 0},
                                      {0x1.fd5ba9aac2f6ep-4, -0x1.cd37686760c17p-59},
                                      {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
                                      {0x1.6f61941e4def1p-2, -0x1.c63aae6f6e918p-56},
                                      {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
                                      {0x1.1e00babdefeb4p-1, -0x1.928df287a668fp-58},
                                      {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
                                      {0x1.700a7c5784634p-1, -0x1.8c34d25aadef6p-56},
                                      {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55}};
    static const double SERIES[] = {-1.0 / 3,  1.0 / 5,  -1.0 / 7,  1.0 / 9,
                                    -1.0 / 11, 1.0 / 13, -1.0 / 15, 1.0 / 17};
    int eighths = (int)(x * 8);
    double anchor = eighths / 8.0;
    double rest = (x - anchor) / (1 + x * anchor);
    double square = rest * rest;
    Wide angle = wide_sum(rest, rest * square * polynomial(square, SERIES, COUNT_OF(SERIES)));
    return wide_add(OF_EIGHTHS[eighths], angle);
}

double exact_atan2(double y, double x) {
    if (isnan(x) || isnan(y)) {
        return NAN;
    }
    double rise = fabs(y);
    double run = fabs(x);
    Wide angle = {0, 0};
    if (rise > run) {
        angle = wide_add(HALF_PI, wide_negate(small_arctangent(run / rise)));
    } else if (rise > 0) {
        angle = small_arctangent(rise == run ? 1 : rise / run);
    }
    if (signbit(x)) {
        angle = wide_add(wide_add(HALF_PI, HALF_PI), wide_negate(angle));
    }
    return copysign(angle.high, y);
}

double exact_atan(double x) {
    return exact_atan2(x, 1);
}

double exact_asin(double x) {
    return exact_atan2(x, sqrt((1 - x) * (1 + x)));
}

double exact_acos(double x) {
    return exact_atan2(sqrt((1 - x) * (1 + x)), x);
}

static double wide_exp(Wide x) {
    static const double SERIES[] = {1.0 / 2,       1.0 / 6,        1.0 / 24,        1.0 / 120,
                                    1.0 / 720,     1.0 / 5040,     1.0 / 40320,     1.0 / 362880,
                                    1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800};
    if (fabs(x.high) > 800) {
        return x.high > 0 ? INFINITY : 0;
    }
    int doublings = (int)(x.high / LOG_OF_TWO.high + copysign(0.5, x.high));
    double rest = (x.high - doublings * LOG_OF_TWO.high) + (x.low - doublings * LOG_OF_TWO.low);
    return ldexp(1 + (rest + rest * rest * polynomial(rest, SERIES, COUNT_OF(SERIES))), doublings);
}

double exact_exp(double x) {
    return isnan(x) ? x : wide_exp((Wide){x, 0});
}

// For a finite x > 0, by log(m) = 2 atanh((m - 1) / (m + 1)).
static Wide wide_log(double x) {
    static const Wide TWO_THIRDS = {0x1.5555555555555p-1, 0x1.5555555555555p-55};
    static const double SERIES[] = {2.0 / 5,  2.0 / 7,  2.0 / 9,  2.0 / 11, 2.0 / 13, 2.0 / 15,
                                    2.0 / 17, 2.0 / 19, 2.0 / 21, 2.0 / 23, 2.0 / 25};
    int exponent = 0;
    double mantissa = frexp(x, &exponent);
    if (mantissa < M_SQRT1_2) {
        mantissa *= 2;
        exponent--;
    }
    Wide divisor = wide_sum(mantissa, 1);
    Wide ratio = {(mantissa - 1) / divisor.high, 0};
    Wide product = wide_multiply(ratio, divisor);
    ratio.low = ((mantissa - 1 - product.high) - product.low) / divisor.high;

    Wide square = wide_multiply(ratio, ratio);
    Wide series = {square.high * polynomial(square.high, SERIES, COUNT_OF(SERIES)), 0};
    series = wide_add(wide_multiply(square, wide_add(TWO_THIRDS, series)), (Wide){2, 0});
    Wide whole = {exponent * LOG_OF_TWO.high, exponent * LOG_OF_TWO.low};
    return wide_add(whole, wide_multiply(ratio, series));
}

double exact_log(double x) {
    if (x == 0) {
        return -INFINITY;
    }
    if (x < 0) {
        return NAN;
    }
    return isfinite(x) ? wide_log(x).high : x;
}

static double positive_power(double base, double exponent) {
    if (base == 1) {
        return 1;
    }
    if (base == 0 || isinf(base) || fabs(exponent) > 0x1p70) {
        return (base > 1) == (exponent > 0) ? INFINITY : 0;
    }
    return wide_exp(wide_multiply(wide_log(base), (Wide){exponent, 0}));
}

double exact_pow(double base, double exponent) {
    if (exponent == 0 || base == 1) {
        return 1;
    }
    if (isnan(base) || isnan(exponent) || (base < 0 && isfinite(base) && exponent != floor(exponent))) {
        return NAN;
    }
    double magnitude = positive_power(fabs(base), exponent);
    return signbit(base) && fabs(fmod(exponent, 2)) == 1 ? -magnitude : magnitude;
}

// The C library's declarations give these parameters reserved names.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

float sinf(float x) {
    return (float)exact_sin(x);
}

float cosf(float x) {
    return (float)exact_cos(x);
}

void sincosf(float x, float *sine, float *cosine) {
    *sine = (float)exact_sin(x);
    *cosine = (float)exact_cos(x);
}

float tanf(float x) {
    return (float)exact_tan(x);
}

float asinf(float x) {
    return (float)exact_asin(x);
}

float acosf(float x) {
    return (float)exact_acos(x);
}

float atanf(float x) {
    return (float)exact_atan(x);
}

float atan2f(float y, float x) {
    return (float)exact_atan2(y, x);
}

float expf(float x) {
    return (float)exact_exp(x);
}

float logf(float x) {
    return (float)exact_log(x);
}

float powf(float base, float exponent) {
    return (float)exact_pow(base, exponent);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
