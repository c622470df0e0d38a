// The bytes of assets in a recording. SQLite takes at most 10^9 in a row, so a larger asset goes on in the
// rows of a second table, which only such a recording has.
#pragma once

#include "replay/database.h"

// `id` is as the asset table has it, and `data` is compressed.
void stored_asset_write(Database *database, const char *id, int kind, const char *name, const Buffer *data);
// The same for an asset that has its row already, with no data.
void stored_asset_fill(Database *database, const char *id, const Buffer *data);
// Appends whatever of its data is not in its own row.
void stored_asset_read_rest(Database *database, const char *id, Buffer *data);
