// The root that takes uploads, and its quota. Thread-safe.
#pragma once

#include <sys/stat.h>

#include "files/roots.h"

#define UPLOADS_ROOT "uploads"

typedef struct Uploads Uploads;

// What the folder holds already counts against the quota. Unless `roots` has UPLOADS_ROOT, this adds it as a
// temporary folder, which is removed with all in it on destruction. The roots must outlive the uploads.
Uploads *uploads_create(Roots *roots, int64_t quota_bytes, Error *error);
// Accepts NULL.
void uploads_destroy(Uploads *uploads);

// Asked whether a change may go ahead, with no other change between the answer and it. `entry` is what has
// the name now, or NULL. A no fails the change with ERROR_PRECONDITION.
typedef struct UploadCondition {
    bool (*holds)(const struct stat *entry, const void *context);
    const void *context;
} UploadCondition;

// Paths are relative to the root. With NULL `uploads`, all of these refuse.

bool uploads_make_folder(Uploads *uploads, const char *path, UploadCondition condition, bool *was_there,
                         Error *error);
// Removes a file, or a folder with all in it. Of a link, only the link goes.
bool uploads_remove(Uploads *uploads, const char *path, UploadCondition condition, Error *error);

// A file on its way in, for one thread at a time. It is stored whole or not at all.
typedef struct Upload Upload;

// Fails at once if `expected_size` would not fit the quota, or the condition does not hold.
Upload *upload_begin(Uploads *uploads, const char *path, int64_t expected_size, UploadCondition condition,
                     Error *error);
bool upload_append(Upload *upload, const void *bytes, size_t size, Error *error);
// Gives it its name, and makes its folders, if the condition still holds.
bool upload_finish(Upload *upload, bool *replaced, Error *error);
int64_t upload_size(const Upload *upload);
// Accepts NULL.
void upload_destroy(Upload *upload);
