#include "base/scratch_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

static bool is_own_folder(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
}

// This kind of lock means the same on every file system, which flock does not.
static bool try_to_lock(int file) {
    return fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET}) == 0;
}

static void remove_if_abandoned(const char *path) {
    char *lock_path = path_join(path, SCRATCH_LOCK_NAME);
    int lock = is_own_folder(path) ? open(lock_path, O_RDWR | O_NOFOLLOW | O_CLOEXEC) : -1;
    free(lock_path);
    if (lock < 0) {
        return;
    }
    if (try_to_lock(lock)) {
        file_remove_tree(path);
    }
    close(lock);
}

static void remove_abandoned(const char *parent, const char *stem) {
    DIR *listing = opendir(parent);
    if (!listing) {
        return;
    }
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (text_starts_with(entry->d_name, stem) &&
            strlen(entry->d_name + strlen(stem)) == strlen("-XXXXXX")) {
            char *path = path_join(parent, entry->d_name);
            remove_if_abandoned(path);
            free(path);
        }
    }
    closedir(listing);
}

// The file gets its name only once it is locked, so that no other program finds it free. A folder in which
// this fails is never taken for abandoned.
static int take_lock(const char *folder) {
    char *draft = path_join(folder, SCRATCH_LOCK_NAME ".part");
    char *final = path_join(folder, SCRATCH_LOCK_NAME);
    int lock = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (lock >= 0 && (!try_to_lock(lock) || rename(draft, final) != 0)) {
        unlink(draft);
    }
    free(draft);
    free(final);
    return lock;
}

bool scratch_folder_create(ScratchFolder *folder, const char *stem, Error *error) {
    const char *variable = getenv("TMPDIR");
    const char *parent = variable && *variable ? variable : "/tmp";
    remove_abandoned(parent, stem);
    char *path = text_format("%s/%s-XXXXXX", parent, stem);
    if (!mkdtemp(path)) {
        error_from_errno(error, "cannot make the temporary folder %s", path);
        free(path);
        return false;
    }
    *folder = (ScratchFolder){path, take_lock(path)};
    return true;
}

void scratch_folder_remove(ScratchFolder *folder) {
    if (!folder->path) {
        return;
    }
    // NFS keeps a folder in which a deleted file is still open.
    if (folder->lock >= 0) {
        close(folder->lock);
    }
    file_remove_tree(folder->path);
    free(folder->path);
    *folder = (ScratchFolder){0};
}
