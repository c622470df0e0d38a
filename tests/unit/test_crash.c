// The report of a failed assertion. tests/test_faults.py has the whole program's.
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/crash.h"
#include "base/file.h"

static void rescue(void *text) {
    file_write_descriptor(STDERR_FILENO, text, strlen(text));
}

__attribute__((noinline)) static void count_wrongly(int apples) {
    ASSERT(apples == 3);
}

static void fail_an_assertion(int errors) {
    dup2(errors, STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    setenv("ORRERY_CRASH_DIR", "/dev/null", true);
    crash_install("the test");
    crash_set_rescue(rescue, "rescued");
    crash_note_world("orchard", 12);
    count_wrongly(errors + 100);
}

static void a_failed_assertion_is_reported_and_then_rescued(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        fail_an_assertion(ends[1]);
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    Buffer report = {0};
    assert_true(file_read_descriptor(ends[0], "the report", 1 << 20, &report, NULL));
    int status;
    waitpid(child, &status, 0);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);

    const char *const in_order[] = {"apples == 3", "build: the test", "world: orchard\ntick: 12\n",
                                    " count_wrongly", "rescued"};
    const char *rest = buffer_text(&report);
    for (size_t i = 0; i < sizeof in_order / sizeof *in_order; i++) {
        rest = strstr(rest, in_order[i]);
        if (!rest) {
            fail_msg("no \"%s\" in its place in:\n%s", in_order[i], buffer_text(&report));
            break;
        }
    }
    buffer_free(&report);
    close(ends[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_failed_assertion_is_reported_and_then_rescued)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
