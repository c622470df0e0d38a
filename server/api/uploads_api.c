// The routes that change the uploads root: store a file as it arrives, make a folder, remove either.
#include <string.h>

#include "http/conditions.h"
#include "server/api/route_support.h"
#include "server/api/routes.h"
#include "server/app/live_recording.h"

// The path without any slashes at its end, as "uploads:path".
static const char *rooted_name(HttpRequest *request) {
    char *name = text_format(UPLOADS_ROOT ":%s", http_path_value(request, "path"));
    while (text_ends_with(name, "/")) {
        name[strlen(name) - 1] = '\0';
    }
    const char *kept = arena_copy_text(http_arena(request), name);
    free(name);
    return kept;
}

static const char *path_of(HttpRequest *request) {
    return rooted_name(request) + strlen(UPLOADS_ROOT ":");
}

static bool names_folder(const HttpRequest *request) {
    return text_ends_with(http_path_value(request, "path"), "/");
}

static bool meets_conditions(const struct stat *entry, const void *request) {
    return http_check_conditions(request, entry) == 0;
}

static UploadCondition condition_of(const HttpRequest *request) {
    return (UploadCondition){meets_conditions, request};
}

// Storing a part as the whole would lose the rest (RFC 9110, section 14.5).
static bool check_is_whole(const HttpRequest *request, Error *error) {
    return !http_header(request, "Content-Range") ||
           error_set(error, ERROR_INVALID, "a file is stored whole: send all of it, without Content-Range");
}

static void destroy_upload(const void *upload) {
    upload_destroy((Upload *)upload);
}

// On failure it has replied.
static Upload *begin_upload(HttpRequest *request, const App *app) {
    Error error;
    Upload *upload =
        check_is_whole(request, &error) && check_not_being_recorded(app, rooted_name(request), &error)
            ? upload_begin(app->uploads, path_of(request), http_declared_body_size(request),
                           condition_of(request), &error)
            : NULL;
    if (!upload) {
        http_reply_error(request, &error);
        return NULL;
    }
    arena_defer(http_arena(request), destroy_upload, upload);
    return *http_receiver_state(request) = upload;
}

static bool receive_piece(HttpRequest *request, void *app) {
    const Buffer *piece = http_body(request);
    if (names_folder(request)) {
        return piece->size == 0 ||
               route_fail(request, &(Error){ERROR_INVALID,
                                            "a name that ends with \"/\" is a folder's, and takes no bytes"});
    }
    Upload *upload = *http_receiver_state(request);
    upload = upload ? upload : begin_upload(request, app);
    Error error;
    return upload &&
           (upload_append(upload, buffer_text(piece), piece->size, &error) || route_fail(request, &error));
}

static void put_entry(HttpRequest *request, void *context) {
    const App *app = context;
    Upload *upload = *http_receiver_state(request);
    Error error;
    bool was_there = false;
    bool is_done = upload ? upload_finish(upload, &was_there, &error)
                          : uploads_make_folder(app->uploads, path_of(request), condition_of(request),
                                                &was_there, &error);
    if (is_done || route_fail(request, &error)) {
        JsonReply reply;
        JsonWriter *json = json_reply_begin(&reply);
        jw_string(json, "file", rooted_name(request));
        jw_int(json, "size", upload ? upload_size(upload) : 0);
        json_reply_send(&reply, request, was_there ? 200 : 201);
    }
}

static void delete_entry(HttpRequest *request, void *context) {
    const App *app = context;
    Error error;
    bool is_removed = check_holds_no_live_recording(app, rooted_name(request), &error) &&
                      uploads_remove(app->uploads, path_of(request), condition_of(request), &error);
    if (is_removed || route_fail(request, &error)) {
        http_reply_empty(request);
    }
}

const HttpRoute upload_routes[] = {
    {HTTP_PUT, "/api/files/" UPLOADS_ROOT "/{path...}", put_entry,
     "Store the request's bytes as a file, or make a folder if the path ends with a slash", .blocking = true,
     .receiver = receive_piece},
    {HTTP_DELETE, "/api/files/" UPLOADS_ROOT "/{path...}", delete_entry,
     "Remove a file, or a folder with all in it", .blocking = true},
    {0},
};
