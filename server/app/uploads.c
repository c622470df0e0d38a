#include "server/app/uploads.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/scratch_folder.h"
#include "base/text.h"
#include "files/confine.h"

enum {
    // Each file and folder counts as this much at least, so that empty ones cannot fill the disk.
    LEAST_CHARGE = 4096,
    MOST_FOLDER_DEPTH = 32
};

struct Uploads {
    Root root;
    ScratchFolder scratch; // unless the user named the folder
    int64_t quota_bytes;
    pthread_mutex_t lock;
    int64_t used_bytes;
    _Atomic int64_t arriving_bytes; // of unfinished uploads, which may end on a thread that must not wait
};

struct Upload {
    Uploads *uploads;
    char *resolved;
    char *partial; // the hidden file that takes its bytes
    int descriptor;
    int64_t size, replaced_size; // the second is -1 if its name is free
    UploadCondition condition;
    bool is_stored;
};

#define PARTIAL_PREFIX ".upload-"

// What the contents of a folder count for.
static int64_t measure_contents(const char *folder) {
    FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    if (!tree) {
        return 0;
    }
    int64_t total = 0;
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        // A folder comes twice: as FTS_D before its contents, and again after them.
        bool counts = entry->fts_info != FTS_D && entry->fts_level > 0 &&
                      !text_starts_with(entry->fts_name, PARTIAL_PREFIX) &&
                      !text_equal(entry->fts_name, SCRATCH_LOCK_NAME);
        if (counts) {
            total += MAX(entry->fts_info == FTS_F ? entry->fts_statp->st_size : 0, LEAST_CHARGE);
        }
    }
    fts_close(tree);
    return total;
}

Uploads *uploads_create(Roots *roots, int64_t quota_bytes, Error *error) {
    ScratchFolder scratch = {0};
    if (!roots_find(roots, UPLOADS_ROOT) && !(scratch_folder_create(&scratch, "orrery-uploads", error) &&
                                              roots_add(roots, UPLOADS_ROOT, scratch.path, error))) {
        scratch_folder_remove(&scratch);
        return NULL;
    }
    const Root *root = roots_find(roots, UPLOADS_ROOT);
    Uploads *uploads = NEW(Uploads);
    *uploads = (Uploads){*root, scratch, quota_bytes, .used_bytes = measure_contents(root->folder)};
    pthread_mutex_init(&uploads->lock, NULL);
    return uploads;
}

void uploads_destroy(Uploads *uploads) {
    if (!uploads) {
        return;
    }
    scratch_folder_remove(&uploads->scratch);
    pthread_mutex_destroy(&uploads->lock);
    free(uploads);
}

static bool check_name(const char *path, Error *error) {
    int depth = 0;
    for (const char *at = path; *at; at++) {
        depth += *at == '/';
        if ((unsigned char)*at < ' ') {
            return error_set(error, ERROR_INVALID, "an upload's name cannot hold control characters");
        }
    }
    if (!*path_file_name(path) || depth > MOST_FOLDER_DEPTH) {
        return error_set(error, ERROR_INVALID, "an upload needs a file name, at most %d folders deep",
                         MOST_FOLDER_DEPTH);
    }
    return true;
}

// The caller frees it.
static char *resolve_new_name(const Uploads *uploads, const char *path, Error *error) {
    if (!uploads) {
        error_set(error, ERROR_FORBIDDEN, "this server takes no uploads");
        return NULL;
    }
    char *resolved = confine_resolve(&uploads->root, path, error);
    if (!resolved && error && error->kind == ERROR_NOT_FOUND) {
        error_set(error, ERROR_INVALID, "no part of an upload's name can start with a dot");
    }
    if (resolved && !(check_name(path, error) && check_name(resolved, error))) {
        free(resolved);
        return NULL;
    }
    return resolved;
}

// What the entry of that name counts for now, or -1 if there is none.
static int64_t measure_entry(const Uploads *uploads, const char *resolved) {
    char *path = path_join(uploads->root.folder, resolved);
    struct stat status;
    int64_t charge = lstat(path, &status) == 0 ? MAX(status.st_size, LEAST_CHARGE) : -1;
    free(path);
    return charge;
}

