#include "replay/film/video_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/path.h"

// Converts with BT.709's matrix and says so, since a player otherwise guesses the matrix from the size. The
// primaries and the curve are sRGB's, as drawn.
#define TO_BT709 "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int"
#define TAGS "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv"
// In 4:2:0 two by two pixels share a colour, so an odd side repeats its last row or column.
#define TO_EVEN_SIDES "pad=ceil(iw/2)*2:ceil(ih/2)*2,fillborders=right=%d:bottom=%d:mode=smear,"
// A palette for each frame needs no second pass, and so no memory that grows with the clip.
#define TO_PALETTE                                                                                           \
    "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=bayer:bayer_scale=5"

enum {
    OUTPUT_DESCRIPTOR = 3,
    FASTEST_GIF = 50 // frames a second; browsers slow a quicker one down to 10
};

const VideoFormat video_formats[] = {
    {".mp4", "video/mp4", "mp4", "-c:v libx264 -crf 18 -preset fast -movflags +faststart " TAGS,
     TO_BT709 ",format=yuv420p"},
    {".webm", "video/webm", "webm", "-c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 5 -row-mt 1 " TAGS,
     TO_BT709 ",format=yuv420p", TO_BT709 ",format=yuva420p"},
    {".gif", "image/gif", "gif", "-loop 0", TO_PALETTE, TO_PALETTE},
    {0},
};

const VideoFormat *video_format_of(const char *name) {
    for (const VideoFormat *format = video_formats; format->extension; format++) {
        if (path_has_extension(name, format->extension)) {
            return format;
        }
    }
    return NULL;
}

typedef struct Encoder {
    const VideoFile *file;
    const Film *film;
    int log;   // what ffmpeg prints
    int input; // -1 until it runs
    pid_t process;
    int width, height;
    int64_t written;
    bool has_hung_up;
} Encoder;

// No word of it holds a space, and none comes from a user.
static char *spell_command(const Encoder *encoder) {
    const VideoFormat *format = encoder->file->format;
    FrameRate rate = encoder->film->rate;
    Buffer text = {0};
    buffer_printf(
        &text, "ffmpeg -v error -nostdin -f rawvideo -pix_fmt rgba -s %dx%d -framerate %d/%d -i pipe:0 -vf ",
        encoder->width, encoder->height, rate.frames, rate.seconds);
    if (!text_equal(format->muxer, "gif")) {
        buffer_printf(&text, TO_EVEN_SIDES, encoder->width % 2, encoder->height % 2);
    } else if (rate.frames > FASTEST_GIF * rate.seconds) {
        buffer_printf(&text, "fps=%d:eof_action=pass,", FASTEST_GIF);
    }
    bool is_clear = encoder->film->order.parameters.transparent_background;
    buffer_printf(&text, "%s %s -f %s -y /proc/self/fd/%d",
                  is_clear ? format->clear_filters : format->opaque_filters, format->options, format->muxer,
                  OUTPUT_DESCRIPTOR);
    return buffer_take(&text);
}

// Returns 0 or an errno value.
static int spawn_ffmpeg(Encoder *encoder, int input) {
    char *command = spell_command(encoder);
    ARRAY(char *) words = {0};
    for (char *rest = command; rest;) {
        ARRAY_PUSH(&words, strsep(&rest, " "));
    }
    ARRAY_PUSH(&words, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, encoder->log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, encoder->log, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, encoder->file->descriptor, OUTPUT_DESCRIPTOR);
    posix_spawn_file_actions_addclosefrom_np(&actions, OUTPUT_DESCRIPTOR + 1);
    int failure = posix_spawnp(&encoder->process, words.items[0], &actions, NULL, words.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    ARRAY_FREE(&words);
    free(command);
    return failure;
}

// Through a socket, to which a write can fail without a signal.
static bool start(Encoder *encoder, const EncodedFrame *frame, Error *error) {
    encoder->width = frame->width;
    encoder->height = frame->height;
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        return error_from_errno(error, "cannot start ffmpeg");
    }
    int failure = spawn_ffmpeg(encoder, sockets[1]);
    close(sockets[1]);
    if (failure) {
        close(sockets[0]);
        return error_set(error, ERROR_UNAVAILABLE,
                         "writing %s needs ffmpeg (Debian's package ffmpeg), which cannot be started: %s. "
                         "A .y4m video needs nothing",
                         encoder->file->format->extension, strerror(failure));
    }
    encoder->input = sockets[0];
    return true;
}

static bool add_frame(void *context, const EncodedFrame *frame, int64_t number, Error *error) {
    (void)number;
    Encoder *encoder = context;
    if ((encoder->input < 0 && !start(encoder, frame, error)) ||
        !film_check_size(frame, encoder->width, encoder->height, error)) {
        return false;
    }
    for (size_t sent = 0; sent < frame->bytes->size;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            send(encoder->input, frame->bytes->data + sent, frame->bytes->size - sent, MSG_NOSIGNAL));
        if (count < 0) {
            encoder->has_hung_up = true;
            return error_from_errno(error, "cannot write to ffmpeg");
        }
        sent += (size_t)count;
    }
    if (encoder->file->report) {
        encoder->file->report(++encoder->written, encoder->film->frame_count);
    }
    return true;
}

static bool finish(Encoder *encoder, bool is_whole, Error *error) {
    if (!is_whole && !encoder->has_hung_up) {
        kill(encoder->process, SIGKILL);
    }
    close(encoder->input);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(encoder->process, &status, 0));
    bool is_its_fault = is_whole ? status != 0 : encoder->has_hung_up && error->kind != ERROR_CANCELLED;
    if (!is_its_fault) {
        return is_whole;
    }
    char said[400] = "";
    bool has_spoken = pread(encoder->log, said, sizeof said - 1, 0) > 0;
    return error_set(error, ERROR_SYSTEM, "ffmpeg failed: %.*s", has_spoken ? (int)strcspn(said, "\n") : -1,
                     has_spoken ? said : "it gave no reason");
}

bool video_file_write(const VideoFile *file, Film *film, FrameService *service, Error *error) {
    if (film->order.parameters.transparent_background && !file->format->clear_filters) {
        return error_set(error, ERROR_INVALID, "%s cannot have background=transparent; .webm and .gif can",
                         file->format->extension);
    }
    Encoder encoder = {file, film, .log = memfd_create("ffmpeg", MFD_CLOEXEC), .input = -1};
    if (encoder.log < 0) {
        return error_from_errno(error, "cannot start ffmpeg");
    }
    film->order.format = FRAME_RGBA;
    bool written = film_shoot(film, service, add_frame, &encoder, error);
    written = encoder.input >= 0 && finish(&encoder, written, error);
    close(encoder.log);
    return written;
}
