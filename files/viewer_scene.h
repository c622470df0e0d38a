// The scene that shows one mesh, image or robot file.
#pragma once

#include "sim/formats/scene_json.h"

const Scene *viewer_scene_create(AssetLoader *loader, const char *name, Error *error);
