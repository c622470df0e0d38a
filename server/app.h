// Everything that a running server holds. It is the context of every route, and is constant once the
// server listens; what it points to is thread-safe.
#pragma once

#include "http/router.h"
#include "server/files/roots.h"
#include "server/host/host.h"
#include "sim/assets/library.h"

typedef struct FrameService FrameService;
typedef struct History History;

typedef struct AppOptions {
    const char *file;         // the scene, model or recording to open as `main`; NULL for an empty scene
    const char *record;       // where to record; NULL for a temporary file
    const char *gl;           // the text of --gl; NULL picks what is present
    const char *const *roots; // each "NAME=DIR"
    size_t root_count;
    int64_t history_bytes; // the budget of a temporary recording
    int64_t upload_bytes;  // the quota of the uploads root
    int threads;           // for one world's step; 0 is one for each CPU
    bool paused, force, read_only, resumes_recording, watch;
} AppOptions;

typedef struct App {
    AppOptions options;
    AssetLibrary *library;
    Roots *roots;
    History *history;
    Host *host;
    FrameService *frames;
    HttpRouter router;
    double started_unix_seconds;
} App;

// Opens the first world, paused, and fills the router. What `options` points to must outlive the app.
App *app_create(const AppOptions *options, Error *error);
// Stop the HTTP server first. Returns false if the recording could not be completed.
bool app_destroy(App *app, Error *error);
