// Describes the tables of json_reader.h as JSON Schema (draft 2020-12), for editors and OpenAPI.
#pragma once

#include "base/json_reader.h"
#include "base/json_writer.h"

// Writes one member for each of `roots` and each table that they reach, into an object that is open.
// References between them start with `prefix`, such as "#/$defs/".
void json_schema_write_definitions(JsonWriter *writer, const Schema *const *roots, size_t count,
                                   const char *prefix);

// Writes a whole schema document.
void json_schema_write(JsonWriter *writer, const Schema *root, const char *title);
