#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "replay/film/glb_run.h"
#include "replay/run_source.h"
#include "replay/tables/state_table.h"
#include "server/cli/commands.h"
#include "server/cli/replay_options.h"

#define TABLE_NAMES "bodies, joints, sensors, actuators, tendons, variables, contacts or events"

typedef struct Export {
    const char *path; // NULL for standard output
    bool is_glb;      // and no table
    TableFormat format;
    const StateTable *table;
    int64_t from, to, every;
    ARRAY(const char *) patterns;
} Export;

static bool choose_format(const CliArguments *arguments, Export *job, Error *error) {
    static const struct {
        const char *extension;
        TableFormat format;
    } formats[] = {
        {".csv", TABLE_CSV}, {".jsonl", TABLE_JSON_LINES}, {".json", TABLE_JSON}, {".npy", TABLE_NPY}};
    const char *name = cli_text(arguments, "format");
    if (!name && !job->path) {
        name = cli_has(arguments, "json") ? "json" : "csv";
    }
    job->is_glb = name ? text_equal(name, "glb") : path_has_extension(job->path, ".glb");
    if (job->is_glb) {
        return !cli_has(arguments, "table") ||
               error_set(error, ERROR_INVALID, "a .glb file holds no --table");
    }
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *extension = formats[i].extension;
        if (name ? text_equal(name, extension + 1) : path_has_extension(job->path, extension)) {
            job->format = formats[i].format;
            return true;
        }
    }
    return error_set(error, ERROR_INVALID, "%s names no format: give --format csv, jsonl, json, npy or glb",
                     name ? name : job->path);
}

static bool choose_table(const CliArguments *arguments, Export *job, Error *error) {
    const char *name = cli_text(arguments, "table");
    for (job->table = state_tables; job->table->name; job->table++) {
        if (!name || text_equal(name, job->table->export_name) || text_equal(name, job->table->name)) {
            return true;
        }
    }
    return error_set(error, ERROR_INVALID, "--table is " TABLE_NAMES ", not \"%s\"", name);
}

// An export in JSON is a list, so a file that starts in any other way is most likely a scene.
static bool looks_like_scene(const char *path) {
    FILE *file = path_has_extension(path, ".json") && file_exists(path) ? fopen(path, "rbe") : NULL;
    if (!file) {
        return false;
    }
    int first = fgetc(file);
    fclose(file);
    return first != EOF && first != '[';
}

static bool read_export(const CliArguments *arguments, const RunSource *source, Export *job, Error *error) {
    const char *path = cli_text(arguments, "output");
    job->path = path && !text_equal(path, "-") ? path : NULL;
    job->to = source->run.last_tick;
    job->every = 1;
    for (const char *pattern; (pattern = cli_text_at(arguments, "only", job->patterns.count));) {
        ARRAY_PUSH(&job->patterns, pattern);
    }
    if (job->path && history_is_recording(job->path)) {
        return error_set(error, ERROR_INVALID, "%s is a recording, which an export never replaces",
                         job->path);
    }
    if (job->path && !cli_has(arguments, "format") && looks_like_scene(job->path)) {
        return error_set(error, ERROR_INVALID, "%s looks like a scene, which an export never replaces",
                         job->path);
    }
    return choose_format(arguments, job, error) && choose_table(arguments, job, error) &&
           cli_int(arguments, "every", 1, INT32_MAX, &job->every, error) &&
           range_option_read(arguments, "ticks", &job->from, &job->to, error) &&
           ((job->from >= 0 && job->to <= source->run.last_tick) ||
            error_set(error, ERROR_NOT_FOUND, "--ticks: the run has ticks 0 to %" PRId64,
                      source->run.last_tick));
}

typedef void RowUse(TableWriter *writer, const TableCell *row);

static bool visit_rows(const Export *job, StateReader *reader, TableWriter *writer, RowUse *use,
                       Error *error) {
    for (int64_t tick = job->from; tick <= job->to && !ferror(writer->file); tick += job->every) {
        if (!state_reader_read(reader, tick, error)) {
            return false;
        }
        for (size_t i = 0; i < reader->cells.count; i += writer->column_count) {
            use(writer, &reader->cells.items[i]);
        }
        if (!isatty(fileno(writer->file))) {
            cli_progress("ticks", tick - job->from, job->to - job->from);
        }
    }
    return true;
}

