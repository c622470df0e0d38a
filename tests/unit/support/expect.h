// cmocka, and a comparison that says by how much it fails.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define expect_near(actual, expected, tolerance)                                                             \
    expect_near_at(actual, expected, tolerance, #actual, __FILE__, __LINE__)
void expect_near_at(double actual, double expected, double tolerance, const char *text, const char *file,
                    int line);
