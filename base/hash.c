#include "base/hash.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const char hex_digits[] = "0123456789abcdef";

Hash hash_bytes(Hash seed, const void *bytes, size_t size) {
    return XXH3_64bits_withSeed(bytes, size, seed);
}

Hash hash_u64(Hash seed, uint64_t value) {
    return XXH3_64bits_withSeed(&value, sizeof value, seed);
}

Hash hash_string(Hash seed, const char *text) {
    return hash_bytes(seed, text, strlen(text) + 1);
}

HashText hash_text(Hash hash) {
    HashText result = {0};
    for (size_t i = 2 * sizeof hash; i-- > 0; hash >>= 4) {
        result.text[i] = hex_digits[hash & 15];
    }
    return result;
}

Digest digest_of(const void *bytes, size_t size) {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes, size));
    Digest digest;
    memcpy(digest.bytes, canonical.digest, sizeof digest.bytes);
    return digest;
}

bool digest_equal(Digest a, Digest b) {
    return memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

DigestText digest_text(Digest digest) {
    DigestText result = {0};
    for (size_t i = 0; i < sizeof digest.bytes; i++) {
        result.text[2 * i] = hex_digits[digest.bytes[i] >> 4];
        result.text[2 * i + 1] = hex_digits[digest.bytes[i] & 15];
    }
    return result;
}

bool digest_parse(const char *text, Digest *digest) {
    size_t length = 2 * sizeof digest->bytes;
    if (strspn(text, hex_digits) != length || text[length] != '\0') {
        return false;
    }
    for (size_t i = 0; i < sizeof digest->bytes; i++) {
        ptrdiff_t high = strchr(hex_digits, text[2 * i]) - hex_digits;
        ptrdiff_t low = strchr(hex_digits, text[2 * i + 1]) - hex_digits;
        digest->bytes[i] = (uint8_t)(high * 16 + low);
    }
    return true;
}
