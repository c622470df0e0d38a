// URL encoding and the HTML writer.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/html.h"
#include "http/url.h"

static void expect_and_free(Buffer *text, const char *expected) {
    assert_string_equal(buffer_text(text), expected);
    buffer_free(text);
}

static void test_every_byte_survives_encoding(void **state) {
    (void)state;
    char all[256] = {0};
    for (int i = 1; i < 256; i++) {
        all[i - 1] = (char)i;
    }
    Buffer url = {0};
    url_encode(&url, all);
    assert_true(url_decode(url.data, true));
    expect_and_free(&url, all);
}

static void test_broken_escapes_are_refused(void **state) {
    (void)state;
    char broken[][8] = {"%", "a%4", "%zz", "a%00b"};
    for (size_t i = 0; i < 4; i++) {
        assert_false(url_decode(broken[i], false));
    }
}

static void test_url_format(void **state) {
    (void)state;
    Buffer url = {0};
    url_format(&url, "a/%s/%p?n=%d%r", "x/y #", "c d/é", (int64_t)-5, "&k=%20");
    expect_and_free(&url, "a/x%2Fy%20%23/c%20d/%C3%A9?n=-5&k=%20");
}

static void test_html_escapes_strings_but_not_the_format(void **state) {
    (void)state;
    Buffer page = {0};
    html(&page, "<b title=\"%s\">%s %d %zu %.2f%%</b>", "\"'", "<i>&日\xff\x01", -3, (size_t)1 << 40, 0.5);
    expect_and_free(&page,
                    "<b title=\"&quot;&#39;\">&lt;i&gt;&amp;日\uFFFD\uFFFD -3 1099511627776 0.50%</b>");
}

// The examples of RFC 4648, section 10.
static void test_data_urls(void **state) {
    (void)state;
    const char *expected[] = {"data:a/b;base64,Zm9v", "data:a/b;base64,Zm9vYg==", "data:a/b;base64,Zm9vYmE="};
    for (size_t i = 0; i < 3; i++) {
        Buffer url = {0};
        html_data_url(&url, "a/b", "foobar", 3 + i);
        expect_and_free(&url, expected[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_byte_survives_encoding),
        cmocka_unit_test(test_broken_escapes_are_refused),
        cmocka_unit_test(test_url_format),
        cmocka_unit_test(test_html_escapes_strings_but_not_the_format),
        cmocka_unit_test(test_data_urls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
