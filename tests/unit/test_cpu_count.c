// The CPU quota, from folders laid out as the kernel lays out control groups.
#include <limits.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "base/cpu_count.h"
#include "base/file.h"
#include "base/path.h"
#include "base/scratch_folder.h"
#include "base/text.h"
#include "render_offscreen/gl/context.h"

// `files` has a path and a text for each, and ends with NULL. The first is the list of the process's groups.
static int quota_with(const char *const *files) {
    ScratchFolder top;
    assert_true(scratch_folder_create(&top, "orrery-groups", NULL));
    for (; *files; files += 2) {
        char *path = path_join(top.path, files[0]);
        char *folder = path_folder(path);
        assert_true(file_make_folders(folder, NULL));
        assert_true(file_write_atomic(path, files[1], strlen(files[1]), NULL));
        free(folder);
        free(path);
    }
    char *groups = path_join(top.path, "groups");
    int quota = cpu_quota(groups, top.path);
    free(groups);
    scratch_folder_remove(&top);
    return quota;
}

#define QUOTA(...) quota_with((const char *const[]){"groups", __VA_ARGS__, NULL})

static void test_version_2(void **state) {
    (void)state;
    assert_int_equal(QUOTA("0::/\n", "cpu.max", "150000 100000\n"), 2);
    assert_int_equal(QUOTA("0::/\n", "cpu.max", "5000 100000\n"), 1);
    assert_int_equal(QUOTA("0::/\n", "cpu.max", "max 100000\n"), INT_MAX);
    assert_int_equal(QUOTA("0::/a/b:c\n", "a/cpu.max", "300000 100000\n", "a/b:c/cpu.max", "max 100000\n"),
                     3);
    assert_int_equal(QUOTA("0::/a/b:c\n", "a/cpu.max", "300000 100000\n", "a/b:c/cpu.max", "20000 10000\n"),
                     2);
}

static void test_version_1(void **state) {
    (void)state;
    const char *groups = "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n0::/\n";
    const char *quota = "cpu,cpuacct/cpu.cfs_quota_us", *period = "cpu,cpuacct/cpu.cfs_period_us";
    assert_int_equal(QUOTA(groups, quota, "400000\n", period, "100000\n"), 4);
    assert_int_equal(QUOTA(groups, quota, "-1\n", period, "100000\n"), INT_MAX);
    assert_int_equal(cpu_quota("/absent", "/absent"), INT_MAX);
}

static const char *llvmpipe_threads(const char *given) {
    assert_int_equal(given ? setenv("LP_NUM_THREADS", given, true) : unsetenv("LP_NUM_THREADS"), 0);
    gl_fit_threads_to_quota();
    return getenv("LP_NUM_THREADS");
}

static void test_llvmpipe_is_told_the_count(void **state) {
    (void)state;
    assert_string_equal(llvmpipe_threads("7"), "7");
    if (cpu_count() > 1) {
        assert_int_equal(strtol(llvmpipe_threads(NULL), NULL, 10), cpu_count());
    }
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_string_equal(llvmpipe_threads(NULL), "0");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_version_2), cmocka_unit_test(test_version_1),
                                       cmocka_unit_test(test_llvmpipe_is_told_the_count)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
