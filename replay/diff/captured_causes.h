// A capture has no commands. What stands for its program's inputs is its variables and its signals.
#pragma once

#include "replay/diff/causes.h"

// Puts first among the causes the variables that differ at `tick`, which both runs have, and the first signal
// that differs by then.
bool captured_causes_add(const RunRef runs[2], int64_t tick, Causes *causes, Error *error);
