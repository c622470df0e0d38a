// assimp, loaded when the first mesh is imported. It is large, and a run from the cache or a recording never
// needs it.
#pragma once

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>

#include "base/error.h"

#define ASSIMP_FUNCTIONS(EACH)                                                                               \
    EACH(aiCreatePropertyStore)                                                                              \
    EACH(aiGetErrorString)                                                                                   \
    EACH(aiGetMaterialFloatArray)                                                                            \
    EACH(aiGetMaterialIntegerArray)                                                                          \
    EACH(aiGetMaterialString)                                                                                \
    EACH(aiImportFileExWithProperties)                                                                       \
    EACH(aiReleaseImport)                                                                                    \
    EACH(aiReleasePropertyStore)                                                                             \
    EACH(aiSetImportPropertyInteger)

#define ASSIMP_POINTER(name) __typeof__(name) *(name);

typedef struct Assimp {
    ASSIMP_FUNCTIONS(ASSIMP_POINTER)
} Assimp;

// One thread at a time holds it, because its error text is a global.
const Assimp *assimp_acquire(Error *error);
void assimp_release(void);
