// The words that look into the world's geometry: ray, sweep, hits, gap and touch.
#pragma once

#include "sim/features/rules/parser.h"

// After the opening parenthesis of `ray` or `sweep`, and up to the end of any `.point` or `.normal`.
const Node *parse_cast(Parser *parser, bool is_sweep, const char *at);
// After `hits`.
const Node *parse_hits(Parser *parser, const Node *cast);
// Whether `touch.speed` or the like comes next, and is not said of a body of that name.
bool sees_touch(const Parser *parser);
const Node *parse_touch(Parser *parser);

// For a NODE_CAST, NODE_HITS, NODE_GAP or NODE_TOUCH.
Value looking_value(const Node *node, Scope *scope);
// Makes an event the one that `touch` speaks of. `subject` is the body that its normal points away from.
void scope_take_touch(Scope *scope, const Event *event, const char *subject);
