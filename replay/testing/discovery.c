#include "replay/testing/discovery.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "replay/run_source.h"
#include "sim/formats/scene_json.h"

#define BASELINE_SUFFIX ".baseline"

typedef struct Discovery {
    const Limits *limits;
    TextList *tests;
    Map seen; // by device and inode
    Error *error;
} Discovery;

char *baseline_folder_of(const char *scene_path) {
    const char *dot = strrchr(path_file_name(scene_path), '.');
    size_t length = dot ? (size_t)(dot - scene_path) : strlen(scene_path);
    return text_format("%.*s" BASELINE_SUFFIX, (int)length, scene_path);
}

static bool has_baseline(const char *path) {
    char *folder = baseline_folder_of(path);
    bool exists = file_exists(folder);
    free(folder);
    return exists;
}

// A scene whose `test` key is misspelt must fail, or its test would stop running unnoticed.
static bool is_meant_as_test(json_t *root) {
    static const char *const scene_keys[] = {"orrery", "bodies", "robots", "place", "include"};
    static const char *const test_keys[] = {"ticks", "expect", "exact", "tolerance", "images"};
    bool is_scene = false, has_stray_test = false;
    for (size_t i = 0; i < COUNT_OF(scene_keys); i++) {
        is_scene |= json_has(root, scene_keys[i]);
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(root, key, value) {
        for (size_t i = 0; !schema_find_field(&scene_schema, key) && i < COUNT_OF(test_keys); i++) {
            has_stray_test |= json_has(value, test_keys[i]);
        }
    }
    return json_object_get(root, "test") || (is_scene && has_stray_test);
}

static bool has_test_key(const char *path, const Limits *limits) {
    Buffer bytes = {0}, text = {0};
    JsonDocument document = {0};
    bool is_test = !file_read(path, (size_t)limits->file_bytes, &bytes, NULL);
    text_decode_file(buffer_text(&bytes), bytes.size, &text);
    if (json_document_parse(&document, path, buffer_text(&text), text.size, NULL)) {
        is_test = is_meant_as_test(document.root);
        json_document_free(&document);
    } else {
        is_test |= strstr(buffer_text(&text), "\"test\"") != NULL;
    }
    buffer_free(&bytes);
    buffer_free(&text);
    return is_test;
}

CaptureKind capture_kind_of(const char *path, const Limits *limits) {
    RunSource source;
    Error ignored;
    CaptureKind kind = NOT_A_CAPTURE;
    if (run_source_open_recording(&source, path, 0, limits, &ignored) &&
        history_run(source.history, 1, &source.run, NULL) && source.run.captured) {
        source.scene = history_scene(source.history, 1, &ignored);
        kind = source.scene && !scene_test_json(source.scene) ? CAPTURE_WITHOUT_TEST : CAPTURE_WITH_TEST;
    }
    run_source_close(&source);
    return kind;
}

static bool is_test_file(const char *path, const Limits *limits) {
    if (path_has_extension(path, ".json") || path_has_extension(path, ".jsonc")) {
        return has_baseline(path) || has_test_key(path, limits);
    }
    // A capture with no test of its own is most likely what a test beside it names.
    return (path_has_extension(path, ".orrery") || history_is_ours(path)) &&
           capture_kind_of(path, limits) != CAPTURE_WITHOUT_TEST;
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static int is_searched(const struct dirent *entry) {
    return entry->d_name[0] != '.' && !text_ends_with(entry->d_name, BASELINE_SUFFIX);
}

static bool visit(Discovery *discovery, const char *path, bool is_named);

static bool visit_folder(Discovery *discovery, const char *folder) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_searched, compare_names);
    bool sound = count >= 0 || error_from_errno(discovery->error, "cannot list %s", folder);
    for (int i = 0; i < count; i++) {
        char *path = path_join(folder, entries[i]->d_name);
        sound = sound && visit(discovery, path, false);
        free(path);
        free(entries[i]);
    }
    free((void *)entries);
    return sound;
}

static bool visit(Discovery *discovery, const char *path, bool is_named) {
    struct stat facts;
    if (stat(path, &facts) != 0) {
        return !is_named || error_from_errno(discovery->error, "cannot open %s", path);
    }
    bool is_folder = S_ISDIR(facts.st_mode);
    if (!is_folder && !is_named && !(S_ISREG(facts.st_mode) && is_test_file(path, discovery->limits))) {
        return true;
    }
    uint64_t identity[] = {facts.st_dev, facts.st_ino};
    if (map_put(&discovery->seen, identity, sizeof identity, discovery)) {
        return true;
    }
    if (is_folder) {
        return visit_folder(discovery, path);
    }
    text_list_add(discovery->tests, "%s", path);
    return true;
}

bool tests_discover(const char *const *paths, size_t count, const Limits *limits, TextList *tests,
                    Error *error) {
    Discovery discovery = {.limits = limits, .tests = tests, .error = error};
    bool sound = true;
    for (size_t i = 0; sound && i < count; i++) {
        sound = visit(&discovery, paths[i], true);
    }
    map_free(&discovery.seen);
    return sound;
}
