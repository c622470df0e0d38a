// The worlds that a server starts with.
#pragma once

#include "server/app/app.h"

// Creates the app's history and host, and opens what its options name. A file that is refused leaves no
// recording behind.
bool open_first_worlds(App *app, Error *error);
