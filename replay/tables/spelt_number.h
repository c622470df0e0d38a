// Numbers as spreadsheets spell them: 1,234.5, 1.234,5, 1 234,5, 1'234.5 and with a typographic minus.
//
// "1,234" and "1.234" may be a fraction or a thousand, so the table's other numbers decide: show each to
// decimal_marks_note before reading any.
#pragma once

#include "base/text.h"

// Which marks some number has used in a way that can only be a decimal one. Empty when zeroed.
typedef struct DecimalMarks {
    bool point, comma;
    bool prefers_comma; // where no number tells
} DecimalMarks;

void decimal_marks_note(DecimalMarks *marks, const char *text);

// Gives NaN for text that is no number. Fails only if it could be either of two. `is_count` says that a whole
// number is expected.
bool spelt_number_read(const char *text, DecimalMarks marks, bool is_count, double *value, Error *error);
