// Describes a table of routes as OpenAPI 3.1.
#pragma once

#include "base/json_writer.h"
#include "http/router.h"

// Pages are included, and marked with "x-page". A POST that a read-only server allows has
// "x-changes-nothing".
void openapi_write(JsonWriter *json, const HttpRouter *router, const char *title, const char *version);
