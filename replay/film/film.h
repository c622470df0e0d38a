// A row of frames, with no host: from a scene or a run of a recording, over a range of ticks, round a
// turntable, or both. The next frame is simulated while one draws and another is written.
#pragma once

#include "render_offscreen/frames/frame_service.h"
#include "replay/frame_source.h"
#include "replay/shard.h"

typedef struct FrameTicks {
    double first, last, step; // both ends are included
    bool reaches_end;         // of a recording, wherever that is
} FrameTicks;

// From "A:B" or "A:B:STEP". `name` is what the error calls it.
bool frame_ticks_parse(const char *name, const char *text, FrameTicks *ticks, Error *error);

typedef struct FrameRate {
    int frames, seconds;
} FrameRate;

typedef struct Film {
    FrameOrder order;
    FrameTicks ticks;
    int turntable; // the frames in one turn of the eye round the target, or 0
    double fps;    // 0 to follow from the ticks
    Shard shard;

    // film_open sets these.
    FrameSource *subject, *ghost;
    int64_t frame_count; // in all shards
    FrameRate rate;
} Film;

// Takes a `run` of `history`, or if that is NULL a `scene`. It refuses a range past the end, so that nothing
// is left half done. Close the film even if this fails.
bool film_open(Film *film, const Scene *scene, History *history, int run, Error *error);
void film_close(Film *film);
// How many of the frames are in its shard.
int64_t film_shard_frames(const Film *film);

// Gets the frames in order, on the caller's thread, so it may wait. They are numbered by their tick if each
// has a whole one of its own, and from 0 otherwise.
typedef bool FrameSink(void *context, const EncodedFrame *frame, int64_t number, Error *error);

bool film_shoot(Film *film, FrameService *service, FrameSink *sink, void *context, Error *error);
// For a sink whose frames must all be the size of the first.
bool film_check_size(const EncodedFrame *frame, int width, int height, Error *error);
