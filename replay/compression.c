#include "replay/compression.h"

enum {
    COMPRESSION_LEVEL = 1,
    HURRIED_LEVEL = -20,
    // A frame that claims more is taken for damaged, unless it is within this many times its own size.
    MOST_UNPACKED_BYTES = 2000000000,
    MOST_RATIO = 64,
};

const Buffer *compressor_pack(Compressor *compressor, const void *bytes, size_t size) {
    if (!compressor->context) {
        compressor->context = ZSTD_createCCtx();
        ASSERT(compressor->context);
        ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_checksumFlag, 1);
    }
    ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_compressionLevel,
                           compressor->is_hurried ? HURRIED_LEVEL : COMPRESSION_LEVEL);
    Buffer *packed = &compressor->packed;
    size_t room = ZSTD_compressBound(size);
    buffer_truncate(packed, 0);
    size_t used = ZSTD_compress2(compressor->context, buffer_extend(packed, room), room, bytes, size);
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
    return ZSTD_decompress(buffer_extend(bytes, size), size, packed->data, packed->size) == size;
}
