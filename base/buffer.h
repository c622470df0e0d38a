// Growable bytes and text, and the portable binary encoding (little-endian, IEEE 754) that every stored
// format uses.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

// Empty when zeroed. Once it holds anything, a NUL that `size` does not count follows the bytes.
typedef struct Buffer {
    char *data;
    size_t size, capacity;
} Buffer;

// Makes room for `size` more bytes, to save growing by steps.
void buffer_reserve(Buffer *buffer, size_t size);
// Adds `size` bytes for the caller to fill in, and returns them.
void *buffer_extend(Buffer *buffer, size_t size);
void buffer_append(Buffer *buffer, const void *bytes, size_t size);
void buffer_append_text(Buffer *buffer, const char *text);
void buffer_append_char(Buffer *buffer, char character);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments);
void buffer_truncate(Buffer *buffer, size_t size);
// Never NULL.
const char *buffer_text(const Buffer *buffer);
// Hands the bytes to the caller, who frees them, and leaves the buffer empty. Never NULL.
char *buffer_take(Buffer *buffer);
void buffer_free(Buffer *buffer);

void buffer_put_u8(Buffer *buffer, uint8_t value);
void buffer_put_u32(Buffer *buffer, uint32_t value);
void buffer_put_u64(Buffer *buffer, uint64_t value);
void buffer_put_f32(Buffer *buffer, float value);
void buffer_put_f64(Buffer *buffer, double value);
void buffer_put_floats(Buffer *buffer, const float *values, size_t count);
// A u32 size, the bytes and a NUL.
void buffer_put_blob(Buffer *buffer, const void *bytes, size_t size);
void buffer_put_string(Buffer *buffer, const char *text);

// Reads what the buffer_put functions wrote. Reading past the end gives zeros and sets `failed`, so a
// decoder can check once, after it has read everything.
typedef struct Cursor {
    const char *data;
    size_t size, offset;
    bool failed;
} Cursor;

// NULL if fewer are left.
const void *cursor_bytes(Cursor *cursor, size_t size);
uint8_t cursor_u8(Cursor *cursor);
uint32_t cursor_u32(Cursor *cursor);
uint64_t cursor_u64(Cursor *cursor);
float cursor_f32(Cursor *cursor);
double cursor_f64(Cursor *cursor);
void cursor_floats(Cursor *cursor, float *values, size_t count);
// These point into the cursor's data, and give "" on failure.
const void *cursor_blob(Cursor *cursor, size_t *size);
const char *cursor_string(Cursor *cursor);
// A u32 count of things that take at least `least_size` bytes each; fails if that many cannot follow.
uint32_t cursor_count(Cursor *cursor, size_t least_size);
