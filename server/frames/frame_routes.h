#pragma once

#include "server/app/app.h"

// Adds the routes for frames, video, previews and the display. It needs the app's router, host, asset
// library, `frames` and `videos`.
void frames_add_routes(App *app);
