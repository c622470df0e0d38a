// The routes that read /api/files: named roots, and their folders and files.
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/forking.h"
#include "base/text.h"
#include "http/reply.h"
#include "http/url.h"
#include "server/api/route_support.h"
#include "server/api/routes.h"
#include "server/api/thumbnail.h"
#include "server/app/live_recording.h"

typedef enum SortKey {
    SORT_BY_NAME,
    SORT_BY_SIZE,
    SORT_BY_DATE
} SortKey;

typedef struct ListingQuery {
    int sort; // a SortKey
    bool descending;
    int64_t offset, limit;
} ListingQuery;

static void list_roots(HttpRequest *request, void *context) {
    const App *app = context;
    JsonReply reply;
    JsonWriter *json = json_reply_begin(&reply);
    jw_array(json, "roots");
    for (size_t i = 0; i < roots_count(app->roots); i++) {
        const Root *root = roots_at(app->roots, i);
        jw_object(json, NULL);
        jw_string(json, "name", root->name);
        jw_string(json, "folder", root->folder);
        jw_bool(json, "writable", text_equal(root->name, UPLOADS_ROOT) && !http_is_read_only(request));
        jw_end(json);
    }
    jw_end(json);
    json_reply_send(&reply, request, 200);
}

static int64_t sort_value(const FolderEntry *entry, int key) {
    return key == SORT_BY_SIZE   ? entry->facts.size
           : key == SORT_BY_DATE ? entry->facts.modified_nanoseconds
                                 : 0;
}

static int compare_entries(const void *left, const void *right, void *context) {
    const FolderEntry *a = left;
    const FolderEntry *b = right;
    const ListingQuery *query = context;
    if (a->facts.is_folder != b->facts.is_folder) {
        return a->facts.is_folder ? -1 : 1;
    }
    int64_t first = sort_value(a, query->sort);
    int64_t second = sort_value(b, query->sort);
    int order = (first > second) - (first < second);
    if (order == 0) {
        order = strverscmp(a->name, b->name);
    }
    return query->descending ? -order : order;
}

static bool read_listing_query(const HttpRequest *request, ListingQuery *query, Error *error) {
    static const char *const keys[] = {"name", "size", "modified", NULL};
    *query = (ListingQuery){.limit = INT32_MAX};
    return http_query_choice(request, "sort", keys, &query->sort, error) &&
           http_query_bool(request, "descending", &query->descending, error) &&
           http_query_int(request, "offset", 0, INT32_MAX, &query->offset, error) &&
           http_query_int(request, "limit", 0, INT32_MAX, &query->limit, error);
}

static void write_entry(JsonWriter *json, const FolderEntry *entry) {
    jw_object(json, NULL);
    jw_string(json, "name", entry->name);
    // JSON cannot hold such a name's bytes, and without them the file could not be fetched.
    if (!text_is_utf8(entry->name, strlen(entry->name))) {
        Buffer encoded = {0};
        url_encode(&encoded, entry->name);
        jw_string(json, "encoded_name", encoded.data);
        buffer_free(&encoded);
    }
    jw_string(json, "type", entry->facts.is_folder ? "directory" : "file");
    jw_int(json, "size", entry->facts.size);
    jw_int(json, "modified", entry->facts.modified_nanoseconds / 1000000000);
    jw_end(json);
}

static void reply_listing(HttpRequest *request, const App *app, const char *root, const char *path) {
    Error error;
    ListingQuery query;
    FolderListing listing = {0};
    if (!read_listing_query(request, &query, &error) ||
        !roots_list(app->roots, root, path, &listing, &error)) {
        http_reply_error(request, &error);
        return;
    }
    if (listing.count > 0) {
        qsort_r(listing.items, listing.count, sizeof *listing.items, compare_entries, &query);
    }
    JsonReply reply;
    JsonWriter *json = json_reply_begin(&reply);
    jw_int(json, "total", (int64_t)listing.count);
    jw_array(json, "entries");
    for (int64_t i = query.offset; i < MIN((int64_t)listing.count, query.offset + query.limit); i++) {
        write_entry(json, &listing.items[i]);
    }
    jw_end(json);
    folder_listing_free(&listing);
    json_reply_send(&reply, request, 200);
}

static bool make_thumbnail(const Limits *limits, int descriptor, const char *path, int side, Buffer *png,
                           Error *error) {
    Buffer bytes = {0};
    AssetLibrary *library = asset_library_create(limits);
    const Asset *image = NULL;
    if (file_read_descriptor(descriptor, path, (size_t)limits->file_bytes, &bytes, error)) {
        image = image_asset_decode(library, path, bytes.data, bytes.size, error);
    }
    buffer_free(&bytes);
    if (image) {
        thumbnail_write_png(image->image, side, 0, png);
        asset_release(image);
    }
    asset_library_destroy(library);
    return image != NULL;
}

// One at a time: a listing asks for many at once, and a decoded image can take a gigabyte.
FORK_RENEWED_MUTEX(thumbnail_turn)

static void reply_thumbnail(HttpRequest *request, const Limits *limits, int descriptor,
                            const FileFacts *facts, int side) {
    char version[64];
    snprintf(version, sizeof version, "%" PRIx64 "-%" PRIx64, facts->size, facts->modified_nanoseconds);
    if (http_reply_if_unchanged(request, version)) {
        return;
    }
    Error error;
    Buffer png = {0};
    pthread_mutex_lock(&thumbnail_turn);
    bool ok = make_thumbnail(limits, descriptor, http_path_value(request, "path"), side, &png, &error);
    pthread_mutex_unlock(&thumbnail_turn);
    if (ok) {
        http_reply(request, 200, "image/png", &png);
    } else {
        http_reply_error(request, &error);
    }
}

static void get_file(HttpRequest *request, void *context) {
    const App *app = context;
    const char *root = http_path_value(request, "root");
    const char *path = http_path_value(request, "path");
    Error error;
    FileFacts facts;
    int64_t side = 0;
    int descriptor = -1;
    char *name = text_format("%s:%s", root, path);
    if (http_query_int(request, "thumbnail", 1, THUMBNAIL_MAX_SIDE, &side, &error) &&
        check_not_being_recorded(app, name, &error)) {
        descriptor = roots_open(app->roots, root, path, &facts, &error);
    }
    free(name);
    if (descriptor < 0) {
        http_reply_error(request, &error);
    } else if (facts.is_folder) {
        close(descriptor);
        reply_listing(request, app, root, path);
    } else if (side > 0) {
        reply_thumbnail(request, &app->options.limits, descriptor, &facts, (int)side);
        close(descriptor);
    } else {
        http_reply_file(request, descriptor, path);
    }
}

static const HttpParameter file_parameters[] = {
    {"sort", HTTP_STRING, "For a folder: name, size or modified. Folders come first"},
    {"descending", HTTP_BOOLEAN, "For a folder: reverse the order"},
    {"offset", HTTP_INTEGER, "For a folder: skip this many entries"},
    {"limit", HTTP_INTEGER, "For a folder: give at most this many entries"},
    {"thumbnail", HTTP_INTEGER, "For a PNG or JPEG: a PNG copy of at most this many pixels a side"},
    {0},
};

const HttpRoute file_routes[] = {
    {HTTP_GET, "/api/files", list_roots, .summary = "The named roots and where they lead"},
    {HTTP_GET, "/api/files/{root}/{path...}", get_file, "A folder's entries, or a file's bytes",
     .parameters = file_parameters, .blocking = true},
    {0},
};
