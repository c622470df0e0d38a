// Downloads that cover many ticks: video, contact sheets and animated glTF. Each is made on a worker.
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "replay/film/contact_sheet.h"
#include "replay/film/glb_run.h"
#include "replay/film/video_file.h"
#include "server/frames/frame_request.h"

enum {
    MOST_AT_ONCE = 2, // so that they leave workers for seeks
    MOST_FRAMES = 3600,
    MOST_GLB_KEYS = 20000000, // bodies times ticks; each takes 28 bytes
    USUAL_SHEET_FRAMES = 12
};

typedef struct Download Download;
typedef bool DownloadMake(Download *download, Error *error);

struct Download {
    HttpRequest *request;
    App *app;
    HostedWorld *world; // the request holds it
    DownloadMake *make; // replies, unless it fails
    const char *extension;
    Film film;
    RunInfo run;
};

static atomic_int downloads_under_way;

static void name_download(const Download *download) {
    char *name = text_format("%s%s", hosted_world_name(download->world), download->extension);
    http_add_download_name(download->request, name);
    http_add_header(download->request, "Orrery-Run", "%d", download->run.run);
    if (!download->run.exact) {
        http_add_header(download->request, "Orrery-Exact", "false");
    }
    free(name);
}

static bool open_film(Download *download, Error *error) {
    return film_open(&download->film, NULL, hosted_world_history(download->world), download->run.run,
                     error) &&
           (download->film.frame_count <= MOST_FRAMES ||
            error_set(error, ERROR_LIMIT,
                      "that is %lld frames, past the limit of %d for one request: give fewer ticks, or use "
                      "`orrery render`",
                      (long long)download->film.frame_count, MOST_FRAMES));
}

static bool make_video(Download *download, Error *error) {
    VideoFile file = {video_format_of(download->extension), memfd_create("video", MFD_CLOEXEC)};
    if (file.descriptor < 0) {
        return error_from_errno(error, "cannot make the video");
    }
    if (!open_film(download, error) ||
        !video_file_write(&file, &download->film, download->app->frames, error)) {
        close(file.descriptor);
        return false;
    }
    name_download(download);
    http_reply_file(download->request, file.descriptor, download->extension);
    return true;
}

static bool make_sheet(Download *download, Error *error) {
    Film *film = &download->film;
    if (!http_query(download->request, "ticks") && !film->turntable) {
        film->ticks.step = MAX(ceil(film->ticks.last / (USUAL_SHEET_FRAMES - 1)), 1);
    }
    contact_sheet_prepare(film, http_query(download->request, "overlay") != NULL);
    int64_t columns = 4;
    Buffer sheet = {0};
    if (!http_query_int(download->request, "columns", 1, 1000, &columns, error) ||
        !open_film(download, error) ||
        !contact_sheet_make(film, download->app->frames, (int)columns, &sheet, error)) {
        return false;
    }
    http_add_header(download->request, "Orrery-Run", "%d", download->run.run);
    http_reply(download->request, 200, "image/png", &sheet);
    return true;
}

static bool check_glb_size(const GlbRun *job, Error *error) {
    const Snapshot *last =
        history_snapshot(job->history, job->run, job->to, HISTORY_PREFER_POSES, job->cancel, error);
    int64_t keys = last ? (int64_t)last->bodies.count * ((job->to - job->from) / job->every + 1) : 0;
    snapshot_release(last);
    return last && (keys <= MOST_GLB_KEYS || error_set(error, ERROR_LIMIT,
                                                       "bodies times ticks is past the limit of %d for one "
                                                       "request: give fewer ticks, or use `orrery export`",
                                                       MOST_GLB_KEYS));
}

static bool make_glb(Download *download, Error *error) {
    FrameTicks ticks = download->film.ticks;
    if (ticks.first != floor(ticks.first) || ticks.step != floor(ticks.step)) {
        return error_set(error, ERROR_INVALID, "ticks must be whole for a glTF file");
    }
    const char *only = http_query(download->request, "only");
    GlbRun job = {hosted_world_history(download->world),
                  download->run.run,
                  (int64_t)ticks.first,
                  (int64_t)ticks.last,
                  (int64_t)MIN(ticks.step, 1e15),
                  &only,
                  only ? 1 : 0,
                  http_cancel(download->request)};
    Buffer bytes = {0};
    if (!check_glb_size(&job, error) || !glb_run_write(&job, &bytes, error)) {
        return false;
    }
    name_download(download);
    http_reply(download->request, 200, "model/gltf-binary", &bytes);
    return true;
}

static void make_download(HttpRequest *request, void *context) {
    // A reply frees the request, and the context with it.
    Download download = *(Download *)context;
    Error error;
    bool has_room =
        downloads_under_way++ < MOST_AT_ONCE ||
        error_set(&error, ERROR_BUSY, "%d videos, sheets or exports are being made already", MOST_AT_ONCE);
    hosted_world_retain(download.world);
    bool made = has_room && download.make(&download, &error);
    film_close(&download.film);
    hosted_world_release(download.world);
    downloads_under_way--;
    if (!made) {
        http_reply_error(request, &error);
    }
}

