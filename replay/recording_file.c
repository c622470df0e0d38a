#include "replay/recording_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "replay/packed_recording.h"
#include "replay/recording_access.h"

enum {
    APPLICATION_ID = 0x4f525259, // "ORRY"
    APPLICATION_ID_OFFSET = 68,
    WRITE_VERSION_OFFSET = 18, // 2 in WAL mode
    FINISH_MILLISECONDS = 500,
    PAGES_BETWEEN_PAUSES = 1024,
    WRITE_FLAGS = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
};

// A file's tables must have exactly this text, so any change to it is a new format version.
static const char *const tables[] = {
    "CREATE TABLE scene (id TEXT PRIMARY KEY, json TEXT NOT NULL)",
    "CREATE TABLE asset (id TEXT PRIMARY KEY, kind INTEGER NOT NULL, name TEXT NOT NULL, data BLOB NOT NULL)",
    ("CREATE TABLE run (id INTEGER PRIMARY KEY, world TEXT NOT NULL, parent INTEGER, base INTEGER, "
     "fork_tick INTEGER NOT NULL, last_tick INTEGER NOT NULL, rate INTEGER NOT NULL, scene TEXT, "
     "engine TEXT NOT NULL, finished INTEGER NOT NULL, halt TEXT, dropped INTEGER NOT NULL)"),
    ("CREATE TABLE command (run INTEGER, tick INTEGER, sequence INTEGER, json TEXT NOT NULL, "
     "PRIMARY KEY (run, tick, sequence)) WITHOUT ROWID"),
    ("CREATE TABLE tick (run INTEGER, tick INTEGER, hash TEXT NOT NULL, "
     "PRIMARY KEY (run, tick)) WITHOUT ROWID"),
    ("CREATE TABLE event (run INTEGER, tick INTEGER, sequence INTEGER, type TEXT NOT NULL, a TEXT, b TEXT, "
     "detail TEXT, PRIMARY KEY (run, tick, sequence)) WITHOUT ROWID"),
    "CREATE TABLE checkpoint (run INTEGER, tick INTEGER, data BLOB NOT NULL, PRIMARY KEY (run, tick))",
    ("CREATE TABLE pose (run INTEGER, tick INTEGER, last_tick INTEGER NOT NULL, key_tick INTEGER NOT NULL, "
     "data BLOB NOT NULL, PRIMARY KEY (run, tick))"),
};

static bool is_regular_file(const char *path, Error *error) {
    struct stat facts;
    if (stat(path, &facts) != 0) {
        return error_from_errno(error, "cannot open %s", path);
    }
    return S_ISREG(facts.st_mode) || error_set(error, ERROR_INVALID, "%s is not a plain file", path);
}

// Reads through SQLite, because closing a descriptor of our own would drop this process's locks on the file.
static bool has_bytes_at(const char *path, int offset, const char *expected) {
    Database *database =
        is_regular_file(path, NULL) ? database_open(path, path, SQLITE_OPEN_READONLY, NULL) : NULL;
    sqlite3_file *file = NULL;
    char found[16] = {0};
    if (database) {
        sqlite3_file_control(database->connection, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    }
    if (file && file->pMethods) {
        file->pMethods->xRead(file, found, sizeof found, offset);
    }
    database_close(database);
    return memcmp(found, expected, strlen(expected)) == 0;
}

bool history_is_recording(const char *path) {
    return has_bytes_at(path, 0, "SQLite format 3");
}

bool history_is_ours(const char *path) {
    return history_is_recording(path) && has_bytes_at(path, APPLICATION_ID_OFFSET, "ORRY");
}

static bool check_format(Database *database, Error *error) {
    int64_t application = QUERY_INT(database, 0, "PRAGMA application_id");
    int64_t version = QUERY_INT(database, 0, "PRAGMA user_version");
    size_t found = 0;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        found += database_has_table(database, tables[i]);
    }
    if (!database_check(database, error)) {
        return false;
    }
    if (application != APPLICATION_ID) {
        return error_set(error, ERROR_INVALID, "%s is an SQLite database, but not an Orrery recording",
                         database->name);
    }
    if (version > HISTORY_FORMAT_VERSION) {
        return error_set(error, ERROR_INVALID,
                         "%s has recording format %" PRId64
                         ", and this Orrery reads up to %d: use a newer one",
                         database->name, version, HISTORY_FORMAT_VERSION);
    }
    return found == COUNT_OF(tables) ||
           error_set(error, ERROR_INVALID, "%s is damaged: a table is missing or altered", database->name);
}

static bool is_in_wal_mode(const char *path) {
    return has_bytes_at(path, WRITE_VERSION_OFFSET, "\2");
}

static Database *keep_if_ours(Database *database, Error *error) {
    if (database && !check_format(database, error)) {
        database_close(database);
        return NULL;
    }
    return database;
}

static bool lacks_room_for_index(Database *reader) {
    char *folder = path_folder(sqlite3_db_filename(reader->connection, "main"));
    bool is_writable = access(folder, W_OK) == 0;
    free(folder);
    if (is_writable) {
        return false;
    }
    QUERY_INT(reader, 0, "PRAGMA user_version");
    return !database_check(reader, NULL) &&
           (reader->failure_code == SQLITE_CANTOPEN || reader->failure_code == SQLITE_READONLY);
}

