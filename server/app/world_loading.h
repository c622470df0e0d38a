// From files and documents to hosted worlds. These read the disk and take time.
#pragma once

#include "server/app/app.h"

// The scene that the options name, with its warnings logged. `files_read` may be NULL.
const Scene *load_served_scene(App *app, TextList *files_read, Error *error);
void log_and_free_warnings(TextList *warnings);
// For those that a client is told of too.
void log_world_warnings(const HostedWorld *world, const TextList *warnings);

// Refuses a `root:path` that is the recording being written, or one of SQLite's files beside it: a copy could
// be torn, and an upload would replace it. Ask before opening, since closing a descriptor of the -shm file
// drops SQLite's locks on that; the lasting lock of recording_file.c covers only the recording itself.
bool check_not_being_recorded(const App *app, const char *file, Error *error);
// The same, and also for a folder that has that recording anywhere below it.
bool check_holds_no_live_recording(const App *app, const char *file, Error *error);

// For what arrives over HTTP: these read nothing outside the roots. The caller releases the world.
// `file` is a scene, a model, a robot, or a recording, of which it shows `run`.
HostedWorld *open_world_from_root(App *app, const char *name, const char *file, int run, TextList *warnings,
                                  Error *error);
HostedWorld *open_world_from_json(App *app, const char *name, const JsonDocument *document, json_t *scene,
                                  TextList *warnings, Error *error);
