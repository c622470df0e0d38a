// Frames of a hosted world: gathers the snapshots that the parameters ask for, then orders the picture.
#pragma once

#include "render_offscreen/frames/frame_service.h"
#include "server/host/hosted_world.h"

// Never waits, and calls `done` exactly once, as frame_service_order does.
void world_frame_order(FrameService *service, HostedWorld *world, const FrameOrder *order, FrameDone *done,
                       void *context);
