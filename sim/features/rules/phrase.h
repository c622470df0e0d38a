// Commands in words. The table of commands is the grammar, so a new command needs nothing here:
//
//     impulse crate 0 0 5 at 1 0 0          the op, values in the order of its fields, then key and value
//     spawn ball shape sphere 0.5 mass 1    an object is written the same way, or as JSON
//     remove #coin                          one command for each body
#pragma once

#include "sim/features/rules/parser.h"

typedef enum PhraseKind {
    PHRASE_JSON,
    PHRASE_NUMBERS,
    PHRASE_NAME, // of a body or a joint, not known until the phrase is used
    PHRASE_OBJECT,
    PHRASE_LIST, // its members have no keys
} PhraseKind;

enum {
    PHRASE_MOST_NUMBERS = 64
};

// A JSON value with gaps that a world fills in.
typedef struct Phrase {
    PhraseKind kind;
    const char *key, *at;
    const json_t *json;
    const Selector *selector;

    const Node **numbers; // a vector among them counts as three
    size_t number_count;
    bool is_list;  // even if it is one number
    bool is_flag;  // true or false
    bool is_ticks; // written as a time, and wanted in ticks

    const struct Phrase *members, *next;
} Phrase;

typedef struct CommandPhrase {
    const char *op;
    const Phrase *object;
    const Phrase *targets; // the member that is a tag or a pattern, or NULL
    int target_binding;    // the one that stands for each of those in its values, or NO_BINDING
} CommandPhrase;

// Starts at the op, which must be one.
const CommandPhrase *parse_command_phrase(Parser *parser);

// Appends its commands to an array. `scanner` places the error, which is that a number has no value.
bool phrase_build(const CommandPhrase *phrase, Scope *scope, json_t *commands, const Scanner *scanner);
// The command with stand-ins in its gaps. `is_exact` says whether its numbers needed none, and `is_fixed`
// whether nothing did. The caller releases it.
json_t *phrase_sample(const CommandPhrase *phrase, const Scanner *scanner, bool *is_exact, bool *is_fixed);
