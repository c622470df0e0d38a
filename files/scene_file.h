// Scenes from files. A mesh, image or robot file gives a scene that shows it.
#pragma once

#include "files/roots.h"
#include "sim/formats/scene_json.h"

// All but `library` may be NULL.
typedef struct SceneLoad {
    AssetLibrary *library;
    const Roots *roots;
    TextList *warnings;
    TextList *files_read; // receives the disk paths to watch, the scene's own too, even if loading fails
} SceneLoad;

// For a path from the command line. Later commands reach its files through a source for the scene's folder.
const Scene *scene_load_file(const SceneLoad *load, const char *path, Error *error);
// For a "root:path" from a request; it reads nothing outside `load->roots`.
const Scene *scene_load_rooted(const SceneLoad *load, const char *name, Error *error);

typedef enum FileKind {
    FILE_SCENE,
    FILE_MESH,
    FILE_IMAGE,
    FILE_ROBOT
} FileKind;

// By its extension; a scene if that is not known.
FileKind file_kind_of(const char *name);
