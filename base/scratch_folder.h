// Temporary folders that do not pile up, even if their programs are killed.
//
// Each holds a file that its program keeps locked. Making one removes those of the same stem, and the same
// user, whose locks have been let go.
#pragma once

#include "base/error.h"

#define SCRATCH_LOCK_NAME ".lock"

typedef struct ScratchFolder {
    char *path; // NULL if there is no folder
    int lock;
} ScratchFolder;

// It is in $TMPDIR or /tmp, and its name starts with `stem`.
bool scratch_folder_create(ScratchFolder *folder, const char *stem, Error *error);
// With all that it holds.
void scratch_folder_remove(ScratchFolder *folder);
