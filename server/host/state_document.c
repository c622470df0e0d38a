#include "server/host/state_document.h"

#include <string.h>

#include "base/memory_reserve.h"
#include "server/host/world_internal.h"
#include "sim/formats/documents.h"

enum {
    LARGE_ITEM_COUNT = 200
};

void document_write_run(JsonWriter *writer, int64_t run, bool exact) {
    jw_int(writer, "run", run);
    if (!exact) {
        jw_bool(writer, "exact", false);
    }
}

// Whether writing a document of every body would take too long for a thread that others wait for.
static bool snapshot_is_large(const Snapshot *snapshot) {
    return snapshot->bodies.count + snapshot->joint_count + snapshot->contact_count > LARGE_ITEM_COUNT;
}

void state_documents_start(StateDocuments *documents) {
    pthread_mutex_init(&documents->lock, NULL);
}

void state_documents_finish(StateDocuments *documents) {
    shared_bytes_release(documents->newest.text);
    ARRAY_FREE(&documents->waiting);
    pthread_mutex_destroy(&documents->lock);
}

// The caller releases the text, which is NULL if it does not fit in memory.
static StateDocument write_latest(HostedWorld *world) {
    WorldStatus status;
    const Snapshot *snapshot = hosted_world_latest(world, &status);
    Buffer text = {0};
    JsonWriter json = {.out = &text, .may_give_up = true};
    jw_object(&json, NULL);
    document_write_run(&json, status.run, status.exact);
    document_write_state(&json, snapshot);
    jw_end(&json);
    snapshot_release(snapshot);
    if (json.has_given_up) {
        return (StateDocument){0};
    }
    return (StateDocument){shared_bytes_take(&text), status.run, status.tick, status.version};
}

// Answers the first `count` readers.
static void answer_readers(StateDocuments *documents, size_t count, const StateDocument *document,
                           const Error *error) {
    pthread_mutex_lock(&documents->lock);
    DocumentReader *readers = memory_copy(documents->waiting.items, count * sizeof *readers);
    documents->waiting.count -= count;
    memmove(documents->waiting.items, documents->waiting.items + count,
            documents->waiting.count * sizeof *readers);
    pthread_mutex_unlock(&documents->lock);
    for (size_t i = 0; i < count; i++) {
        readers[i].done(document, error, readers[i].context);
    }
    free(readers);
}

// How many readers wait. If none does, the caller is no longer the writer.
static size_t count_readers_or_retire(StateDocuments *documents) {
    pthread_mutex_lock(&documents->lock);
    size_t count = documents->waiting.count;
    documents->is_writing = count > 0;
    pthread_mutex_unlock(&documents->lock);
    return count;
}

// Only the writer changes `newest`. A document serves the readers that came before it was begun, so that
// each sees its own earlier changes.
static void serve_readers(HostedWorld *world, size_t count) {
    StateDocuments *documents = &world->documents;
    if (!documents->newest.text || documents->newest.version != hosted_world_status(world).version) {
        StateDocument document = write_latest(world);
        const SharedBytes *replaced = documents->newest.text;
        pthread_mutex_lock(&documents->lock);
        documents->newest = document;
        pthread_mutex_unlock(&documents->lock);
        shared_bytes_release(replaced);
    }
    if (documents->newest.text) {
        answer_readers(documents, count, &documents->newest, NULL);
    } else {
        Error shortage;
        memory_fail(&shortage);
        answer_readers(documents, count, NULL, &shortage);
    }
}

static void pass_to_worker(HostedWorld *world);

// One round a job, so that a world with constant readers does not keep a worker to itself.
static void write_one_round(void *context) {
    HostedWorld *world = context;
    serve_readers(world, count_readers_or_retire(&world->documents));
    if (count_readers_or_retire(&world->documents) > 0) {
        pass_to_worker(world);
    } else {
        hosted_world_release(world);
    }
}

static void pass_to_worker(HostedWorld *world) {
    Error error;
    if (work_pool_add(world->services->answering, write_one_round, world, &error)) {
        return;
    }
    for (size_t count; (count = count_readers_or_retire(&world->documents)) > 0;) {
        answer_readers(&world->documents, count, NULL, &error);
    }
    hosted_world_release(world);
}

void hosted_world_state_document(HostedWorld *world, bool may_write, StateDocumentDone *done, void *context) {
    StateDocuments *documents = &world->documents;
    WorldStatus status;
    const Snapshot *snapshot = hosted_world_latest(world, &status);
    bool writes_here = may_write && !snapshot_is_large(snapshot);
    snapshot_release(snapshot);

    pthread_mutex_lock(&documents->lock);
    StateDocument document = documents->newest;
    bool is_at_hand = document.text && document.version >= status.version;
    bool becomes_writer = !is_at_hand && !documents->is_writing;
    if (is_at_hand) {
        shared_bytes_retain(document.text);
    } else {
        ARRAY_PUSH(&documents->waiting, (DocumentReader){done, context});
        documents->is_writing = true;
    }
    pthread_mutex_unlock(&documents->lock);

    if (is_at_hand) {
        done(&document, NULL, context);
        shared_bytes_release(document.text);
    } else if (becomes_writer && writes_here) {
        write_one_round(hosted_world_retain(world));
    } else if (becomes_writer) {
        pass_to_worker(hosted_world_retain(world));
    }
}
