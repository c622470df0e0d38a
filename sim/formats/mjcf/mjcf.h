// Reads MuJoCo's MJCF into plain scene JSON, so that nothing after loading depends on the XML. The format is
// at https://mujoco.readthedocs.io/en/stable/XMLreference.html, and docs/mjcf.md says what becomes of each
// part.
//
// `root` is a <mujoco> element, which is changed as its includes are spliced in. Meshes and textures come out
// pinned. The caller releases the result; the loader keeps its assets until it is finished.
#pragma once

#include <jansson.h>

#include "sim/assets/loading/loader.h"
#include "sim/formats/xml/xml_tree.h"

json_t *mjcf_import_scene(AssetLoader *loader, XmlElement *root, Error *error);
// Gives the keys of one robot, without a name. `keyframe` is where it starts, and may be NULL.
json_t *mjcf_import_robot(AssetLoader *loader, XmlElement *root, const char *keyframe, Error *error);
