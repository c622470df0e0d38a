// The impacts of touches, in a table of their own beside `event`. A recording from before there were any
// lacks the table, and its touches have none.
#pragma once

#include "replay/database.h"
#include "sim/world/event.h"

void stored_impacts_make_table(Database *database);
bool stored_impacts_exist(Database *database);
// `floats` has the bytes of a TouchImpact, at any alignment.
void stored_impacts_write(Database *database, int run, int64_t tick, int64_t sequence, const void *floats);
// Leaves the event without one unless the column holds one.
void stored_impacts_read(sqlite3_stmt *row, int column, Event *event);
