// Puts a server together from its parts, and takes it apart again.
#pragma once

#include "server/app/app.h"

// Opens the first world, paused, and fills the router. What `options` points to must outlive the app.
App *app_create(const AppOptions *options, Error *error);
// The same, but the caller gives it its `history` and `host`, which it then owns.
App *app_create_without_host(const AppOptions *options, Error *error);
// Lets the first world's time run, unless the options say otherwise. Call it once the server listens.
bool app_start(App *app, Error *error);
// Fails the frames that wait, and starts no more. Call it before stopping the HTTP server.
void app_stop_drawing(App *app);
// Stop the HTTP server first. Returns false if the recording could not be completed.
bool app_destroy(App *app, Error *error);
