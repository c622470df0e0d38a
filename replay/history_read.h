// Reading what a history stores. These may wait for the disk, so keep them off simulation threads.
//
// Ranges include both ends, and reach through a run's parents. A `to` past the run's last tick is cut short;
// a `from` past it is ERROR_NOT_FOUND.
#pragma once

#include "replay/history.h"

// The caller releases it.
const Scene *history_scene(History *history, int run, Error *error);
// Whether the run's stored scene is this one, word for word. It loads nothing.
bool history_run_is_of(History *history, int run, const Scene *scene);

typedef ARRAY(Hash) HashList;

// Appends.
bool history_hashes(History *history, int run, int64_t from, int64_t to, HashList *hashes, Error *error);

// Visitors return false to stop early, which is no failure. They must not call the history.
typedef bool EventVisit(const Event *event, void *context);
bool history_events(History *history, int run, int64_t from, int64_t to, EventVisit *visit, void *context,
                    Error *error);

// `json` is one batch of external commands: the text of an array, pinned.
typedef bool CommandsVisit(int64_t tick, const char *json, void *context);
bool history_commands(History *history, int run, int64_t from, int64_t to, CommandsVisit *visit,
                      void *context, Error *error);

typedef struct BatchText {
    int64_t tick;
    char *json;
} BatchText;

typedef ARRAY(BatchText) BatchTextList;

// Appends copies of the same texts.
bool history_batch_texts(History *history, int run, int64_t from, int64_t to, BatchTextList *texts,
                         Error *error);
void batch_text_list_free(BatchTextList *texts);
// The caller releases it.
const CommandBatch *history_read_batch(History *history, int run, const BatchText *text, Error *error);

typedef struct StampedBatch {
    int64_t tick;
    const CommandBatch *batch;
} StampedBatch;

typedef ARRAY(StampedBatch) BatchList;

// Appends the same batches, in order and ready to apply: what a fork with `replay` has still to come.
bool history_batches(History *history, int run, int64_t from, int64_t to, BatchList *batches, Error *error);
void batch_list_free(BatchList *batches);

// Flushes, and writes a consistent, closed recording over `path`. Runs go on meanwhile, though in a
// temporary history only until its queue is full.
bool history_copy(History *history, const char *path, Error *error);

// Reads the whole file, and fails if SQLite finds it damaged.
bool history_check_file(History *history, Error *error);
// What the file takes up now.
int64_t history_size(History *history);