static Database *open_reader(const char *path, Error *error) {
    bool has_index = is_in_wal_mode(path);
    if (!has_index || !recording_is_on_network(path)) {
        Database *reader = database_open(path, path, SQLITE_OPEN_READONLY, error);
        if (!reader || !has_index || !lacks_room_for_index(reader)) {
            return reader;
        }
        database_close(reader);
    }
    return recording_open_privately(path, SQLITE_OPEN_READONLY, error);
}

Database *recording_file_read_within(const Roots *roots, const char *path, Error *error) {
    if (!is_regular_file(path, error)) {
        return NULL;
    }
    if (access(path, R_OK) != 0) {
        error_from_errno(error, "cannot open %s", path);
        return NULL;
    }
    if (!history_is_recording(path)) {
        error_set(error, ERROR_INVALID,
                  "%s is not a recording: make one with `orrery run SCENE --record FILE`", path);
        return NULL;
    }
    Database *database = open_reader(path, error);
    if (database && recording_is_packed(database)) {
        Database *whole = recording_unpack(database, path, roots, error);
        database_close(database);
        return whole;
    }
    return keep_if_ours(database, error);
}

Database *recording_file_read(const char *path, Error *error) {
    return recording_file_read_within(NULL, path, error);
}

static int claim_file(const char *path, Error *error) {
    return is_regular_file(path, error) ? recording_claim(path, error) : -1;
}

// A rollback journal on disk could be left by a kill, and only a writer can clear one. Changing the mode
// writes a single page, so it needs none.
static void leave_wal_mode(Database *database) {
    database_script(database, "PRAGMA journal_mode = MEMORY");
}

// A writer would obey a rollback journal beside the file, which can name any other file for SQLite to delete.
// A reader refuses it.
static Database *open_for_writing(const char *path, Error *error) {
    Database *reader = recording_file_read(path, error);
    if (!reader) {
        return NULL;
    }
    database_close(reader);
    Database *writer = recording_is_on_network(path)
                           ? recording_open_privately(path, SQLITE_OPEN_READWRITE, error)
                           : database_open(path, path, SQLITE_OPEN_READWRITE, error);
    if (writer && recording_is_packed(writer)) {
        error_set(error, ERROR_INVALID, "%s is a baseline, which only `orrery test --update` writes", path);
        database_close(writer);
        return NULL;
    }
    return keep_if_ours(writer, error);
}

Database *recording_file_write(const char *path, int *claim, Error *error) {
    *claim = claim_file(path, error);
    Database *database = *claim >= 0 ? open_for_writing(path, error) : NULL;
    if (database) {
        // This is refused while a reader has a killed file open, and that file is in WAL mode already.
        leave_wal_mode(database);
        database_check(database, NULL);
        // Each commit is copied on from the log at once, so that the file is nearly always whole without it.
        database_script(
            database, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 1");
        if (database_check(database, error)) {
            recording_set_lasting_lock(*claim, database->private_lock < 0);
            return database;
        }
    }
    database_close(database);
    if (*claim >= 0) {
        recording_release(*claim);
        *claim = -1;
    }
    return NULL;
}

bool recording_file_is_deleted(const Database *database, int claim) {
    struct stat facts;
    // NFS only renames a file that is deleted while it is open.
    return fstat(claim, &facts) != 0 || facts.st_nlink == 0 ||
           (database->private_lock >= 0 && !file_exists(sqlite3_db_filename(database->connection, "main")));
}

static bool fill_keeping_mode(Database *to, void *from, Error *error) {
    struct stat facts;
    return stat(sqlite3_db_filename(((Database *)from)->connection, "main"), &facts) == 0 &&
           chmod(sqlite3_db_filename(to->connection, "main"), facts.st_mode) == 0 &&
           recording_file_fill_from(to, from, error);
}

static bool has_moved(const Database *database) {
    int is_moved = 0;
    sqlite3_file_control(database->connection, "main", SQLITE_FCNTL_HAS_MOVED, &is_moved);
    return is_moved;
}

void recording_file_finish(Database *database, int claim) {
    recording_set_lasting_lock(claim, false);
    sqlite3_busy_timeout(database->connection, FINISH_MILLISECONDS);
    // If a full disk or another writer prevents these, the log stays beside the file, and nothing is lost.
    database_script(database, "PRAGMA wal_checkpoint(PASSIVE)");
    leave_wal_mode(database);
    bool is_in_use = !database_check(database, NULL) && database->failure_code == SQLITE_BUSY;
    database_script(database, "BEGIN IMMEDIATE; ROLLBACK");
    bool has_only_readers = is_in_use && database_check(database, NULL);
    if (has_only_readers && !has_moved(database)) {
        // They keep the old file, with no name, and a closed copy takes its place.
        recording_release(claim);
        recording_file_save(sqlite3_db_filename(database->connection, "main"), true, fill_keeping_mode,
                            database, NULL);
        database_close(database);
    } else {
        database_close(database);
        recording_release(claim);
    }
}

Database *recording_file_create_temporary(Error *error) {
    Database *database = database_open(NULL, "the temporary recording", WRITE_FLAGS, error);
    if (!database) {
        return NULL;
    }
    char *settings = text_format("PRAGMA journal_mode = MEMORY; PRAGMA application_id = %d; "
                                 "PRAGMA user_version = %d",
                                 APPLICATION_ID, HISTORY_FORMAT_VERSION);
    database_script(database, settings);
    free(settings);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        database_script(database, tables[i]);
    }
    if (!database_check(database, error)) {
        database_close(database);
        return NULL;
    }
    return database;
}

