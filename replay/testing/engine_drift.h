// After a change of fingerprint: how far each exact test moved, from a suite's results (result.h).
#pragma once

#include "replay/testing/result.h"

// Both add nothing unless an exact check met another engine's baseline. The test that moved most comes first.
void engine_drift_describe(const json_t *results, TextList *lines);
void engine_drift_write_html(const json_t *results, Buffer *page);
