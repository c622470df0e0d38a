#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

bool text_to_int(const char *text, int64_t *value) {
    char *end;
    errno = 0;
    long long parsed = strtoll(text, &end, 10);
    if (end == text || *end || errno || isspace((unsigned char)*text)) {
        return false;
    }
    *value = parsed;
    return true;
}

bool text_to_double(const char *text, double *value) {
    char *end;
    double parsed = strtod(text, &end);
    if (end == text || *end || !isfinite(parsed) || text[strspn(text, "+-.0123456789eE")]) {
        return false;
    }
    *value = parsed;
    return true;
}

// Every power of ten that a double holds exactly.
static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                       1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static int digit_count(uint64_t digits) {
    int count = 1;
    for (uint64_t bound = 10; count < 20 && digits >= bound; bound *= 10) {
        count++;
    }
    return count;
}

// Writes digits / 10^decimals, with no exponent, and returns the end of the text.
static char *write_fixed_point(char *out, bool negative, uint64_t digits, int decimals) {
    if (negative) {
        *out++ = '-';
    }
    char *end = out + MAX(digit_count(digits), decimals + 1) + (decimals > 0);
    char *point = decimals > 0 ? end - decimals - 1 : NULL;
    for (char *at = end; at-- > out;) {
        if (at == point) {
            *at = '.';
        } else {
            *at = (char)('0' + digits % 10);
            digits /= 10;
        }
    }
    *end = '\0';
    return end;
}

static NumberText fixed_point_text(bool negative, uint64_t digits, int decimals) {
    NumberText result;
    write_fixed_point(result.text, negative, digits, decimals);
    return result;
}

// The same number with an exponent, such as 3.8e-10.
static NumberText small_number_text(bool negative, uint64_t digits, int decimals) {
    int after_point = digit_count(digits) - 1;
    NumberText result;
    char *end = write_fixed_point(result.text, negative, digits, after_point);
    *end = 'e';
    write_fixed_point(end + 1, true, (uint64_t)(decimals - after_point), 0);
    return result;
}

NumberText text_from_int(int64_t value) {
    return fixed_point_text(value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, 0);
}

static uint64_t rounded_digits(float magnitude, int decimals) {
    return (uint64_t)(magnitude * powers_of_ten[decimals] + 0.5);
}

// Dividing two exact doubles rounds just as parsing the text would, so this test is the reader's own.
static bool reads_back(float magnitude, int decimals) {
    return (float)((double)rounded_digits(magnitude, decimals) / powers_of_ten[decimals]) == magnitude;
}

// State documents are mostly numbers of this size, and printf would be most of their cost. Nine digits always
// do, and if fewer than six do, they are the six without their last zeros.
static NumberText ordinary_float_text(float value) {
    float magnitude = fabsf(value);
    int most = magnitude < 1e-5F ? 13 : 0;
    while (magnitude * powers_of_ten[most] < 1e8) {
        most++;
    }
    int decimals = MAX(most - (FLT_DECIMAL_DIG - FLT_DIG), 0);
    while (decimals < most && !reads_back(magnitude, decimals)) {
        decimals++;
    }
    uint64_t digits = rounded_digits(magnitude, decimals);
    for (; decimals > 0 && digits % 10 == 0; decimals--) {
        digits /= 10;
    }
    return magnitude < 1e-5F ? small_number_text(value < 0, digits, decimals)
                             : fixed_point_text(value < 0, digits, decimals);
}

// For a magnitude from 2^-7 up to 2^52 that is no power of two, such as a time. In units of its last bit,
// a decimal reads back to it if it is less than half a unit away, and integers settle that exactly.
static NumberText ordinary_double_text(double value) {
    int exponent;
    unsigned __int128 scaled = (uint64_t)(frexp(fabs(value), &exponent) * 0x1p53);
    int shift = DBL_MANT_DIG - exponent;
    unsigned __int128 unit = 1;
    for (int decimals = 0;; decimals++, scaled *= 10, unit *= 10) {
        unsigned __int128 digits = (scaled + ((unsigned __int128)1 << (shift - 1))) >> shift;
        unsigned __int128 nearest = digits << shift;
        if (2 * (MAX(nearest, scaled) - MIN(nearest, scaled)) < unit) {
            return fixed_point_text(value < 0, (uint64_t)digits, decimals);
        }
    }
}

static NumberText searched_text(double value, bool as_float, int least_digits) {
    NumberText result;
    for (int digits = least_digits; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, value);
        double parsed = strtod(result.text, NULL);
        if (as_float ? (float)parsed == (float)value : parsed == value) {
            break;
        }
    }
    return result;
}

NumberText text_from_float(float value) {
    if (value == 0 || !isfinite(value)) {
        return text_from_double(value);
    }
    if (fabsf(value) >= 2e-14F && fabsf(value) < 1e7F) {
        return ordinary_float_text(value);
    }
    return searched_text(value, true, isnormal(value) ? FLT_DIG : 1);
}

NumberText text_from_double(double value) {
    if (isnan(value)) {
        return (NumberText){"nan"};
    }
    if (value == 0) {
        // Most parsers take "-0" for an integer, and lose its sign.
        return signbit(value) ? (NumberText){"-0.0"} : (NumberText){"0"};
    }
    if (fabs(value) < 1e15 && value == (double)(int64_t)value) {
        return text_from_int((int64_t)value);
    }
    if (fabs(value) >= 0x1p-7 && fabs(value) < 1e15 && fabs(frexp(value, &(int){0})) != 0.5) {
        return ordinary_double_text(value);
    }
    return searched_text(value, false, isnormal(value) ? DBL_DIG : 1);
}