bool recording_file_create(const char *path, bool force, Error *error) {
    Database *empty = recording_file_create_temporary(error);
    bool created = empty && recording_file_save(path, force, recording_file_fill_from, empty, error);
    database_close(empty);
    return created;
}

// Each commit to a file with no name sends SQLite back to the first page, so the copy of a running world
// would never end. Once that happens, the rest goes with no pause.
static int copy_pages(sqlite3_backup *backup, CopyPause *pause, void *context) {
    int result, copied = 0;
    while ((result = sqlite3_backup_step(backup, pause ? PAGES_BETWEEN_PAUSES : -1)) == SQLITE_OK) {
        int before = copied;
        copied = sqlite3_backup_pagecount(backup) - sqlite3_backup_remaining(backup);
        if (pause && copied > before) {
            pause(context);
        } else {
            pause = NULL;
        }
    }
    return result;
}

bool recording_file_copy(Database *from, Database *to, CopyPause *pause, void *context, Error *error) {
    sqlite3_backup *backup = sqlite3_backup_init(to->connection, "main", from->connection, "main");
    int result = backup ? copy_pages(backup, pause, context) : SQLITE_ERROR;
    sqlite3_backup_finish(backup);
    if (result != SQLITE_DONE) {
        return error_set(error, result == SQLITE_NOMEM ? ERROR_MEMORY : ERROR_SYSTEM,
                         "cannot copy %s to %s: %s", from->name, to->name, sqlite3_errstr(result));
    }
    return true;
}

bool recording_file_fill_from(Database *to, void *from, Error *error) {
    return recording_file_copy(from, to, NULL, NULL, error);
}

static bool fill_draft(const char *draft, const char *name, RecordingFill *fill, void *context,
                       Error *error) {
    Database *to = database_open(draft, name, WRITE_FLAGS, error);
    if (!to) {
        return false;
    }
    leave_wal_mode(to);
    database_script(to, "PRAGMA synchronous = OFF"); // it is synced as a whole, with nobody kept waiting
    bool copied = fill(to, context, error);
    database_close(to);
    // The copy has taken on the mode of the original, which shows once it is opened again.
    to = copied ? database_open(draft, name, WRITE_FLAGS, error) : NULL;
    if (!to) {
        return false;
    }
    leave_wal_mode(to);
    copied = database_check(to, error);
    database_close(to);
    return copied;
}

static bool refuse_to_replace(const char *path, Error *error) {
    return error_set(error, ERROR_CONFLICT, "%s exists: give --force to replace it", path);
}

// A log that an older file left under this name would be applied to the new one.
static void remove_logs(const char *path) {
    static const char *const suffixes[] = {"-wal", "-shm", "-journal"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *log = text_format("%s%s", path, suffixes[i]);
        unlink(log);
        free(log);
    }
}

static void sync_folder_of(const char *path) {
    char *folder = path_folder(path);
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
    free(folder);
}

static bool put_in_place(const char *draft, const char *path, bool force, Error *error) {
    int claim = -1;
    if (file_exists(path)) {
        if (!force) {
            return refuse_to_replace(path, error);
        }
        claim = claim_file(path, error);
        if (claim < 0) {
            return false;
        }
    }
    remove_logs(path);
    int result = renameat2(AT_FDCWD, draft, AT_FDCWD, path, force ? 0 : RENAME_NOREPLACE);
    if (result != 0 && (errno == EINVAL || errno == ENOSYS)) {
        result = rename(draft, path); // network file systems lack RENAME_NOREPLACE
    }
    bool placed = result == 0 || error_from_errno(error, "cannot write %s", path);
    recording_release(claim);
    sync_folder_of(path);
    return placed;
}

bool recording_file_save(const char *path, bool force, RecordingFill *fill, void *context, Error *error) {
    if (!force && file_exists(path)) {
        return refuse_to_replace(path, error);
    }
    char *folder = path_folder(path);
    char *draft = text_format("%s/.orrery-%d-%" PRIx64, folder, (int)gettid(), clock_nanoseconds());
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool saved = false;
    if (descriptor < 0) {
        error_from_errno(error, "cannot write %s", path);
    } else {
        saved = fill_draft(draft, path, fill, context, error) &&
                (fsync(descriptor) == 0 || error_from_errno(error, "cannot write %s", path)) &&
                put_in_place(draft, path, force, error);
        close(descriptor);
        unlink(draft);
    }
    free(draft);
    free(folder);
    return saved;
}
