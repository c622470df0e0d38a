// `orrery render`: pictures, sensor data and video from a scene or a recording, with no server.
#include <string.h>

#include "render_offscreen/frames/frame_files.h"
#include "replay/film/contact_sheet.h"
#include "replay/run_source.h"
#include "server/cli/cli.h"
#include "server/cli/render_output.h"
#include "server/cli/replay_options.h"
#include "sim/assets/import/mesh_import.h"

typedef struct Render {
    Film film;
    int64_t sheet_columns; // 0 unless it makes a contact sheet
    RenderOutputFile output;
    FrameService *service;
    int64_t written;
} Render;

static bool read_frame_parameters(const CliArguments *arguments, FrameParameters *parameters, Error *error) {
    *parameters = frame_parameters_default(&arguments->limits);
    for (const FrameParameter *parameter = frame_parameter_table; parameter->name; parameter++) {
        const char *text = cli_text(arguments, parameter->name);
        if (text && !frame_parameters_set(parameters, parameter->name, text, error)) {
            return false;
        }
    }
    // The ground under a mesh file is no more the user's than the sky is.
    if (parameters->transparent_background && !cli_has(arguments, "ground")) {
        parameters->ground = mesh_format_of(arguments->operands.items[0]) == MESH_UNKNOWN;
    }
    return true;
}

static bool read_film(const CliArguments *arguments, Film *film, Error *error) {
    FrameParameters *parameters = &film->order.parameters;
    const char *ticks = cli_text(arguments, "ticks");
    int64_t turntable = 0;
    if (!read_frame_parameters(arguments, parameters, error) ||
        !shard_option_read(arguments, &film->shard, error) ||
        !cli_double(arguments, "fps", 0.001, 10000, &film->fps, error) ||
        !cli_int(arguments, "turntable", 1, 1000000, &turntable, error)) {
        return false;
    }
    if (ticks && parameters->has_tick) {
        return error_set(error, ERROR_INVALID, "give --tick or --ticks, not both");
    }
    film->turntable = (int)turntable;
    film->ticks = (FrameTicks){parameters->tick, parameters->tick, .step = 1};
    return !ticks || frame_ticks_parse("--ticks", ticks, &film->ticks, error);
}

static bool check_sheet(const Render *render, bool is_sequence, Error *error) {
    FrameFormat format = render->output.format;
    return (is_sequence && !render->output.video && (format == FRAME_PNG || format == FRAME_JPEG)) ||
           error_set(error, ERROR_INVALID, "--sheet needs --ticks or --turntable, and a .png or .jpg file");
}

static bool read_options(const CliArguments *arguments, Render *render, Error *error) {
    Film *film = &render->film;
    const char *output = cli_text(arguments, "output");
    if (!output) {
        return error_set(error, ERROR_INVALID, "say where to write with -o FILE");
    }
    bool is_sequence = cli_has(arguments, "ticks") || cli_has(arguments, "turntable");
    bool is_sheet = cli_has(arguments, "sheet");
    if (!read_film(arguments, film, error) ||
        !cli_int(arguments, "sheet", 1, 1000, &render->sheet_columns, error) ||
        !render_output_plan(&render->output, output, cli_text(arguments, "channel"), is_sequence && !is_sheet,
                            error) ||
        (is_sheet && !check_sheet(render, is_sequence, error))) {
        return false;
    }
    film->order.format = render->output.format;
    film->order.output = render->output.shown;
    if (is_sheet) {
        contact_sheet_prepare(film, cli_has(arguments, "overlay"));
    }
    return film->shard.count == 1 || render->output.is_numbered ||
           error_set(error, ERROR_INVALID,
                     "--shard needs --ticks and numbered files, which can be joined later");
}

// With no moment given, a video of a recording is all of it.
static bool choose_video_ticks(const CliArguments *arguments, Film *film, const RunSource *source,
                               Error *error) {
    if (cli_has(arguments, "ticks") || film->turntable || film->order.parameters.has_tick) {
        return true;
    }
    film->ticks.reaches_end = true;
    return source->history ||
           error_set(error, ERROR_INVALID, "a video of a scene needs --ticks A:B or --turntable N");
}

static bool write_frame(void *context, const EncodedFrame *frame, int64_t number, Error *error) {
    Render *render = context;
    cli_progress("frames", ++render->written, film_shard_frames(&render->film));
    return render_output_write(&render->output, frame, number, error);
}

static bool write_sheet(Render *render, Error *error) {
    Buffer sheet = {0};
    if (!contact_sheet_make(&render->film, render->service, (int)render->sheet_columns, &sheet, error)) {
        return false;
    }
    EncodedFrame frame = {.bytes = shared_bytes_take(&sheet)};
    bool written = render_output_write(&render->output, &frame, 0, error);
    shared_bytes_release(frame.bytes);
    return written;
}

static bool write_output(Render *render, Error *error) {
    render->output.rate = render->film.rate;
    bool written = render->sheet_columns ? write_sheet(render, error)
                   : render->output.video
                       ? render_output_write_video(&render->output, &render->film, render->service, error)
                       : film_shoot(&render->film, render->service, write_frame, render, error);
    cli_progress_end();
    return written;
}

static bool render_source(const CliArguments *arguments, Render *render, Error *error) {
    Film *film = &render->film;
    RunSource source;
    bool rendered = run_source_open(&source, arguments->operands.items[0], MAX(film->order.parameters.run, 1),
                                    &arguments->limits, error);
    if (rendered) {
        cli_print_warnings(&source.warnings);
        run_source_warn_if_inexact(&source);
        rendered = (!render->output.video || choose_video_ticks(arguments, film, &source, error)) &&
                   film_open(film, source.scene, source.history, source.run.run, error) &&
                   write_output(render, error);
    }
    frame_service_stop(render->service);
    film_close(film);
    run_source_close(&source);
    return rendered;
}

static ExitStatus run_render(const CliArguments *arguments) {
    Render render = {.film.order = {.cancel = cli_cancel_on_signal(), .may_wait = true}};
    Error error;
    render.service = frame_service_create(cli_text(arguments, "gl"), &error);
    bool rendered = render.service && read_options(arguments, &render, &error) &&
                    render_source(arguments, &render, &error);
    frame_service_destroy(render.service);
    rendered = render_output_close(&render.output, rendered ? &error : NULL) && rendered;
    return rendered ? EXIT_FINE : cli_fail(&error);
}

static const CliOption own_options[] = {
    {"output", 'o', "FILE",
     .help = "A .png, .jpg, .npy, .json, .mp4, .webm, .gif or .y4m file, a folder, or - for standard output"},
    {"ticks", 0, "A:B[:STEP]", .help = "Numbered files or a video, from tick A to B (or a recording's end)"},
    {"turntable", 0, "N", .help = "Carry the eye round its target once in N frames"},
    {"sheet", 0, "COLUMNS", .help = "Put the frames side by side in one picture"},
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
            "orrery render bug.orrery --ticks 400:430:0.1 -o slow.mp4",
            "orrery render bug.orrery --ticks 0:330:30 --sheet 4 -o sheet.png",
            "orrery render helmet.glb --background transparent --turntable 90 -o spin.webm",
            NULL,
        },
    .run = run_render,
};
