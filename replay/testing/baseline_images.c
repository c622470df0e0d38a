#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "render_offscreen/renderer.h"
#include "replay/testing/golden_image.h"
#include "replay/testing/image_causes.h"
#include "sim/assets/image.h"

#define RENDERER_FILE "renderer.txt"

static bool draw(const SceneTest *test, size_t index, Picture *picture, Buffer *pixels, Error *error) {
    const GoldenImage *image = &((const GoldenImage *)test->spec.images.items)[index];
    bool drawn = frame_service_render(test->options->frames, &test->image_contents[index], &image->parameters,
                                      &picture->width, &picture->height, pixels, error);
    picture->pixels = (const uint8_t *)pixels->data;
    return drawn;
}

static char *image_path(const SceneTest *test, const GoldenImage *image) {
    return text_format("%s/%s.png", test->folder, image->name);
}

// The GL implementation and Orrery's own drawing together decide the pixels. NULL if there is no renderer.
// The caller frees it.
static char *name_renderer(const SceneTest *test, Error *error) {
    const char *gl = frame_service_renderer_name(test->options->frames, error);
    return gl ? text_format("%s, drawing revision %d", gl, DRAWING_REVISION) : NULL;
}

// The name of the renderer that drew the baseline, or "". The caller frees it.
static char *read_renderer_name(const SceneTest *test) {
    char *path = path_join(test->folder, RENDERER_FILE);
    Buffer text = {0};
    file_read(path, 4096, &text, NULL);
    free(path);
    buffer_truncate(&text, strcspn(buffer_text(&text), "\r\n"));
    return buffer_take(&text);
}

static const Asset *read_png(const SceneTest *test, const char *path, Error *error) {
    const Limits *limits = test->options->limits;
    AssetLibrary *library = asset_library_create(limits);
    Buffer bytes = {0};
    const Asset *asset = file_read(path, (size_t)limits->file_bytes, &bytes, error)
                             ? image_asset_decode(library, path, bytes.data, bytes.size, error)
                             : NULL;
    buffer_free(&bytes);
    asset_library_destroy(library);
    return asset;
}

static bool pictures_agree(const SceneTest *test, Picture expected, Picture actual,
                           PictureDifference *difference, TextList *lines) {
    if (expected.width != actual.width || expected.height != actual.height) {
        text_list_add(lines, "it is %d x %d, and the baseline's is %d x %d", actual.width, actual.height,
                      expected.width, expected.height);
        return false;
    }
    char *former = read_renderer_name(test);
    char *renderer = name_renderer(test, NULL);
    bool is_same_renderer = !former[0] || !renderer || text_equal(former, renderer);
    *difference = pictures_compare(expected, actual);
    if (difference->changed > 0) {
        text_list_add(lines, "%zu pixels differ, %zu of them by more than %d levels, and the worst by %d",
                      difference->changed, difference->changed_much, FOREIGN_LEVELS_ALLOWED,
                      difference->most_levels);
    }
    if (difference->changed > 0 && !is_same_renderer) {
        text_list_add(lines, "the baseline is from another renderer (%s), so %d such pixels are allowed",
                      former, FOREIGN_PIXELS_ALLOWED);
    }
    free(renderer);
    free(former);
    return picture_difference_passes(difference, is_same_renderer);
}

static void judge(SceneTest *test, const GoldenImage *image, const char *name, const Image *golden,
                  Picture actual) {
    Picture expected = {golden->width, golden->height, golden->pixels};
    PictureDifference difference = {0};
    TextList lines = {0};
    CheckStatus status =
        pictures_agree(test, expected, actual, &difference, &lines) ? CHECK_PASSED : CHECK_FAILED;
    Causes causes = {0};
    if (status != CHECK_PASSED) {
        TextList sizes = lines;
        lines = (TextList){0};
        image_find_causes(test, image, &causes, &lines);
        for (size_t i = 0; i < sizes.count; i++) {
            ARRAY_PUSH(&lines, sizes.items[i]);
        }
        ARRAY_FREE(&sizes);
    }
    if (status != CHECK_PASSED && test->foreign_from >= 0 && test->foreign_from <= image->tick) {
        status = CHECK_CANNOT_JUDGE;
        text_list_add(&lines,
                      "another engine made the baseline, and this tick is not the same in the two runs");
    }
    json_t *check = result_add_check(test->result, name, status, &lines);
    if (status != CHECK_PASSED) {
        check_add_causes(check, &causes);
    }
    causes_free(&causes);
    if (status != CHECK_PASSED && test->options->wants_pictures) {
        check_add_picture(check, "Expected", expected);
        check_add_picture(check, "Actual", actual);
        if (difference.pixels.size > 0) {
            check_add_picture(
                check, "Difference",
                (Picture){actual.width, actual.height, (const uint8_t *)difference.pixels.data});
        }
    }
    buffer_free(&difference.pixels);
}

