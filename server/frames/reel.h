// The content of frames at ascending ticks, with no host: from a scene, which it simulates, or from a run of
// a recording. For one thread.
#pragma once

#include "replay/history.h"
#include "server/frames/frame_order.h"

typedef struct Reel Reel;

// The parameters say whether it needs contacts and trails.
Reel *reel_of_scene(const Scene *scene, const FrameParameters *parameters);
Reel *reel_of_run(History *history, int run, const FrameParameters *parameters, Error *error);
// Accepts NULL.
void reel_destroy(Reel *reel);

// Ticks a second.
int reel_rate(const Reel *reel);
// INT64_MAX for a scene.
int64_t reel_last_tick(const Reel *reel);

// Fills in zeroed content, which the caller frees even on failure. `tick` is not less than the one before.
bool reel_read(Reel *reel, double tick, const Cancel *cancel, FrameContent *content, Error *error);
