#include "server/host/status_document.h"

#include "server/host/world_internal.h"
#include "sim/formats/documents.h"
#include "sim/world/readings.h"

static void write_bookmark(JsonWriter *writer, Bookmark bookmark) {
    if (bookmark.run == 0) {
        return;
    }
    jw_object(writer, "bookmark");
    jw_int(writer, "run", bookmark.run);
    if (bookmark.tick >= 0) {
        jw_int(writer, "tick", bookmark.tick);
    }
    jw_end(writer);
}

void status_document_write(JsonWriter *writer, const HostedWorld *world, const WorldStatus *status,
                           const Snapshot *snapshot) {
    jw_string(writer, "name", world->name);
    jw_int(writer, "run", status->run);
    document_write_head(writer, snapshot);
    jw_bool(writer, "paused", !status->running);
    jw_bool(writer, "stepping", status->stepping);
    jw_float(writer, "speed", status->speed);
    jw_double(writer, "rate", snapshot->scene->settings.rate);
    jw_int(writer, "seed", snapshot->scene->settings.seed);
    jw_bool(writer, "halted", status->halted);
    jw_string(writer, "problem", status->problem[0] ? status->problem : NULL);
    jw_bool(writer, "recorded", status->recorded);
    jw_bool(writer, "exact", status->exact);
    jw_bool(writer, "captured", status->captured);
    jw_int(writer, "overruns", status->overruns);
    jw_int(writer, "lost_ticks", status->lost_ticks);
    jw_int(writer, "batches_to_replay", status->batches_to_replay);
    jw_int(writer, "body_count", (int64_t)snapshot->bodies.count);
    jw_int(writer, "joint_count", (int64_t)snapshot->joint_count);
    jw_string(writer, "title", snapshot->scene->title);
    jw_string(writer, "file", world->file);
    jw_int(writer, "history", hosted_world_history_number(world));
    write_bookmark(writer, status->bookmark);
    jw_int(writer, "version", (int64_t)status->version);
    if (snapshot_has_readings(snapshot) || snapshot->scene->presets.count > 0) {
        jw_bool(writer, "has_readings", true);
    }
    document_write_variables(writer, snapshot);
    document_write_watches(writer, snapshot);
}
