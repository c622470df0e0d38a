#include "base/buffer.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "the encoding copies numbers as they lie in memory");

inline void buffer_reserve(Buffer *buffer, size_t size) {
    if (buffer->size + size >= buffer->capacity) {
        buffer->data = array_grow(buffer->data, &buffer->capacity, MAX(buffer->size + size + 1, 64), 1);
        buffer->data[buffer->size] = '\0';
    }
}

// Inline, since most of what documents cost is short appends.
inline void *buffer_extend(Buffer *buffer, size_t size) {
    buffer_reserve(buffer, size);
    char *start = buffer->data + buffer->size;
    buffer->size += size;
    start[size] = '\0';
    return start;
}

void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
    void *start = buffer_extend(buffer, size);
    if (size > 0) {
        memcpy(start, bytes, size);
    }
}

void buffer_append_text(Buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

void buffer_append_char(Buffer *buffer, char character) {
    *(char *)buffer_extend(buffer, 1) = character;
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) {
    char brief[256];
    va_list first_try;
    va_copy(first_try, arguments);
    int length = vsnprintf(brief, sizeof brief, format, first_try);
    va_end(first_try);
    ASSERT(length >= 0);
    if ((size_t)length < sizeof brief) {
        buffer_append(buffer, brief, (size_t)length);
    } else {
        vsnprintf(buffer_extend(buffer, (size_t)length), (size_t)length + 1, format, arguments);
    }
}

void buffer_truncate(Buffer *buffer, size_t size) {
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

const char *buffer_text(const Buffer *buffer) {
    return buffer->data ? buffer->data : "";
}

char *buffer_take(Buffer *buffer) {
    buffer_extend(buffer, 0);
    char *data = buffer->data;
    *buffer = (Buffer){0};
    return data;
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}

void buffer_put_u8(Buffer *buffer, uint8_t value) {
    buffer_append(buffer, &value, sizeof value);
}

void buffer_put_u32(Buffer *buffer, uint32_t value) {
    buffer_append(buffer, &value, sizeof value);
}

void buffer_put_u64(Buffer *buffer, uint64_t value) {
    buffer_append(buffer, &value, sizeof value);
}

void buffer_put_f32(Buffer *buffer, float value) {
    buffer_append(buffer, &value, sizeof value);
}

void buffer_put_f64(Buffer *buffer, double value) {
    buffer_append(buffer, &value, sizeof value);
}

void buffer_put_floats(Buffer *buffer, const float *values, size_t count) {
    buffer_append(buffer, values, count * sizeof *values);
}

void buffer_put_blob(Buffer *buffer, const void *bytes, size_t size) {
    ASSERT(size <= UINT32_MAX);
    buffer_put_u32(buffer, (uint32_t)size);
    buffer_append(buffer, bytes, size);
    buffer_put_u8(buffer, 0);
}

void buffer_put_string(Buffer *buffer, const char *text) {
    buffer_put_blob(buffer, text, strlen(text));
}

const void *cursor_bytes(Cursor *cursor, size_t size) {
    if (cursor->failed || size > cursor->size - cursor->offset) {
        cursor->failed = true;
        return NULL;
    }
    cursor->offset += size;
    return cursor->data ? cursor->data + cursor->offset - size : "";
}

static void cursor_copy(Cursor *cursor, void *target, size_t size) {
    const void *bytes = cursor_bytes(cursor, size);
    if (size == 0) {
        return;
    }
    if (bytes) {
        memcpy(target, bytes, size);
    } else {
        memset(target, 0, size);
    }
}

uint8_t cursor_u8(Cursor *cursor) {
    uint8_t value;
    cursor_copy(cursor, &value, sizeof value);
    return value;
}

uint32_t cursor_u32(Cursor *cursor) {
    uint32_t value;
    cursor_copy(cursor, &value, sizeof value);
    return value;
}

uint64_t cursor_u64(Cursor *cursor) {
    uint64_t value;
    cursor_copy(cursor, &value, sizeof value);
    return value;
}

float cursor_f32(Cursor *cursor) {
    float value;
    cursor_copy(cursor, &value, sizeof value);
    return value;
}

double cursor_f64(Cursor *cursor) {
    double value;
    cursor_copy(cursor, &value, sizeof value);
    return value;
}

void cursor_floats(Cursor *cursor, float *values, size_t count) {
    cursor_copy(cursor, values, count * sizeof *values);
}

const void *cursor_blob(Cursor *cursor, size_t *size) {
    *size = cursor_u32(cursor);
    const char *bytes = cursor_bytes(cursor, *size + 1);
    if (!bytes || bytes[*size] != '\0') {
        cursor->failed = true;
        *size = 0;
        return "";
    }
    return bytes;
}

const char *cursor_string(Cursor *cursor) {
    size_t size;
    return cursor_blob(cursor, &size);
}

uint32_t cursor_count(Cursor *cursor, size_t least_size) {
    uint32_t count = cursor_u32(cursor);
    if (count > (cursor->size - cursor->offset) / MAX(least_size, 1)) {
        cursor->failed = true;
        return 0;
    }
    return count;
}
