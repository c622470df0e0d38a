// The XML files that describe robots. Their first tag, and not their name, says which format they are in.
#pragma once

#include "sim/assets/loading/loader.h"
#include "sim/formats/xml/xml_tree.h"

// Gives a <robot> or <mujoco> element, which lives in `arena`. The error for any other says what the file is.
XmlElement *robot_file_parse(AssetLoader *loader, const char *reference, Arena *arena, Error *error);
bool robot_file_is_mjcf(const XmlElement *root);
// Whether a file's name says that it is one of these, or of a format that could be taken for one.
bool robot_file_has_extension(const char *name);
