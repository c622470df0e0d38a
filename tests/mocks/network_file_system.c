// Preloaded, this makes every file system behave in two ways as NFS does: it says that it is NFS, and flock
// takes an fcntl lock on the whole file (see "NFS details" in flock(2)).
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int flock(int descriptor, int operation) {
    struct flock whole = {.l_type = (operation & LOCK_UN)   ? F_UNLCK
                                    : (operation & LOCK_EX) ? F_WRLCK
                                                            : F_RDLCK};
    return fcntl(descriptor, (operation & LOCK_NB) ? F_OFD_SETLK : F_OFD_SETLKW, &whole);
}

int statfs(const char *path, struct statfs *facts) {
    int result = (int)syscall(SYS_statfs, path, facts);
    facts->f_type = NFS_SUPER_MAGIC;
    return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
