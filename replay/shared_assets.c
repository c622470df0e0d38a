#include "replay/shared_assets.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "replay/compression.h"

// Twice the default limit on a file, since an imported mesh can be larger than the file that it came from.
static const size_t MOST_ASSET_BYTES = (size_t)4 << 30;

static bool folder_has(const char *folder, const char *name) {
    char *path = path_join(folder, name);
    bool exists = file_exists(path);
    free(path);
    return exists;
}

// The folders above the recording's own, nearest first.
static TextList folders_above(const char *recording) {
    TextList folders = {0};
    char *own = path_folder(recording), *folder = realpath(own, NULL);
    while (folder && !text_equal(folder, "/") && !folder_has(folder, ".git")) {
        ARRAY_PUSH(&folders, path_folder(folder));
        free(folder);
        folder = text_copy(folders.items[folders.count - 1]);
    }
    free(folder);
    free(own);
    return folders;
}

// The real path of what a request could name at this absolute path, or NULL.
static char *reach_through(const Roots *roots, const char *path) {
    char *real = NULL;
    for (size_t i = 0; !real && i < roots_count(roots); i++) {
        const Root *root = roots_at(roots, i);
        size_t length = text_equal(root->folder, "/") ? 0 : strlen(root->folder);
        if (text_starts_with(path, root->folder) && path[length] == '/') {
            char *name = text_format("%s:%s", root->name, path + length + 1);
            real = roots_real_path(roots, name, NULL);
            free(name);
        }
    }
    return real;
}

// The nearest one's path, or NULL. The caller frees it.
static char *find_above(const TextList *folders, const Roots *roots, const char *name) {
    char *found = NULL;
    for (size_t i = 0; !found && i < folders->count; i++) {
        char *path = path_join(folders->items[i], name);
        if (roots) {
            found = reach_through(roots, path);
        } else if (file_exists(path)) {
            found = text_copy(path);
        }
        free(path);
    }
    return found;
}

// The id comes from a file, so it must be one before it joins a path.
static bool find_asset(const char *recording, const TextList *folders, const Roots *roots, const char *id,
                       char **path, Error *error) {
    if (!digest_parse(id, &(Digest){0})) {
        return error_set(error, ERROR_INVALID, "%s is damaged: an asset has no id", recording);
    }
    char *name = path_join(SHARED_ASSETS_FOLDER, id);
    *path = find_above(folders, roots, name);
    free(name);
    return true;
}

static bool read_whole(const char *path, Buffer *data, Error *error) {
    Buffer unpacked = {0};
    bool is_whole = file_read(path, MOST_ASSET_BYTES, data, error) &&
                    (blob_unpack(data, &unpacked) || error_set(error, ERROR_INVALID, "%s is damaged", path));
    buffer_free(&unpacked);
    return is_whole;
}

static bool report_missing(const char *recording, const Roots *roots, const char *id, Error *error) {
    const char *reason = roots ? "within the roots has: give the server a --root that holds both"
                               : "has: commit that with the baseline, or write both anew with --update";
    return error_set(error, ERROR_INVALID,
                     "%s needs " SHARED_ASSETS_FOLDER "/%s, which no folder above it %s", recording, id,
                     reason);
}

bool shared_asset_read(const char *recording, const Roots *roots, const char *id, Buffer *data,
                       Error *error) {
    TextList folders = folders_above(recording);
    char *path = NULL;
    bool is_read = find_asset(recording, &folders, roots, id, &path, error) &&
                   (path ? read_whole(path, data, error) : report_missing(recording, roots, id, error));
    free(path);
    text_list_free(&folders);
    return is_read;
}

static char *choose_folder(const TextList *folders, const char *suite) {
    char *found = find_above(folders, NULL, SHARED_ASSETS_FOLDER),
         *top = suite ? realpath(suite, NULL) : NULL;
    for (size_t i = folders->count; !found && i-- > 0;) {
        if (i == 0 || text_equal(folders->items[i], top)) {
            found = path_join(folders->items[i], SHARED_ASSETS_FOLDER);
        }
    }
    free(top);
    return found;
}

static bool write_new(const TextList *folders, const char *suite, const char *id, const Buffer *data,
                      Error *error) {
    char *folder = choose_folder(folders, suite);
    if (!folder) {
        return error_set(error, ERROR_INVALID, "a baseline's folder cannot be the top of a repository");
    }
    char *path = path_join(folder, id);
    bool is_written =
        file_make_folders(folder, error) && file_write_atomic(path, data->data, data->size, error);
    free(path);
    free(folder);
    return is_written;
}

bool shared_asset_write(const char *recording, const char *suite, const char *id, const Buffer *data,
                        Error *error) {
    TextList folders = folders_above(recording);
    char *path = NULL;
    Buffer former = {0};
    bool is_there =
        find_asset(recording, &folders, NULL, id, &path, error) &&
        (path ? read_whole(path, &former, NULL) || file_write_atomic(path, data->data, data->size, error)
              : write_new(&folders, suite, id, data, error));
    buffer_free(&former);
    free(path);
    text_list_free(&folders);
    return is_there;
}
