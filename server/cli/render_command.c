// `orrery render`: pictures, sensor data and video from a scene or a recording, with no server.
#include <pthread.h>
#include <string.h>

#include "base/semaphore.h"
#include "render_offscreen/frames/frame_files.h"
#include "render_offscreen/frames/frame_service.h"
#include "replay/frame_source.h"
#include "replay/run_source.h"
#include "server/cli/cli.h"
#include "server/cli/render_output.h"
#include "server/cli/replay_options.h"

// One frame can be encoding and one drawing while the next is simulated.
enum {
    FRAMES_IN_FLIGHT = 3
};

typedef struct FrameTicks {
    double first, last, step;
    bool reaches_end; // of a recording, wherever that is
} FrameTicks;

typedef struct Render {
    FrameOrder order;
    FrameTicks ticks;
    double fps; // 0 to follow from the ticks
    Shard shard;
    RenderOutputFile output;
    FrameService *service;
    FrameSource *subject, *ghost;

    sem_t free_slots;
    int64_t written, total;
    Cancel failed;
    Error failure; // the first, once `failed` is set
} Render;

typedef struct Slip {
    Render *render;
    int64_t number;
} Slip;

static bool parse_ticks(const char *text, FrameTicks *range, Error *error) {
    char *copy = text_copy(text);
    char *rest = copy;
    const char *first = strsep(&rest, ":");
    const char *last = strsep(&rest, ":");
    *range = (FrameTicks){.step = 1, .reaches_end = last && !*last};
    bool parsed = last && (!*first || text_to_double(first, &range->first)) &&
                  (range->reaches_end || text_to_double(last, &range->last)) &&
                  (!rest || text_to_double(rest, &range->step));
    free(copy);
    if (!parsed || range->first < 0 || range->step < 0.001 || MAX(range->first, range->last) > 1e12 ||
        (!range->reaches_end && range->last < range->first)) {
        return error_set(
            error, ERROR_INVALID,
            "--ticks must be A:B or A:B:STEP, with 0 <= A <= B and a step of 0.001 or more, not \"%s\"",
            text);
    }
    return true;
}

static bool read_frame_parameters(const CliArguments *arguments, FrameParameters *parameters, Error *error) {
    *parameters = frame_parameters_default(&arguments->limits);
    for (const FrameParameter *parameter = frame_parameter_table; parameter->name; parameter++) {
        const char *text = cli_text(arguments, parameter->name);
        if (text && !frame_parameters_set(parameters, parameter->name, text, error)) {
            return false;
        }
    }
    return true;
}

static bool read_options(const CliArguments *arguments, Render *render, Error *error) {
    FrameParameters *parameters = &render->order.parameters;
    const char *ticks = cli_text(arguments, "ticks");
    const char *output = cli_text(arguments, "output");
    if (!output) {
        return error_set(error, ERROR_INVALID, "say where to write with -o FILE");
    }
    if (!read_frame_parameters(arguments, parameters, error) ||
        !shard_option_read(arguments, &render->shard, error) ||
        !cli_double(arguments, "fps", 0.001, 10000, &render->fps, error)) {
        return false;
    }
    if (ticks && parameters->has_tick) {
        return error_set(error, ERROR_INVALID, "give --tick or --ticks, not both");
    }
    render->ticks = (FrameTicks){parameters->tick, parameters->tick, .step = 1};
    if ((ticks && !parse_ticks(ticks, &render->ticks, error)) ||
        !render_output_plan(&render->output, output, cli_text(arguments, "channel"), ticks, error)) {
        return false;
    }
    render->order.format = render->output.format;
    render->order.output = render->output.shown;
    return render->shard.count == 1 || render->output.is_numbered ||
           error_set(error, ERROR_INVALID,
                     "--shard needs --ticks and numbered files, which can be joined later");
}

static bool open_frame_sources(Render *render, const RunSource *source, Error *error) {
    const FrameParameters *parameters = &render->order.parameters;
    cli_print_warnings(&source->warnings);
    run_source_warn_if_inexact(source);
    if (!source->history) {
        if (parameters->ghost || render->ticks.reaches_end) {
            return error_set(error, ERROR_INVALID, "--ghost and --ticks with no end need a recording");
        }
        render->subject = frame_source_of_scene(source->scene, parameters);
        return true;
    }
    render->subject = frame_source_of_run(source->history, source->run.run, parameters, error);
    if (!render->subject || !parameters->ghost) {
        return render->subject;
    }
    FrameParameters plain = frame_parameters_default(source->scene->limits);
    render->ghost = frame_source_of_run(source->history, parameters->ghost, &plain, error);
    return render->ghost;
}

// Before any frame is written, so that a range past the end leaves nothing half done.
static bool settle_ticks(Render *render, Error *error) {
    FrameTicks *ticks = &render->ticks;
    int64_t end = MIN(frame_source_last_tick(render->subject),
                      render->ghost ? frame_source_last_tick(render->ghost) : INT64_MAX);
    ticks->last = ticks->reaches_end ? MAX((double)end, ticks->first) : ticks->last;
    if (ticks->last > (double)end) {
        return error_set(error, ERROR_NOT_FOUND,
                         "tick %.15g is not in the recording, which ends at tick %lld", ticks->last,
                         (long long)end);
    }
    // A video plays in real time, unless its frames lie closer than ticks: that is slow motion.
    double fps = render->fps > 0 ? render->fps : frame_source_rate(render->subject) / MAX(ticks->step, 1);
    render->output.video_seconds = fps == floor(fps) ? 1 : 1000;
    render->output.video_frames = (int)MAX(1, round(fps * render->output.video_seconds));
    return true;
}

