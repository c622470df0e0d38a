// The content of frames at ascending ticks, with no host: from a scene, which it simulates, or from a run of
// a recording. For one thread.
#pragma once

#include "render_offscreen/frames/frame_order.h"
#include "replay/history.h"

typedef struct FrameSource FrameSource;

// The parameters say whether it needs contacts and trails.
FrameSource *frame_source_of_scene(const Scene *scene, const FrameParameters *parameters);
FrameSource *frame_source_of_run(History *history, int run, const FrameParameters *parameters, Error *error);
// Accepts NULL.
void frame_source_destroy(FrameSource *source);

// Ticks a second.
double frame_source_rate(const FrameSource *source);
// INT64_MAX for a scene.
int64_t frame_source_last_tick(const FrameSource *source);

// Fills in zeroed content, which the caller frees even on failure. `tick` is not less than the one before.
bool frame_source_read(FrameSource *source, double tick, const Cancel *cancel, FrameContent *content,
                       Error *error);
