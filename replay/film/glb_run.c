#include "replay/film/glb_run.h"

#include "render_offscreen/export/glb_export.h"
#include "replay/history_cursor.h"

bool glb_run_write(const GlbRun *job, Buffer *out, Error *error) {
    HistoryCursor *cursor = history_cursor_create(job->history, NULL);
    GlbExport *export = glb_export_create(job->patterns, job->pattern_count);
    bool ok = true;
    for (int64_t tick = job->from; tick <= job->to && ok; tick += job->every) {
        const Snapshot *snapshot =
            history_cursor_snapshot(cursor, job->run, tick, HISTORY_PREFER_POSES, job->cancel, error);
        ok = snapshot && glb_export_add(export, snapshot, error) &&
             (!cancel_requested(job->cancel) ||
              error_set(error, ERROR_CANCELLED, "interrupted at tick %lld", (long long)tick));
        snapshot_release(snapshot);
    }
    history_cursor_destroy(cursor);
    return glb_export_finish(export, ok ? out : NULL, error) && ok;
}
