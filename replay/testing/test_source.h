// Opens what a test runs: its scene or recording, and any other recording that the test names.
#pragma once

#include "replay/testing/test_spec.h"

// Opens a scene or a recording and reads its test. If that names a recording to `replay` or a `capture`, that
// becomes the source's history. Close and free both even if this fails.
bool test_open(RunSource *source, TestSpec *spec, const char *path, int run, const Limits *limits,
               Error *error);
// The same for a command that will simulate it, and so refuses a capture.
bool test_open_to_simulate(RunSource *source, TestSpec *spec, const char *path, int run, const Limits *limits,
                           Error *error);
