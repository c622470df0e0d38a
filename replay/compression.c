#include "replay/compression.h"

#include <zstd_errors.h>

#include "base/memory_reserve.h"

enum {
    COMPRESSION_LEVEL = 1,
    HURRIED_LEVEL = -20,
    // A frame that claims more is taken for damaged, unless it is within this many times its own size.
    MOST_UNPACKED_BYTES = 2000000000,
    MOST_RATIO = 64,
};

static bool is_worth_another_try(size_t result, int failures) {
    return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation && memory_wait_for_room(failures);
}

static ZSTD_CCtx *create_context(void) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    for (int failures = 0; !context && memory_wait_for_room(failures); failures++) {
        context = ZSTD_createCCtx();
    }
    ASSERT(context);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    return context;
}

const Buffer *compressor_pack(Compressor *compressor, const void *bytes, size_t size) {
    if (!compressor->context) {
        compressor->context = create_context();
    }
    ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_compressionLevel,
                           compressor->is_hurried ? HURRIED_LEVEL : COMPRESSION_LEVEL);
    Buffer *packed = &compressor->packed;
    size_t room = ZSTD_compressBound(size);
    buffer_truncate(packed, 0);
    void *target = buffer_extend(packed, room);
    size_t used;
    int failures = 0;
    do {
        used = ZSTD_compress2(compressor->context, target, room, bytes, size);
    } while (is_worth_another_try(used, failures++));
    ASSERT(!ZSTD_isError(used));
    buffer_truncate(packed, used);
    return packed;
}

void compressor_free(Compressor *compressor) {
    ZSTD_freeCCtx(compressor->context);
    buffer_free(&compressor->packed);
}

bool blob_unpack(const Buffer *packed, Buffer *bytes) {
    // Zstandard's codes for an unknown size and a bad header are larger still.
    unsigned long long size = ZSTD_getFrameContentSize(packed->data, packed->size);
    if (size > MOST_UNPACKED_BYTES && size / MOST_RATIO > packed->size) {
        return false;
    }
    buffer_truncate(bytes, 0);
    void *target = buffer_extend(bytes, size);
    size_t unpacked;
    int failures = 0;
    do {
        unpacked = ZSTD_decompress(target, size, packed->data, packed->size);
    } while (is_worth_another_try(unpacked, failures++));
    return unpacked == size;
}
