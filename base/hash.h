// Hashes of state (64 bits) and of content (128 bits), both XXH3, whose output is fixed by its
// specification. They find accidents, not attacks.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t Hash;

// To hash several things in order, pass each result as the next `seed`. Never hash struct padding.
Hash hash_bytes(Hash seed, const void *bytes, size_t size);
Hash hash_u64(Hash seed, uint64_t value);
Hash hash_string(Hash seed, const char *text);

typedef struct HashText {
    char text[17];
} HashText;

HashText hash_text(Hash hash);

typedef struct Digest {
    uint8_t bytes[16];
} Digest;

typedef struct DigestText {
    char text[33];
} DigestText;

Digest digest_of(const void *bytes, size_t size);
bool digest_equal(Digest a, Digest b);
DigestText digest_text(Digest digest);
// Accepts exactly 32 lower-case hex digits.
bool digest_parse(const char *text, Digest *digest);
