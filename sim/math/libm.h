// Elementary functions whose bits depend on neither the C library nor the CPU: they use only IEEE 754
// addition, multiplication, division and square root. Each is within four units in the last place, over
// the whole range, and treats infinities and NaN as C does.
//
// libm.c also defines sinf, cosf, sincosf, tanf, asinf, acosf, atanf, atan2f, expf, logf and powf from
// these. They replace the C library's in all that we compile, Bullet's inline code included. liborrery does
// not export them, so there Bullet's shared libraries keep whichever the host has: call nothing of theirs
// that uses one. tests/test_library.py checks that. The compiler may still fold a call with constant
// arguments by its own means, so simulation code calls the names below. sqrt, fmod, floor and their like are
// exact everywhere, and need no replacement.
#pragma once

double exact_sin(double x);
double exact_cos(double x);
double exact_tan(double x);
double exact_asin(double x);
double exact_acos(double x);
double exact_atan(double x);
double exact_atan2(double y, double x);
double exact_exp(double x);
double exact_log(double x);
double exact_pow(double base, double exponent);
