// The scene key `assets`: the stored bytes of what a scene's pins name, so that it opens with no other file.
#pragma once

#include "base/json_reader.h"
#include "sim/assets/library.h"

#define EMBEDDED_ASSETS_KEY "assets"

// Adds the key to a pinned scene, unless that uses no file.
bool embedded_assets_add(json_t *scene, AssetLibrary *library, Error *error);
// Restores them into the library for as long as the reader's arena lasts, and takes the key out of the scene,
// since a recording stores assets by themselves.
bool embedded_assets_read(JsonReader *reader, json_t *scene, AssetLibrary *library);
