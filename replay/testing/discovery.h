// Finds the tests under some paths.
#pragma once

#include "base/limits.h"
#include "base/text.h"

// Adds, in order and once each, every scene with a `test` key and every recording outside a baseline folder.
// A file that is named outright is always added, and so is one that looks like a broken test or has a
// baseline.
bool tests_discover(const char *const *paths, size_t count, const Limits *limits, TextList *tests,
                    Error *error);

// "a/x.baseline" for "a/x.json". The caller frees it.
char *baseline_folder_of(const char *scene_path);

typedef enum CaptureKind {
    NOT_A_CAPTURE,
    CAPTURE_WITHOUT_TEST,
    CAPTURE_WITH_TEST, // or with a scene that cannot be read, which testing it will report
} CaptureKind;

CaptureKind capture_kind_of(const char *path, const Limits *limits);
