// Our elementary functions against the C library's long double ones.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <dlfcn.h>
#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "sim/math/libm.h"
#include "sim/math/random.h"

enum {
    SAMPLES = 20000
};

typedef struct Unary {
    const char *name;
    double (*ours)(double);
    float (*single)(float);
    long double (*reference)(long double);
} Unary;

static const Unary UNARY[] = {
    {"sinf", exact_sin, sinf, sinl},     {"cosf", exact_cos, cosf, cosl},
    {"tanf", exact_tan, tanf, tanl},     {"asinf", exact_asin, asinf, asinl},
    {"acosf", exact_acos, acosf, acosl}, {"atanf", exact_atan, atanf, atanl},
    {"expf", exact_exp, expf, expl},     {"logf", exact_log, logf, logl},
};

static const double SPECIAL[] = {
    0.0,          -0.0, 1,      -1,       0.5,       -0.5, 2,
    -2,           3,    -3,     INFINITY, -INFINITY, NAN,  DBL_MAX,
    DBL_TRUE_MIN, M_PI, M_PI_2, 709.7,    -745,      1e22, 0x1.6ac5b262ca1ffp+849};

static void expect_close(const char *name, double x, double y, double actual, long double expected) {
    double rounded = (double)expected;
    bool good = false;
    if (isnan(rounded)) {
        good = isnan(actual);
    } else if (isinf(rounded) || expected == 0) {
        good = actual == rounded && !signbit(actual) == !signbit(rounded);
    } else {
        double unit = fabs(rounded) - nextafter(fabs(rounded), 0);
        good = fabsl(actual - expected) <= 4 * fmax(unit, DBL_TRUE_MIN);
    }
    if (!good) {
        fail_msg("%s(%a, %a) is %a, not %La", name, x, y, actual, expected);
    }
}

// Half are of any size, half of everyday size.
static double sample(Random *random) {
    double mantissa = (double)(int64_t)random_u64(random) * 0x1p-63;
    int spread = random_below(random, 2) ? 1023 : 10;
    return ldexp(mantissa, (int)random_below(random, 2 * spread) - spread);
}

static void unary_functions_are_accurate(void **state) {
    (void)state;
    Random random = random_stream(1, "unary");
    for (const Unary *function = UNARY; function < UNARY + COUNT_OF(UNARY); function++) {
        for (size_t i = 0; i < SAMPLES; i++) {
            double x = i < COUNT_OF(SPECIAL) ? SPECIAL[i] : sample(&random);
            expect_close(function->name, x, 0, function->ours(x), function->reference(x));
            expect_close(function->name, x, 0, function->single((float)x),
                         (float)function->reference((float)x));
        }
    }
}

static void binary_functions_are_accurate(void **state) {
    (void)state;
    Random random = random_stream(1, "binary");
    size_t count = COUNT_OF(SPECIAL);
    for (size_t i = 0; i < (size_t)4 * SAMPLES; i++) {
        double x = i < count * count ? SPECIAL[i / count] : sample(&random);
        double y = i < count * count ? SPECIAL[i % count] : sample(&random);
        expect_close("atan2", x, y, exact_atan2(x, y), atan2l(x, y));
        expect_close("pow", x, y, exact_pow(x, y), powl(x, y));
    }
}

static void expect_replaced(const char *name) {
    Dl_info program;
    Dl_info found;
    assert_true(dladdr(SPECIAL, &program));
    assert_true(dladdr(dlsym(RTLD_DEFAULT, name), &found));
    if (found.dli_fbase != program.dli_fbase) {
        fail_msg("%s comes from %s", name, found.dli_fname);
    }
}

static void shared_libraries_get_our_functions(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(UNARY); i++) {
        expect_replaced(UNARY[i].name);
    }
    expect_replaced("sincosf");
    expect_replaced("atan2f");
    expect_replaced("powf");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unary_functions_are_accurate),
        cmocka_unit_test(binary_functions_are_accurate),
        cmocka_unit_test(shared_libraries_get_our_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
