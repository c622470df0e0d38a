// From files and documents to hosted worlds. These read the disk and take time.
#pragma once

#include "server/app/app.h"

// The scene that the options name, with its warnings logged. `files_read` may be NULL.
const Scene *load_served_scene(App *app, TextList *files_read, Error *error);
void log_and_free_warnings(TextList *warnings);
// For those that a client is told of too.
void log_world_warnings(const HostedWorld *world, const TextList *warnings);

// For what arrives over HTTP: these read nothing outside the roots. The caller releases the world.
// `file` is a scene, a model, a robot, or a recording, of which it shows `run`.
HostedWorld *open_world_from_root(App *app, const char *name, const char *file, int run, TextList *warnings,
                                  Error *error);
HostedWorld *open_world_from_json(App *app, const char *name, const JsonDocument *document, json_t *scene,
                                  TextList *warnings, Error *error);
