#include "render_offscreen/frames/frame_files.h"

#include "base/text.h"

// clang-format off
#define DATA_FILE(constant, name, ...) {#name, ".npy", FRAME_NPY, OUTPUT_##constant, #name ".npy"},
#define PICTURE_FILE(constant, name, ...) {#name, ".png", FRAME_PNG, OUTPUT_##constant, #name ".png"},

const FrameFile frame_files[] = {
    {"color", ".png", FRAME_PNG, .name = "frame.png", .summary = "A picture, without loss"},
    {"color", ".jpg", FRAME_JPEG, .name = "frame.jpg", .summary = "A picture, small and quick"},
    {"color", ".npy", FRAME_NPY, .name = "frame.npy", .summary = "A picture as uint8: height, width and sRGB"},
    {"color", ".y4m", FRAME_Y4M, .summary = "Video, for an encoder to read"},
    SENSOR_OUTPUTS(DATA_FILE)
    SENSOR_OUTPUTS(PICTURE_FILE)
    {"camera", ".json", FRAME_CAMERA_JSON, .name = "camera.json", .summary = "The camera's intrinsics and pose"},
    {"stats", ".json", FRAME_STATS_JSON, .name = "stats.json",
     .summary = "Draws the frame, and tells what was visible and how long each pass took"},
    {0},
};
// clang-format on

_Static_assert(COUNT_OF(frame_files) == FRAME_FILE_COUNT + 1, "FRAME_FILE_COUNT counts the files");

const char *frame_file_summary(const FrameFile *file) {
    if (file->summary) {
        return file->summary;
    }
    const OutputType *type = &output_types[file->output];
    return file->format == FRAME_NPY ? type->data_summary : type->picture_summary;
}

const FrameFile *frame_file_find(const char *channel, const char *extension, Error *error) {
    const char *extensions[FRAME_FILE_COUNT];
    size_t count = 0;
    for (const FrameFile *file = frame_files; file->channel; file++) {
        if (!text_equal(file->channel, channel)) {
            continue;
        }
        if (text_equal(file->extension, extension)) {
            return file;
        }
        extensions[count++] = file->extension;
    }
    if (count == 0) {
        error_set(error, ERROR_INVALID, "must be " FRAME_CHANNELS ", not \"%s\"", channel);
        return NULL;
    }
    Buffer known = {0};
    text_append_list(&known, extensions, count, "or");
    error_set(error, ERROR_INVALID, "%s cannot be written as %s, only as %s", channel, extension,
              buffer_text(&known));
    buffer_free(&known);
    return NULL;
}
