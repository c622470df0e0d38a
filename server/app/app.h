// Everything that a running server holds. It is the context of every route, and is constant once the
// server listens, but for routes that are added; the router and what it points to are thread-safe.
#pragma once

#include "files/roots.h"
#include "http/router.h"
#include "server/app/uploads.h"
#include "server/host/host.h"
#include "sim/assets/library.h"

typedef struct FrameService FrameService;
typedef struct Reloader Reloader;
typedef struct Videos Videos;

enum {
    NO_UPLOADS = -1
};

typedef struct AppOptions {
    const char *file;            // the scene, model or recording to open as `main`; NULL for an empty scene
    int run;                     // of a recording; 0 for the default
    HistoryOptions history;      // but for its library
    const char *gl;              // the text of --gl; NULL picks what is present
    FrameService *shared_frames; // draws for it, and outlives it; NULL for one of its own
    const char *const *roots;    // each "NAME=DIR"
    size_t root_count;
    Limits limits;
    int64_t upload_bytes; // the quota of the uploads root, or NO_UPLOADS
    int threads;          // for one world's step; 0 is one for each CPU
    bool paused, read_only, resumes_recording, watch;
} AppOptions;

typedef struct App {
    AppOptions options;
    AssetLibrary *library;
    Roots *roots;
    Uploads *uploads; // NULL if the server takes none
    History *history;
    Host *host;
    FrameService *frames;
    Videos *videos;
    Reloader *reloader; // with `watch`
    HttpRouter router;
    double started_unix_seconds;
} App;

// Compiles whatever GLSL the batch would bring to the world, and fails with the compiler's message. It waits.
bool app_check_shaders(App *app, HostedWorld *world, const CommandBatch *batch, Error *error);
