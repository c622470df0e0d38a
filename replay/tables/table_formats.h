// The formats that table_read tells apart. `text` is UTF-8, with no byte order mark.
#pragma once

#include "replay/tables/table_columns.h"

bool table_read_csv(TableReader *reader, const char *text, Error *error);
bool table_read_json(TableReader *reader, const char *text, Error *error);
bool table_read_npy(TableReader *reader, const Buffer *bytes, Error *error);