// Frames come one at a time and in order, but an order that fails at once may answer beside them.
static void note_failure(Render *render, const Error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!cancel_requested(&render->failed)) {
        render->failure = *error;
        cancel_request(&render->failed);
    }
    pthread_mutex_unlock(&lock);
}

static void on_frame(const EncodedFrame *frame, const Error *error, void *context) {
    Slip *slip = context;
    Render *render = slip->render;
    Error failure;
    if (frame && render_output_write(&render->output, frame, slip->number, &failure)) {
        cli_progress("frames", ++render->written, render->total);
    } else {
        note_failure(render, frame ? &failure : error);
    }
    free(slip);
    sem_post(&render->free_slots);
}

static bool order_frame(Render *render, double tick, int64_t number, Error *error) {
    const Cancel *cancel = render->order.cancel;
    FrameContent content = {0};
    FrameContent ghost = {0};
    bool read = frame_source_read(render->subject, tick, cancel, &content, error) &&
                (!render->ghost || frame_source_read(render->ghost, tick, cancel, &ghost, error));
    if (read) {
        content.ghost = render->ghost ? snapshot_retain(ghost.snapshot) : NULL;
        semaphore_wait(&render->free_slots);
        Slip *slip = memory_copy(&(Slip){render, number}, sizeof *slip);
        frame_service_order(render->service, &render->order, &content, on_frame, slip);
    }
    frame_content_free(&content);
    frame_content_free(&ghost);
    return read;
}

// Files are numbered by their tick if every tick is whole, and from 0 otherwise.
static bool render_frames(Render *render, Error *error) {
    const FrameTicks *ticks = &render->ticks;
    int64_t count = (int64_t)((ticks->last - ticks->first) / ticks->step + 1e-9) + 1;
    bool by_tick = ticks->first == floor(ticks->first) && ticks->step == floor(ticks->step);
    render->total = (count + render->shard.count - render->shard.index) / render->shard.count;
    sem_init(&render->free_slots, 0, FRAMES_IN_FLIGHT);
    for (int64_t i = 0; i < count && !cancel_requested(&render->failed); i++) {
        double tick = MIN(ticks->first + (double)i * ticks->step, ticks->last);
        if (shard_has(render->shard, (size_t)i) &&
            !order_frame(render, tick, by_tick ? (int64_t)tick : i, error)) {
            note_failure(render, error);
        }
    }
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++) {
        semaphore_wait(&render->free_slots);
    }
    sem_destroy(&render->free_slots);
    cli_progress_end();
    if (cancel_requested(render->order.cancel)) {
        return error_set(error, ERROR_CANCELLED, "interrupted after %lld of %lld frames",
                         (long long)render->written, (long long)render->total);
    }
    *error = render->failure;
    return !cancel_requested(&render->failed);
}

static bool render_source(Render *render, const char *path, const Limits *limits, Error *error) {
    RunSource source;
    bool rendered = run_source_open(&source, path, MAX(render->order.parameters.run, 1), limits, error) &&
                    open_frame_sources(render, &source, error) && settle_ticks(render, error) &&
                    render_frames(render, error);
    frame_service_stop(render->service);
    frame_source_destroy(render->subject);
    frame_source_destroy(render->ghost);
    run_source_close(&source);
    return rendered;
}

static ExitStatus run_render(const CliArguments *arguments) {
    Render render = {.order = {.cancel = cli_cancel_on_signal(), .may_wait = true}};
    Error error;
    render.service = frame_service_create(cli_text(arguments, "gl"), &error);
    bool rendered = render.service && read_options(arguments, &render, &error) &&
                    render_source(&render, arguments->operands.items[0], &arguments->limits, &error);
    frame_service_destroy(render.service);
    rendered = render_output_close(&render.output, rendered ? &error : NULL) && rendered;
    return rendered ? EXIT_FINE : cli_fail(&error);
}

static const CliOption own_options[] = {
    {"output", 'o', "FILE",
     .help = "A .png, .jpg, .npy, .json or .y4m file, a folder, or - for standard output"},
    {"ticks", 0, "A:B[:STEP]", .help = "Numbered files or a video, from tick A to B (or a recording's end)"},
    {"channel", 0, "NAME", .help = FRAME_CHANNELS " (by default, from the file's name)"},
    {"fps", 0, "N", .help = "The rate at which a video plays (real time, or slow motion for a step below 1)"},
    {"shard", 0, "I/N", .help = "Draw only every Nth frame, from the Ith"},
    {"gl", 0, "NAME", .help = FRAME_BACKEND_HELP},
};

static CliOption options[COUNT_OF(own_options) + FRAME_PARAMETER_COUNT + 1];

// Each frame parameter is a flag too.
__attribute__((constructor)) static void list_options(void) {
    memcpy(options, own_options, sizeof own_options);
    for (size_t i = 0; i < FRAME_PARAMETER_COUNT; i++) {
        const FrameParameter *parameter = &frame_parameter_table[i];
        options[COUNT_OF(own_options) + i] =
            (CliOption){parameter->name, 0, parameter->value_name, .help = parameter->help};
    }
}

const CliCommand render_command = {
    .name = "render",
    .operands = "SCENE|RECORDING",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Draw pictures, sensor data or video, with no server",
    .options = options,
    .examples =
        (const char *const[]){
            "orrery render examples/demo.json --tick 120 --aa 2 -o demo.png",
            "orrery render bug.orrery --tick 412 --overlay colliders,contacts --eye 3,-4,2 -o bug.png",
            "orrery render examples/demo.json --fx 600 --fy 610 --cx 300 --cy 260 -o depth.npy",
            "orrery render examples/demo.json --ticks 0:300 -o frames/%04d.png",
            "orrery render bug.orrery --ticks 400:430:0.1 -o - | ffmpeg -i - slow.mp4",
            NULL,
        },
    .run = run_render,
};
