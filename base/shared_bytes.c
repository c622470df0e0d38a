#include "base/shared_bytes.h"

const SharedBytes *shared_bytes_take(Buffer *buffer) {
    SharedBytes *bytes = NEW(SharedBytes);
    bytes->size = buffer->size;
    bytes->data = buffer_take(buffer);
    return bytes;
}

const SharedBytes *shared_bytes_retain(const SharedBytes *bytes) {
    refcount_retain(&bytes->owners);
    return bytes;
}

void shared_bytes_release(const SharedBytes *bytes) {
    if (bytes && refcount_release(&bytes->owners)) {
        free(bytes->data);
        free((SharedBytes *)bytes);
    }
}
