#include "base/text.h"

#include <string.h>
#include <uninorm.h>
#include <unistd.h>
#include <unistr.h>

enum {
    BYTE_ORDER_MARK = 0xFEFF,
    REPLACEMENT_CHARACTER = 0xFFFD,
    UTF8_MOST_BYTES = 4
};

size_t text_decode_utf8(const char *text, size_t size, uint32_t *code_point) {
    ucs4_t character = 0;
    int length = size > 0 ? u8_mbtoucr(&character, (const uint8_t *)text, size) : 0;
    if (length <= 0) {
        return 0;
    }
    if (code_point) {
        *code_point = character;
    }
    return (size_t)length;
}

size_t text_character_size(const char *text) {
    size_t length = text_decode_utf8(text, strnlen(text, UTF8_MOST_BYTES), NULL);
    return MAX(length, 1);
}

size_t text_valid_size(const char *text, size_t size) {
    const char *fault = size > 0 ? (const char *)u8_check((const uint8_t *)text, size) : NULL;
    return fault ? (size_t)(fault - text) : size;
}

bool text_is_utf8(const char *text, size_t size) {
    return text_valid_size(text, size) == size;
}

void text_append_utf8(Buffer *out, uint32_t code_point) {
    uint8_t encoded[UTF8_MOST_BYTES];
    int size = u8_uctomb(encoded, code_point, sizeof encoded);
    size = size > 0 ? size : u8_uctomb(encoded, REPLACEMENT_CHARACTER, sizeof encoded);
    buffer_append(out, encoded, (size_t)size);
}

char *text_composed(const char *text, size_t size) {
    size_t composed_size = 0;
    uint8_t *composed = u8_normalize(UNINORM_NFC, (const uint8_t *)text, size, NULL, &composed_size);
    char *copy = text_format("%.*s", (int)composed_size, composed ? (const char *)composed : "");
    free(composed);
    return copy;
}

// The first unit is a byte order mark. Half of a surrogate pair becomes U+FFFD.
static void decode_utf16(const void *bytes, size_t unit_count, Buffer *utf8) {
    uint16_t *units = memory_copy(bytes, unit_count * sizeof *units);
    if (units[0] != BYTE_ORDER_MARK) {
        swab(bytes, units, (ssize_t)(unit_count * sizeof *units));
    }
    for (size_t at = 1; at < unit_count;) {
        ucs4_t character;
        at += (size_t)u16_mbtouc(&character, units + at, unit_count - at);
        text_append_utf8(utf8, character);
    }
    free(units);
}

void text_decode_file(const void *bytes, size_t size, Buffer *utf8) {
    const uint8_t *start = bytes;
    if (size >= 2 && (memcmp(start, "\xFF\xFE", 2) == 0 || memcmp(start, "\xFE\xFF", 2) == 0)) {
        buffer_extend(utf8, 0);
        decode_utf16(start, size / 2, utf8);
    } else if (size >= 3 && memcmp(start, "\xEF\xBB\xBF", 3) == 0) {
        buffer_append(utf8, start + 3, size - 3);
    } else {
        buffer_append(utf8, start, size);
    }
}

char *text_printable(const char *text, bool keep_lines) {
    Buffer printable = {0};
    while (*text) {
        uint32_t code_point = 0;
        size_t length = text_decode_utf8(text, strnlen(text, UTF8_MOST_BYTES), &code_point);
        bool is_control = code_point < 0x20 || (code_point >= 0x7F && code_point < 0xA0);
        if (*text == '\n') {
            buffer_append_text(&printable, keep_lines ? "\n" : "\\n");
        } else if (length == 0 || is_control) {
            buffer_printf(&printable, "\\x%02x", (unsigned char)*text);
            length = 1;
        } else {
            buffer_append(&printable, text, length);
        }
        text += length;
    }
    return buffer_take(&printable);
}
