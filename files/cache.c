// An entry is a file named by its key: the bytes, then a u64 hash of the key and the bytes.
#include "files/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/path.h"

#define ENTRY_EXTENSION ".orrery-cache"
#define BUDGET_BYTES ((int64_t)4 << 30)

enum {
    SECONDS_BETWEEN_TRIMS = 600
};

static Metric hits = {.name = "orrery_cache_hits_total",
                      .help = "Entries read from the cache of meshes and hulls"};
static Metric writes = {.name = "orrery_cache_writes_total",
                        .help = "Entries written to the cache of meshes and hulls"};

// NULL if there is to be no cache.
static char *cache_folder(void) {
    const char *chosen = getenv("ORRERY_CACHE");
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (chosen && *chosen) {
        return text_equal(chosen, "off") ? NULL : text_copy(chosen);
    }
    if (caches && *caches == '/') {
        return path_join(caches, "orrery");
    }
    return home && *home ? path_join(home, ".cache/orrery") : NULL;
}

static char *entry_path(const char *folder, Digest key) {
    return text_format("%s/%s" ENTRY_EXTENSION, folder, digest_text(key).text);
}

static Hash checksum(Digest key, const void *bytes, size_t size) {
    return hash_u64(hash_bytes(0, bytes, size), hash_bytes(0, &key, sizeof key));
}

static bool strip_checksum(Digest key, Buffer *entry) {
    if (entry->size < sizeof(Hash)) {
        return false;
    }
    size_t size = entry->size - sizeof(Hash);
    Hash stored = cursor_u64(&(Cursor){.data = entry->data, .size = entry->size, .offset = size});
    buffer_truncate(entry, size);
    return stored == checksum(key, entry->data, size);
}

bool cache_get(const FileSource *source, Digest key, Buffer *contents) {
    (void)source;
    char *folder = cache_folder();
    char *path = folder ? entry_path(folder, key) : NULL;
    bool found =
        path && file_read(path, (size_t)BUDGET_BYTES, contents, NULL) && strip_checksum(key, contents);
    if (found) {
        // The time of its last use decides what is trimmed.
        utimensat(AT_FDCWD, path, NULL, 0);
        metric_add(&hits, 1);
    } else {
        buffer_free(contents);
    }
    free(path);
    free(folder);
    return found;
}

typedef struct Entry {
    char *name;
    int64_t bytes;
    time_t used;
} Entry;

static int compare_latest_first(const void *left, const void *right) {
    time_t a = ((const Entry *)left)->used;
    time_t b = ((const Entry *)right)->used;
    return (a < b) - (a > b);
}

// Deletes the entries that were used longest ago, down to the budget, and no file that is not an entry.
static void trim(const char *folder) {
    DIR *directory = opendir(folder);
    if (!directory) {
        return;
    }
    ARRAY(Entry) entries = {0};
    struct stat status;
    for (const struct dirent *item; (item = readdir(directory));) {
        if (strstr(item->d_name, ENTRY_EXTENSION) &&
            fstatat(dirfd(directory), item->d_name, &status, 0) == 0) {
            ARRAY_PUSH(&entries, (Entry){text_copy(item->d_name), status.st_size, status.st_mtime});
        }
    }
    if (entries.count > 0) {
        qsort(entries.items, entries.count, sizeof(Entry), compare_latest_first);
    }
    int64_t total = 0;
    for (size_t i = 0; i < entries.count; i++) {
        total += entries.items[i].bytes;
        if (total > BUDGET_BYTES) {
            unlinkat(dirfd(directory), entries.items[i].name, 0);
        }
        free(entries.items[i].name);
    }
    ARRAY_FREE(&entries);
    closedir(directory);
}

static bool trim_is_due(void) {
    static time_t latest_period;
    time_t period = time(NULL) / SECONDS_BETWEEN_TRIMS;
    return __atomic_exchange_n(&latest_period, period, __ATOMIC_RELAXED) != period;
}

void cache_put(const FileSource *source, Digest key, const void *bytes, size_t size) {
    (void)source;
    char *folder = cache_folder();
    if (!folder) {
        return;
    }
    char *path = entry_path(folder, key);
    Buffer entry = {0};
    buffer_append(&entry, bytes, size);
    buffer_put_u64(&entry, checksum(key, bytes, size));
    Error error;
    if (file_make_folders(folder, &error) && file_write_atomic(path, entry.data, entry.size, &error)) {
        metric_add(&writes, 1);
    } else {
        log_debug("the cache is not written: %s", error.message);
    }
    if (trim_is_due()) {
        trim(folder);
    }
    buffer_free(&entry);
    free(path);
    free(folder);
}
