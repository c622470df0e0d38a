#include "replay/history_read.h"

#include <inttypes.h>
#include <string.h>

#include "replay/history_private.h"
#include "replay/stored_assets.h"
#include "replay/stored_impacts.h"

// Long ranges are read in pieces, so that the writer never waits long for the database.
enum {
    TICKS_A_QUERY = 4096
};

static void reverse_spans(SpanList *spans) {
    for (size_t i = 0; i < spans->count / 2; i++) {
        Span first = spans->items[i];
        spans->items[i] = spans->items[spans->count - 1 - i];
        spans->items[spans->count - 1 - i] = first;
    }
}

bool history_spans(History *history, int run, int64_t from, int64_t to, SpanKind kind, SpanList *spans,
                   Error *error) {
    if (!history_check_tick(history, run, from, NULL, error)) {
        return false;
    }
    pthread_mutex_lock(&history->lock);
    const HistoryRun *owner = history->runs.items[run - 1];
    to = MIN(to, owner->last_tick);
    while (from <= to) {
        int64_t first_own = kind == SPAN_TICKS ? owner->first_own_tick : owner->fork_tick;
        if (first_own <= to) {
            ARRAY_PUSH(spans, (Span){owner->number, MAX(from, first_own), to});
            to = first_own - 1;
        }
        if (owner->base) {
            owner = history->runs.items[owner->base - 1];
        }
    }
    pthread_mutex_unlock(&history->lock);
    reverse_spans(spans);
    return true;
}

// A query over (run, from, to), and what to do with each row: returning false stops the scan.
typedef struct Scan {
    const char *sql;
    const char *sql_with_impacts; // optional: in its place, where the recording has that table
    SpanKind kind;
    bool (*visit_row)(sqlite3_stmt *row, void *context);
    void *context;
    bool has_stopped;
} Scan;

static bool scan_span(History *history, Scan *scan, Span span, Error *error) {
    for (int64_t from = span.from; from <= span.to && !scan->has_stopped; from += TICKS_A_QUERY) {
        int64_t to = MIN(from + TICKS_A_QUERY - 1, span.to);
        Database *database = history_enter(history);
        const char *sql =
            scan->sql_with_impacts && stored_impacts_exist(database) ? scan->sql_with_impacts : scan->sql;
        sqlite3_stmt *row =
            database_query(database, sql, (SqlValue[]){sql_int(span.run), sql_int(from), sql_int(to)});
        while (!scan->has_stopped && database_next(database, row)) {
            scan->has_stopped = !scan->visit_row(row, scan->context);
        }
        sqlite3_reset(row);
        bool is_stored = QUERY_INT(database, 0, "SELECT 1 FROM tick WHERE run = ? AND tick = ?",
                                   sql_int(span.run), sql_int(to)) ||
                         (scan->kind == SPAN_COMMANDS && to == span.from);
        if (!history_leave(history, error)) {
            return false;
        }
        if (!is_stored) {
            return history_damaged(history, error, "tick %" PRId64 " of run %d is missing", to, span.run);
        }
    }
    return true;
}

static bool scan_run(History *history, int run, int64_t from, int64_t to, Scan scan, Error *error) {
    SpanList spans = {0};
    bool sound = history_spans(history, run, from, to, scan.kind, &spans, error);
    for (size_t i = 0; sound && i < spans.count; i++) {
        sound = scan_span(history, &scan, spans.items[i], error);
    }
    ARRAY_FREE(&spans);
    // The budget may have dropped the run meanwhile, which is then the reason for any gap.
    return history_check_tick(history, run, from, NULL, error) && sound;
}

typedef struct HashScan {
    HashList *hashes;
    int64_t next_tick;
    bool has_gap;
} HashScan;

static bool visit_hash_row(sqlite3_stmt *row, void *context) {
    HashScan *scan = context;
    const char *text = column_text(row, 1);
    size_t digits = sizeof(HashText) - 1;
    scan->has_gap = sqlite3_column_int64(row, 0) != scan->next_tick ||
                    strspn(text, "0123456789abcdef") != digits || text[digits];
    if (!scan->has_gap) {
        ARRAY_PUSH(scan->hashes, strtoull(text, NULL, 16));
        scan->next_tick++;
    }
    return !scan->has_gap;
}

