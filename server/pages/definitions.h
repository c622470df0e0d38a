// The built-in pages. To add one, declare it here and list it in pages.c: the navigation and the home page
// follow. A program adds its own with custom_page.h.
#pragma once

#include "server/pages/page.h"

extern const PageDefinition home_page, first_world_page, world_page, body_page, roots_page, file_page,
    textures_page, texture_page, meshes_page, mesh_page, materials_page, shaders_page, display_page,
    stats_page, log_page, recordings_page, api_page;
