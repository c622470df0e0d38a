// A recording made small and repeatable, for keeping in git: equal runs give equal bytes. Its `run` table
// stays as it is, all others are compressed column by column, and large assets go to a shared folder.
#pragma once

#include "replay/database.h"
#include "replay/history.h"

enum {
    // Its `user_version`, which is above every recording's so that older releases ask for a newer one.
    PACKED_FORMAT_VERSION = 101
};

// Writes over `path`, leaving out checkpoints. `suite` is as for shared_asset_write.
bool history_save_packed(History *history, const char *path, const char *suite, Error *error);

bool recording_is_packed(Database *database);
// An ordinary recording, in a temporary file, that holds all that the packed one at `path` does.
Database *recording_unpack(Database *packed, const char *path, Error *error);
