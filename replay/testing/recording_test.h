// The test of a recording: each run is verified, and may have only the refusals that its scene expects.
#pragma once

#include "replay/testing/runner.h"

// Adds its checks to `result`.
void test_recording(const char *path, const TestOptions *options, json_t *result);
