#include "base/base64.h"

#include <stdint.h>
#include <string.h>

#include "base/memory.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void base64_encode(const void *bytes, size_t size, Buffer *out) {
    for (size_t at = 0; at < size; at += 3) {
        uint8_t group[3] = {0};
        size_t count = MIN(size - at, sizeof group);
        memcpy(group, (const uint8_t *)bytes + at, count);
        uint32_t bits = (uint32_t)group[0] << 16 | (uint32_t)group[1] << 8 | group[2];
        char *digits = buffer_extend(out, 4);
        for (size_t i = 0; i < 4; i++) {
            digits[i] = (char)(i <= count ? alphabet[bits >> (18 - 6 * i) & 63] : '=');
        }
    }
}

bool base64_decode(const char *text, Buffer *out) {
    size_t length = strspn(text, alphabet), padding = strspn(text + length, "=");
    uint32_t bits = 0;
    for (size_t at = 0; at < length; at++) {
        bits = bits << 6 | (uint32_t)(strchr(alphabet, text[at]) - alphabet);
        if (at % 4 > 0) {
            buffer_append_char(out, (char)(bits >> (6 - 2 * (at % 4))));
        }
    }
    return text[length + padding] == '\0' && padding < 3 && (length + padding) % 4 == 0;
}
