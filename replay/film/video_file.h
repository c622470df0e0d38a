// A film as MP4, WebM or GIF, through the ffmpeg that is on the PATH.
#pragma once

#include "replay/film/film.h"

typedef struct VideoFormat {
    const char *extension, *content_type;
    const char *muxer;
    const char *options;                        // ffmpeg's, with spaces between
    const char *opaque_filters, *clear_filters; // the second is NULL if it has no alpha
} VideoFormat;

// Ends with a zeroed entry.
extern const VideoFormat video_formats[];

// By the extension; NULL if it is none of them.
const VideoFormat *video_format_of(const char *name);

typedef struct VideoFile {
    const VideoFormat *format;
    int descriptor; // of an empty file that ffmpeg may seek in
    // Optional.
    void (*report)(int64_t written, int64_t total);
} VideoFile;

// Shoots an open film. With no ffmpeg, the error is ERROR_UNAVAILABLE.
bool video_file_write(const VideoFile *file, Film *film, FrameService *service, Error *error);
