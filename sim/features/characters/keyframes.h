// Kinematic bodies that follow keyframes: the scene's `keyframes`, and the commands animate, move and stop.
#pragma once

#include "sim/formats/registry.h"

extern const Feature keyframes_feature;
extern const FeatureFormat keyframes_feature_format;
extern const Schema keyframes_scene_schema;
extern const CommandFormat animate_format, move_format, stop_format;
