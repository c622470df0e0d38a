#include "replay/testing/unused_assets.h"

#include <fts.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "replay/recording_file.h"
#include "replay/shared_assets.h"

// Returns false to stop.
typedef bool FileVisit(const char *path, Map *used);

// A link counts as a file: tools such as git-annex keep files as links.
static bool each_file_under(const char *folder, FileVisit *visit, Map *used) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    bool is_whole = walk != NULL;
    for (const FTSENT *entry; is_whole && (entry = fts_read(walk));) {
        bool is_file = entry->fts_info == FTS_F || entry->fts_info == FTS_SL;
        is_whole = is_file ? visit(entry->fts_path, used) : entry->fts_errno == 0;
    }
    if (walk) {
        fts_close(walk);
    }
    return is_whole;
}

static bool note_assets(const char *path, Map *used) {
    if (!path_has_extension(path, ".orrery")) {
        return true;
    }
    Database *database = recording_file_read(path, NULL);
    sqlite3_stmt *row = database ? QUERY(database, "SELECT id FROM asset") : NULL;
    while (row && database_next(database, row)) {
        map_put_text(used, column_text(row, 0), used);
    }
    bool is_read = database && database_check(database, NULL);
    database_close(database);
    return is_read;
}

// What it removes joins the map, and so is counted.
static bool remove_if_unused(const char *path, Map *used) {
    const char *id = path_file_name(path);
    if (digest_parse(id, &(Digest){0}) && !map_get_text(used, id) && unlink(path) == 0) {
        map_put_text(used, id, used);
    }
    return true;
}

size_t unused_assets_remove(const char *suite) {
    char *folder = path_join(suite, SHARED_ASSETS_FOLDER);
    Map used = {0};
    bool knows_all = file_is_folder(folder) && each_file_under(suite, note_assets, &used);
    size_t used_count = used.count;
    if (knows_all) {
        each_file_under(folder, remove_if_unused, &used);
    }
    size_t removed = used.count - used_count;
    map_free(&used);
    free(folder);
    return removed;
}
