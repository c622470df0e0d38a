// A recording made small and repeatable, for keeping in git: equal runs give equal bytes. Its `run` table
// stays as it is, all others are compressed column by column, and large assets go to a shared folder.
#pragma once

#include "files/roots.h"
#include "replay/database.h"
#include "replay/history.h"

enum {
    // Its `user_version`, which is above every recording's so that older releases ask for a newer one.
    PACKED_FORMAT_VERSION = 101
};

// Writes over `path`, leaving out checkpoints and impacts. `suite` is as for shared_asset_write.
bool history_save_packed(History *history, const char *path, const char *suite, Error *error);

bool recording_is_packed(Database *database);
// An ordinary recording, in a temporary file, that holds all that the packed one at `path` does. `roots` are
// as for shared_asset_read.
Database *recording_unpack(Database *packed, const char *path, const Roots *roots, Error *error);

// history_open for a file that a request has named, whose shared assets must lie within the roots too.
History *history_open_within(const Roots *roots, const char *path, AssetLibrary *library, Error *error);
