// The files that a user can ask for by name: the routes under a world, and what `render` writes.
#pragma once

#include "render_offscreen/frames/frame_order.h"

#define CHANNEL_NAME(constant, name, ...) ", " #name
// For help texts.
#define FRAME_CHANNELS "color" SENSOR_OUTPUTS(CHANNEL_NAME) ", camera or stats"

typedef struct FrameFile {
    const char *channel;   // what it holds: the name of an output, "camera" or "stats"
    const char *extension; // with its dot
    FrameFormat format;
    Output output;
    const char *name;    // under a world; NULL for one that only `render` writes
    const char *summary; // NULL for an output's, which has its own
} FrameFile;

enum {
    FRAME_FILE_COUNT = 6 + 2 * (OUTPUT_COUNT - OUTPUT_FIRST_SENSOR)
};

// Ends with a zeroed entry.
extern const FrameFile frame_files[];

// One line for the API's description.
const char *frame_file_summary(const FrameFile *file);

// NULL if there is none, with an error that lists what there is.
const FrameFile *frame_file_find(const char *channel, const char *extension, Error *error);
