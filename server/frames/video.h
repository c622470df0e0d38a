// Live video as Motion JPEG. Viewers who ask for the same picture of a world share one channel, which draws
// only while the world changes and someone can take a frame. One thread, started by the first viewer, paces
// them all.
#pragma once

#include "http/request.h"
#include "render_offscreen/frames/frame_order.h"
#include "server/host/hosted_world.h"

typedef struct FrameService FrameService;
typedef struct Videos Videos;

typedef struct VideoSettings {
    // With a `tick` or a `run`, the stream plays history from there, and ends where that does.
    FrameParameters parameters;
    double fps;   // the most frames a second
    double speed; // of such a playback, in simulated seconds a second
} VideoSettings;

Videos *videos_create(FrameService *service);
// No frame is started after this returns.
void videos_stop(Videos *videos);
// Call once the HTTP server and the host have stopped.
void videos_destroy(Videos *videos);

// Whether a viewer would join a channel that is open already.
bool videos_are_showing(Videos *videos, const HostedWorld *world, const VideoSettings *settings);
// Replies to the request with a stream. Call it on the HTTP thread, in a handler.
void videos_add_viewer(Videos *videos, HttpRequest *request, HostedWorld *world,
                       const VideoSettings *settings);
