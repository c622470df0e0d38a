#include "base/text.h"

#include <string.h>

enum {
    REPLACEMENT_CHARACTER = 0xFFFD,
    HIGH_SURROGATES = 0xD800,
    LOW_SURROGATES = 0xDC00,
    SURROGATES_END = 0xE000
};

static bool is_surrogate(uint32_t code_point) {
    return code_point >= HIGH_SURROGATES && code_point < SURROGATES_END;
}

size_t text_decode_utf8(const char *text, size_t size, uint32_t *code_point) {
    static const uint32_t least_for_length[] = {0, 0, 0x80, 0x800, 0x10000};
    if (size == 0) {
        return 0;
    }
    const uint8_t *bytes = (const uint8_t *)text;
    uint32_t value = bytes[0];
    size_t length = 1;
    if (value >= 0x80) {
        length = (size_t)__builtin_clz(~(value << 24));
        if (length < 2 || length > 4 || length > size) {
            return 0;
        }
        value &= 0x7FU >> length;
        for (size_t i = 1; i < length; i++) {
            if ((bytes[i] & 0xC0) != 0x80) {
                return 0;
            }
            value = value << 6 | (bytes[i] & 0x3FU);
        }
        if (value < least_for_length[length] || value > 0x10FFFF || is_surrogate(value)) {
            return 0;
        }
    }
    if (code_point) {
        *code_point = value;
    }
    return length;
}

bool text_is_utf8(const char *text, size_t size) {
    for (size_t at = 0, length = 0; at < size; at += length) {
        length = text_decode_utf8(text + at, size - at, NULL);
        if (length == 0) {
            return false;
        }
    }
    return true;
}

static void append_utf8(Buffer *utf8, uint32_t code_point) {
    static const uint8_t first_byte_marks[] = {0x00, 0xC0, 0xE0, 0xF0};
    int following = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    buffer_put_u8(utf8, (uint8_t)(first_byte_marks[following] | code_point >> (6 * following)));
    while (following-- > 0) {
        buffer_put_u8(utf8, (uint8_t)(0x80 | (code_point >> (6 * following) & 0x3F)));
    }
}

static uint32_t utf16_unit(const uint8_t *bytes, bool big_endian) {
    return big_endian ? (uint32_t)bytes[0] << 8 | bytes[1] : (uint32_t)bytes[1] << 8 | bytes[0];
}

static void decode_utf16(const uint8_t *bytes, size_t size, bool big_endian, Buffer *utf8) {
    for (size_t i = 0; i + 1 < size; i += 2) {
        uint32_t unit = utf16_unit(bytes + i, big_endian);
        uint32_t next = i + 3 < size ? utf16_unit(bytes + i + 2, big_endian) : 0;
        if (is_surrogate(unit) && unit < LOW_SURROGATES && is_surrogate(next) && next >= LOW_SURROGATES) {
            unit = 0x10000 + ((unit - HIGH_SURROGATES) << 10) + (next - LOW_SURROGATES);
            i += 2;
        }
        append_utf8(utf8, is_surrogate(unit) ? REPLACEMENT_CHARACTER : unit);
    }
}

void text_decode_file(const void *bytes, size_t size, Buffer *utf8) {
    const uint8_t *start = bytes;
    if (size >= 2 && (memcmp(start, "\xFF\xFE", 2) == 0 || memcmp(start, "\xFE\xFF", 2) == 0)) {
        buffer_extend(utf8, 0);
        decode_utf16(start + 2, size - 2, start[0] == 0xFE, utf8);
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
        size_t length = text_decode_utf8(text, strnlen(text, 4), &code_point);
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
