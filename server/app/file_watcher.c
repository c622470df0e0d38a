#include "server/app/file_watcher.h"

#include <errno.h>
#include <limits.h>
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
    MOST_LINKS = 40, // on one path, as for the kernel
    FOLDER_EVENTS = IN_MOVED_TO | IN_MOVED_FROM | IN_CREATE | IN_DELETE,
    FILE_EVENTS = FOLDER_EVENTS | IN_MODIFY | IN_CLOSE_WRITE,
};

// A name in a folder, which a watched path ends at or passes through.
typedef struct Entry {
    bool is_being_written; // and not yet closed
    bool is_just_made;     // so it is a link, or a file that is still empty
} Entry;

typedef struct WatchedFile {
    char *path;
    Hash stamp;
    const Entry *entry; // the last on its path; NULL if that cannot be watched
} WatchedFile;

struct FileWatcher {
    FilesChanged *changed;
    void *context;
    int inotify, wake;
    Cancel stop;
    pthread_t thread;

    pthread_mutex_t lock;
    ARRAY(WatchedFile) files;
    Map paths;   // a set
    Map entries; // by entry_key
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

// The caller frees it.
static char *entry_key(int watch, const char *name) {
    return text_format("%d/%s", watch, name);
}

static const Entry *watch_entry(FileWatcher *watcher, const char *folder, const char *name, bool is_last) {
    int watch =
        inotify_add_watch(watcher->inotify, folder, IN_MASK_ADD | (is_last ? FILE_EVENTS : FOLDER_EVENTS));
    if (watch < 0) {
        // The folders on the way need not be readable.
        if ((errno == ENOSPC || (is_last && errno == EACCES)) && !watcher->has_warned) {
            log_warning("cannot watch %s: %s", folder,
                        errno == ENOSPC ? "fs.inotify.max_user_watches is used up" : strerror(errno));
            watcher->has_warned = true;
        }
        return NULL;
    }
    char *key = entry_key(watch, name);
    Entry *entry = map_get_text(&watcher->entries, key);
    if (!entry) {
        entry = NEW(Entry);
        map_put_text(&watcher->entries, key, entry);
    }
    free(key);
    return entry;
}

// Any step of a path may be made, removed or swapped, so each is watched, with those that its links take.
static const Entry *watch_path(FileWatcher *watcher, const char *path, bool is_file, int *links_left) {
    char *folder = path_folder(path);
    if (!text_equal(folder, path)) {
        watch_path(watcher, folder, false, links_left);
    }
    const Entry *entry = watch_entry(watcher, folder, path_file_name(path), is_file);
    char target[PATH_MAX] = {0};
    if (readlink(path, target, sizeof target - 1) > 0 && --*links_left > 0) {
        char *followed = path_join(folder, target);
        entry = watch_path(watcher, followed, is_file, links_left);
        free(followed);
    }
    free(folder);
    return entry;
}

static const Entry *watch_file(FileWatcher *watcher, const char *path) {
    return watch_path(watcher, path, true, &(int){MOST_LINKS});
}

static bool is_being_written(const WatchedFile *file) {
    struct stat facts;
    return file->entry &&
           (file->entry->is_being_written ||
            (file->entry->is_just_made && stat(file->path, &facts) == 0 && facts.st_size == 0));
}

void file_watcher_add(FileWatcher *watcher, const TextList *paths, double read_at) {
    bool is_any_stale = false;
    pthread_mutex_lock(&watcher->lock);
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        if (map_put_text(&watcher->paths, path, watcher)) {
            continue;
        }
        const Entry *entry = watch_file(watcher, path);
        double written;
        Hash stamp = stamp_of(path, &written);
        is_any_stale = is_any_stale || written > read_at;
        ARRAY_PUSH(&watcher->files,
                   (WatchedFile){text_copy(path), written > read_at ? ~stamp : stamp, entry});
    }
    pthread_mutex_unlock(&watcher->lock);
    if (is_any_stale) {
        eventfd_write(watcher->wake, 1);
    }
}

// Returns whether it is worth a look. A write is not: its close follows.
static bool note_event(FileWatcher *watcher, const struct inotify_event *event) {
    if (event->mask & IN_Q_OVERFLOW) {
        size_t position = 0;
        for (Entry *entry; (entry = map_next(&watcher->entries, &position));) {
            entry->is_being_written = false;
        }
        return true;
    }
    char *key = entry_key(event->wd, event->len > 0 ? event->name : "/");
    Entry *entry = map_get_text(&watcher->entries, key);
    free(key);
    if (entry) {
        entry->is_being_written = event->mask & IN_MODIFY;
        entry->is_just_made = event->mask == IN_CREATE;
    }
    return entry && !entry->is_being_written;
}

// Returns whether any is worth a look.
static bool drain_events(FileWatcher *watcher) {
    eventfd_t count;
    bool is_worth_a_look = eventfd_read(watcher->wake, &count) == 0;
    _Alignas(struct inotify_event) char bytes[8192];
    pthread_mutex_lock(&watcher->lock);
    for (ssize_t size; (size = read(watcher->inotify, bytes, sizeof bytes)) > 0;) {
        for (const char *at = bytes; at < bytes + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            is_worth_a_look |= note_event(watcher, event);
            at += sizeof *event + event->len;
        }
    }
    pthread_mutex_unlock(&watcher->lock);
    return is_worth_a_look;
}

// Events only say when to look: the stamps say what changed, so a lost event does no harm.
static void report_changes(FileWatcher *watcher) {
    TextList changed = {0}, unfinished = {0};
    pthread_mutex_lock(&watcher->lock);
    for (size_t i = 0; i < watcher->files.count; i++) {
        WatchedFile *file = &watcher->files.items[i];
        file->entry = watch_file(watcher, file->path);
        double written;
        Hash stamp = stamp_of(file->path, &written);
        if (is_being_written(file)) {
            text_list_add(&unfinished, "%s", file->path);
        } else if (stamp != file->stamp) {
            file->stamp = stamp;
            text_list_add(&changed, "%s", file->path);
        }
    }
    pthread_mutex_unlock(&watcher->lock);
    if (changed.count > 0) {
        watcher->changed(&changed, &unfinished, watcher->context);
    }
    text_list_free(&changed);
    text_list_free(&unfinished);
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
    size_t position = 0;
    for (Entry *entry; (entry = map_next(&watcher->entries, &position));) {
        free(entry);
    }
    map_free(&watcher->entries);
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
