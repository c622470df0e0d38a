// What the two halves of the command parser share.
#pragma once

#include "base/json_reader.h"
#include "sim/features/rules/phrase.h"

// An object that is being read, and those that it is inside.
typedef struct Level {
    const Schema *schema, *variant;
    Phrase *object;
    const struct Level *outer;
} Level;

// Whether the next word is a key of this object or an outer one, and so ends a value. `level` may be NULL.
bool level_sees_key(Parser *parser, const Level *level);

Phrase *parse_object(Parser *parser, const Level *outer, const Schema *schema);
Phrase *parse_value(Parser *parser, const Level *level, const Field *field);

Phrase *phrase_create(Parser *parser, Phrase phrase);
// Takes `json`. Fails if that is NULL, as json_string gives for bad text.
Phrase *phrase_of_json(Parser *parser, json_t *json, const char *at);
// Returns false if `value` is NULL.
bool phrase_add_member(Phrase *object, const char *key, Phrase *value);
