// Private to sim/assets: the stored form of a model that has a tree.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "sim/assets/model_tree.h"

enum {
    TREE_MODEL_VERSION = 2
};

// Fills an empty buffer with the stored bytes, all but the dependencies. Of a material's pictures it takes
// only the numbers in its mappings.
void tree_encode(const ModelTree *tree, Buffer *bytes);
// Reads what follows the version, and checks every index. NULL if the bytes are damaged.
ModelTree *tree_decode(const Asset *asset, Cursor *cursor, Arena *arena);
