#include "replay/pose_track.h"

#include <inttypes.h>

#include "replay/history_private.h"
#include "replay/history_read.h"
#include "sim/formats/snapshot_codec.h"

enum {
    SEGMENT_BYTES = 256 << 10,
    // These bound the work of reading one pose.
    CHAIN_BYTES_IN_KEYS = 16,
    CHAIN_FRAMES = 1800,
};

// Returns its size.
static size_t append_frame(PoseWriter *writer, const Snapshot *snapshot, bool is_key) {
    if (writer->segment.size == 0) {
        writer->segment_tick = snapshot->tick;
    }
    buffer_truncate(&writer->frame, 0);
    snapshot_encode(snapshot, is_key ? NULL : writer->previous, &writer->frame);
    buffer_put_u64(&writer->segment, (uint64_t)snapshot->tick);
    buffer_put_blob(&writer->segment, writer->frame.data, writer->frame.size);
    return writer->frame.size;
}

void pose_writer_add(PoseWriter *writer, Database *database, Compressor *compressor, int run,
                     const Snapshot *snapshot) {
    if (writer->previous && writer->previous->tick == snapshot->tick) {
        return;
    }
    bool is_key = !writer->previous || writer->chain_frames >= CHAIN_FRAMES ||
                  writer->chain_bytes >= MAX(CHAIN_BYTES_IN_KEYS * writer->key_bytes, SEGMENT_BYTES);
    if (is_key || writer->segment.size >= SEGMENT_BYTES) {
        pose_writer_flush(writer, database, compressor, run);
    }
    size_t size = append_frame(writer, snapshot, is_key);
    if (is_key) {
        writer->key_tick = snapshot->tick;
        writer->key_bytes = size;
        writer->chain_bytes = writer->chain_frames = 0;
    }
    writer->chain_bytes += size;
    writer->chain_frames++;
    snapshot_release(writer->previous);
    writer->previous = snapshot_retain(snapshot);
}

void pose_writer_flush(PoseWriter *writer, Database *database, Compressor *compressor, int run) {
    if (writer->segment.size == 0) {
        return;
    }
    const Buffer *packed = compressor_pack(compressor, writer->segment.data, writer->segment.size);
    EXECUTE(database, "INSERT OR REPLACE INTO pose VALUES (?, ?, ?, ?, ?)", sql_int(run),
            sql_int(writer->segment_tick), sql_int(writer->previous->tick), sql_int(writer->key_tick),
            sql_blob(packed->data, packed->size));
    buffer_truncate(&writer->segment, 0);
}

void pose_writer_free(PoseWriter *writer) {
    snapshot_release(writer->previous);
    buffer_free(&writer->segment);
    buffer_free(&writer->frame);
    *writer = (PoseWriter){0};
}

static bool report_damage(const PoseReader *reader, int64_t tick, Error *error) {
    return history_damaged(reader->history, error, "the poses of run %d near tick %" PRId64 " cannot be read",
                           reader->owner, tick);
}

// INT64_MAX at the end of the segment.
static int64_t next_frame_tick(const PoseReader *reader) {
    Cursor ahead = reader->frames;
    return ahead.offset < ahead.size ? (int64_t)cursor_u64(&ahead) : INT64_MAX;
}

// Loads the chain's next segment if it starts by `tick`, and otherwise leaves the reader with no frames.
static bool load_segment(PoseReader *reader, int64_t tick, Error *error) {
    int64_t from = reader->current ? reader->current->tick + 1 : reader->key_tick;
    Buffer packed = {0};
    int64_t start = -1;
    Database *database = history_enter(reader->history);
    sqlite3_stmt *row =
        QUERY(database,
              "SELECT tick, data FROM pose WHERE run = ? AND tick BETWEEN ? AND ? AND key_tick = ? "
              "ORDER BY tick LIMIT 1",
              sql_int(reader->owner), sql_int(from), sql_int(tick), sql_int(reader->key_tick));
    while (database_next(database, row)) {
        start = sqlite3_column_int64(row, 0);
        column_append(row, 1, &packed);
    }
    bool loaded = history_leave(reader->history, error);
    reader->frames = (Cursor){0};
    if (loaded && start >= 0) {
        loaded = blob_unpack(&packed, &reader->segment);
        reader->frames = (Cursor){.data = reader->segment.data, .size = reader->segment.size};
        loaded = (loaded && next_frame_tick(reader) == start) || report_damage(reader, start, error);
    }
    buffer_free(&packed);
    return loaded;
}

