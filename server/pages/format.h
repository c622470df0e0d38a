// Values as text for people, which lives as long as the request.
#pragma once

#include "server/pages/page.h"

const char *format_count(Page *page, int64_t count);                           // "12,345"
const char *format_counted(Page *page, int64_t count, const char *noun);       // "1 body", "2 bodies"
const char *format_bytes(Page *page, int64_t bytes);                           // "1.5 MB"
const char *format_number(Page *page, double number);                          // about four digits
const char *format_value(Page *page, const json_t *value);                     // any JSON value, on one line
const char *format_time(Page *page, double unix_seconds, const char *pattern); // UTC, as for strftime
const char *format_pixel_size(Page *page, const json_t *picture);              // its "width" × "height"

// To the nearest part, and never -0, so that a tiny negative number does not show as "-0.00".
double rounded(double value, double parts_a_unit);
