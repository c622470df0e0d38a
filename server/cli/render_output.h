// Where `render` puts its frames, and in what format: both follow from the name after -o.
#pragma once

#include <stdio.h>

#include "replay/film/video_file.h"

typedef struct RenderOutputFile {
    FrameFormat format;
    Output shown;
    const VideoFormat *video; // if ffmpeg writes it; else NULL
    // A single file is `prefix` alone. Numbered files have their number between the two.
    char *prefix, *suffix;
    int digits;
    bool is_numbered;
    bool is_standard_output;

    FrameRate rate;    // of a Y4M stream; set it before the first frame
    FILE *stream;      // for standard output and video, once the first frame has come
    int width, height; // of the video so far
} RenderOutputFile;

// `channel` is the text of --channel, or NULL. Touches no file.
bool render_output_plan(RenderOutputFile *output, const char *name, const char *channel, bool is_sequence,
                        Error *error);
// Makes any missing folders. A file other than a Y4M video appears whole or not at all.
bool render_output_write(RenderOutputFile *output, const EncodedFrame *frame, int64_t number, Error *error);
// Shoots the whole of a `video`, which also appears whole or not at all.
bool render_output_write_video(const RenderOutputFile *output, Film *film, FrameService *service,
                               Error *error);
// Frees it in any case.
bool render_output_close(RenderOutputFile *output, Error *error);
