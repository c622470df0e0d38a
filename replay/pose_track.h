// The pose track: snapshots that any engine can read.
//
// It is a series of chains. A chain starts with a whole snapshot, its key, and each later frame holds only
// what changed, so sleeping bodies take no room. A chain is stored as segments, one to a row.
#pragma once

#include "replay/compression.h"
#include "replay/database.h"
#include "replay/history.h"

// Ready when zeroed.
typedef struct PoseWriter {
    const Snapshot *previous; // NULL: the next frame is a key
    int64_t key_tick;
    size_t key_bytes, chain_bytes, chain_frames;
    Buffer segment;
    int64_t segment_tick;
    Buffer frame;
} PoseWriter;

void pose_writer_add(PoseWriter *writer, Database *database, Compressor *compressor, int run,
                     const Snapshot *snapshot);
// Stores the frames that are waiting for their segment to fill.
void pose_writer_flush(PoseWriter *writer, Database *database, Compressor *compressor, int run);
// Leaves it ready to start a new chain.
void pose_writer_free(PoseWriter *writer);

// Ready when zeroed but for `history`. For one thread at a time.
typedef struct PoseReader {
    History *history;
    int owner; // the run whose rows it is in
    int64_t key_tick;
    const Scene *scene;
    const Snapshot *current;
    Buffer segment;
    Cursor frames;
} PoseReader;

// Finds the latest pose at or before `tick`, or NULL if none is stored. It is valid until the reader is used
// again. Going on to a later tick costs only the frames between.
bool pose_reader_seek(PoseReader *reader, int run, int64_t tick, const Snapshot **pose, Error *error);
void pose_reader_free(PoseReader *reader);
