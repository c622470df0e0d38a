// One frame as it is asked for, and as it comes back.
#pragma once

#include "base/cancel.h"
#include "base/shared_bytes.h"
#include "render_offscreen/frames/frame_parameters.h"
#include "render_offscreen/outputs/outputs.h"

typedef enum FrameFormat {
    FRAME_PNG,
    FRAME_JPEG,
    FRAME_NPY,
    FRAME_CAMERA_JSON,
    FRAME_STATS_JSON,
    FRAME_PICK_JSON,  // what lies at one pixel
    FRAME_TARGET_PNG, // one of the frame's render targets
    FRAME_RGBA,
    FRAME_Y4M, // one frame, with no stream header
    FRAME_FORMAT_COUNT,
} FrameFormat;

// What a frame shows. It owns a reference to each snapshot, and is empty when zeroed.
typedef struct FrameContent {
    const Snapshot *snapshot;
    double tick_fraction;         // how far the snapshot lies past its tick
    const Snapshot *ghost;        // or NULL
    ARRAY(const Snapshot *) past; // for trails, oldest first
    int run;                      // 0 if it is no part of a history
    bool is_inexact;              // it comes from the pose track of another engine
    // Equal only for equal content, so that orders can share a render; 0 if that is not known.
    Hash identity;
    bool identity_lasts; // beyond the life of the snapshots, so that the result may be kept
} FrameContent;

FrameContent frame_content_copy(const FrameContent *content);
void frame_content_free(FrameContent *content);
double frame_content_tick(const FrameContent *content);
// Replaces `*snapshot`, which it releases, with one that lies `fraction` of the way to `next`.
void snapshot_advance_toward(const Snapshot **snapshot, const Snapshot *next, float fraction);

typedef struct FrameOrder {
    FrameFormat format;
    FrameParameters parameters;
    Output output;                // for FRAME_PNG and FRAME_NPY
    unsigned further_outputs;     // to draw as well, for frame_service_draw
    int column, row;              // for FRAME_PICK_JSON
    char target[FRAME_NAME_SIZE]; // for FRAME_TARGET_PNG
    const Cancel *cancel;         // optional; must last until the answer
    bool may_wait;                // for room in the queue, which must otherwise be there
    bool ghost_is_optional;       // leave it out, rather than fail, if its run has no such tick
} FrameOrder;

// Borrowed: retain the bytes to keep them.
typedef struct EncodedFrame {
    const SharedBytes *bytes;
    FrameFormat format;
    int width, height;
    int run;
    double tick;
    bool is_inexact;
} EncodedFrame;

// One of `frame` and `error` is NULL. It must be quick, since other frames wait for it.
typedef void FrameDone(const EncodedFrame *frame, const Error *error, void *context);
