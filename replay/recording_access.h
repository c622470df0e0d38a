// Who may use a recording's file, and how SQLite gets at it.
//
// SQLite's WAL mode has its users share memory, through FILE-shm. A network file system cannot keep that the
// same on two machines, and a read-only folder has no room for it. There a connection is private: its index
// of the log is in its own memory, it takes no locks, and one lock of ours keeps out whoever would conflict.
//
// Our locks are those of an open file description, on the page that SQLite keeps free for locks. They are not
// flock's, which on NFS and SMB covers the whole file and so would shut SQLite itself out.
#pragma once

#include "replay/database.h"

bool recording_is_on_network(const char *path);

// A descriptor that keeps other programs from writing or replacing the file until it is closed, or -1.
int recording_claim(const char *path, Error *error);
// Gives up all of its locks and closes it. Closing alone would leave them to any child of fork(). Accepts -1.
void recording_release(int descriptor);
// Closing any descriptor of a file drops the process's POSIX locks on it, and the next reader would then take
// itself for the last and delete the live log. This copy of SQLite's shared lock goes only with the claim.
void recording_set_lasting_lock(int claim, bool is_held);

// `flags` are SQLite's. A writer is alone with the file, and readers keep out writers.
Database *recording_open_privately(const char *path, int flags, Error *error);
