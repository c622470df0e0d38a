// A table's rows as bytes, column by column, so that like values lie together and compress well.
//
// A block is a u32 count of rows, and then for each column: a type byte for each row; a u64 for each, which
// is an integer's difference from the one before, a double's bits or else the value's size; and their bytes.
#pragma once

#include "replay/database.h"

// Replaces `block` with the statement's next rows. Returns false once they are its last.
bool rows_pack(Database *database, sqlite3_stmt *select, Buffer *block);
// Runs `insert` for each row. False if the block is damaged; the database notes its own failures.
bool rows_unpack(const Buffer *block, Database *database, const char *insert, int column_count);
