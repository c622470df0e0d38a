// Private to this folder. SQLite keeps its locks on the `-shm` file beside an open database, and closing any
// descriptor of a file drops all of the process's locks on it. The next program to open the database would
// then empty that file while it is in use. So such a file must never be opened.
#pragma once

#include "base/error.h"

// Fails if `path` is such a file, or a link to one. `name` is for the message.
bool check_not_sqlite_index(const char *path, const char *name, Error *error);
