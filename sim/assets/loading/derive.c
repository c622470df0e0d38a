#include "sim/assets/loading/derive.h"

#include "base/attempt.h"
#include "base/memory_reserve.h"
#include "sim/assets/model.h"
#include "sim/assets/record.h"

// The build sets this from the sources under sim/assets and the versions of the importers' libraries.
#ifndef IMPORTER_STAMP
#define IMPORTER_STAMP "unstamped"
#endif

Digest derived_key(const char *job, Digest input) {
    Buffer text = {0};
    buffer_printf(&text, "%s %s %s", IMPORTER_STAMP, job, digest_text(input).text);
    Digest key = digest_of(text.data, text.size);
    buffer_free(&text);
    return key;
}

bool derived_cache_get(const AssetLoader *loader, Digest key, Buffer *contents) {
    const FileSource *files = loader->files;
    return files && files->cache_get && files->cache_get(files, key, contents);
}

void derived_cache_put(const AssetLoader *loader, Digest key, const Buffer *contents) {
    const FileSource *files = loader->files;
    if (files && files->cache_put) {
        files->cache_put(files, key, contents->data, contents->size);
    }
}

typedef struct HullsJob {
    AssetKind kind;
    const Model *model;
    Buffer *bytes;
} HullsJob;

static void run_hulls_job(void *context) {
    const HullsJob *job = context;
    hulls_compute(job->kind, job->model, job->bytes);
}

// An attempt that is given up loses what it holds, so the usual need is checked first.
static bool compute_hulls(HullsJob job, Error *error) {
    const size_t bytes_a_vertex = 400;
    return memory_check_large(bytes_a_vertex * job.model->vertex_count, error) &&
           attempt_run(run_hulls_job, &job, NULL, error);
}

const Asset *hulls_derive(AssetLoader *loader, AssetKind kind, const Asset *model, Error *error) {
    // Differences and areas of larger numbers overflow.
    const float furthest = 1e15f;
    Bounds bounds = model->model->bounds;
    if (MAX(vec3_length(bounds.min), vec3_length(bounds.max)) > furthest) {
        error_set(error, ERROR_INVALID, "%s has a vertex more than %g m from its origin", model->name,
                  furthest);
        return NULL;
    }
    Digest key = derived_key(asset_kind_name(kind), model->id);
    Buffer bytes = {0};
    if (!derived_cache_get(loader, key, &bytes)) {
        if (!compute_hulls((HullsJob){kind, model->model, &bytes}, error)) {
            buffer_free(&bytes);
            return NULL;
        }
        derived_cache_put(loader, key, &bytes);
    }
    asset_put_dependencies(&bytes, &model, 1);
    AssetSet at_hand = {0};
    asset_set_add(&at_hand, model);
    const Asset *hulls = asset_build(loader->library, kind, model->name, &bytes, &at_hand, error);
    asset_set_free(&at_hand);
    return hulls;
}
