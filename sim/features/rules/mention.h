// The names that a text uses, kept so that a misspelt one is an error and not a rule that never fires.
#pragma once

#include "sim/world/world_state.h"

enum {
    MENTION_BODY = 1, // or a robot
    MENTION_JOINT = 2,
    MENTION_TAG = 4,
    MENTION_VARIABLE = 8,
    MENTION_CHARACTER = 16,
    MENTION_PLAYER = 32,   // one who has a character, or holds some input
    MENTION_COMPARED = 64, // with MENTION_JOINT: as a body, it would give a vector where a number is needed
    MENTION_SENSOR = 128,
};

#define VECTOR_MESSAGE "a vector cannot be compared; use a number such as .z or .speed, or length()"

typedef struct Mention {
    unsigned kinds;   // what it may be
    const char *name; // or a pattern
    const char *at;
} Mention;

typedef ARRAY(Mention) Mentions;

// Whether rules must name something known. A pattern need not, nor a player, nor a name in quotes.
bool mention_needs_check(const Mention *mention);
// Searches the world. If the name is not there, `suggestion` has been offered those that are, unless it is
// NULL.
bool mention_is_in_world(const Mention *mention, const World *world, Suggestion *suggestion);
// Sets the error "no THING is named", with the suggestion. Returns false.
bool mention_fail(const Mention *mention, const Suggestion *suggestion, Error *error);
