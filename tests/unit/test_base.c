#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include <cmocka.h>

#include "base/hash.h"
#include "base/json_writer.h"
#include "base/map.h"
#include "base/sharing.h"
#include "base/task_pool.h"
#include "base/text.h"
#include "sim/math/random.h"

static int significant_digits(const char *text) {
    int digits = 0;
    int trailing_zeros = 0;
    for (; *text && *text != 'e'; text++) {
        if (*text >= '0' && *text <= '9' && (digits > 0 || *text != '0')) {
            digits++;
            trailing_zeros = *text == '0' ? trailing_zeros + 1 : 0;
        }
    }
    return digits - trailing_zeros;
}

// The C library is the independent judge: of what reads back, and of how few digits can.
static void floats_print_as_the_shortest_text_that_reads_back(void **state) {
    (void)state;
    Random random = random_stream(1, "floats");
    for (int i = 0; i < 100000; i++) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)random_u64(&random)}, sizeof value);
        value = i % 2 && isfinite(value) ? value : (float)random_below(&random, 2000000) / 1000 - 1000;
        NumberText text = text_from_float(value);
        assert_memory_equal(&(float){strtof(text.text, NULL)}, &value, sizeof value);
        if (significant_digits(text.text) > 1) {
            char shorter[320];
            snprintf(shorter, sizeof shorter, "%.*g", significant_digits(text.text) - 1, value);
            assert_true(strtof(shorter, NULL) != value);
        }
    }
    assert_string_equal(text_from_float(0.1F).text, "0.1");
    assert_string_equal(text_from_float(-250).text, "-250");
    assert_string_equal(text_from_float(-0.0F).text, "-0.0");
}

static void doubles_print_as_the_shortest_text_that_reads_back(void **state) {
    (void)state;
    Random random = random_stream(1, "doubles");
    for (int i = 0; i < 50000; i++) {
        double value = ldexp((double)(random_u64(&random) >> 11), -(int)random_below(&random, 70));
        value = i % 2 ? -value : i / 240.0;
        NumberText text = text_from_double(value);
        assert_true(strtod(text.text, NULL) == value);
        if (significant_digits(text.text) > 1 && fabs(value) < 1e15) {
            char shorter[320];
            snprintf(shorter, sizeof shorter, "%.*g", significant_digits(text.text) - 1, value);
            assert_true(strtod(shorter, NULL) != value);
        }
    }
}

static void json_strings_survive_any_bytes(void **state) {
    (void)state;
    Buffer out = {0};
    jw_string(&(JsonWriter){.out = &out}, NULL, "a\"\\\n\x01</script>\xFF\xC3\xA9");
    assert_null(strchr(out.data, '<'));
    json_t *parsed = json_loads(out.data, JSON_DECODE_ANY, NULL);
    assert_string_equal(json_string_value(parsed), "a\"\\\n\x01</script>\xEF\xBF\xBD\xC3\xA9");
    json_decref(parsed);
    buffer_free(&out);
}

static void a_map_agrees_with_an_array(void **state) {
    (void)state;
    enum {
        KEYS = 300
    };
    static const char values[KEYS];
    bool present[KEYS] = {0};
    Map map = {0};
    Random random = random_stream(1, "map");
    for (int i = 0; i < 20000; i++) {
        uint32_t key = random_below(&random, KEYS);
        bool puts = random_below(&random, 2);
        const void *previous =
            puts ? map_put(&map, &key, sizeof key, &values[key]) : map_remove(&map, &key, sizeof key);
        assert_ptr_equal(previous, present[key] ? &values[key] : NULL);
        present[key] = puts;
    }
    map_free(&map);
}

static void patterns_match_as_in_a_shell(void **state) {
    (void)state;
    assert_true(text_matches("arm/link_7", "arm/*"));
    assert_true(text_matches("abcabd", "*ab?"));
    assert_true(text_matches("caf\xC3\xA9", "caf?"));
    assert_true(text_matches("", "**"));
    assert_false(text_matches("arm", "arm/*"));
    assert_false(text_matches("farm/1", "arm*"));
}

static void utf16_becomes_utf8(void **state) {
    (void)state;
    Buffer utf8 = {0};
    text_decode_file("\xFE\xFF\x00\x41\x20\xAC\xD8\x3D\xDE\x00", 10, &utf8);
    assert_string_equal(utf8.data, "A\xE2\x82\xAC\xF0\x9F\x98\x80");
    buffer_free(&utf8);
}

static void half_a_surrogate_pair_is_replaced_and_the_rest_kept(void **state) {
    (void)state;
    Buffer utf8 = {0};
    text_decode_file("\xFF\xFE\x3D\xD8\x41\x00\x00\xDE\x42\x00\x3D\xD8\x43", 13, &utf8);
    assert_string_equal(utf8.data, "\uFFFDA\uFFFDB\uFFFD");
    buffer_free(&utf8);
}

// XXH3 of no bytes.
static void hashes_are_xxh3(void **state) {
    (void)state;
    assert_string_equal(hash_text(hash_bytes(0, "", 0)).text, "2d06800538d394c2");
}

static void count_visit(void *context, size_t index, int worker) {
    (void)worker;
    ((atomic_int *)context)[index]++;
}

static void a_pool_visits_each_index_once(void **state) {
    (void)state;
    enum {
        COUNT = 64,
        LOOPS = 500
    };
    atomic_int visits[COUNT] = {0};
    TaskPool *pool = task_pool_create(4);
    for (int loop = 0; loop < LOOPS; loop++) {
        // Some of these loops have fewer indices than there are threads.
        size_t split = (size_t)loop % COUNT;
        task_pool_for(pool, split, count_visit, (void *)visits);
        task_pool_for(pool, COUNT - split, count_visit, (void *)(visits + split));
    }
    task_pool_destroy(pool);
    for (size_t i = 0; i < COUNT; i++) {
        assert_int_equal(visits[i], LOOPS);
    }
}

// Over the time that the better way would have taken.
static double cost_of_sharing(Sharing *sharing, int64_t alone, int64_t shared) {
    enum {
        ROUNDS = 20000
    };
    int64_t total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t took = sharing_begin(sharing) ? shared : alone;
        sharing_count(sharing, took);
        total += took;
    }
    return (double)total / ROUNDS / (double)(alone < shared ? alone : shared);
}

static void a_job_is_shared_only_while_that_is_quicker(void **state) {
    (void)state;
    Sharing sharing = {0};
    assert_true(cost_of_sharing(&sharing, 1000, 550) < 1.04);
    assert_true(cost_of_sharing(&sharing, 1000, 2000) < 1.04);
    assert_true(cost_of_sharing(&sharing, 1000, 100) < 1.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_print_as_the_shortest_text_that_reads_back),
        cmocka_unit_test(doubles_print_as_the_shortest_text_that_reads_back),
        cmocka_unit_test(json_strings_survive_any_bytes),
        cmocka_unit_test(a_map_agrees_with_an_array),
        cmocka_unit_test(patterns_match_as_in_a_shell),
        cmocka_unit_test(utf16_becomes_utf8),
        cmocka_unit_test(half_a_surrogate_pair_is_replaced_and_the_rest_kept),
        cmocka_unit_test(hashes_are_xxh3),
        cmocka_unit_test(a_job_is_shared_only_while_that_is_quicker),
        cmocka_unit_test(a_pool_visits_each_index_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
