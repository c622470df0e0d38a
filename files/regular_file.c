#include "files/regular_file.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

enum {
    CHUNK_BYTES = 128 << 10
};

static bool check_readable(int descriptor, int64_t most_bytes, const char *name, Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return error_from_errno(error, "cannot read %s", name);
    }
    if (!S_ISREG(status.st_mode)) {
        return error_set(error, ERROR_INVALID, "%s is %s", name,
                         S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    }
    if (status.st_size > most_bytes) {
        return error_set(error, ERROR_LIMIT,
                         "%s is larger than the limit of %" PRId64 " bytes (--max-file-bytes)", name,
                         most_bytes);
    }
    return true;
}

bool regular_file_consume(int descriptor, int64_t most_bytes, const char *name, Buffer *contents,
                          Error *error) {
    bool ok = check_readable(descriptor, most_bytes, name, error) &&
              file_read_descriptor(descriptor, name, (size_t)most_bytes, contents, error);
    close(descriptor);
    return ok;
}

bool regular_file_scan(int descriptor, int64_t most_bytes, PieceVisitor *visit, void *context) {
    char *chunk = memory_resize(NULL, CHUNK_BYTES, 1);
    bool ok = check_readable(descriptor, most_bytes, "", NULL);
    for (ssize_t count; ok && (count = TEMP_FAILURE_RETRY(read(descriptor, chunk, CHUNK_BYTES))) != 0;) {
        ok = count > 0 && visit(context, chunk, (size_t)count);
    }
    free(chunk);
    close(descriptor);
    return ok;
}
