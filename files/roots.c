#include "files/roots.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "files/cache.h"
#include "files/confine.h"
#include "files/import_process.h"
#include "files/regular_file.h"
#include "files/sqlite_index.h"

struct Roots {
    FileSource source; // first, so that its callbacks find the rest
    ARRAY(Root) list;
    Arena arena;
};

size_t roots_count(const Roots *roots) {
    return roots->list.count;
}

const Root *roots_at(const Roots *roots, size_t index) {
    return &roots->list.items[index];
}

const Root *roots_find(const Roots *roots, const char *name) {
    for (size_t i = 0; i < roots->list.count; i++) {
        if (text_equal(roots->list.items[i].name, name)) {
            return &roots->list.items[i];
        }
    }
    return NULL;
}

static const Root *require_root(const Roots *roots, const char *name, Error *error) {
    const Root *root = roots_find(roots, name);
    if (!root) {
        Buffer known = {0};
        for (size_t i = 0; i < roots->list.count; i++) {
            buffer_printf(&known, "%s%s", i ? ", " : "", roots->list.items[i].name);
        }
        error_set(error, ERROR_NOT_FOUND, "there is no root named \"%s\" (roots: %s)", name,
                  known.size ? known.data : "none");
        buffer_free(&known);
    }
    return root;
}

// Splits "root:path".
static const Root *split_name(const Roots *roots, const char *name, const char **path, Error *error) {
    size_t length = file_name_root_length(name);
    if (name[0] == '/') {
        error_set(error, ERROR_FORBIDDEN, "%s is outside the roots; name a file as root:path", name);
        return NULL;
    }
    char *root_name = length ? text_format("%.*s", (int)length - 1, name) : text_copy(SCENE_ROOT);
    const Root *root = require_root(roots, root_name, error);
    free(root_name);
    *path = name + length;
    return root;
}

const Root *roots_find_prefix(const Roots *roots, const char *name) {
    const char *path;
    return file_name_root_length(name) ? split_name(roots, name, &path, NULL) : NULL;
}

bool roots_add(Roots *roots, const char *name, const char *folder, Error *error) {
    char *prefix = text_format("%s:", name);
    bool is_well_named = file_name_root_length(prefix) == strlen(prefix);
    free(prefix);
    if (!is_well_named) {
        return error_set(error, ERROR_INVALID,
                         "a root's name needs two or more letters, digits, _ or -, unlike \"%s\"", name);
    }
    if (roots_find(roots, name)) {
        return error_set(error, ERROR_INVALID, "there is a root named \"%s\" already", name);
    }
    char *real = realpath(folder, NULL);
    if (!real) {
        return error_from_errno(error, "the root \"%s\" cannot be %s", name, folder);
    }
    Root root = {arena_copy_text(&roots->arena, name), arena_copy_text(&roots->arena, real)};
    free(real);
    if (!file_is_folder(root.folder)) {
        return error_set(error, ERROR_INVALID, "the root \"%s\" cannot be %s: it is not a folder", name,
                         folder);
    }
    ARRAY_PUSH(&roots->list, root);
    return true;
}

bool roots_add_flag(Roots *roots, const char *flag, Error *error) {
    const char *equals = strchr(flag, '=');
    if (!equals) {
        return error_set(error, ERROR_INVALID, "a root is given as NAME=DIR, unlike \"%s\"", flag);
    }
    char *name = text_format("%.*s", (int)(equals - flag), flag);
    bool ok = roots_add(roots, name, equals + 1, error);
    free(name);
    return ok;
}

// False for what is neither a regular file nor a folder.
static bool facts_from(const struct stat *status, FileFacts *facts) {
    facts->is_folder = S_ISDIR(status->st_mode);
    facts->size = facts->is_folder ? 0 : status->st_size;
    facts->modified_nanoseconds = status->st_mtim.tv_sec * (int64_t)1000000000 + status->st_mtim.tv_nsec;
    return facts->is_folder || S_ISREG(status->st_mode);
}

static bool may_open(const Root *root, const char *resolved, const char *path, Error *error) {
    char *real = path_join(root->folder, resolved);
    bool may = check_not_sqlite_index(real, path, error);
    free(real);
    return may;
}

static int open_in(const Root *root, const char *path, FileFacts *facts, Error *error) {
    char *resolved = confine_resolve(root, path, error);
    if (!resolved || !may_open(root, resolved, path, error)) {
        free(resolved);
        return -1;
    }
    const char *name = *path_file_name(resolved) ? path_file_name(resolved) : ".";
    int folder = confine_open_parent(root, resolved, false);
    int descriptor =
        folder < 0 ? -1 : openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    if (descriptor < 0) {
        error_from_errno(error, "cannot read %s:%s", root->name, path);
        if (!file_is_folder(root->folder)) {
            error_set(error, ERROR_NOT_FOUND, "the folder of the root \"%s\" is gone", root->name);
        }
    } else if (fstat(descriptor, &status) != 0 || !facts_from(&status, facts)) {
        error_set(error, ERROR_FORBIDDEN, "%s:%s is not a regular file", root->name, path);
        close(descriptor);
        descriptor = -1;
    } else {
        fcntl(descriptor, F_SETFL, 0);
    }
    if (folder >= 0) {
        close(folder);
    }
    free(resolved);
    return descriptor;
}

