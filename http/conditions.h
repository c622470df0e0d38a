// Conditional requests on files, as section 13 of RFC 9110 has them.
#pragma once

#include <sys/stat.h>

#include "http/request.h"

typedef struct FileVersion {
    char tag[96];  // its ETag, with the quotes
    char date[64]; // its Last-Modified
} FileVersion;

FileVersion http_file_version(const struct stat *file);

// 0 if the request may go ahead, and otherwise its status: 412, or 304 for a read of what the client has.
// `file` is NULL if there is none.
int http_check_conditions(const HttpRequest *request, const struct stat *file);
// Whether If-None-Match lists the tag.
bool http_client_has_version(const HttpRequest *request, const char *tag);