bool history_hashes(History *history, int run, int64_t from, int64_t to, HashList *hashes, Error *error) {
    HashScan state = {.hashes = hashes, .next_tick = from};
    Scan scan = {.sql = "SELECT tick, hash FROM tick WHERE run = ? AND tick BETWEEN ? AND ? ORDER BY tick",
                 .visit_row = visit_hash_row,
                 .context = &state};
    return scan_run(history, run, from, to, scan, error) &&
           (!state.has_gap ||
            history_damaged(history, error, "tick %" PRId64 " of run %d has no hash", state.next_tick, run));
}

typedef struct EventScan {
    EventVisit *visit;
    void *context;
} EventScan;

static bool visit_event_row(sqlite3_stmt *row, void *context) {
    const EventScan *scan = context;
    Event event = {
        .tick = sqlite3_column_int64(row, 0),
        .a = column_text(row, 2),
        .b = (const char *)sqlite3_column_text(row, 3),
        .detail = (const char *)sqlite3_column_text(row, 4),
    };
    stored_impacts_read(row, 5, &event);
    // A later engine may have more types of event.
    return !event_type_parse(column_text(row, 1), &event.type) || scan->visit(&event, scan->context);
}

bool history_events(History *history, int run, int64_t from, int64_t to, EventVisit *visit, void *context,
                    Error *error) {
    Scan scan = {
        .sql = "SELECT tick, type, a, b, detail, NULL FROM event WHERE run = ? AND tick BETWEEN ? AND ? "
               "ORDER BY tick, sequence",
        .sql_with_impacts = "SELECT tick, type, a, b, detail, data FROM event "
                            "LEFT JOIN impact USING (run, tick, sequence) "
                            "WHERE run = ? AND tick BETWEEN ? AND ? ORDER BY tick, sequence",
        .visit_row = visit_event_row,
        .context = &(EventScan){visit, context}};
    return scan_run(history, run, from, to, scan, error);
}

typedef struct CommandScan {
    CommandsVisit *visit;
    void *context;
} CommandScan;

static bool visit_command_row(sqlite3_stmt *row, void *context) {
    const CommandScan *scan = context;
    return scan->visit(sqlite3_column_int64(row, 0), column_text(row, 1), scan->context);
}

bool history_commands(History *history, int run, int64_t from, int64_t to, CommandsVisit *visit,
                      void *context, Error *error) {
    Scan scan = {.sql = "SELECT tick, json FROM command WHERE run = ? AND tick BETWEEN ? AND ? "
                        "ORDER BY tick, sequence",
                 .kind = SPAN_COMMANDS,
                 .visit_row = visit_command_row,
                 .context = &(CommandScan){visit, context}};
    return scan_run(history, run, from, to, scan, error);
}

static bool collect_text(int64_t tick, const char *json, void *context) {
    ARRAY_PUSH((BatchTextList *)context, (BatchText){tick, text_copy(json)});
    return true;
}

bool history_batch_texts(History *history, int run, int64_t from, int64_t to, BatchTextList *texts,
                         Error *error) {
    return history_commands(history, run, from, to, collect_text, texts, error);
}

void batch_text_list_free(BatchTextList *texts) {
    for (size_t i = 0; i < texts->count; i++) {
        free(texts->items[i].json);
    }
    ARRAY_FREE(texts);
}

const CommandBatch *history_read_batch(History *history, int run, const BatchText *text, Error *error) {
    const CommandBatch *batch =
        batch_from_source(text->json, strlen(text->json), history_run_library(history, run), error);
    if (!batch) {
        error_prefix(error, "%s: a command stamped %" PRId64, history->name, text->tick);
    }
    return batch;
}

bool history_batches(History *history, int run, int64_t from, int64_t to, BatchList *batches, Error *error) {
    BatchTextList texts = {0};
    bool sound = history_batch_texts(history, run, from, to, &texts, error);
    for (size_t i = 0; sound && i < texts.count; i++) {
        const CommandBatch *batch = history_read_batch(history, run, &texts.items[i], error);
        sound = batch != NULL;
        if (batch) {
            ARRAY_PUSH(batches, (StampedBatch){texts.items[i].tick, batch});
        }
    }
    batch_text_list_free(&texts);
    return sound;
}

void batch_list_free(BatchList *batches) {
    for (size_t i = 0; i < batches->count; i++) {
        batch_release(batches->items[i].batch);
    }
    ARRAY_FREE(batches);
}

