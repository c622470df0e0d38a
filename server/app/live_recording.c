#include "server/app/live_recording.h"

#include <sys/stat.h>

static bool is_part_of_database(const char *path, const char *database) {
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    struct stat asked;
    bool is_part = false;
    for (size_t i = 0; i < COUNT_OF(suffixes) && !is_part && stat(path, &asked) == 0; i++) {
        char *part_path = text_format("%s%s", database, suffixes[i]);
        struct stat part;
        is_part = stat(part_path, &part) == 0 && part.st_dev == asked.st_dev && part.st_ino == asked.st_ino;
        free(part_path);
    }
    return is_part;
}

// NULL if the server records to no named file.
static const char *live_recording(const App *app) {
    return app->options.resumes_recording ? app->options.file : app->options.history.path;
}

bool check_not_being_recorded(const App *app, const char *file, Error *error) {
    const char *recording = live_recording(app);
    char *path = recording ? roots_resolve(app->roots, file, NULL) : NULL;
    bool is_recorded_to = path && is_part_of_database(path, recording);
    free(path);
    return !is_recorded_to ||
           error_set(error, ERROR_CONFLICT,
                     "this server is still writing %s. Its runs are on the Recordings page, and "
                     "/api/worlds/{world}/recording gives a whole copy",
                     file);
}

bool check_holds_no_live_recording(const App *app, const char *file, Error *error) {
    char *folder = live_recording(app) ? roots_resolve(app->roots, file, NULL) : NULL;
    char *recording = folder ? realpath(live_recording(app), NULL) : NULL;
    bool holds_it = recording && text_starts_with(recording, folder) && recording[strlen(folder)] == '/';
    free(recording);
    free(folder);
    return holds_it
               ? error_set(error, ERROR_CONFLICT, "%s holds the recording that this server is writing", file)
               : check_not_being_recorded(app, file, error);
}
