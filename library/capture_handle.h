// The inside of an OrreryCapture, and how a function of orrery.h holds one.
//
//     CaptureCall call;
//     return capture_call_end(&call, capture_call_begin(&call, capture, error) &&
//                                        capture_add_tick(capture->core, &call.base.error));
#pragma once

#include "library/call.h"
#include "library/family.h"
#include "replay/capture/capture.h"

struct OrreryCapture {
    Family *family; // for its history, and for the inspector
    bool is_y_up, is_w_first;
    char *folder;

    pthread_mutex_t lock; // guards the rest
    Capture *core;
    OrreryWorld *shown; // once it is served
    AssetLoader loader;
    SceneReader reader; // lasts, so that bodies share equal shapes and looks
    AssetSet assets;    // that were made from memory
    Map pins;           // the texts that stand for those, each under itself
    ARRAY(BodyMotion) motions;
};

typedef struct CaptureCall {
    Call base;
    OrreryCapture *held;
} CaptureCall;

bool capture_call_begin(CaptureCall *call, OrreryCapture *capture, OrreryError *report);
// Ends a call that has begun, whether or not that succeeded.
bool capture_call_end(CaptureCall *call, bool succeeded);
