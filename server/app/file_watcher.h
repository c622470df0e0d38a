// Tells when files change on disk. It watches the folders on their paths, so it also sees a save that renames
// a new file over the old one, a file that appears, and a link or folder that is swapped. It sleeps while
// nothing happens.
#pragma once

#include "base/text.h"

typedef struct FileWatcher FileWatcher;

// Called on the watcher's own thread, once a burst of writes has settled. `changed` is in order of adding.
// Those that are `unfinished` are still being written, and will count as changed once they are closed.
typedef void FilesChanged(const TextList *changed, const TextList *unfinished, void *context);

FileWatcher *file_watcher_create(FilesChanged *changed, void *context, Error *error);
// Returns once no call is running. Accepts NULL.
void file_watcher_destroy(FileWatcher *watcher);

// Thread-safe. Files that are watched already stay as they are. One that was written after `read_at`, in
// seconds since 1970, counts as changed, so that a save during loading is not missed.
void file_watcher_add(FileWatcher *watcher, const TextList *paths, double read_at);
