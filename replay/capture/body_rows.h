// The rows of a `bodies` table, checked, in Orrery's frame, and in order of tick.
#pragma once

#include "replay/capture/capture.h"
#include "replay/capture/cast.h"
#include "replay/capture/import.h"

typedef struct BodyRow {
    int64_t tick;
    int64_t place; // its line or row in the file
    const CastMember *member;
    unsigned parts; // of CapturedPart
    BodyMotion motion;
} BodyRow;

typedef struct BodyRows {
    ARRAY(BodyRow) list;
    const char *place_word; // "line" or "row"
    double rate;            // as the `time` column has it, or 0
} BodyRows;

// There is at least one row. Free the list even if this fails.
bool body_rows_read(BodyRows *rows, const Buffer *table, Cast *cast, const ImportOptions *options,
                    TextList *warnings, Error *error);
