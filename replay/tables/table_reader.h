// Reads chosen columns of a table in CSV, JSON, JSON Lines or a NumPy record array, told apart by content.
//
// Columns are found by name, in any order and letter case. Others are passed over, with a warning.
#pragma once

#include "replay/tables/table_columns.h"

// An error in a row, the visitor's too, starts with that row's place.
bool table_read(TableReader *reader, const Buffer *bytes, Error *error);
