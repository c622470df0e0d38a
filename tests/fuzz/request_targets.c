// What a stranger can give a server: requests to a world, recordings and baselines.
#include <sqlite3.h>
#include <stdio.h>

#include "base/file.h"
#include "http/url.h"
#include "replay/packed_recording.h"
#include "tests/fuzz/guest.h"

enum {
    MOST_SQL_STEPS = 100000
};

static void append_query(Buffer *target, json_t *query) {
    const char *key, *separator = "?";
    json_t *value;
    json_object_foreach(query, key, value) {
        char *text = json_dumps(value, JSON_ENCODE_ANY);
        url_format(target, "%r%s=%s", separator, key,
                   json_is_string(value) ? json_string_value(value) : text);
        separator = "&";
        free(text);
    }
}

static void ask_as_described(OrreryWorld *world, json_t *request) {
    const char *route = json_string_value(json_object_get(request, "route"));
    if (!route || route[0] == '/') {
        return;
    }
    Buffer target = {0};
    buffer_append_text(&target, route);
    append_query(&target, json_object_get(request, "query"));
    char *body = json_dumps(json_object_get(request, "body"), JSON_ENCODE_ANY);
    ask(world, buffer_text(&target), body);
    free(body);
    buffer_free(&target);
}

// At tick 4, with a command and some events behind it.
static OrreryWorld *open_machines(void) {
    OrreryWorldOptions options = {sizeof options, .limits = guest_limits};
    OrreryWorld *world = orrery_world_open(MACHINES, &options, NULL);
    ASSERT(orrery_world_step(world, 1, NULL) && orrery_world_control(world, (float[]){0.5F, -1}, 2, NULL) &&
           orrery_world_step(world, 3, NULL));
    return world;
}

// The input lists requests under a world: each a `route`, with a `query`, or with a `body` to post.
static void run_requests(const Buffer *input) {
    json_t *requests = json_loadb(input->data, input->size, 0, NULL);
    OrreryWorld *world = json_array_size(requests) ? open_machines() : NULL;
    for (size_t i = 0; i < MIN(json_array_size(requests), MOST_CALLS); i++) {
        ask_as_described(world, json_array_get(requests, i));
    }
    orrery_world_close(world);
    json_decref(requests);
}

// It has a run and a fork of it.
static const Buffer *sound_recording(void) {
    static Buffer contents;
    if (contents.size == 0) {
        OrreryWorld *world = open_machines(), *fork = orrery_world_fork(world, 2, NULL);
        ASSERT(orrery_world_step(fork, 2, NULL) && orrery_world_save(world, scratch_file(), NULL));
        ASSERT(file_read(scratch_file(), SIZE_MAX / 2, &contents, NULL));
        orrery_world_close(fork);
        orrery_world_close(world);
    }
    return &contents;
}

// Its scene names no file, since a large asset would be written to a folder beside it.
static const Buffer *sound_baseline(void) {
    static const char scene[] =
        "{\"bodies\": [{\"name\": \"cart\", \"shape\": {\"type\": \"sphere\", \"radius\": 1}, \"mass\": 1}]}";
    static Buffer contents;
    if (contents.size == 0) {
        OrreryWorld *world = orrery_world_from_json(scene, NULL, NULL);
        ASSERT(orrery_world_step(world, 4, NULL) && orrery_world_save(world, scratch_file(), NULL));
        orrery_world_close(world);
        HistoryOptions options = {.library = fixture_scene()->library};
        History *history = history_open(scratch_file(), &options, NULL);
        char *packed = text_format("%s-packed", scratch_file());
        ASSERT(history && history_save_packed(history, packed, NULL, NULL) && history_close(history, NULL));
        ASSERT(file_read(packed, SIZE_MAX / 2, &contents, NULL) && remove(packed) == 0);
        free(packed);
    }
    return &contents;
}

static int give_up(void *context) {
    (void)context;
    return 1;
}

// These two can name other files.
static int keep_to_the_file(void *context, int action, const char *a, const char *b, const char *c,
                            const char *d) {
    (void)context, (void)a, (void)b, (void)c, (void)d;
    return action == SQLITE_ATTACH || action == SQLITE_PRAGMA ? SQLITE_DENY : SQLITE_OK;
}

// The input is lines of SQL that alter a recording. Changing its bytes would only test SQLite.
static void write_altered(const Buffer *sound, const Buffer *input) {
    sqlite3 *database;
    ASSERT(file_write_atomic(scratch_file(), sound->data, sound->size, NULL) &&
           sqlite3_open(scratch_file(), &database) == SQLITE_OK);
    sqlite3_exec(database, "PRAGMA synchronous = OFF", NULL, NULL, NULL);
    sqlite3_set_authorizer(database, keep_to_the_file, NULL);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, 1 << 20);
    sqlite3_progress_handler(database, MOST_SQL_STEPS, give_up, NULL);
    char *lines = text_copy(input->data);
    for (char *rest = lines; rest;) {
        sqlite3_exec(database, strsep(&rest, "\n"), NULL, NULL, NULL);
    }
    free(lines);
    sqlite3_close(database);
}

static void run_recording(const Buffer *input) {
    write_altered(sound_recording(), input);
    exercise_recording(1);
    exercise_recording(2);
}

static void run_baseline(const Buffer *input) {
    write_altered(sound_baseline(), input);
    ASSERT(exercise_recording(1) || input->size > 0);
}

const FuzzTarget request_targets[] = {
    {"request", run_requests, INPUT_JSON},
    {"frame", run_requests, INPUT_JSON},
    {"recording", run_recording, INPUT_TEXT},
    {"baseline", run_baseline, INPUT_TEXT},
    {0},
};
