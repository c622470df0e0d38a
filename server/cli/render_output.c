#include "server/cli/render_output.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "render_offscreen/encode/encode.h"
#include "render_offscreen/frames/frame_files.h"
#include "server/cli/cli.h"

enum {
    USUAL_DIGITS = 6
};

// The extension as the table of files spells it, or NULL.
static const char *known_extension(const char *name) {
    for (const FrameFile *file = frame_files; file->channel; file++) {
        if (path_has_extension(name, file->extension)) {
            return file->extension;
        }
    }
    return path_has_extension(name, ".jpeg") ? ".jpg" : NULL;
}

static const char *find_word(const char *text, const char *word) {
    for (const char *at = strcasestr(text, word); at; at = strcasestr(at + 1, word)) {
        bool starts = at == text || !isalpha((unsigned char)at[-1]);
        if (starts && !isalpha((unsigned char)at[strlen(word)])) {
            return at;
        }
    }
    return NULL;
}

// A picture is in colour unless it has just the name that HTTP gives another, such as depth.png. Data has no
// such default, so a word in its name is enough.
static const char *guess_channel(const char *file_name, const char *extension) {
    bool is_data = text_equal(extension, ".npy") || text_equal(extension, ".json");
    for (const FrameFile *file = frame_files; file->channel; file++) {
        bool is_default = text_equal(file->channel, "color") || text_equal(file->channel, "camera");
        const char *found = is_default ? NULL : find_word(file_name, file->channel);
        if (found && (is_data || (found == file_name && text_equal(found + strlen(file->channel), ".png")))) {
            return file->channel;
        }
    }
    return !is_data ? "color" : text_equal(extension, ".npy") ? "depth" : "camera";
}

static bool choose_format(const char *name, const char *extension, const char *channel,
                          RenderOutputFile *output, Error *error) {
    channel = channel ? channel : guess_channel(path_file_name(name), extension);
    // "frame" is the colour's name over HTTP.
    const FrameFile *file =
        frame_file_find(text_equal(channel, "frame") ? "color" : channel, extension, error);
    if (!file) {
        return error_prefix(error, "--channel");
    }
    output->format = file->format;
    output->shown = file->output;
    return true;
}

// Finds a "%d" or "%04d". Any other percent sign is part of the name.
static const char *find_number_field(const char *name, int *digits, const char **after) {
    for (const char *field = strchr(name, '%'); field; field = strchr(field + 1, '%')) {
        size_t length = strspn(field + 1, "0123456789");
        if (length <= 2 && field[1 + length] == 'd') {
            *digits = (int)strtol(field + 1, NULL, 10);
            *after = field + length + 2;
            return field;
        }
    }
    return NULL;
}

static void plan_numbers(RenderOutputFile *output, const char *name) {
    const char *after;
    const char *field = find_number_field(name, &output->digits, &after);
    if (field) {
        output->prefix = text_format("%.*s", (int)(field - name), name);
    } else {
        after = strrchr(name, '.');
        output->digits = USUAL_DIGITS;
        output->prefix = text_format("%.*s-", (int)(after - name), name);
    }
    output->suffix = text_copy(after);
    output->is_numbered = true;
}

static bool plan_standard_output(RenderOutputFile *output, const char *channel, bool is_sequence,
                                 Error *error) {
    if (isatty(STDOUT_FILENO)) {
        return error_set(error, ERROR_INVALID, "-o - writes binary data: pipe it to a program or a file");
    }
    bool is_json = channel && frame_file_find(channel, ".json", NULL);
    output->is_standard_output = true;
    return choose_format("", is_sequence ? ".y4m" : is_json ? ".json" : ".png", channel, output, error);
}

static bool plan_file(RenderOutputFile *output, const char *name, const char *channel, bool is_sequence,
                      Error *error) {
    output->video = video_format_of(name);
    // A video may show whatever a PNG can.
    const char *extension = output->video ? ".png" : known_extension(name);
    if (!extension) {
        return error_set(error, ERROR_INVALID,
                         "cannot tell what to write from \"%s\": end it in .png, .jpg, .npy, .json, .mp4, "
                         ".webm, .gif or .y4m",
                         name);
    }
    if (!choose_format(name, extension, channel, output, error)) {
        return false;
    }
    if (is_sequence && output->format != FRAME_Y4M && !output->video) {
        plan_numbers(output, name);
    } else {
        output->prefix = text_copy(name);
    }
    return true;
}

