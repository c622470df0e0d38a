#include "http/conditions.h"

#include <microhttpd.h>
#include <stdio.h>
#include <time.h>

#include "http/exchange.h"

#define DATE_FORMAT "%a, %d %b %Y %H:%M:%S GMT"

FileVersion http_file_version(const struct stat *file) {
    FileVersion version;
    struct tm parts;
    strftime(version.date, sizeof version.date, DATE_FORMAT, gmtime_r(&file->st_mtime, &parts));
    snprintf(version.tag, sizeof version.tag, "\"%jx-%jx-%jx.%lx\"", (uintmax_t)file->st_ino,
             (uintmax_t)file->st_size, (uintmax_t)file->st_mtime, (unsigned long)file->st_mtim.tv_nsec);
    return version;
}

// A weak tag has W/ in front.
static bool lists_tag(const char *list, const char *tag, bool accepts_weak) {
    const char *found = strstr(list, tag);
    return text_equal(list, "*") || (found && (accepts_weak || found == list || found[-1] != '/'));
}

bool http_client_has_version(const HttpRequest *request, const char *tag) {
    const char *list = http_header(request, "If-None-Match");
    return list && lists_tag(list, tag, true);
}

static bool read_date(const HttpRequest *request, const char *header, time_t *date) {
    const char *text = http_header(request, header);
    struct tm parts = {0};
    if (!text || !strptime(text, DATE_FORMAT, &parts)) {
        return false;
    }
    *date = timegm(&parts);
    return true;
}

static bool is_as_expected(const HttpRequest *request, const struct stat *file) {
    const char *list = http_header(request, "If-Match");
    if (list) {
        return file && lists_tag(list, http_file_version(file).tag, false);
    }
    time_t date;
    return !file || !read_date(request, "If-Unmodified-Since", &date) || file->st_mtime <= date;
}

static bool is_known_to_client(const HttpRequest *request, const struct stat *file, bool is_read) {
    if (http_header(request, "If-None-Match")) {
        return http_client_has_version(request, http_file_version(file).tag);
    }
    time_t date;
    return is_read && read_date(request, "If-Modified-Since", &date) && file->st_mtime <= date;
}

int http_check_conditions(const HttpRequest *request, const struct stat *file) {
    bool is_read = request->entry->route->method == HTTP_GET;
    if (!is_as_expected(request, file)) {
        return MHD_HTTP_PRECONDITION_FAILED;
    }
    if (file && is_known_to_client(request, file, is_read)) {
        return is_read ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_PRECONDITION_FAILED;
    }
    return 0;
}
