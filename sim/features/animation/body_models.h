// Private to this folder: the glTF models that a body shows.
#pragma once

#include "sim/assets/model.h"
#include "sim/world/snapshot.h"

typedef ARRAY(const Model *) ModelList;

// Each has a tree. The caller frees the list.
ModelList body_models(const Body *body);
