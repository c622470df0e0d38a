// Lines from standard input. On a terminal that has libedit, which is loaded on first use, they can be
// edited, recalled and completed.
#pragma once

#include "base/text.h"

// Tab completes from `words`, which must last as long as lines are read.
void line_editor_start(const TextList *words);
// Without its line end, or NULL at the end of the input. The caller frees it. Only a terminal shows the
// prompt.
char *line_editor_read(const char *prompt);