static bool check_condition(const Uploads *uploads, const char *resolved, UploadCondition condition,
                            Error *error) {
    char *path = path_join(uploads->root.folder, resolved);
    struct stat status;
    bool is_there = stat(path, &status) == 0;
    free(path);
    return !condition.holds || condition.holds(is_there ? &status : NULL, condition.context) ||
           error_set(error, ERROR_PRECONDITION, UPLOADS_ROOT ":%s %s", resolved,
                     is_there ? "is there already, and does not meet the request's condition"
                              : "is not there");
}

// What an entry of `size` bytes would add, with the folders that it needs.
static int64_t measure_growth(const Uploads *uploads, const char *resolved, int64_t size) {
    int64_t growth = MAX(size, LEAST_CHARGE) - MAX(measure_entry(uploads, resolved), 0);
    char *folder = text_copy(resolved);
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = 0;
        growth += measure_entry(uploads, folder) < 0 ? LEAST_CHARGE : 0;
    }
    free(folder);
    return growth;
}

// With the lock held.
static bool check_room(Uploads *uploads, int64_t growth, Error *error) {
    if (growth > uploads->quota_bytes - uploads->used_bytes) {
        // Someone may have cleared the folder meanwhile.
        uploads->used_bytes = measure_contents(uploads->root.folder);
    }
    return growth <= MAX(uploads->quota_bytes - uploads->used_bytes, 0) ||
           error_set(error, ERROR_LIMIT,
                     "it does not fit the quota for uploads: %" PRId64 " of %" PRId64
                     " bytes are used (--max-upload-bytes)",
                     uploads->used_bytes, uploads->quota_bytes);
}

// With the lock held. Moves the file at `partial` to its name, or with none makes a folder there.
static bool add_entry(Uploads *uploads, const char *resolved, const char *partial, int64_t size,
                      Error *error) {
    int64_t growth = measure_growth(uploads, resolved, size);
    if (!check_room(uploads, growth, error)) {
        return false;
    }
    const char *name = path_file_name(resolved);
    int folder = confine_open_parent(&uploads->root, resolved, true);
    bool ok = folder >= 0 &&
              (partial ? renameat(AT_FDCWD, partial, folder, name) : mkdirat(folder, name, 0777)) == 0;
    if (!ok && (errno == EISDIR || errno == ENOTDIR || errno == EEXIST)) {
        error_set(error, ERROR_CONFLICT, "cannot store %s: a file and a folder would share a name", resolved);
    } else if (!ok) {
        error_from_errno(error, "cannot store %s", resolved);
    }
    if (folder >= 0) {
        close(folder);
    }
    // A failure may have left folders behind, so it counts too, until the next recount.
    uploads->used_bytes += ok ? growth : MAX(growth, 0);
    return ok;
}

bool uploads_make_folder(Uploads *uploads, const char *path, UploadCondition condition, bool *was_there,
                         Error *error) {
    char *resolved = resolve_new_name(uploads, path, error);
    if (!resolved) {
        return false;
    }
    char *whole = path_join(uploads->root.folder, resolved);
    pthread_mutex_lock(&uploads->lock);
    *was_there = file_is_folder(whole);
    bool ok = check_condition(uploads, resolved, condition, error) &&
              (*was_there || add_entry(uploads, resolved, NULL, 0, error));
    pthread_mutex_unlock(&uploads->lock);
    free(whole);
    free(resolved);
    return ok;
}

// With the lock held.
static bool remove_entry(Uploads *uploads, const char *whole, const char *path, Error *error) {
    struct stat status;
    if (lstat(whole, &status) != 0) {
        return error_set(error, ERROR_NOT_FOUND, UPLOADS_ROOT ":%s is not there", path);
    }
    file_remove_tree(whole);
    uploads->used_bytes = measure_contents(uploads->root.folder);
    return remove(whole) == 0 || errno == ENOENT || error_from_errno(error, "cannot remove %s", path);
}

