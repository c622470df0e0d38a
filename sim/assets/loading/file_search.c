#include "sim/assets/loading/file_search.h"

#include <ctype.h>
#include <string.h>

#include "base/path.h"

enum {
    MOST_PATH_BYTES = 1024
};

static const char *const texture_folders[] = {"textures/", "images/", "../textures/",
                                              "../materials/textures/"};

static const char *match_entry(const TextList *entries, const char *wanted) {
    const char *match = NULL;
    for (size_t i = 0; i < entries->count; i++) {
        if (text_equal(entries->items[i], wanted) || (!match && strcasecmp(entries->items[i], wanted) == 0)) {
            match = entries->items[i];
        }
    }
    return match;
}

char *file_search_any_case(const FileSource *files, const char *folder, const char *path) {
    Buffer name = {0};
    buffer_append_text(&name, folder);
    char *steps = text_copy(path);
    char *rest = NULL;
    bool found = true;
    for (char *step = strtok_r(steps, "/", &rest); step && found; step = strtok_r(NULL, "/", &rest)) {
        TextList entries = {0};
        const char *match = step;
        if (!text_equal(step, ".") && !text_equal(step, "..")) {
            files->list(files, buffer_text(&name), &entries);
            match = match_entry(&entries, step);
        }
        found = match != NULL;
        if (found) {
            buffer_printf(&name, "%s%s", match, *rest ? "/" : "");
        }
        text_list_free(&entries);
    }
    free(steps);
    if (!found) {
        buffer_free(&name);
        return NULL;
    }
    return buffer_take(&name);
}

// With forward slashes, and without quotes or a URL's scheme.
static char *tidy_reference(const char *reference) {
    if (text_starts_with(reference, "file://")) {
        reference += strlen("file://");
    }
    Buffer path = {0};
    for (const char *at = reference; *at; at++) {
        if (*at != '"') {
            buffer_append_char(&path, *at == '\\' ? '/' : *at);
        }
    }
    return buffer_take(&path);
}

static char *unescape_url(const char *path) {
    Buffer plain = {0};
    for (const char *at = path; *at; at++) {
        if (at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            char digits[] = {at[1], at[2], 0};
            buffer_append_char(&plain, (char)strtol(digits, NULL, 16));
            at += 2;
        } else {
            buffer_append_char(&plain, *at);
        }
    }
    return buffer_take(&plain);
}

static char *guess_beside(const FileSource *files, const char *folder, const char *path) {
    char *name = NULL;
    for (const char *tail = path; tail && !name; tail = strchr(tail, '/')) {
        tail += strspn(tail, "/");
        name = *tail ? file_search_any_case(files, folder, tail) : NULL;
    }
    for (size_t i = 0; i < COUNT_OF(texture_folders) && !name; i++) {
        char *tail = text_format("%s%s", texture_folders[i], path_file_name(path));
        name = file_search_any_case(files, folder, tail);
        free(tail);
    }
    return name;
}

// Takes over `name`, which may be NULL, and gives it back if it could be read.
static char *read_or_free(AssetLoader *loader, char *name, Buffer *contents, Error *error) {
    if (name && !asset_loader_read_file(loader, name, contents, error)) {
        free(name);
        return NULL;
    }
    return name;
}

void file_search_warn(AssetLoader *loader, const char *naming_file, const char *reference,
                      const char *found) {
    text_list_add_once(loader->warnings, "%s: using %s for \"%s\"", naming_file, found, reference);
}

char *file_search(AssetLoader *loader, const char *naming_file, const char *reference, Buffer *contents,
                  Error *error) {
    if (strlen(reference) > MOST_PATH_BYTES) {
        error_set(error, ERROR_INVALID, "a path is longer than %d bytes", MOST_PATH_BYTES);
        return NULL;
    }
    char *path = tidy_reference(reference);
    char *unescaped = unescape_url(path);
    const char *spellings[] = {path, unescaped};
    size_t spelling_count = text_equal(path, unescaped) ? 1 : 2;
    char *name = NULL;
    for (size_t i = 0; i < spelling_count && !name; i++) {
        name = read_or_free(loader, file_name_resolve(naming_file, spellings[i]), contents, error);
    }
    char *folder = file_name_resolve(naming_file, "");
    for (size_t i = 0; i < spelling_count && !name && loader->files; i++) {
        name = read_or_free(loader, guess_beside(loader->files, folder, spellings[i]), contents, NULL);
        if (name) {
            file_search_warn(loader, naming_file, reference, name);
        }
    }
    free(folder);
    free(unescaped);
    free(path);
    return name;
}
