// Writes HTML that escapes by default. It needs no server, so it also suits offline reports.
//
//     html(&page, "<td title=\"%s\">%s</td><td>%.3f</td>", path, name, mass);
//
// The format is markup, and must be a string constant. Every %s is escaped, for text and for quoted
// attributes alike. Control characters, and bytes that are not UTF-8, become U+FFFD.
#pragma once

#include "base/buffer.h"

#define html(out, ...) html_format(out, "" __VA_ARGS__)

// Use the macro, which refuses a format that is not a constant. Supports all of printf's numbers, and
// plain %s, but no `*`.
void html_format(Buffer *out, const char *format, ...) PRINTF_LIKE(2);
// What the above does for a %s.
void html_escape(Buffer *out, const char *text);
// Appends a data: URL, for a picture inside a page that stands alone.
void html_data_url(Buffer *out, const char *content_type, const void *bytes, size_t size);
