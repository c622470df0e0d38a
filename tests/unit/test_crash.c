// The reports of a failed assertion and a stack overflow. tests/test_faults.py has the whole program's.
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
#include "base/thread.h"

static void rescue(void *text) {
    file_write_descriptor(STDERR_FILENO, text, strlen(text));
}

static void run_child(void (*crash)(void), int errors) {
    dup2(errors, STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    setenv("ORRERY_CRASH_DIR", "/dev/null", true);
    signal(SIGSEGV, SIG_DFL); // cmocka catches it
    crash_install("the test");
    crash_set_rescue(rescue, "rescued");
    crash();
    _exit(EXIT_SUCCESS);
}

// `in_order` ends with NULL.
static void expect_report(void (*crash)(void), int signal_number, const char *const *in_order) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        run_child(crash, ends[1]);
    }
    close(ends[1]);
    Buffer report = {0};
    assert_true(file_read_descriptor(ends[0], "the report", 1 << 20, &report, NULL));
    int status;
    waitpid(child, &status, 0);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == signal_number);

    const char *rest = buffer_text(&report);
    for (; *in_order; in_order++) {
        rest = strstr(rest, *in_order);
        if (!rest) {
            fail_msg("no \"%s\" in its place in:\n%s", *in_order, buffer_text(&report));
            break;
        }
    }
    buffer_free(&report);
    close(ends[0]);
}

__attribute__((noinline)) static void count_wrongly(int apples) {
    ASSERT(apples == 3);
}

static void fail_an_assertion(void) {
    crash_note_world("orchard", 12);
    count_wrongly(getpid() + 100);
}

static void a_failed_assertion_is_reported_and_then_rescued(void **state) {
    (void)state;
    const char *const in_order[] = {"apples == 3",    "build: the test", "world: orchard\ntick: 12\n",
                                    " count_wrongly", "rescued",         NULL};
    expect_report(fail_an_assertion, SIGABRT, in_order);
}

// Each call takes several pages, as those of a walk through folders do.
__attribute__((noinline)) static void dig(const volatile char *above) {
    volatile char level[20000];
    level[0] = above[0];
    if (level[0]) {
        dig(level);
    }
    level[1] = 0; // or the call would become a jump
}

static void *dig_for_ever(void *unused) {
    crash_note_world("mine", 7);
    dig("deeper");
    return unused;
}

static void overflow_the_first_thread(void) {
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
    dig_for_ever(NULL);
}

static void overflow_a_joined_thread(void) {
    pthread_t thread;
    if (thread_start(&thread, "digger", dig_for_ever, NULL) == 0) {
        pthread_join(thread, NULL);
    }
}

static void overflow_a_detached_thread(void) {
    if (thread_start_detached(1 << 20, "digger", dig_for_ever, NULL) == 0) {
        pause();
    }
}

static void a_stack_overflow_is_reported_on_any_thread(void **state) {
    (void)state;
    if (getenv("ORRERY_SANITIZED")) {
        skip(); // a sanitizer handles the signal itself
    }
    const char *const in_order[] = {
        "thread: digger\n", "world: mine\ntick: 7\n", " dig", " dig", "rescued", NULL};
    expect_report(overflow_the_first_thread, SIGSEGV, in_order + 1);
    expect_report(overflow_a_joined_thread, SIGSEGV, in_order);
    expect_report(overflow_a_detached_thread, SIGSEGV, in_order);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_assertion_is_reported_and_then_rescued),
        cmocka_unit_test(a_stack_overflow_is_reported_on_any_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
