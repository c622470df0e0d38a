#include "replay/bookmark.h"

#include <fcntl.h>

#include "base/scratch_folder.h"
#include "replay/history_private.h"
#include "replay/recording_file.h"

#define TABLE "CREATE TABLE bookmark (run INTEGER NOT NULL, tick INTEGER NOT NULL)"

Bookmark history_bookmark(History *history) {
    Bookmark bookmark = {0};
    Database *database = history_enter(history);
    if (database_has_table(database, TABLE)) {
        int64_t run = QUERY_INT(database, 0, "SELECT run FROM bookmark LIMIT 1");
        bookmark = (Bookmark){(int)CLAMP(run, 0, INT32_MAX),
                              QUERY_INT(database, 0, "SELECT tick FROM bookmark LIMIT 1")};
    }
    bool is_sound = history_leave(history, NULL) &&
                    history_check_tick(history, bookmark.run, MAX(bookmark.tick, 0), NULL, NULL);
    return is_sound ? bookmark : (Bookmark){0};
}

typedef struct MarkedCopy {
    History *history;
    Bookmark bookmark;
} MarkedCopy;

static bool fill_and_mark(Database *to, void *context, Error *error) {
    const MarkedCopy *copy = context;
    if (!history_fill_copy(to, copy->history, error)) {
        return false;
    }
    database_script(to, "DROP TABLE IF EXISTS bookmark; " TABLE);
    EXECUTE(to, "INSERT INTO bookmark VALUES (?, ?)", sql_int(copy->bookmark.run),
            sql_int(copy->bookmark.tick));
    return database_check(to, error);
}

int history_copy_unnamed(History *history, Bookmark bookmark, Error *error) {
    ScratchFolder folder;
    if (!scratch_folder_create(&folder, "orrery-copy", error)) {
        return -1;
    }
    char *path = text_format("%s/copy.orrery", folder.path);
    int descriptor = -1;
    if (recording_file_save(path, true, fill_and_mark, &(MarkedCopy){history, bookmark}, error)) {
        descriptor = open(path, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0) {
            error_from_errno(error, "cannot open %s", path);
        }
    }
    free(path);
    scratch_folder_remove(&folder);
    return descriptor;
}
