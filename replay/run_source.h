// What a run starts from: a scene file, or a run of a recording. The two are told apart by content.
#pragma once

#include "replay/playback.h"

typedef struct RunSource {
    AssetLibrary *library;
    const Scene *scene;
    History *history; // NULL for a scene file
    RunInfo run;      // zeroed for a scene file
    TextList warnings;
} RunSource;

// A recording's runs keep the world limits that it stores.
// `run` is for a recording; a scene file has only run 1. Close it even if this fails.
bool run_source_open(RunSource *source, const char *path, int run, const Limits *limits, Error *error);
// The same, but a scene is refused. With `run` 0 it picks no run, and so has no scene.
bool run_source_open_recording(RunSource *source, const char *path, int run, const Limits *limits,
                               Error *error);
void run_source_close(RunSource *source);

// Starts simulating `scene`, which is the source's or one made from it, with the source's recorded commands.
// Unless `record` is NULL, a new run there receives it all.
Playback run_source_play(const RunSource *source, const Scene *scene, TaskPool *pool, History *record);
