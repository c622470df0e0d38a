// The routes under /api/files: named roots, their folders and files, and uploads.
#pragma once

#include "server/app.h"

void files_api_add_routes(App *app);
