// A JPEG that is joined from strips must show what one compressed whole does.
#include <string.h>
#include <turbojpeg.h>

#include "render_offscreen/encode/encode.h"
#include "sim/math/random.h"
#include "tests/unit/support/rig.h"

static Picture make_noise(int width, int height) {
    Random random = random_stream(1, "noise");
    size_t size = (size_t)width * (size_t)height * 4;
    uint8_t *pixels = NEW_ARRAY(uint8_t, size);
    for (size_t i = 0; i < size; i++) {
        pixels[i] = (uint8_t)random_below(&random, 256);
    }
    return (Picture){width, height, pixels};
}

static uint8_t *decode(const void *bytes, size_t size, Picture original) {
    tjhandle decoder = tjInitDecompress();
    uint8_t *pixels = NEW_ARRAY(uint8_t, (size_t)original.width * (size_t)original.height * 3);
    assert_int_equal(tjDecompress2(decoder, bytes, size, pixels, 0, 0, 0, TJPF_RGB, 0), 0);
    tjDestroy(decoder);
    return pixels;
}

static uint8_t *compress_whole_and_decode(Picture picture, int quality, int sampling) {
    tjhandle compressor = tjInitCompress();
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    assert_int_equal(tjCompress2(compressor, picture.pixels, picture.width, 0, picture.height, TJPF_RGBX,
                                 &bytes, &size, sampling, quality, 0),
                     0);
    uint8_t *pixels = decode(bytes, size, picture);
    tjFree(bytes);
    tjDestroy(compressor);
    return pixels;
}

static void check_picture(int width, int height, int quality, int sampling) {
    Picture picture = make_noise(width, height);
    TaskPool *pool = task_pool_create(3);
    Buffer alone = {0};
    Buffer shared = {0};
    encode_jpeg(picture, quality, NULL, &alone);
    encode_jpeg(picture, quality, pool, &shared);
    assert_int_equal(alone.size, shared.size);
    assert_true(memcmp(alone.data, shared.data, alone.size) == 0);

    uint8_t *joined = decode(alone.data, alone.size, picture);
    uint8_t *whole = compress_whole_and_decode(picture, quality, sampling);
    assert_true(memcmp(joined, whole, (size_t)width * (size_t)height * 3) == 0);
    free(joined);
    free(whole);
    buffer_free(&alone);
    buffer_free(&shared);
    task_pool_destroy(pool);
    free((void *)picture.pixels);
}

static void test_strips_change_no_pixel(void **state) {
    (void)state;
    static const int sizes[][2] = {{1, 1}, {17, 64}, {33, 65}, {160, 128}, {41, 777}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        check_picture(sizes[i][0], sizes[i][1], JPEG_DEFAULT_QUALITY, TJSAMP_420);
        check_picture(sizes[i][0], sizes[i][1], 100, TJSAMP_444);
    }
    check_picture(JPEG_MAX_SIDE, 65, 90, TJSAMP_444);
}

static void test_settings_in_the_environment_break_nothing(void **state) {
    (void)state;
    static const char *const names[] = {"TJ_OPTIMIZE", "TJ_PROGRESSIVE", "TJ_ARITHMETIC", "TJ_RESTART"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        setenv(names[i], "1", true);
        check_picture(50, 150, JPEG_DEFAULT_QUALITY, TJSAMP_420);
        unsetenv(names[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_strips_change_no_pixel),
        cmocka_unit_test(test_settings_in_the_environment_break_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