static void check_image(SceneTest *test, size_t index) {
    const GoldenImage *image = &((const GoldenImage *)test->spec.images.items)[index];
    char *name = text_format("image %s", image->name), *path = image_path(test, image);
    TextList lines = {0};
    Error error;
    Picture actual = {0};
    Buffer pixels = {0};
    const Asset *golden = NULL;
    if (!test->image_contents[index].snapshot) {
        text_list_add(&lines, "the run ended before tick %" PRId64, image->tick);
        result_add_check(test->result, name, CHECK_FAILED, &lines);
    } else if (!file_exists(path)) {
        text_list_add(&lines, "%s is missing: make it with `orrery test --update %s`", path, test->path);
        result_add_check(test->result, name, CHECK_FAILED, &lines);
    } else if ((golden = read_png(test, path, &error)) && draw(test, index, &actual, &pixels, &error)) {
        judge(test, image, name, golden->image, actual);
    } else if (error.kind == ERROR_UNAVAILABLE) {
        text_list_add(&lines, "%s", error.message);
        result_add_check(test->result, name, CHECK_CANNOT_JUDGE, &lines);
    } else {
        result_add_error(test->result, name, &error);
    }
    asset_release(golden);
    buffer_free(&pixels);
    free(name);
    free(path);
}

void baseline_check_images(SceneTest *test) {
    for (size_t i = 0; i < test->spec.images.count; i++) {
        check_image(test, i);
    }
}

// Adds a line to `changes`, and gives the PNG, unless the baseline has these very pixels.
static void encode_if_changed(const SceneTest *test, const GoldenImage *image, Picture picture, Buffer *png,
                              TextList *changes) {
    char *path = image_path(test, image);
    Error ignored;
    const Asset *former = read_png(test, path, &ignored);
    const Image *golden = former ? former->image : NULL;
    size_t count = changes->count;
    if (!golden) {
        text_list_add(changes, "image %s is new", image->name);
    } else if (golden->width != picture.width || golden->height != picture.height) {
        text_list_add(changes, "image %s was %d x %d, and is %d x %d", image->name, golden->width,
                      golden->height, picture.width, picture.height);
    } else {
        PictureDifference difference =
            pictures_compare((Picture){golden->width, golden->height, golden->pixels}, picture);
        if (difference.changed > 0) {
            text_list_add(changes, "image %s: %zu of %d pixels differ, the worst by %d levels", image->name,
                          difference.changed, picture.width * picture.height, difference.most_levels);
        }
        buffer_free(&difference.pixels);
    }
    if (changes->count > count) {
        encode_png(picture, png);
    }
    asset_release(former);
    free(path);
}

static bool write_files(SceneTest *test, const Buffer *pngs, Error *error) {
    const GoldenImage *images = test->spec.images.items;
    char *renderer = name_renderer(test, error);
    bool written = renderer && file_make_folders(test->folder, error);
    for (size_t i = 0; written && i < test->spec.images.count; i++) {
        char *path = image_path(test, &images[i]);
        written = pngs[i].size == 0 || file_write_atomic(path, pngs[i].data, pngs[i].size, error);
        free(path);
    }
    if (written) {
        char *path = path_join(test->folder, RENDERER_FILE), *line = text_format("%s\n", renderer);
        written = file_write_atomic(path, line, strlen(line), error);
        free(line);
        free(path);
    }
    free(renderer);
    return written;
}

// Draws them all before it writes any.
bool baseline_update_images(SceneTest *test, Error *error) {
    const GoldenImage *images = test->spec.images.items;
    size_t count = test->spec.images.count;
    Buffer *pngs = NEW_ARRAY(Buffer, count);
    TextList changes = {0};
    bool sound = true;
    for (size_t i = 0; sound && i < count; i++) {
        Picture picture = {0};
        Buffer pixels = {0};
        sound = draw(test, i, &picture, &pixels, error);
        if (sound) {
            encode_if_changed(test, &images[i], picture, &pngs[i], &changes);
        }
        buffer_free(&pixels);
    }
    sound = sound && (changes.count == 0 || write_files(test, pngs, error));
    if (sound && changes.count > 0) {
        result_add_changes(test->result, &changes);
    }
    for (size_t i = 0; i < count; i++) {
        buffer_free(&pngs[i]);
    }
    free(pngs);
    text_list_free(&changes);
    return sound;
}
