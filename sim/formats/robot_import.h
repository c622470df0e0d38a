// Reads the `file` of a robot's JSON, and adds what it holds to that.
#pragma once

#include "sim/formats/scene_reader.h"

bool robot_import_file(JsonReader *reader, json_t *robot);
