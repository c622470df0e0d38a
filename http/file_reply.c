// Sends files, with the ranges of RFC 9110.
#include <inttypes.h>
#include <microhttpd.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "http/conditions.h"
#include "http/exchange.h"
#include "http/reply.h"

typedef enum RangeKind {
    RANGE_WHOLE,
    RANGE_PART,
    RANGE_UNSATISFIABLE
} RangeKind;

const char *http_file_type(const char *file_name) {
    static const NamedText types[] = {
        {".png", "image/png"}, {".jpg", "image/jpeg"},  {".jpeg", "image/jpeg"},
        {".gif", "image/gif"}, {".webp", "image/webp"}, {".json", HTTP_JSON},
    };
    // Pages, SVG, scripts and styles are plain text here, so that a browser shows them and never runs them.
    static const char *const text_extensions[] = {
        ".txt",   ".md",  ".csv",  ".log",   ".obj",  ".mtl",  ".gltf", ".dae",   ".urdf",
        ".xacro", ".xml", ".yaml", ".rules", ".glsl", ".vert", ".frag", ".jsonc", ".jsonl",
        ".py",    ".sh",  ".c",    ".h",     ".html", ".htm",  ".svg",  ".js",    ".css",
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (path_has_extension(file_name, types[i].name)) {
            return types[i].value;
        }
    }
    for (size_t i = 0; i < COUNT_OF(text_extensions); i++) {
        if (path_has_extension(file_name, text_extensions[i])) {
            return HTTP_TEXT;
        }
    }
    return "application/octet-stream";
}

// Saturates, so that a huge number still means "past the end".
static bool read_position(const char **text, uint64_t *position) {
    if (**text < '0' || **text > '9') {
        return false;
    }
    char *end;
    *position = strtoull(*text, &end, 10);
    *text = end;
    return true;
}

// A header that is malformed, or that asks for several ranges, gets the whole file, as the RFC allows.
static RangeKind parse_range(const char *header, uint64_t size, uint64_t *first, uint64_t *last) {
    if (!header || !text_starts_with(header, "bytes=")) {
        return RANGE_WHOLE;
    }
    const char *at = header + strlen("bytes=");
    bool has_first = read_position(&at, first);
    if (*at++ != '-') {
        return RANGE_WHOLE;
    }
    bool has_last = read_position(&at, last);
    if (*at || (!has_first && !has_last) || (has_first && has_last && *last < *first)) {
        return RANGE_WHOLE;
    }
    if (!has_first) {
        *first = size - MIN(*last, size);
    }
    if (*first >= size) {
        return RANGE_UNSATISFIABLE;
    }
    *last = has_first && has_last ? MIN(*last, size - 1) : size - 1;
    return RANGE_PART;
}

static bool range_is_for_this_version(const HttpRequest *request, const FileVersion *version) {
    const char *condition = http_header(request, "If-Range");
    return !condition || text_equal(condition, version->tag) || text_equal(condition, version->date);
}

// `range` may be NULL.
static void send_range(HttpRequest *request, const char *range, uint64_t size, const char *file_name) {
    uint64_t first = 0;
    uint64_t last = 0;
    RangeKind kind = parse_range(range, size, &first, &last);
    if (kind == RANGE_UNSATISFIABLE) {
        http_add_header(request, "Content-Range", "bytes */%" PRIu64, size);
        http_reply_problem(request, MHD_HTTP_RANGE_NOT_SATISFIABLE, "the file has %" PRIu64 " bytes", size);
        return;
    }
    Reply *reply = &request->reply;
    reply->status = MHD_HTTP_OK;
    reply->file.size = size;
    if (kind == RANGE_PART) {
        http_add_header(request, "Content-Range", "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64, first, last,
                        size);
        reply->status = MHD_HTTP_PARTIAL_CONTENT;
        reply->file.offset = first;
        reply->file.size = last - first + 1;
    }
    http_add_header(request, "Content-Type", "%s", http_file_type(file_name));
    request_finish(request);
}

// On failure it has replied.
static bool adopt_file(HttpRequest *request, int descriptor, const char *file_name, struct stat *status) {
    request->reply.file.is_open = true;
    request->reply.file.descriptor = descriptor;
    if (fstat(descriptor, status) != 0 || !S_ISREG(status->st_mode)) {
        http_reply_problem(request, MHD_HTTP_FORBIDDEN, "%s is not a regular file", file_name);
        return false;
    }
    return true;
}

void http_reply_file(HttpRequest *request, int descriptor, const char *file_name) {
    struct stat status;
    if (!adopt_file(request, descriptor, file_name, &status)) {
        return;
    }
    int verdict = http_check_conditions(request, &status);
    if (verdict == MHD_HTTP_PRECONDITION_FAILED) {
        http_reply_problem(request, verdict, "%s is not the version that the request names", file_name);
        return;
    }
    FileVersion version = http_file_version(&status);
    http_add_header_text(request, "Last-Modified", version.date);
    http_add_header_text(request, "Accept-Ranges", "bytes");
    reply_add_version(request, version.tag);
    if (verdict == MHD_HTTP_NOT_MODIFIED) {
        http_reply(request, verdict, NULL, &(Buffer){0});
        return;
    }
    const char *range = range_is_for_this_version(request, &version) ? http_header(request, "Range") : NULL;
    send_range(request, range, (uint64_t)status.st_size, file_name);
}

void http_reply_fresh_file(HttpRequest *request, int descriptor, const char *file_name) {
    struct stat status;
    if (adopt_file(request, descriptor, file_name, &status)) {
        http_add_header_text(request, "Accept-Ranges", "none");
        send_range(request, NULL, (uint64_t)status.st_size, file_name);
    }
}
