// The PNG encoder, against the decoder of another library, and procedural textures.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "render_offscreen/encode/encode.h"
#include "sim/assets/image.h"
#include "sim/assets/library.h"
#include "sim/assets/procedural_texture.h"
#include "sim/math/random.h"

static void check_png(Picture picture, bool with_alpha) {
    Buffer file = {0};
    (with_alpha ? encode_png_with_alpha : encode_png)(picture, &file);
    const Asset *decoded = image_asset_decode(NULL, "test.png", file.data, file.size, NULL);
    assert_non_null(decoded);
    assert_int_equal(decoded->image->width, picture.width);
    assert_int_equal(decoded->image->height, picture.height);
    for (int i = 0; i < 4 * picture.width * picture.height; i++) {
        assert_int_equal(decoded->image->pixels[i], with_alpha || i % 4 < 3 ? picture.pixels[i] : 255);
    }
    asset_release(decoded);
    buffer_free(&file);
}

static void a_png_loses_nothing(void **state) {
    (void)state;
    Random random = random_stream(1, "png");
    for (int width = 1; width < 40; width += 3) {
        int height = 1 + (int)random_below(&random, 20);
        size_t size = 4 * (size_t)width * (size_t)height;
        uint8_t *pixels = NEW_ARRAY(uint8_t, size);
        for (size_t i = 0; i < size; i++) {
            pixels[i] = (uint8_t)random_below(&random, 256);
        }
        check_png((Picture){width, height, pixels}, width % 2);
        free(pixels);
    }
}

static AssetLibrary *library;

static const Image *texture(Arena *arena, const char *text, Error *error) {
    JsonReader reader = {.arena = arena, .error = error};
    json_t *object = json_loads(text, 0, NULL);
    const Asset *asset = procedural_texture_read(&reader, object, library);
    json_decref(object);
    return asset ? asset->image : NULL;
}

static int red_at(const Image *image, int column, int row) {
    return image->pixels[4 * (row % image->height * image->width + column % image->width)];
}

#define BLACK_AND_WHITE "\"colors\": [\"#000000\", [1, 1, 1]], \"size\": 128"

static void squares_and_lines_lie_where_they_should(void **state) {
    (void)state;
    Arena arena = {0};
    const Image *checker =
        texture(&arena, "{\"type\": \"checker\", \"cells\": 4, " BLACK_AND_WHITE "}", NULL);
    const Image *grid = texture(
        &arena, "{\"type\": \"grid\", \"cells\": 4, \"line_width\": 0.125, " BLACK_AND_WHITE "}", NULL);
    for (int row = 0; row < 128; row++) {
        for (int column = 0; column < 128; column++) {
            assert_int_equal(red_at(checker, column, row), (column / 32 + row / 32) % 2 ? 255 : 0);
            assert_int_equal(red_at(grid, column, row),
                             (column + 2) % 32 < 4 || (row + 2) % 32 < 4 ? 255 : 0);
        }
    }
    arena_free(&arena);
}

// The mean difference between one column, or row, and the next.
static double step_after(const Image *image, int line, bool is_row) {
    double sum = 0;
    for (int i = 0; i < image->width; i++) {
        sum += is_row ? abs(red_at(image, i, line) - red_at(image, i, line + 1))
                      : abs(red_at(image, line, i) - red_at(image, line + 1, i));
    }
    return sum / image->width;
}

static void natural_patterns_tile_and_follow_their_seed(void **state) {
    (void)state;
    const char *const types[] = {"noise", "wood", "marble"};
    Arena arena = {0};
    for (size_t type = 0; type < COUNT_OF(types); type++) {
        const Image *images[3];
        for (int i = 0; i < 3; i++) {
            Buffer text = {0};
            buffer_printf(&text, "{\"type\": \"%s\", \"seed\": %d, " BLACK_AND_WHITE "}", types[type], i / 2);
            images[i] = texture(&arena, text.data, NULL);
            buffer_free(&text);
        }
        assert_ptr_equal(images[0], images[1]);
        assert_memory_not_equal(images[0]->pixels, images[2]->pixels, (size_t)4 * 128 * 128);
        for (int is_row = 0; is_row < 2; is_row++) {
            double largest_inside = 0;
            for (int line = 0; line < 127; line++) {
                largest_inside = MAX(largest_inside, step_after(images[0], line, is_row));
            }
            assert_true(step_after(images[0], 127, is_row) < 1.2 * largest_inside);
        }
    }
    arena_free(&arena);
}

static void a_bad_recipe_is_named(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"{\"type\": \"wod\"}", "wood"},
        {"{\"type\": \"wood\", \"size\": 99999}", "2048"},
        {"{\"type\": \"wood\", \"colors\": [\"#ffffff\"]}", "two colours"},
        {"{\"type\": \"wood\", \"colors\": [\"#ffffff\", \"brown\"]}", "#rrggbb"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        assert_null(texture(&arena, cases[i][0], &error));
        assert_non_null(strstr(error.message, cases[i][1]));
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_png_loses_nothing),
        cmocka_unit_test(squares_and_lines_lie_where_they_should),
        cmocka_unit_test(natural_patterns_tile_and_follow_their_seed),
        cmocka_unit_test(a_bad_recipe_is_named),
    };
    library = asset_library_create(&default_limits);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    asset_library_destroy(library);
    return failures;
}
