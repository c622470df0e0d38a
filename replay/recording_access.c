#include "replay/recording_access.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

enum {
    // The bytes on which SQLite takes its shared lock, and the first after them.
    SHARED_LOCK_START = 0x40000002,
    SHARED_LOCK_SIZE = 510,
    CLAIM_BYTE = SHARED_LOCK_START + SHARED_LOCK_SIZE,

    // These file systems are not in the kernel's own tree.
    LUSTRE_MAGIC = 0x0bd00bd0,
    GPFS_MAGIC = 0x47504653,
    BEEGFS_MAGIC = 0x19830326,
};

bool recording_is_on_network(const char *path) {
    // FUSE counts because sshfs is one.
    static const uint32_t networked[] = {
        NFS_SUPER_MAGIC,  SMB_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC,
        CEPH_SUPER_MAGIC, AFS_SUPER_MAGIC, AFS_FS_MAGIC,     V9FS_MAGIC,
        FUSE_SUPER_MAGIC, LUSTRE_MAGIC,    GPFS_MAGIC,       BEEGFS_MAGIC,
    };
    struct statfs facts;
    bool is_known = statfs(path, &facts) == 0;
    for (size_t i = 0; is_known && i < COUNT_OF(networked); i++) {
        if ((uint32_t)facts.f_type == networked[i]) {
            return true;
        }
    }
    return false;
}

// False only for a conflict: some file systems are mounted without locks.
static bool set_lock(int descriptor, short type, off_t start, off_t size) {
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = size};
    return fcntl(descriptor, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

int recording_claim(const char *path, Error *error) {
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0) {
        error_from_errno(error, "cannot write %s", path);
    } else if (!set_lock(descriptor, F_WRLCK, CLAIM_BYTE, 1)) {
        error_set(error, ERROR_CONFLICT, "another program is recording to %s", path);
        close(descriptor);
        return -1;
    }
    return descriptor;
}

void recording_release(int descriptor) {
    if (descriptor >= 0) {
        set_lock(descriptor, F_UNLCK, 0, 0);
        close(descriptor);
    }
}

void recording_set_lasting_lock(int claim, bool is_held) {
    set_lock(claim, is_held ? F_RDLCK : F_UNLCK, SHARED_LOCK_START, SHARED_LOCK_SIZE);
}

static int lock_privately(const char *path, bool writes, Error *error) {
    int descriptor = open(path, (writes ? O_RDWR : O_RDONLY) | O_CLOEXEC);
    if (descriptor < 0) {
        error_from_errno(error, "cannot open %s", path);
    } else if (!set_lock(descriptor, writes ? F_WRLCK : F_RDLCK, SHARED_LOCK_START, SHARED_LOCK_SIZE)) {
        error_set(
            error, ERROR_CONFLICT,
            writes ? "another program is reading %s, and on a network file system a recorder needs it alone"
                   : "another program is recording to %s, and on a network file system it cannot be read "
                     "meanwhile; a server's `recording` route gives a copy",
            path);
        close(descriptor);
        return -1;
    }
    return descriptor;
}

// SQLite keeps it beside the file that any links lead to.
static bool has_log(const char *path) {
    char *target = realpath(path, NULL);
    char *log = text_format("%s-wal", target ? target : path);
    bool exists = file_exists(log);
    free(log);
    free(target);
    return exists;
}

Database *recording_open_privately(const char *path, int flags, Error *error) {
    bool writes = flags & SQLITE_OPEN_READWRITE;
    int lock = lock_privately(path, writes, error);
    if (lock < 0) {
        return NULL;
    }
    // Unless it is told that the file cannot change, SQLite makes a log where there is none.
    const char *parameters = writes || has_log(path) ? "vfs=unix-none" : "immutable=1";
    Database *database = database_open_with(path, parameters, flags, error);
    if (!database) {
        close(lock);
        return NULL;
    }
    database->private_lock = lock;
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !writes, NULL);
    database_script(database, "PRAGMA locking_mode = EXCLUSIVE");
    return database;
}
