// Keeps requests away from the file that the server is recording to.
#pragma once

#include "server/app/app.h"

// Refuses a `root:path` that is the recording being written, or one of SQLite's files beside it: a copy could
// be torn, and an upload would replace it. Ask before opening, since closing a descriptor of the -shm file
// drops SQLite's locks on that; the lasting lock of recording_file.c covers only the recording itself.
bool check_not_being_recorded(const App *app, const char *file, Error *error);
// The same, and also for a folder that has that recording anywhere below it.
bool check_holds_no_live_recording(const App *app, const char *file, Error *error);
