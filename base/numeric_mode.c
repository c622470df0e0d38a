#include "base/numeric_mode.h"

NumericMode numeric_mode_pin(void) {
    // For this name the C library gives one constant object, which is never freed.
    NumericMode before = {.locale = uselocale(newlocale(LC_ALL_MASK, "C", NULL))};
    fegetenv(&before.environment);
    fesetenv(FE_DFL_ENV);
    return before;
}

void numeric_mode_restore(const NumericMode *mode) {
    fesetenv(&mode->environment);
    uselocale(mode->locale);
}