bool render_output_plan(RenderOutputFile *output, const char *name, const char *channel, bool is_sequence,
                        Error *error) {
    *output = (RenderOutputFile){0};
    if (text_equal(name, "-")) {
        return plan_standard_output(output, channel, is_sequence, error);
    }
    bool is_folder = text_ends_with(name, "/") || file_is_folder(name) ||
                     (is_sequence && !strchr(path_file_name(name), '.'));
    char *file = is_folder ? path_join(name, "frame.png") : text_copy(name);
    bool planned = plan_file(output, file, channel, is_sequence, error);
    free(file);
    return planned;
}

static bool make_folder_for(const char *path, Error *error) {
    char *folder = path_folder(path);
    bool made = file_is_folder(folder) || file_make_folders(folder, error);
    free(folder);
    return made;
}

static const char *stream_name(const RenderOutputFile *output) {
    return output->is_standard_output ? "standard output" : output->prefix;
}

static bool put(RenderOutputFile *output, const void *bytes, size_t size, Error *error) {
    return fwrite(bytes, 1, size, output->stream) == size ||
           error_from_errno(error, "cannot write to %s", stream_name(output));
}

static bool begin_stream(RenderOutputFile *output, const EncodedFrame *frame, Error *error) {
    if (!output->is_standard_output && !make_folder_for(output->prefix, error)) {
        return false;
    }
    output->stream = output->is_standard_output ? stdout : fopen(output->prefix, "wbe");
    if (!output->stream) {
        return error_from_errno(error, "cannot create %s", output->prefix);
    }
    output->width = frame->width;
    output->height = frame->height;
    if (output->format != FRAME_Y4M) {
        return true;
    }
    Buffer header = {0};
    encode_y4m_header(frame->width, frame->height, output->rate.frames, output->rate.seconds, &header);
    bool written = put(output, header.data, header.size, error);
    buffer_free(&header);
    return written;
}

static bool write_to_stream(RenderOutputFile *output, const EncodedFrame *frame, Error *error) {
    if (!output->stream && !begin_stream(output, frame, error)) {
        return false;
    }
    return film_check_size(frame, output->width, output->height, error) &&
           put(output, frame->bytes->data, frame->bytes->size, error);
}

bool render_output_write(RenderOutputFile *output, const EncodedFrame *frame, int64_t number, Error *error) {
    if (output->is_standard_output || output->format == FRAME_Y4M) {
        return write_to_stream(output, frame, error);
    }
    char *path = output->is_numbered ? text_format("%s%0*lld%s", output->prefix, output->digits,
                                                   (long long)number, output->suffix)
                                     : text_copy(output->prefix);
    bool written = make_folder_for(path, error) &&
                   file_write_atomic(path, frame->bytes->data, frame->bytes->size, error);
    free(path);
    return written;
}

static void report_frames(int64_t written, int64_t total) {
    cli_progress("frames", written, total);
}

bool render_output_write_video(const RenderOutputFile *output, Film *film, FrameService *service,
                               Error *error) {
    if (!make_folder_for(output->prefix, error)) {
        return false;
    }
    char *draft = text_format("%s.%d.part", output->prefix, (int)getpid());
    VideoFile file = {output->video, open(draft, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666),
                      report_frames};
    bool written = file.descriptor >= 0 ? video_file_write(&file, film, service, error)
                                        : error_from_errno(error, "cannot create %s", output->prefix);
    written = written && (rename(draft, output->prefix) == 0 ||
                          error_from_errno(error, "cannot write %s", output->prefix));
    if (file.descriptor >= 0) {
        close(file.descriptor);
    }
    if (!written) {
        unlink(draft);
    }
    free(draft);
    return written;
}

bool render_output_close(RenderOutputFile *output, Error *error) {
    bool closed = !output->stream || (output->is_standard_output ? fflush : fclose)(output->stream) == 0 ||
                  error_from_errno(error, "cannot write to %s", stream_name(output));
    free(output->prefix);
    free(output->suffix);
    return closed;
}
