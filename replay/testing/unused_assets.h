// Keeps a suite's shared assets (replay/shared_assets.h) from piling up.
#pragma once

#include <stddef.h>

// Removes those in `suite` that no recording under it holds, and returns how many. If any recording cannot be
// read, it removes none.
size_t unused_assets_remove(const char *suite);
