// The routes about the server itself: metrics, the trace, the log, and the descriptions of its API and
// scenes.
#pragma once

#include "server/app.h"

void monitor_api_add_routes(App *app);
