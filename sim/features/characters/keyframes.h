// Kinematic bodies that follow keyframes: the scene's `keyframes`, and the commands animate, move and stop.
#pragma once

#include "sim/world/command.h"
#include "sim/world/feature.h"

extern const Feature keyframes_feature;
extern const Schema keyframes_scene_schema;
extern const CommandType animate_type, move_type, stop_type;