static bool write_table(const Export *job, const RunSource *source, FILE *file, Error *error) {
    StateReader reader = {.table = job->table,
                          .run = {source->history, source->run.run},
                          .rate = source->run.rate,
                          .filter = {job->patterns.items, job->patterns.count},
                          .cancel = cli_cancel_on_signal()};
    TableWriter writer = {.format = job->format,
                          .file = file,
                          .columns = job->table->columns,
                          .column_count = job->table->column_count};
    bool written = job->format != TABLE_NPY || visit_rows(job, &reader, &writer, table_writer_measure, error);
    if (written) {
        table_writer_start(&writer);
        written = visit_rows(job, &reader, &writer, table_writer_add, error);
    }
    written = table_writer_finish(&writer, written ? error : NULL) && written;
    state_reader_free(&reader);
    cli_progress_end();
    return written;
}

static bool write_glb(const Export *job, const RunSource *source, FILE *file, Error *error) {
    if (isatty(fileno(file))) {
        return error_set(error, ERROR_INVALID, "a .glb file is binary: give -o FILE, or pipe it");
    }
    GlbRun run = {source->history, source->run.run,     job->from,           job->to,
                  job->every,      job->patterns.items, job->patterns.count, cli_cancel_on_signal()};
    Buffer bytes = {0};
    bool written = glb_run_write(&run, &bytes, error) &&
                   ((fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fflush(file) == 0) ||
                    error_from_errno(error, "cannot write the export"));
    buffer_free(&bytes);
    return written;
}

static bool write_export(const Export *job, const RunSource *source, FILE *file, Error *error) {
    return (job->is_glb ? write_glb : write_table)(job, source, file, error);
}

// A plain file is written beside its place and renamed, so that a failure leaves what was there.
static bool write_file(const Export *job, const RunSource *source, Error *error) {
    struct stat facts;
    bool is_special = lstat(job->path, &facts) == 0 && !S_ISREG(facts.st_mode);
    char *draft = is_special ? text_copy(job->path) : text_format("%s.%d.part", job->path, (int)getpid());
    FILE *file = fopen(draft, "we");
    bool written =
        file ? write_export(job, source, file, error) : error_from_errno(error, "cannot write %s", job->path);
    bool is_closed = file && fclose(file) == 0;
    if (written && (!is_closed || (!is_special && rename(draft, job->path) != 0))) {
        written = error_from_errno(error, "cannot write %s", job->path);
    }
    if (!written && !is_special) {
        unlink(draft);
    }
    free(draft);
    return written;
}

static ExitStatus run(const CliArguments *arguments) {
    Error error;
    RunSource source = {0};
    Export job = {0};
    int number = 1;
    bool written = run_option_read(arguments, "run", &number, &error) &&
                   run_source_open_recording(&source, arguments->operands.items[0], number,
                                             &arguments->limits, &error) &&
                   read_export(arguments, &source, &job, &error);
    if (written) {
        run_source_warn_if_inexact(&source);
        written = job.path ? write_file(&job, &source, &error) : write_export(&job, &source, stdout, &error);
    }
    ARRAY_FREE(&job.patterns);
    run_source_close(&source);
    return written ? EXIT_FINE : cli_fail(&error);
}

const CliCommand export_command = {
    .name = "export",
    .operands = "RECORDING",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Write a recording's states as CSV, JSON Lines or npy, or the run as animated glTF",
    .options =
        (const CliOption[]){
            {.name = "output", .letter = 'o', .value_name = "FILE", .help = "Where to (standard output)"},
            {.name = "format",
             .value_name = "NAME",
             .help = "csv, jsonl, json, npy or glb (by the file's name, or csv)"},
            {.name = "json", .help = "Print an array of objects"},
            {.name = "table", .value_name = "NAME", .help = TABLE_NAMES " (bodies)"},
            {.name = "ticks", .value_name = "A:B", .help = "Which ticks, both ends included (all)"},
            {.name = "every", .value_name = "N", .help = "Take every Nth tick (1)"},
            {.name = "only",
             .value_name = "PATTERN",
             .help = "Keep names that match; * and ? are wild",
             .repeats = true},
            RUN_CLI_OPTION,
            {0},
        },
    .examples = (const char *const[]){"orrery export bug.orrery -o bodies.csv --only 'crate*'",
                                      "orrery export bug.orrery -o joints.npy --table joints --ticks 0:600",
                                      "orrery export bug.orrery -o run.glb", NULL},
    .run = run,
};
