#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "server/host/pacer.h"

static const int64_t SECOND = 1000000000;

static void an_hour_at_60_hz_does_not_drift(void **state) {
    (void)state;
    Pacer pacer = pacer_start(60, 1, 5 * SECOND);
    for (int tick = 1; tick < 60 * 3600; tick++) {
        assert_int_equal(pacer_take(&pacer, pacer_due(&pacer) + 3000000), 0);
    }
    assert_in_range(pacer_due(&pacer), 3605 * SECOND - 1, 3605 * SECOND + 1);
}

static void speed_scales_the_period(void **state) {
    (void)state;
    Pacer slow = pacer_start(100, 0.25, 0), flat_out = pacer_start(100, 0, 7);
    assert_int_equal(pacer_due(&slow), SECOND / 25);
    assert_int_equal(pacer_take(&flat_out, 100 * SECOND), 0);
    assert_int_equal(pacer_due(&flat_out), 7);
}

static int64_t ticks_until_caught_up(Pacer *pacer, int64_t now, int64_t *lost) {
    int64_t ticks = 0;
    for (*lost = 0; pacer_due(pacer) <= now; ticks++) {
        *lost += pacer_take(pacer, now);
    }
    return ticks;
}

static void a_short_stall_is_caught_up_whole(void **state) {
    (void)state;
    Pacer pacer = pacer_start(100, 1, 0);
    int64_t lost;
    assert_int_equal(ticks_until_caught_up(&pacer, SECOND / 5, &lost), 20);
    assert_int_equal(lost, 0);
}

static void a_long_stall_is_caught_up_to_the_bound(void **state) {
    (void)state;
    Pacer pacer = pacer_start(100, 1, 0);
    int64_t lost;
    assert_int_equal(ticks_until_caught_up(&pacer, 10 * SECOND, &lost), 1 + 25);
    assert_int_equal(lost, 1000 - 26);
    assert_int_equal(pacer_due(&pacer), 10 * SECOND + SECOND / 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_hour_at_60_hz_does_not_drift),
        cmocka_unit_test(speed_scales_the_period),
        cmocka_unit_test(a_short_stall_is_caught_up_whole),
        cmocka_unit_test(a_long_stall_is_caught_up_to_the_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
