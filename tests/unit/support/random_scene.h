// Seeded scenes that use every shape, joint and command, crowded so that things collide.
#pragma once

#include "sim/formats/scene_json.h"

enum {
    RANDOM_SCENE_TICKS = 150
}; // its commands all come before this

const Scene *random_scene(uint64_t seed, AssetLibrary *library);
