// Runs each fuzz target over its seeds, which include the input of every fault that fuzzing has found.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tests/fuzz/fuzz.h"

static void survives_its_seeds(void **state) {
    const FuzzTarget *target = *state;
    Seeds seeds = fuzz_seeds(target);
    assert_true(seeds.count > 0);
    for (size_t i = 0; i < seeds.count; i++) {
        fuzz_run(target, buffer_text(&seeds.items[i]), seeds.items[i].size);
    }
    seeds_free(&seeds);
}

int main(void) {
    // So long that every seed runs to its end, however busy the machine is.
    fuzz_set_up(60);
    int failures = 0;
    const FuzzTarget *target;
    for (size_t i = 0; (target = fuzz_target_at(i)); i++) {
        const struct CMUnitTest tests[] = {
            {target->name, survives_its_seeds, .initial_state = (void *)target}};
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures;
}
