// The settings of a thread that change how numbers are worked out, read and written: its floating-point
// environment and its locale. Orrery runs under the defaults of both, whatever its host program has chosen.
#pragma once

#include <fenv.h>
#include <locale.h>

typedef struct NumericMode {
    fenv_t environment;
    locale_t locale;
} NumericMode;

// Rounds to nearest, keeps subnormal numbers, traps nothing and uses the "C" locale, on this thread alone.
// Gives what the thread had.
NumericMode numeric_mode_pin(void);
void numeric_mode_restore(const NumericMode *mode);
