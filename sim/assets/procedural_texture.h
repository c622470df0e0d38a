// Textures made from a few numbers: checker, grid, noise, wood and marble. Each tiles without a seam, and
// has the same pixels on every machine.
//
//     "texture": {"type": "wood", "colors": ["#c89b62", "#7a4e28"], "cells": 6, "seed": 2}
#pragma once

#include "base/json_reader.h"
#include "sim/assets/asset.h"

extern const Schema procedural_texture_schema;

// Reads `object` and gives an image, which the reader's arena keeps alive. The image follows from the JSON,
// so nothing is pinned or stored. `library` may be NULL.
const Asset *procedural_texture_read(JsonReader *reader, json_t *object, AssetLibrary *library);
