#include "server/app/file_watcher.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/map.h"
#include "base/path.h"
#include "base/thread.h"

enum {
    QUIET_MILLISECONDS = 50,
    LONGEST_WAIT_MILLISECONDS = 300,
    // A write that is still going on is left out: its close follows.
    WATCHED_EVENTS =
        IN_CLOSE_WRITE | IN_MOVED_TO | IN_MOVED_FROM | IN_CREATE | IN_DELETE | IN_DELETE_SELF | IN_MOVE_SELF,
};

typedef struct WatchedFile {
    char *path;
    Hash stamp;
} WatchedFile;

struct FileWatcher {
    FilesChanged *changed;
    void *context;
    int inotify, wake;
    Cancel stop;
    pthread_t thread;

    pthread_mutex_t lock;
    ARRAY(WatchedFile) files;
    Map paths; // a set
    bool has_warned;
};

// Differs whenever the file has been written or replaced. `written` is in seconds since 1970.
static Hash stamp_of(const char *path, double *written) {
    struct stat facts;
    if (stat(path, &facts) != 0) {
        *written = 0;
        return 0;
    }
    *written = (double)facts.st_ctim.tv_sec + (double)facts.st_ctim.tv_nsec * 1e-9;
    int64_t parts[] = {(int64_t)facts.st_ino, facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec,
                       facts.st_ctim.tv_nsec};
    return hash_bytes(0, parts, sizeof parts);
}

// Where a folder is missing, the nearest one above it tells when it appears.
static void watch_folder_of(FileWatcher *watcher, const char *path) {
    char *folder = path_folder(path);
    if (inotify_add_watch(watcher->inotify, folder, WATCHED_EVENTS) < 0) {
        if ((errno == ENOENT || errno == ENOTDIR) && strlen(folder) < strlen(path)) {
            watch_folder_of(watcher, folder);
        } else if (!watcher->has_warned) {
            log_warning("cannot watch %s: %s", folder,
                        errno == ENOSPC ? "fs.inotify.max_user_watches is used up" : strerror(errno));
            watcher->has_warned = true;
        }
    }
    free(folder);
}

static void watch_file(FileWatcher *watcher, const char *path) {
    watch_folder_of(watcher, path);
    char *target = realpath(path, NULL);
    if (target && !text_equal(target, path)) {
        watch_folder_of(watcher, target);
    }
    free(target);
}

void file_watcher_add(FileWatcher *watcher, const TextList *paths, double read_at) {
    bool is_any_stale = false;
    pthread_mutex_lock(&watcher->lock);
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        if (map_put_text(&watcher->paths, path, watcher)) {
            continue;
        }
        watch_file(watcher, path);
        double written;
        Hash stamp = stamp_of(path, &written);
        is_any_stale = is_any_stale || written > read_at;
        ARRAY_PUSH(&watcher->files, (WatchedFile){text_copy(path), written > read_at ? ~stamp : stamp});
    }
    pthread_mutex_unlock(&watcher->lock);
    if (is_any_stale) {
        eventfd_write(watcher->wake, 1);
    }
}

// Events only say when to look: the stamps say what changed, so a lost event does no harm.
static void report_changes(FileWatcher *watcher) {
    TextList changed = {0};
    pthread_mutex_lock(&watcher->lock);
    for (size_t i = 0; i < watcher->files.count; i++) {
        WatchedFile *file = &watcher->files.items[i];
        watch_file(watcher, file->path);
        double written;
        Hash stamp = stamp_of(file->path, &written);
        if (stamp != file->stamp) {
            file->stamp = stamp;
            text_list_add(&changed, "%s", file->path);
        }
    }
    pthread_mutex_unlock(&watcher->lock);
    if (changed.count > 0) {
        watcher->changed(&changed, watcher->context);
    }
    text_list_free(&changed);
}

// Returns whether any event is worth a look. A file that has only been created is still being written.
static bool drain_events(FileWatcher *watcher) {
    eventfd_t count;
    bool is_worth_a_look = eventfd_read(watcher->wake, &count) == 0;
    _Alignas(struct inotify_event) char bytes[8192];
    for (ssize_t size; (size = read(watcher->inotify, bytes, sizeof bytes)) > 0;) {
        for (const char *at = bytes; at < bytes + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            is_worth_a_look = is_worth_a_look || event->mask != IN_CREATE;
            at += sizeof *event + event->len;
        }
    }
    return is_worth_a_look;
}

static bool wait_for_events(FileWatcher *watcher, int milliseconds) {
    struct pollfd descriptors[] = {{watcher->inotify, POLLIN, 0}, {watcher->wake, POLLIN, 0}};
    return poll(descriptors, COUNT_OF(descriptors), milliseconds) > 0;
}

static void *run_watcher(void *argument) {
    FileWatcher *watcher = argument;
    while (!cancel_requested(&watcher->stop)) {
        if (!wait_for_events(watcher, -1) || !drain_events(watcher)) {
            continue;
        }
        double deadline = clock_seconds() + LONGEST_WAIT_MILLISECONDS * 1e-3;
        while (clock_seconds() < deadline && wait_for_events(watcher, QUIET_MILLISECONDS)) {
            drain_events(watcher);
        }
        if (!cancel_requested(&watcher->stop)) {
            report_changes(watcher);
        }
    }
    return NULL;
}

static void free_watcher(FileWatcher *watcher) {
    for (size_t i = 0; i < watcher->files.count; i++) {
        free(watcher->files.items[i].path);
    }
    ARRAY_FREE(&watcher->files);
    map_free(&watcher->paths);
    if (watcher->inotify >= 0) {
        close(watcher->inotify);
    }
    if (watcher->wake >= 0) {
        close(watcher->wake);
    }
    pthread_mutex_destroy(&watcher->lock);
    free(watcher);
}

FileWatcher *file_watcher_create(FilesChanged *changed, void *context, Error *error) {
    FileWatcher *watcher = NEW(FileWatcher);
    watcher->changed = changed;
    watcher->context = context;
    pthread_mutex_init(&watcher->lock, NULL);
    watcher->wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    watcher->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (watcher->inotify >= 0 && watcher->wake >= 0) {
        int failure = thread_start(&watcher->thread, "watcher", run_watcher, watcher);
        if (failure == 0) {
            return watcher;
        }
        errno = failure;
    }
    error_from_errno(error, "cannot watch files");
    free_watcher(watcher);
    return NULL;
}

void file_watcher_destroy(FileWatcher *watcher) {
    if (!watcher) {
        return;
    }
    cancel_request(&watcher->stop);
    eventfd_write(watcher->wake, 1);
    pthread_join(watcher->thread, NULL);
    free_watcher(watcher);
}