bool uploads_remove(Uploads *uploads, const char *path, UploadCondition condition, Error *error) {
    char *target = resolve_new_name(uploads, path, error);
    // The last step is not followed, since it may be a link.
    char *folder = text_format("%.*s", (int)(path_file_name(path) - path), path);
    char *resolved = target ? confine_resolve(&uploads->root, folder, error) : NULL;
    bool ok = resolved != NULL;
    if (ok && path_file_name(path)[0] == '.') {
        ok = error_set(error, ERROR_INVALID, "name what to remove, without \".\" or \"..\" at the end");
    } else if (ok) {
        char *whole = text_format("%s/%s/%s", uploads->root.folder, resolved, path_file_name(path));
        pthread_mutex_lock(&uploads->lock);
        ok = check_condition(uploads, target, condition, error) && remove_entry(uploads, whole, path, error);
        pthread_mutex_unlock(&uploads->lock);
        free(whole);
    }
    free(resolved);
    free(folder);
    free(target);
    return ok;
}

// Takes room in the quota for `size` more bytes of it, or with `is_trial` only sees that there is.
static bool reserve(Upload *upload, int64_t size, bool is_trial, Error *error) {
    Uploads *uploads = upload->uploads;
    pthread_mutex_lock(&uploads->lock);
    bool fits = check_room(uploads, uploads->arriving_bytes + size - MAX(upload->replaced_size, 0), error);
    if (fits && !is_trial) {
        uploads->arriving_bytes += size;
        upload->size += size;
    }
    pthread_mutex_unlock(&uploads->lock);
    return fits;
}

static bool create_partial(Upload *upload, Error *error) {
    static unsigned last_number;
    upload->partial = text_format("%s/" PARTIAL_PREFIX "%d-%u", upload->uploads->root.folder, (int)getpid(),
                                  __atomic_add_fetch(&last_number, 1, __ATOMIC_RELAXED));
    unlink(upload->partial);
    upload->descriptor = open(upload->partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return upload->descriptor >= 0 || error_from_errno(error, "cannot store %s", upload->resolved);
}

Upload *upload_begin(Uploads *uploads, const char *path, int64_t expected_size, UploadCondition condition,
                     Error *error) {
    char *resolved = resolve_new_name(uploads, path, error);
    if (!resolved) {
        return NULL;
    }
    Upload *upload = NEW(Upload);
    *upload = (Upload){uploads, resolved, .descriptor = -1, .replaced_size = measure_entry(uploads, resolved),
                       .condition = condition};
    if (!check_condition(uploads, resolved, condition, error) ||
        !reserve(upload, expected_size, true, error) || !create_partial(upload, error)) {
        upload_destroy(upload);
        return NULL;
    }
    return upload;
}

bool upload_append(Upload *upload, const void *bytes, size_t size, Error *error) {
    return reserve(upload, (int64_t)size, false, error) &&
           (file_write_descriptor(upload->descriptor, bytes, size) ||
            error_from_errno(error, "cannot store %s", upload->resolved));
}

bool upload_finish(Upload *upload, bool *replaced, Error *error) {
    Uploads *uploads = upload->uploads;
    int descriptor = upload->descriptor;
    upload->descriptor = -1;
    if (close(descriptor) != 0) {
        return error_from_errno(error, "cannot store %s", upload->resolved);
    }
    pthread_mutex_lock(&uploads->lock);
    *replaced = measure_entry(uploads, upload->resolved) >= 0;
    upload->is_stored = check_condition(uploads, upload->resolved, upload->condition, error) &&
                        add_entry(uploads, upload->resolved, upload->partial, upload->size, error);
    uploads->arriving_bytes -= upload->is_stored ? upload->size : 0;
    pthread_mutex_unlock(&uploads->lock);
    return upload->is_stored;
}

int64_t upload_size(const Upload *upload) {
    return upload->size;
}

void upload_destroy(Upload *upload) {
    if (!upload) {
        return;
    }
    if (upload->descriptor >= 0) {
        close(upload->descriptor);
    }
    if (upload->partial && !upload->is_stored) {
        unlink(upload->partial);
        upload->uploads->arriving_bytes -= upload->size;
    }
    free(upload->partial);
    free(upload->resolved);
    free(upload);
}
