#include "files/disk_source.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>

#include "base/path.h"
#include "files/cache.h"
#include "files/import_process.h"
#include "files/regular_file.h"
#include "files/sqlite_index.h"

typedef struct DiskSource {
    FileSource calls;
    char *folder;
    const Roots *roots;
} DiskSource;

// NULL unless the name starts with a root that exists: a colon may be part of a file's name too.
static const FileSource *roots_for(const FileSource *source, const char *name) {
    const Roots *roots = ((const DiskSource *)source)->roots;
    return roots && roots_find_prefix(roots, name) ? roots_source(roots) : NULL;
}

static char *disk_locate(const FileSource *source, const char *name) {
    const FileSource *rooted = roots_for(source, name);
    return rooted ? rooted->locate(rooted, name) : path_join(((const DiskSource *)source)->folder, name);
}

static int open_at_once(const char *path, Error *error) {
    if (!check_not_sqlite_index(path, path, error)) {
        return -1;
    }
    // Opening a pipe must not wait for a writer.
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0) {
        error_from_errno(error, "cannot read %s", path);
    }
    return descriptor;
}

static bool disk_scan(const FileSource *source, const char *name, PieceVisitor *visit, void *context) {
    const FileSource *rooted = roots_for(source, name);
    if (rooted) {
        return rooted->scan(rooted, name, visit, context);
    }
    char *path = disk_locate(source, name);
    int descriptor = open_at_once(path, NULL);
    free(path);
    return descriptor >= 0 && regular_file_scan(descriptor, source->most_file_bytes, visit, context);
}

static bool disk_read(const FileSource *source, const char *name, Buffer *contents, Error *error) {
    const FileSource *rooted = roots_for(source, name);
    if (rooted) {
        return rooted->read(rooted, name, contents, error);
    }
    char *path = disk_locate(source, name);
    int descriptor = open_at_once(path, error);
    bool ok =
        descriptor >= 0 && regular_file_consume(descriptor, source->most_file_bytes, path, contents, error);
    free(path);
    return ok;
}

static int compare_bytewise(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool disk_list(const FileSource *source, const char *folder, TextList *entries) {
    const FileSource *rooted = roots_for(source, folder);
    if (rooted) {
        return rooted->list(rooted, folder, entries);
    }
    char *path = disk_locate(source, *folder ? folder : ".");
    struct dirent **items = NULL;
    int count = scandir(path, &items, NULL, compare_bytewise);
    for (int i = 0; i < count; i++) {
        text_list_add(entries, "%s", items[i]->d_name);
        free(items[i]);
    }
    free(items);
    free(path);
    return count >= 0;
}

FileSource *disk_source_create(const char *folder, const Roots *roots, const Limits *limits) {
    DiskSource *source = NEW(DiskSource);
    source->calls = (FileSource){disk_read, disk_list, disk_locate,        disk_scan,
                                 cache_get, cache_put, import_process_run, limits->file_bytes};
    source->folder = text_copy(folder);
    source->roots = roots;
    return &source->calls;
}

void disk_source_destroy(FileSource *source) {
    if (source) {
        free(((DiskSource *)source)->folder);
        free(source);
    }
}
