#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "http/linger.h"

static const double START = 1000, ROUND_TRIP = 50e-6, TURN = 3e-3;

typedef struct Tally {
    int round_trips, lingered;
} Tally;

// A client in lock-step, on a machine where one in so many yields goes to another thread for a whole turn.
static Tally serve_for(Linger *linger, double *now, double seconds, int yields_a_turn) {
    Tally tally = {0};
    for (double end = *now + seconds; *now < end; tally.round_trips++) {
        linger_expect_client(linger, *now);
        if (linger_is_due(linger, *now)) {
            double away = ++tally.lingered % yields_a_turn == 0 ? TURN : 0;
            linger_note_yield(linger, *now, *now + away);
            *now += away;
        }
        *now += ROUND_TRIP;
    }
    return tally;
}

static void it_lingers_only_just_after_a_reply(void **state) {
    (void)state;
    Linger linger = {0};
    assert_false(linger_is_due(&linger, START));
    linger_expect_client(&linger, START);
    assert_true(linger_is_due(&linger, START + 0.9 * LINGER_SECONDS));
    assert_false(linger_is_due(&linger, START + 1.1 * LINGER_SECONDS));
}

static void a_busy_machine_costs_a_twentieth_of_the_round_trips(void **state) {
    (void)state;
    Linger linger = {0};
    double now = START;
    Tally tally = serve_for(&linger, &now, 10, 1);
    assert_true(tally.round_trips > 0.94 * 10 / ROUND_TRIP);
}

static void a_turn_lost_now_and_then_pauses_nothing(void **state) {
    (void)state;
    Linger linger = {0};
    double now = START;
    Tally tally = serve_for(&linger, &now, 10, 2000);
    assert_int_equal(tally.lingered, tally.round_trips);
}

static void it_lingers_again_within_a_second_of_calm(void **state) {
    (void)state;
    Linger linger = {0};
    double now = START;
    serve_for(&linger, &now, 10, 1);
    linger_expect_client(&linger, now + 1);
    assert_true(linger_is_due(&linger, now + 1));

    // As if the process had been stopped for an hour.
    linger_note_yield(&linger, now + 1, now + 3601);
    linger_expect_client(&linger, now + 3602);
    assert_true(linger_is_due(&linger, now + 3602));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_lingers_only_just_after_a_reply),
        cmocka_unit_test(a_busy_machine_costs_a_twentieth_of_the_round_trips),
        cmocka_unit_test(a_turn_lost_now_and_then_pauses_nothing),
        cmocka_unit_test(it_lingers_again_within_a_second_of_calm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
