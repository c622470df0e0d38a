#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory_reserve.h"
#include "base/text.h"

enum {
    READ_CHUNK_BYTES = 64 * 1024
};

static bool fail_too_large(const char *name, size_t limit, Error *error) {
    return error_set(error, ERROR_LIMIT, "%s is larger than the file size limit of %zu bytes", name, limit);
}

bool file_read_descriptor(int descriptor, const char *name, size_t limit, Buffer *contents, Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return error_from_errno(error, "cannot read %s", name);
    }
    if ((size_t)status.st_size > limit) {
        return fail_too_large(name, limit, error);
    }
    if (!memory_check_large((size_t)status.st_size, error)) {
        return error_prefix(error, "cannot read %s", name);
    }
    size_t start = contents->size;
    // One byte more than the size, so that the read that finds the end needs no more room.
    size_t expected_end = start + (size_t)status.st_size + 1;
    for (;;) {
        size_t filled = contents->size;
        size_t room = filled < expected_end ? expected_end - filled : READ_CHUNK_BYTES;
        ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, buffer_extend(contents, room), room));
        if (count < 0 || filled + (size_t)count - start > limit) {
            buffer_truncate(contents, start);
            return count < 0 ? error_from_errno(error, "cannot read %s", name)
                             : fail_too_large(name, limit, error);
        }
        buffer_truncate(contents, filled + (size_t)count);
        if (count == 0) {
            return true;
        }
    }
}

bool file_read(const char *path, size_t limit, Buffer *contents, Error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return error_from_errno(error, "cannot open %s", path);
    }
    bool done = file_read_descriptor(descriptor, path, limit, contents, error);
    close(descriptor);
    return done;
}

bool file_write_descriptor(int descriptor, const void *bytes, size_t size) {
    for (size_t written = 0; written < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, (const char *)bytes + written, size - written));
        if (count < 0) {
            return false;
        }
        written += (size_t)count;
    }
    return true;
}

// For -1, as from an open that failed, it leaves errno as it is.
static bool write_and_close(int descriptor, const void *bytes, size_t size) {
    if (descriptor < 0) {
        return false;
    }
    bool written = file_write_descriptor(descriptor, bytes, size);
    return close(descriptor) == 0 && written;
}

bool file_write_atomic(const char *path, const void *bytes, size_t size, Error *error) {
    // A device, a pipe or a link must not be replaced. /dev/stdout is a link, and may lead to a plain file.
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        return write_and_close(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), bytes, size) ||
               error_from_errno(error, "cannot write %s", path);
    }
    static unsigned writes;
    char *temporary =
        text_format("%s.%d-%u.part", path, (int)getpid(), __atomic_add_fetch(&writes, 1, __ATOMIC_RELAXED));
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    bool done = write_and_close(descriptor, bytes, size) && rename(temporary, path) == 0;
    if (!done) {
        error_from_errno(error, "cannot write %s", path);
        unlink(temporary);
    }
    free(temporary);
    return done;
}

bool file_make_folders(const char *path, Error *error) {
    char *partial = text_format("%s/", path);
    bool done = true;
    for (char *slash = strchr(partial + 1, '/'); slash && done; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0) {
            int cause = errno;
            done = file_is_folder(partial);
            errno = cause;
        }
        if (!done) {
            error_from_errno(error, "cannot create the folder %s", partial);
        }
        *slash = '/';
    }
    free(partial);
    return done;
}

void file_remove_tree(const char *path) {
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    if (!tree) {
        return;
    }
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        // A folder comes twice: as FTS_D before its contents, and again after them.
        if (entry->fts_info != FTS_D) {
            (void)remove(entry->fts_path);
        }
    }
    fts_close(tree);
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool file_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}
