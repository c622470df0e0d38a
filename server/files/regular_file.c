#include "server/files/regular_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/memory.h"

enum {
    CHUNK_BYTES = 128 << 10
};

static bool check_readable(int descriptor, const char *name, Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return error_from_errno(error, "cannot read %s", name);
    }
    if (!S_ISREG(status.st_mode)) {
        return error_set(error, ERROR_INVALID, "%s is %s", name,
                         S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    }
    if (status.st_size > limits.file_bytes) {
        return error_set(error, ERROR_LIMIT,
                         "%s is larger than the limit of %" PRId64 " bytes (--max-file-bytes)", name,
                         limits.file_bytes);
    }
    return true;
}

bool regular_file_consume(int descriptor, const char *name, Buffer *contents, Error *error) {
    bool ok = check_readable(descriptor, name, error) &&
              file_read_descriptor(descriptor, name, (size_t)limits.file_bytes, contents, error);
    close(descriptor);
    return ok;
}

static bool digest_in_chunks(int descriptor, Digest *digest) {
    XXH3_state_t *state = XXH3_createState();
    ASSERT(state);
    XXH3_128bits_reset(state);
    char *chunk = memory_resize(NULL, CHUNK_BYTES, 1);
    ssize_t count;
    while ((count = TEMP_FAILURE_RETRY(read(descriptor, chunk, CHUNK_BYTES))) > 0) {
        XXH3_128bits_update(state, chunk, (size_t)count);
    }
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(state));
    memcpy(digest->bytes, canonical.digest, sizeof digest->bytes);
    XXH3_freeState(state);
    free(chunk);
    return count == 0;
}

bool regular_file_digest(int descriptor, Digest *digest) {
    bool ok = check_readable(descriptor, "", NULL) && digest_in_chunks(descriptor, digest);
    close(descriptor);
    return ok;
}