// By default a turntable shows one moment, and anything else the whole run.
static bool read_film(Download *download, Error *error) {
    HttpRequest *request = download->request;
    Film *film = &download->film;
    const FrameParameters *parameters = &film->order.parameters;
    const char *ticks = http_query(request, "ticks");
    Moment end = {parameters->run, TICK_NOW};
    int64_t turntable = 0;
    if (ticks && parameters->has_tick) {
        return error_set(error, ERROR_INVALID, "give tick or ticks, not both");
    }
    if (!hosted_world_locate(download->world, &end, &download->run, error) ||
        !http_query_int(request, "turntable", 1, MOST_FRAMES, &turntable, error) ||
        !http_query_double(request, "fps", 0.001, 10000, &film->fps, error)) {
        return false;
    }
    film->turntable = (int)turntable;
    double moment = parameters->has_tick ? parameters->tick : (double)end.tick;
    film->ticks = (FrameTicks){turntable || parameters->has_tick ? moment : 0, moment, .step = 1};
    if (ticks && !frame_ticks_parse("ticks", ticks, &film->ticks, error)) {
        return false;
    }
    film->ticks.last = film->ticks.reaches_end ? MAX((double)end.tick, film->ticks.first) : film->ticks.last;
    film->ticks.reaches_end = false;
    return true;
}

static void start_download(HttpRequest *request, App *app, DownloadMake *make) {
    Download *download = arena_allocate(http_arena(request), 1, sizeof *download);
    *download = (Download){request,
                           app,
                           route_world(request, app),
                           make,
                           strrchr(http_route(request)->pattern, '.'),
                           .film.shard = {1, 1}};
    if (!download->world || !frame_request_read(request, app, FRAME_PNG, &download->film.order)) {
        return;
    }
    download->film.order.may_wait = true;
    Error error;
    if (read_film(download, &error) || route_fail(request, &error)) {
        route_defer(request, app, make_download, download);
    }
}

static void get_clip(HttpRequest *request, void *app) {
    start_download(request, app, make_video);
}

static void get_sheet(HttpRequest *request, void *app) {
    start_download(request, app, make_sheet);
}

static void get_glb(HttpRequest *request, void *app) {
    start_download(request, app, make_glb);
}

// clang-format off
#define TICKS_PARAMETER {"ticks", HTTP_STRING, "A:B or A:B:STEP, with both ends included; the whole run by default"}
#define TURNTABLE_PARAMETER {"turntable", HTTP_INTEGER, "Carries the eye round its target once in this many frames"}
// clang-format on

static HttpParameter clip_parameters[FRAME_ROUTE_MAX_PARAMETERS];
static HttpParameter sheet_parameters[FRAME_ROUTE_MAX_PARAMETERS];
static const HttpParameter glb_parameters[] = {
    TICKS_PARAMETER, RUN_PARAMETER, {"only", HTTP_STRING, "A pattern for the bodies to take"}, {0}};

static const HttpRoute routes[] = {
    {HTTP_GET, WORLD_ROUTE("/clip.mp4"), get_clip, "A video of the run, through ffmpeg", clip_parameters,
     .content_type = "video/mp4"},
    {HTTP_GET, WORLD_ROUTE("/clip.webm"), get_clip, "The same as WebM, which can be transparent",
     clip_parameters, .content_type = "video/webm"},
    {HTTP_GET, WORLD_ROUTE("/clip.gif"), get_clip, "The same as a GIF", clip_parameters,
     .content_type = "image/gif"},
    {HTTP_GET, WORLD_ROUTE("/sheet.png"), get_sheet, "A contact sheet: several ticks side by side",
     sheet_parameters, .content_type = "image/png"},
    {HTTP_GET, WORLD_ROUTE("/run.glb"), get_glb, "The run as an animated glTF file", glb_parameters,
     .content_type = "model/gltf-binary"},
    {0},
};

static void derive_parameters(void) {
    frame_route_parameters((HttpParameter[]){TICKS_PARAMETER,
                                             TURNTABLE_PARAMETER,
                                             {"fps", HTTP_NUMBER, "The rate at which it plays (real time)"},
                                             {0}},
                           clip_parameters);
    frame_route_parameters(
        (HttpParameter[]){
            TICKS_PARAMETER, TURNTABLE_PARAMETER, {"columns", HTTP_INTEGER, "Frames in a row (4)"}, {0}},
        sheet_parameters);
}

void films_add_routes(App *app) {
    static pthread_once_t derived = PTHREAD_ONCE_INIT;
    pthread_once(&derived, derive_parameters);
    http_router_add(&app->router, "Frames", routes, app);
}