int roots_open(const Roots *roots, const char *root, const char *path, FileFacts *facts, Error *error) {
    const Root *found = require_root(roots, root, error);
    return found ? open_in(found, path, facts, error) : -1;
}

static int open_named(const Roots *roots, const char *name, Error *error) {
    const char *path;
    FileFacts facts;
    const Root *root = split_name(roots, name, &path, error);
    return root ? open_in(root, path, &facts, error) : -1;
}

char *roots_resolve(const Roots *roots, const char *name, Error *error) {
    const char *path;
    const Root *root = split_name(roots, name, &path, error);
    char *resolved = root ? confine_resolve(root, path, error) : NULL;
    char *real = resolved ? path_join(root->folder, resolved) : NULL;
    free(resolved);
    return real;
}

char *roots_real_path(const Roots *roots, const char *name, Error *error) {
    // Opening it refuses a link to nothing, through which the caller could create a file outside.
    int descriptor = open_named(roots, name, error);
    if (descriptor < 0) {
        return NULL;
    }
    close(descriptor);
    return roots_resolve(roots, name, error);
}

static bool describe_entry(const Root *root, const char *path, DIR *folder, const char *name,
                           FileFacts *facts) {
    struct stat status;
    if (name[0] == '.' || fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        return false;
    }
    if (!S_ISLNK(status.st_mode)) {
        return facts_from(&status, facts);
    }
    // It is not opened: closing any descriptor of a live recording's -shm file would drop SQLite's locks.
    char *link = path_join(path, name);
    char *resolved = confine_resolve(root, link, NULL);
    char *target = resolved ? path_join(root->folder, resolved) : NULL;
    bool is_listed = target && lstat(target, &status) == 0 && facts_from(&status, facts);
    free(target);
    free(resolved);
    free(link);
    return is_listed;
}

static int compare_entries(const void *a, const void *b) {
    return strcmp(((const FolderEntry *)a)->name, ((const FolderEntry *)b)->name);
}

bool roots_list(const Roots *roots, const char *root, const char *path, FolderListing *listing,
                Error *error) {
    FileFacts facts;
    int descriptor = roots_open(roots, root, path, &facts, error);
    if (descriptor < 0) {
        return false;
    }
    DIR *folder = fdopendir(descriptor);
    if (!folder) {
        error_from_errno(error, "cannot list %s:%s", root, path);
        close(descriptor);
        return false;
    }
    for (const struct dirent *item; (item = readdir(folder));) {
        if (describe_entry(roots_find(roots, root), path, folder, item->d_name, &facts)) {
            ARRAY_PUSH(listing, (FolderEntry){text_copy(item->d_name), facts});
        }
    }
    closedir(folder);
    if (listing->count > 0) {
        qsort(listing->items, listing->count, sizeof(FolderEntry), compare_entries);
    }
    return true;
}

void folder_listing_free(FolderListing *listing) {
    for (size_t i = 0; i < listing->count; i++) {
        free(listing->items[i].name);
    }
    ARRAY_FREE(listing);
}

static bool source_read(const FileSource *source, const char *name, Buffer *contents, Error *error) {
    int descriptor = open_named((const Roots *)source, name, error);
    return descriptor >= 0 &&
           regular_file_consume(descriptor, source->most_file_bytes, name, contents, error);
}

static bool source_scan(const FileSource *source, const char *name, PieceVisitor *visit, void *context) {
    int descriptor = open_named((const Roots *)source, name, NULL);
    return descriptor >= 0 && regular_file_scan(descriptor, source->most_file_bytes, visit, context);
}

static bool source_list(const FileSource *source, const char *folder, TextList *entries) {
    const char *path;
    FolderListing listing = {0};
    const Root *root = split_name((const Roots *)source, folder, &path, NULL);
    bool ok = root && roots_list((const Roots *)source, root->name, path, &listing, NULL);
    for (size_t i = 0; i < listing.count; i++) {
        text_list_add(entries, "%s", listing.items[i].name);
    }
    folder_listing_free(&listing);
    return ok;
}

// Its links are left in, since whoever watches it must see them change.
static char *source_locate(const FileSource *source, const char *name) {
    const Roots *roots = (const Roots *)source;
    char *real = roots_resolve(roots, name, NULL);
    const char *path;
    const Root *root = real ? split_name(roots, name, &path, NULL) : NULL;
    free(real);
    return root ? text_format("%s/%s", root->folder, path) : NULL;
}

const FileSource *roots_source(const Roots *roots) {
    return &roots->source;
}

Roots *roots_create(const Limits *limits) {
    Roots *roots = NEW(Roots);
    roots->source = (FileSource){source_read, source_list, source_locate,      source_scan,
                                 cache_get,   cache_put,   import_process_run, limits->file_bytes};
    return roots;
}

void roots_destroy(Roots *roots) {
    if (roots) {
        ARRAY_FREE(&roots->list);
        arena_free(&roots->arena);
        free(roots);
    }
}
