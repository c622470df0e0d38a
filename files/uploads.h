// Private to this folder: the folder that takes uploads, and its quota.
#pragma once

#include "files/roots.h"

typedef struct Uploads Uploads;

// What the folder holds already counts against the quota. A temporary one is removed with all in it on
// destruction.
Uploads *uploads_create(const Root *root, int64_t quota_bytes, bool is_temporary);
void uploads_destroy(Uploads *uploads);
bool uploads_store(Uploads *uploads, const char *path, const void *bytes, size_t size, bool *replaced,
                   Error *error);
