// The root that takes uploads, and its quota. Thread-safe.
#pragma once

#include "files/roots.h"

#define UPLOADS_ROOT "uploads"

typedef struct Uploads Uploads;

// What the folder holds already counts against the quota. Unless `roots` has UPLOADS_ROOT, this adds it as a
// temporary folder, which is removed with all in it on destruction. The roots must outlive the uploads.
Uploads *uploads_create(Roots *roots, int64_t quota_bytes, Error *error);
// Accepts NULL.
void uploads_destroy(Uploads *uploads);
// Stores a file, whole or not at all, and makes its folders. NULL `uploads` refuse it. `replaced` may be
// NULL.
bool uploads_store(Uploads *uploads, const char *path, const void *bytes, size_t size, bool *replaced,
                   Error *error);
