// A recording may come from anyone, so the files that it names are read only within its own folder.
#pragma once

#include "replay/minimize/parts.h"

// Whether the scene that `parts` make may be loaded from disk. If not, it logs why. `input` is the path that
// they were read from; a scene file may name what it likes.
bool named_files_may_be_read(const Parts *parts, const char *input);
