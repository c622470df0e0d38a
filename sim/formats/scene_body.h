// For scene keys that give one of the scene's bodies a behaviour, as a command can later.
#pragma once

#include "sim/formats/command_json.h"
#include "sim/world/command_type.h"

// Reads `object[key]`, a list of objects with the keys of `format`, into a List of its structs. Each must
// pass the command's check on the body that its "body" names. Without the key, the list is empty.
const List *scene_body_commands_read(JsonReader *reader, json_t *object, const char *key, const Scene *scene,
                                     const CommandFormat *format);
// Takes `list`. An empty one removes the key from the exported scene.
void scene_body_commands_export(Snapshot *snapshot, const char *key, json_t *list);