static const Scene *load_scene(History *history, int run, Error *error) {
    Buffer json = {0};
    Database *database = history_enter(history);
    sqlite3_stmt *row = QUERY(
        database, "SELECT json FROM scene WHERE id = (SELECT scene FROM run WHERE id = ?)", sql_int(run));
    while (database_next(database, row)) {
        column_append(row, 0, &json);
    }
    const Scene *scene = NULL;
    if (history_leave(history, error) &&
        (json.size > 0 || history_damaged(history, error, "run %d has no scene", run))) {
        scene = scene_from_source(json.data, json.size, history_run_library(history, run), error);
        if (!scene) {
            error_prefix(error, "%s: the scene of run %d", history->name, run);
        }
    }
    buffer_free(&json);
    return scene;
}

bool history_run_is_of(History *history, int run, const Scene *scene) {
    char *json = json_tree_text(source_json(scene->source));
    Database *database = history_enter(history);
    bool is_same =
        QUERY_INT(database, 0, "SELECT json = ? FROM scene WHERE id = (SELECT scene FROM run WHERE id = ?)",
                  sql_text(json), sql_int(run));
    free(json);
    return history_leave(history, NULL) && is_same;
}

const Scene *history_scene(History *history, int run, Error *error) {
    pthread_mutex_lock(&history->lock);
    const HistoryRun *found = history_find_run(history, run, error);
    const Scene *scene = found ? found->scene : NULL;
    for (size_t i = 0; found && !scene && i < CACHED_SCENES; i++) {
        scene = history->scenes[i].origin == found->origin ? history->scenes[i].scene : NULL;
    }
    if (scene) {
        scene_retain(scene);
    }
    pthread_mutex_unlock(&history->lock);
    if (!found || scene) {
        return scene;
    }
    scene = load_scene(history, run, error);
    if (scene) {
        pthread_mutex_lock(&history->lock);
        const Scene *evicted = history_cache_scene(history, found->origin, scene);
        pthread_mutex_unlock(&history->lock);
        scene_release(evicted);
    }
    return scene;
}

bool history_checkpoint(History *history, int run, int64_t from, int64_t to, int64_t *tick,
                        Buffer *checkpoint, Error *error) {
    SpanList spans = {0};
    Buffer packed = {0};
    bool sound = history_spans(history, run, from, to, SPAN_TICKS, &spans, error);
    *tick = -1;
    for (size_t i = spans.count; sound && *tick < 0 && i-- > 0;) {
        Span span = spans.items[i];
        Database *database = history_enter(history);
        sqlite3_stmt *row = QUERY(database,
                                  "SELECT tick, data FROM checkpoint WHERE run = ? AND tick BETWEEN ? AND ? "
                                  "ORDER BY tick DESC LIMIT 1",
                                  sql_int(span.run), sql_int(span.from), sql_int(span.to));
        while (database_next(database, row)) {
            *tick = sqlite3_column_int64(row, 0);
            column_append(row, 1, &packed);
        }
        sound = history_leave(history, error);
    }
    if (sound && *tick >= 0 && checkpoint && !blob_unpack(&packed, checkpoint)) {
        sound = history_damaged(history, error, "the checkpoint of tick %" PRId64 " cannot be read", *tick);
    }
    buffer_free(&packed);
    ARRAY_FREE(&spans);
    return sound;
}

bool history_fetch_asset(void *context, Digest id, StoredAsset *stored, Error *error) {
    History *history = context;
    DigestText text = digest_text(id);
    Buffer packed = {0};
    bool found = false;
    Database *database = history_enter(history);
    sqlite3_stmt *row =
        QUERY(database, "SELECT kind, name, data FROM asset WHERE id = ?", sql_text(text.text));
    while (database_next(database, row)) {
        found = true;
        stored->kind = (AssetKind)sqlite3_column_int(row, 0);
        column_append(row, 1, &stored->name);
        column_append(row, 2, &packed);
    }
    stored_asset_read_rest(database, text.text, &packed);
    bool fetched =
        history_leave(history, error) &&
        (found || error_set(error, ERROR_NOT_FOUND, "%s has no asset %s", history->name, text.text)) &&
        (blob_unpack(&packed, &stored->bytes) ||
         history_damaged(history, error, "the asset %s cannot be read", buffer_text(&stored->name)));
    if (!fetched) {
        buffer_free(&stored->name);
        buffer_free(&stored->bytes);
    }
    buffer_free(&packed);
    return fetched;
}