static bool decode_frame(PoseReader *reader, Error *error) {
    int64_t tick = (int64_t)cursor_u64(&reader->frames);
    Cursor frame = {0};
    frame.data = cursor_blob(&reader->frames, &frame.size);
    int64_t previous_tick = reader->current ? reader->current->tick : -1;
    const Snapshot *snapshot = snapshot_decode(&frame, reader->scene, reader->current, error);
    if (!snapshot) {
        return error_prefix(error, "%s: the pose of tick %" PRId64, reader->history->name, tick);
    }
    snapshot_release(reader->current);
    reader->current = snapshot;
    return (snapshot->tick == tick && tick > previous_tick) || report_damage(reader, tick, error);
}

static bool follow_chain(PoseReader *reader, int64_t tick, Error *error) {
    while (!reader->current || reader->current->tick < tick) {
        if (next_frame_tick(reader) == INT64_MAX && !load_segment(reader, tick, error)) {
            return false;
        }
        if (next_frame_tick(reader) > tick) {
            break;
        }
        if (!decode_frame(reader, error)) {
            return false;
        }
    }
    return true;
}

static void leave_chain(PoseReader *reader) {
    snapshot_release(reader->current);
    reader->current = NULL;
    reader->frames = (Cursor){0};
}

// Moves to the chain that holds the span's last pose. `*found` tells whether there is one.
static bool enter_chain(PoseReader *reader, int run, Span span, bool *found, Error *error) {
    bool is_behind = reader->current && reader->owner == span.run && reader->current->tick <= span.to;
    int64_t next_tick = next_frame_tick(reader);
    *found = true;
    if (is_behind && (reader->current->tick == span.to || (next_tick != INT64_MAX && next_tick >= span.to))) {
        return true;
    }
    Database *database = history_enter(reader->history);
    int64_t key_tick = QUERY_INT(
        database, -1, "SELECT key_tick FROM pose WHERE run = ? AND tick <= ? ORDER BY tick DESC LIMIT 1",
        sql_int(span.run), sql_int(span.to));
    if (!history_leave(reader->history, error)) {
        return false;
    }
    *found = key_tick >= 0;
    if (!*found || (is_behind && key_tick == reader->key_tick)) {
        return true;
    }
    leave_chain(reader);
    reader->owner = span.run;
    reader->key_tick = key_tick;
    scene_release(reader->scene);
    reader->scene = history_scene(reader->history, run, error);
    return reader->scene != NULL;
}

bool pose_reader_seek(PoseReader *reader, int run, int64_t tick, const Snapshot **pose, Error *error) {
    SpanList spans = {0};
    bool sound = history_check_tick(reader->history, run, tick, NULL, error) &&
                 history_spans(reader->history, run, 0, tick, SPAN_TICKS, &spans, error);
    bool found = false;
    for (size_t i = spans.count; sound && !found && i-- > 0;) {
        sound = enter_chain(reader, run, spans.items[i], &found, error) &&
                (!found || follow_chain(reader, spans.items[i].to, error));
    }
    ARRAY_FREE(&spans);
    if (!sound) {
        leave_chain(reader);
    }
    *pose = found ? reader->current : NULL;
    return sound;
}

void pose_reader_free(PoseReader *reader) {
    leave_chain(reader);
    scene_release(reader->scene);
    buffer_free(&reader->segment);
    *reader = (PoseReader){.history = reader->history};
}
