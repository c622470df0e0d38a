// What a SCENE|RECORDING on the command line names. The two are told apart by content.
#pragma once

#include "replay/playback.h"

typedef struct Source {
    AssetLibrary *library;
    const Scene *scene;
    History *history; // NULL for a scene file
    RunInfo run;      // zeroed for a scene file
    TextList warnings;
} Source;

// A recording's runs keep the world limits that it stores.
// `run` is for a recording; a scene file has only run 1. Close it even if this fails.
bool source_open(Source *source, const char *path, int run, const Limits *limits, Error *error);
// The same, but a scene is refused. With `run` 0 it picks no run, and so has no scene.
bool source_open_recording(Source *source, const char *path, int run, const Limits *limits, Error *error);
void source_close(Source *source);
// For commands that read states, which another engine's recording has only where it has poses.
void source_warn_if_inexact(const Source *source);

// Starts simulating `scene`, which is the source's or one made from it, with the source's recorded commands.
// Unless `record` is NULL, a new run there receives it all.
Playback source_play(const Source *source, const Scene *scene, TaskPool *pool, History *record);
