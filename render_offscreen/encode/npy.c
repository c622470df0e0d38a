#include "render_offscreen/encode/encode.h"

enum {
    PREAMBLE_SIZE = 10, // the magic string, the version and the header's size
    DATA_ALIGNMENT = 64,
};

void encode_npy_header(const char *type, const size_t *shape, size_t dimensions, Buffer *out) {
    Buffer header = {0};
    buffer_printf(&header, "{'descr': '%s', 'fortran_order': False, 'shape': (", type);
    for (size_t i = 0; i < dimensions; i++) {
        buffer_printf(&header, "%zu, ", shape[i]);
    }
    buffer_append_text(&header, "), }");
    while ((PREAMBLE_SIZE + header.size + 1) % DATA_ALIGNMENT != 0) {
        buffer_append_char(&header, ' ');
    }
    buffer_append_char(&header, '\n');

    buffer_append(out, "\x93NUMPY\x01\x00", 8);
    buffer_put_u8(out, (uint8_t)header.size);
    buffer_put_u8(out, (uint8_t)(header.size >> 8));
    buffer_append(out, header.data, header.size);
    buffer_free(&header);
}
