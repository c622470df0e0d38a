// Which of a glTF model's clips each body plays, and which of its bones follow other bodies. It moves nothing
// that collides: the renderer poses the model from what animation_data.h describes.
#pragma once

#include "sim/formats/registry.h"

extern const Feature animation_feature;
extern const FeatureFormat animation_feature_format;
extern const Schema animation_scene_schema;
extern const CommandFormat play_format, gait_format, bone_format;
