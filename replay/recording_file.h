// A recording as a file: its schema (docs/recordings.md), and how it is made, opened, copied and closed.
//
// While it is written it is in SQLite's WAL mode. Closing takes it out of that mode, so that it is one file
// and reading it makes no others.
#pragma once

#include "files/roots.h"
#include "replay/database.h"

// Makes an empty recording, which appears at `path` whole or not at all.
bool recording_file_create(const char *path, bool force, Error *error);
// An empty recording with no name, which is gone when it is closed or the program dies.
Database *recording_file_create_temporary(Error *error);

// These refuse whatever is not a recording of a format that this build reads. A packed one is read as a
// temporary copy, and cannot be written.
Database *recording_file_read(const char *path, Error *error);
// The same, reading no shared asset that `roots` do not reach, unless they are NULL.
Database *recording_file_read_within(const Roots *roots, const char *path, Error *error);
// `*claim` keeps other programs from writing or replacing the file.
Database *recording_file_write(const char *path, int *claim, Error *error);
// Of what recording_file_write gave. A file that was only moved is not.
bool recording_file_is_deleted(const Database *database, int claim);
// Closes what recording_file_write gave.
void recording_file_finish(Database *database, int claim);

// Copies all of `from`, which has no transaction open, over `to`. If `pause` is not NULL it is called now and
// then, may use `from`, and must leave it with no transaction open.
typedef void CopyPause(void *context);
bool recording_file_copy(Database *from, Database *to, CopyPause *pause, void *context, Error *error);

// Writes a closed file, which appears at `path` whole or not at all. `fill` copies a recording into it.
typedef bool RecordingFill(Database *to, void *context, Error *error);
bool recording_file_save(const char *path, bool force, RecordingFill *fill, void *context, Error *error);
// Its context is a Database.
RecordingFill recording_file_fill_from;
