// What commands can change in a world's robots, but for their bodies and their joints' motors.
#pragma once

#include <jansson.h>

#include "sim/world/world.h"

// An object of commands that would set it all as it is now. Each keeps its key while what it sets exists.
json_t *robot_settings_take(const World *world);
