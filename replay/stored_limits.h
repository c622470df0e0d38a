// The world limits that each run was made under, in the `run_limit` table. A fork has those of its origin.
//
// A recording may lack the table or some of its rows. The limits of whoever opened it then stand in.
#pragma once

#include "base/limits.h"
#include "replay/database.h"

// Makes the table if the recording lacks it.
void stored_limits_make_table(Database *database);
void stored_limits_write(Database *database, int run, const Limits *limits);
// Changes the limits that are stored for the run, and leaves the others. Fails if they make no sense.
bool stored_limits_read(Database *database, int run, Limits *limits, Error *error);
