#include "replay/testing/shards.h"

#include "base/file.h"
#include "base/task_pool.h"
#include "replay/testing/result.h"
#include "sim/fingerprint.h"

enum {
    MOST_SHARDS = 1000000,
    MOST_GAPS = 20,
};

typedef struct ShardRun {
    const ShardPlan *plan;
    ARRAY(size_t) indices;
    json_t **results;
    size_t next, done; // atomic
} ShardRun;

// Pieces differ widely in length, so each thread takes one at a time.
static void work_through(void *context, size_t task, int worker) {
    (void)task, (void)worker;
    ShardRun *run = context;
    const ShardPlan *plan = run->plan;
    while (!cancel_requested(plan->cancel)) {
        size_t place = __atomic_fetch_add(&run->next, 1, __ATOMIC_RELAXED);
        if (place >= run->indices.count) {
            break;
        }
        json_t *result = plan->work(run->indices.items[place], plan->context);
        json_object_set_new(result, "index", json_integer((json_int_t)run->indices.items[place]));
        run->results[place] = result;
        size_t done = __atomic_add_fetch(&run->done, 1, __ATOMIC_RELAXED);
        progress_report(plan->progress, plan->command, (int64_t)done, (int64_t)run->indices.count);
    }
}

json_t *shard_run(const ShardPlan *plan) {
    ShardRun run = {.plan = plan, .results = NEW_ARRAY(json_t *, plan->names->count)};
    Hash work = 0;
    for (size_t i = 0; i < plan->names->count; i++) {
        work = hash_string(work, plan->names->items[i]);
        if (shard_has(plan->shard, i)) {
            ARRAY_PUSH(&run.indices, i);
        }
    }
    TaskPool *pool = task_pool_create(plan->threads);
    task_pool_for(pool, (size_t)task_pool_threads(pool), work_through, &run);
    task_pool_destroy(pool);
    progress_end(plan->progress);
    json_t *results = json_array();
    for (size_t i = 0; i < run.indices.count && run.results[i]; i++) {
        json_array_append_new(results, run.results[i]);
    }
    free((void *)run.results);
    ARRAY_FREE(&run.indices);
    return json_pack("{s:s, s:s, s:s, s:I, s:[i, i], s:o}", "command", plan->command, "engine",
                     engine_fingerprint(), "work", hash_text(work).text, "total",
                     (json_int_t)plan->names->count, "shard", plan->shard.index, plan->shard.count, "results",
                     results);
}

static json_int_t shard_number(const json_t *document, size_t index) {
    return json_integer_value(json_array_get(json_object_get(document, "shard"), index));
}

static json_int_t member_integer(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

// Gives NULL, with no error, for a file that is absent or empty.
static bool read_shard(const char *path, const char *command, const Limits *limits, json_t **shard,
                       Error *error) {
    Buffer text = {0};
    JsonDocument document = {0};
    *shard = NULL;
    bool is_read = !file_exists(path) || file_read(path, (size_t)limits->file_bytes, &text, error);
    if (is_read && text.size > 0 &&
        (is_read = json_document_parse(&document, path, text.data, text.size, error))) {
        const json_t *root = document.root;
        is_read =
            (text_equal(json_member_text(root, "command"), command) && shard_number(root, 0) >= 1 &&
             shard_number(root, 0) <= shard_number(root, 1) && shard_number(root, 1) <= MOST_SHARDS) ||
            error_set(error, ERROR_INVALID, "%s is not the output of `orrery %s --json`", path, command);
        *shard = is_read ? json_incref(document.root) : NULL;
        json_document_free(&document);
    }
    buffer_free(&text);
    return is_read;
}

typedef struct ShardMerge {
    json_t *first; // its members stand for the whole
    bool *has_shard;
    ARRAY(json_t *) results;
} ShardMerge;

static bool add_shard(ShardMerge *merge, json_t *shard, const char *path, Error *error) {
    if (!merge->first) {
        merge->first = json_incref(shard);
        merge->has_shard = NEW_ARRAY(bool, shard_number(shard, 1));
    }
    if (shard_number(shard, 1) != shard_number(merge->first, 1) ||
        !text_equal(json_member_text(shard, "work"), json_member_text(merge->first, "work"))) {
        return error_set(error, ERROR_INVALID,
                         "%s is a shard of other work: every shard needs the same paths, options and count",
                         path);
    }
    const char *engine = json_member_text(shard, "engine");
    const char *first_engine = json_member_text(merge->first, "engine");
    if (!text_equal(engine, first_engine)) {
        return error_set(
            error, ERROR_INVALID,
            "%s was run on the engine \"%s\", and the shards before it on \"%s\": run all on one", path,
            engine, first_engine);
    }
    json_int_t index = shard_number(shard, 0);
    if (merge->has_shard[index - 1]) {
        return error_set(error, ERROR_INVALID, "%s: shard %d is given twice", path, (int)index);
    }
    merge->has_shard[index - 1] = true;
    const json_t *results = json_object_get(shard, "results");
    for (size_t i = 0; i < json_array_size(results); i++) {
        ARRAY_PUSH(&merge->results, json_incref(json_array_get(results, i)));
    }
    return true;
}

static int compare_indices(const void *a, const void *b) {
    json_int_t first = member_integer(*(json_t *const *)a, "index");
    json_int_t second = member_integer(*(json_t *const *)b, "index");
    return (first > second) - (first < second);
}

static json_t *finish_merge(ShardMerge *merge, TextList *gaps) {
    json_int_t count = merge->first ? shard_number(merge->first, 1) : 0;
    for (json_int_t i = 0; i < count && gaps->count < MOST_GAPS; i++) {
        if (!merge->has_shard[i]) {
            text_list_add(gaps, "shard %d of %d is missing", (int)i + 1, (int)count);
        }
    }
    json_int_t total = member_integer(merge->first, "total");
    if ((json_int_t)merge->results.count != total) {
        text_list_add(gaps, "there are %zu results of %lld", merge->results.count, (long long)total);
    }
    if (merge->results.count > 0) {
        qsort((void *)merge->results.items, merge->results.count, sizeof(json_t *), compare_indices);
    }
    json_t *results = json_array();
    for (size_t i = 0; i < merge->results.count; i++) {
        json_array_append(results, merge->results.items[i]);
    }
    json_t *document = merge->first ? json_copy(merge->first) : json_object();
    json_object_set_new(document, "shard", json_pack("[i, i]", 1, 1));
    json_object_set_new(document, "results", results);
    return document;
}

json_t *shards_merge(const char *const *paths, size_t count, const char *command, const Limits *limits,
                     TextList *gaps, Error *error) {
    ShardMerge merge = {0};
    bool sound = true;
    for (size_t i = 0; sound && i < count; i++) {
        const char *path = paths[i];
        json_t *shard = NULL;
        sound = read_shard(path, command, limits, &shard, error) &&
                (!shard || add_shard(&merge, shard, path, error));
        if (sound && !shard) {
            text_list_add(gaps, "%s is absent or empty", path);
        }
        json_decref(shard);
    }
    json_t *document = sound ? finish_merge(&merge, gaps) : NULL;
    for (size_t i = 0; i < merge.results.count; i++) {
        json_decref(merge.results.items[i]);
    }
    ARRAY_FREE(&merge.results);
    json_decref(merge.first);
    free(merge.has_shard);
    return document;
}
