// A world's state as JSON, which is written once for all who read the same moment.
#pragma once

#include "base/shared_bytes.h"
#include "server/host/hosted_world.h"

#include <pthread.h>

// Writes "run" into an open object, and "exact" if that is false.
void document_write_run(JsonWriter *writer, int64_t run, bool exact);

// Borrowed: retain the text to keep it.
typedef struct StateDocument {
    const SharedBytes *text;
    int64_t run, tick;
    uint64_t version; // of the status
} StateDocument;

// One of `document` and `error` is NULL.
typedef void StateDocumentDone(const StateDocument *document, const Error *error, void *context);

// Gives the state document of the world now, or of a later moment. `done` is called exactly once: before
// this returns if the document is at hand, or is small and `may_write` is set; otherwise on a worker.
void hosted_world_state_document(HostedWorld *world, bool may_write, StateDocumentDone *done, void *context);

typedef struct DocumentReader {
    StateDocumentDone *done;
    void *context;
} DocumentReader;

// A hosted world's own store for the above.
typedef struct StateDocuments {
    pthread_mutex_t lock;
    StateDocument newest;
    bool is_writing;
    ARRAY(DocumentReader) waiting;
} StateDocuments;

void state_documents_start(StateDocuments *documents);
void state_documents_finish(StateDocuments *documents);
