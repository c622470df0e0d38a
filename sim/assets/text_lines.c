#include "sim/assets/text_lines.h"

#include "base/text.h"

void text_decode_lines(const void *bytes, size_t size, Buffer *text) {
    text_decode_file(bytes, size, text);
    size_t kept = 0;
    for (size_t i = 0; i < text->size; i++) {
        if (text->data[i] != '\r') {
            text->data[kept++] = text->data[i];
        } else if (text->data[i + 1] != '\n') {
            text->data[kept++] = '\n';
        }
    }
    buffer_truncate(text, kept);
}
