// Reads a URDF file into plain scene JSON, so that nothing after loading depends on the XML.
#pragma once

#include <jansson.h>

#include "sim/assets/loading/loader.h"
#include "sim/formats/xml/xml_tree.h"

// Gives the `links` array of a robot (sim/formats/robot_json.h), with its meshes and textures pinned.
// `packages` is NULL or an object from package name to folder. The caller releases the result; the loader
// keeps its assets until it is finished.
json_t *urdf_import(AssetLoader *loader, const XmlElement *robot, const json_t *packages, Error *error);
// Lets the meshes of a fixed base that are marked as concave collide as their triangles. `fixed` is the
// robot's key, or NULL.
void urdf_keep_base_triangles(json_t *links, const json_t *fixed);
