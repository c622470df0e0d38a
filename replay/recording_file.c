#include "replay/recording_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "replay/packed_recording.h"

enum {
    APPLICATION_ID = 0x4f525259, // "ORRY"
    APPLICATION_ID_OFFSET = 68,
    // The bytes on which SQLite takes its shared lock.
    SHARED_LOCK_START = 0x40000002,
    SHARED_LOCK_SIZE = 510,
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
        found += QUERY_INT(database, 0, "SELECT 1 FROM sqlite_schema WHERE sql = ?", sql_text(tables[i]));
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

static Database *open_checked(const char *path, int flags, Error *error) {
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
    Database *database = database_open(path, path, flags, error);
    if (database && recording_is_packed(database)) {
        Database *whole = flags == SQLITE_OPEN_READONLY ? recording_unpack(database, path, error) : NULL;
        if (flags != SQLITE_OPEN_READONLY) {
            error_set(error, ERROR_INVALID, "%s is a baseline, which only `orrery test --update` writes",
                      path);
        }
        database_close(database);
        return whole;
    }
    if (database && !check_format(database, error)) {
        database_close(database);
        return NULL;
    }
    return database;
}

Database *recording_file_read(const char *path, Error *error) {
    return open_checked(path, SQLITE_OPEN_READONLY, error);
}

static int claim_file(const char *path, Error *error) {
    if (!is_regular_file(path, error)) {
        return -1;
    }
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0) {
        error_from_errno(error, "cannot write %s", path);
    } else if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        error_set(error, ERROR_CONFLICT, "another program is recording to %s", path);
        close(descriptor);
        return -1;
    }
    return descriptor;
}

// Closing any descriptor of a file drops the process's POSIX locks on it, and the next reader would then take
// itself for the last and delete the live log. This copy of SQLite's lock goes only with its own descriptor.
static void set_lasting_lock(int claim, short type) {
    struct flock lock = {
        .l_type = type, .l_whence = SEEK_SET, .l_start = SHARED_LOCK_START, .l_len = SHARED_LOCK_SIZE};
    fcntl(claim, F_OFD_SETLK, &lock);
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
    return open_checked(path, SQLITE_OPEN_READWRITE, error);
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
            set_lasting_lock(*claim, F_RDLCK);
            return database;
        }
    }
    database_close(database);
    if (*claim >= 0) {
        close(*claim);
        *claim = -1;
    }
    return NULL;
}

void recording_file_finish(Database *database, int claim) {
    set_lasting_lock(claim, F_UNLCK);
    // If a reader or a full disk prevents these, the log stays beside the file, and nothing is lost.
    database_script(database, "PRAGMA wal_checkpoint(PASSIVE)");
    leave_wal_mode(database);
    database_close(database);
    close(claim);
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
        return error_set(error, ERROR_SYSTEM, "cannot copy %s to %s: %s", from->name, to->name,
                         sqlite3_errstr(result));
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
    if (claim >= 0) {
        close(claim);
    }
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
