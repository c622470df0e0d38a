#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "files/roots.h"
#include "server/app/uploads.h"

// The working folder is a temporary one, whose "site" is the root "scene".
typedef struct Fixture {
    Roots *outer, *roots;
    Uploads *outer_uploads, *uploads;
    Error error;
} Fixture;

static bool store(Uploads *uploads, const char *path, const void *bytes, size_t size, bool *replaced,
                  Error *error) {
    bool unwanted;
    Upload *upload = upload_begin(uploads, path, 0, (UploadCondition){0}, error);
    bool is_stored = upload && upload_append(upload, bytes, size, error) &&
                     upload_finish(upload, replaced ? replaced : &unwanted, error);
    upload_destroy(upload);
    return is_stored;
}

static int set_up(void **state) {
    Fixture *fixture = *state = NEW(Fixture);
    fixture->outer = roots_create(&default_limits);
    fixture->outer_uploads = uploads_create(fixture->outer, 1 << 20, NULL);
    assert_true(fixture->outer_uploads);
    const char *files[] = {"secret", "site-private/secret", "site/a.txt", "site/sub/b.txt"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_true(store(fixture->outer_uploads, files[i], files[i], strlen(files[i]), NULL, NULL));
    }
    assert_int_equal(chdir(roots_at(fixture->outer, 0)->folder), 0);
    assert_true(file_write_atomic("site/.env", "x", 1, NULL));
    assert_int_equal(symlink("sub/b.txt", "site/inner") | symlink("../secret", "site/outer") |
                         symlink("..", "site/up") | symlink("../site-private", "site/twin") |
                         symlink(".env", "site/env") | symlink("../created", "site/dangling") |
                         mkfifo("site/pipe", 0600),
                     0);
    fixture->roots = roots_create(&default_limits);
    assert_true(roots_add_flag(fixture->roots, "scene=site", NULL));
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    char *folder = text_copy(roots_at(fixture->outer, 0)->folder);
    uploads_destroy(fixture->uploads);
    uploads_destroy(fixture->outer_uploads);
    roots_destroy(fixture->roots);
    roots_destroy(fixture->outer);
    bool is_left = file_exists(folder);
    free(folder);
    free(fixture);
    return is_left;
}

static void test_only_what_is_inside_can_be_read(void **state) {
    const FileSource *source = roots_source(((Fixture *)*state)->roots);
    const struct {
        const char *name;
        ErrorKind refusal;
    } cases[] = {
        {"scene:a.txt", ERROR_NONE},
        {"a.txt", ERROR_NONE},
        {"scene:sub/../sub//./b.txt", ERROR_NONE},
        {"scene:inner", ERROR_NONE},
        {"scene:../secret", ERROR_FORBIDDEN},
        {"scene:sub/../../site/a.txt", ERROR_FORBIDDEN},
        {"scene:outer", ERROR_FORBIDDEN},
        {"scene:up/secret", ERROR_FORBIDDEN},
        {"scene:up/absent", ERROR_FORBIDDEN},
        {"scene:twin/secret", ERROR_FORBIDDEN},
        {"scene:/a.txt", ERROR_FORBIDDEN},
        {"/a.txt", ERROR_FORBIDDEN},
        {"scene:pipe", ERROR_FORBIDDEN},
        {"scene:absent/../outer", ERROR_NOT_FOUND},
        {"scene:.env", ERROR_NOT_FOUND},
        {"scene:env", ERROR_NOT_FOUND},
        {"scene:absent", ERROR_NOT_FOUND},
        {"other:a.txt", ERROR_NOT_FOUND},
        {"scene:sub", ERROR_INVALID},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer contents = {0};
        Error error = {0};
        bool ok = source->read(source, cases[i].name, &contents, &error);
        if (error.kind != cases[i].refusal || ok != text_starts_with(buffer_text(&contents), "site/")) {
            fail_msg("%s: \"%s\" %s", cases[i].name, buffer_text(&contents), error.message);
        }
        buffer_free(&contents);
    }
}

static void test_a_listing_has_only_what_can_be_opened(void **state) {
    FolderListing listing = {0};
    assert_true(roots_list(((Fixture *)*state)->roots, "scene", "", &listing, NULL));
    assert_int_equal(listing.count, 3);
    assert_string_equal(listing.items[0].name, "a.txt");
    assert_string_equal(listing.items[1].name, "inner");
    assert_int_equal(listing.items[1].facts.size, strlen("site/sub/b.txt"));
    assert_true(listing.items[2].facts.is_folder);
    folder_listing_free(&listing);
}

static void test_uploads_stay_inside_their_root(void **state) {
    Fixture *fixture = *state;
    assert_true(roots_add(fixture->roots, UPLOADS_ROOT, "site", NULL));
    fixture->uploads = uploads_create(fixture->roots, 1 << 20, NULL);
    assert_true(fixture->uploads);
    const char *refused[] = {"../created", "up/created", "outer", "/created", ".hidden", "new/../../created",
                             "",           "new/",       "sub",   "a.txt/b",  "a\nb",    "dangling/x"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        if (store(fixture->uploads, refused[i], "x", 1, NULL, &fixture->error)) {
            fail_msg("stored %s", refused[i]);
        }
    }
    assert_true(store(fixture->uploads, "dangling", "x", 1, NULL, NULL));
    assert_false(file_exists("created"));
}

static void test_uploads_stop_at_the_quota(void **state) {
    Fixture *fixture = *state;
    static const char bytes[10000];
    bool replaced;
    fixture->uploads = uploads_create(fixture->roots, 2 * sizeof bytes, NULL);
    assert_true(fixture->uploads);
    assert_true(store(fixture->uploads, "one", bytes, sizeof bytes, &replaced, NULL));
    assert_false(replaced);
    assert_true(store(fixture->uploads, "two", bytes, sizeof bytes, NULL, NULL));
    assert_false(store(fixture->uploads, "three", bytes, 0, NULL, &fixture->error));
    assert_int_equal(fixture->error.kind, ERROR_LIMIT);
    assert_true(store(fixture->uploads, "one", bytes, 1, &replaced, NULL));
    assert_true(replaced);
    assert_true(store(fixture->uploads, "three", bytes, 0, NULL, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_only_what_is_inside_can_be_read, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_listing_has_only_what_can_be_opened, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_uploads_stay_inside_their_root, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_uploads_stop_at_the_quota, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
