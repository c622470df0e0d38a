// Turns the words of conditions and arithmetic into trees. Whatever returns NULL has set the error.
#pragma once

#include "sim/features/rules/expression.h"
#include "sim/features/rules/mention.h"
#include "sim/features/rules/scanner.h"

// An axis or a button that the text asks about.
typedef struct InputUse {
    const Node *node; // whose `text` is the name
    const struct InputUse *earlier;
} InputUse;

typedef struct Parser {
    Scanner scanner;
    Mentions mentions; // in the order of the text
    const InputUse *last_input;
    bool is_in_rule; // only rules may draw random numbers
    bool is_in_trigger;
    bool is_in_branch;                       // the condition of an `if`
    bool follows_touch;                      // "touches" has been said in this rule
    int binding_count;                       // how many of `it` and `other` this rule has
    const char *binding_uses[BINDING_COUNT]; // where each was last used, or NULL

    // Private.
    bool is_in_list; // where `1 -2` is two numbers
    int depth, node_count;
    Node *quantifier; // of the innermost condition
} Parser;

// A condition or a number.
const Node *parse_expression(Parser *parser);
// One number or vector of a list that only spaces divide.
const Node *parse_list_item(Parser *parser);
// Seconds, which may be written as `30 ticks`.
const Node *parse_duration(Parser *parser);
// Whether what comes next can only be arithmetic, and not a name or a key.
bool parser_sees_number(Parser *parser);

// For a name that has been read: a pattern if it has `*` or `?`, or `it`, `other` or `anything`, unless it
// was in quotes. A tag if it starts with `#`. `at` is where it starts, and `kinds` says what it may name.
Selector *parser_selector_of(Parser *parser, const char *name, const char *at, unsigned kinds);
// Fails if `it` or `other` has been used and stands for nothing.
bool parser_check_bindings(Parser *parser);
// Ends the reach of the bindings past the first `count`.
void parser_drop_bindings(Parser *parser, int count);
// Has a tag or a pattern that a cast hits give the next of `*count` bindings, if there is one left.
void parser_bind_hit(Selector *object, int *count);
// Fails if the language has a meaning of its own for the word.
bool parser_check_variable_name(Parser *parser, const char *name, const char *at);
void parser_mention(Parser *parser, unsigned kinds, const char *name, const char *at);

// These are for the parser's own files.
Selector *parse_selector(Parser *parser, unsigned kinds);
Selector *parse_player(Parser *parser);
// Reads the name of an axis or a button into the node. `what` is for the error.
bool parse_input_name(Parser *parser, Node *node, const char *what);
const Node *parse_condition(Parser *parser);
const Node *parse_count(Parser *parser);
const Node *parse_sum(Parser *parser);
Node *parser_node(Parser *parser, Node node);
const Node *parser_call(Parser *parser, const char *function, const Node *first, const Node *second);
// Makes the innermost condition try each body of the selector.
bool parser_range_over(Parser *parser, Selector *selector, const char *at);
// Bounds the parser's recursion. On success, call parser_leave later.
bool parser_enter(Parser *parser);
void parser_leave(Parser *parser);
