// The routes that list textures, meshes, materials and shaders, and who uses each.
#pragma once

#include "server/app.h"

void assets_api_add_routes(App *app);
