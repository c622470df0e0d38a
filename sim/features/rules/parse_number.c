// From the loosest to the tightest: + and -; *, / and %; a sign; then one number, vector, name or call.
#include <string.h>

#include "sim/features/rules/looking.h"

static const Node *number_node(Parser *parser, const char *at, double number, Unit unit) {
    return parser_node(parser, (Node){NODE_NUMBER, at, number, unit});
}

static const Node *parse_unit(Parser *parser, const char *start, double number) {
    static const struct {
        const char *suffix;
        double numerator, denominator;
        Unit unit;
    } units[] = {{"s", 1, 1, UNIT_TIME},
                 {"ms", 1, 1000, UNIT_TIME},
                 {"deg", PI, 180, UNIT_ANGLE},
                 {"m", 1, 1},
                 {"cm", 1, 100},
                 {"mm", 1, 1000}};
    const char *at = parser->scanner.at;
    Suggestion suggestion = {.word = scan_identifier(&parser->scanner)};
    if (text_equal(suggestion.word, "ticks")) {
        return parser_call(parser, "1ticks", number_node(parser, start, number, UNIT_TIME), NULL);
    }
    suggestion_offer(&suggestion, "ticks");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (text_equal(suggestion.word, units[i].suffix)) {
            return number_node(parser, start, number * units[i].numerator / units[i].denominator,
                               units[i].unit);
        }
        suggestion_offer(&suggestion, units[i].suffix);
    }
    scan_fail_unknown(&parser->scanner, at, "unit", &suggestion);
    return NULL;
}

static const Node *parse_literal(Parser *parser) {
    Scanner *scanner = &parser->scanner;
    const char *start = scanner->at;
    char *end;
    double number = strtod(start, &end);
    if (end == start || *end == '.' || !isfinite(number)) {
        scan_fail_expected(scanner, "a number");
        return NULL;
    }
    scanner->at = end;
    return starts_identifier(end) ? parse_unit(parser, start, number)
                                  : number_node(parser, start, number, UNIT_NONE);
}

static const Node *parse_operands(Parser *parser, const Function *function, const char *at,
                                  const char *closer) {
    Node *node = parser_node(parser, (Node){NODE_CALL, at, .function = function});
    for (int i = 0; i < function->arity; i++) {
        if ((i > 0 && !scan_expect_symbol(&parser->scanner, ",")) ||
            !(node->operands[i] = parse_sum(parser))) {
            return NULL;
        }
    }
    return scan_expect_symbol(&parser->scanner, closer) ? node : NULL;
}

static const Node *parse_distance(Parser *parser, NodeKind kind, const char *at) {
    Node *node = parser_node(parser, (Node){kind, at});
    bool is_valid = (node->subject = parse_selector(parser, MENTION_BODY)) &&
                    scan_expect_symbol(&parser->scanner, ",") &&
                    (node->object = parse_selector(parser, MENTION_BODY));
    return is_valid ? node : NULL;
}

static const Node *parse_axis(Parser *parser, const char *at) {
    Scanner *scanner = &parser->scanner;
    Node *node = parser_node(parser, (Node){NODE_AXIS, at, .subject = parse_player(parser)});
    bool is_valid =
        node->subject && scan_expect_symbol(scanner, ",") && parse_input_name(parser, node, "an axis");
    return is_valid ? node : NULL;
}

static const Node *parse_reading(Parser *parser, const char *at) {
    Node *node = parser_node(parser, (Node){NODE_READING, at});
    bool is_valid = (node->subject = parse_selector(parser, MENTION_SENSOR)) &&
                    scan_expect_symbol(&parser->scanner, ",") && (node->operands[0] = parse_sum(parser));
    return is_valid ? node : NULL;
}

static void fail_unknown_function(Parser *parser, const char *name, const char *at) {
    Suggestion suggestion = {.word = name};
    for (const char *const *word =
             (const char *[]){"count", "distance", "gap", "ray", "sweep", "axis", "reading", NULL};
         *word; word++) {
        suggestion_offer(&suggestion, *word);
    }
    for (const Function *function = function_table; function->name; function++) {
        if (starts_identifier(function->name)) {
            suggestion_offer(&suggestion, function->name);
        }
    }
    scan_fail_unknown(&parser->scanner, at, "function", &suggestion);
}

// After the opening parenthesis.
static const Node *parse_call(Parser *parser, const char *name, const char *at) {
    const Function *function = function_find(name);
    const Node *node = NULL;
    if (text_equal(name, "random") && !parser->is_in_rule) {
        scan_fail(&parser->scanner, at, "only rules draw random numbers, since that changes the world");
    } else if (function) {
        return parse_operands(parser, function, at, ")");
    } else if (text_equal(name, "count")) {
        node = parse_count(parser);
    } else if (text_equal(name, "distance") || text_equal(name, "gap")) {
        node = parse_distance(parser, text_equal(name, "gap") ? NODE_GAP : NODE_DISTANCE, at);
    } else if (text_equal(name, "ray") || text_equal(name, "sweep")) {
        return parse_cast(parser, text_equal(name, "sweep"), at);
    } else if (text_equal(name, "reading")) {
        node = parse_reading(parser, at);
    } else if (text_equal(name, "axis")) {
        node = parse_axis(parser, at);
    } else {
        fail_unknown_function(parser, name, at);
    }
    return node && scan_expect_symbol(&parser->scanner, ")") ? node : NULL;
}

// `word` follows the dot, at `word_at`.
static const Node *parse_property(Parser *parser, const char *word, const char *word_at) {
    const char *at = parser->scanner.at;
    Suggestion suggestion = {.word = word};
    const Property *property = property_table;
    for (; property->name && !text_equal(property->name, word); property++) {
        suggestion_offer(&suggestion, property->name);
    }
    if (!property->name) {
        scan_fail_unknown(&parser->scanner, word_at, "property", &suggestion);
        return NULL;
    }
    unsigned kinds = (property->of_body ? MENTION_BODY : 0) | (property->of_sensor ? MENTION_SENSOR : 0) |
                     (property_is_of_joint(property) ? MENTION_JOINT : 0);
    Selector *subject = parse_selector(parser, kinds);
    if (!subject || (selector_is_plural(subject) && !parser_range_over(parser, subject, at))) {
        return NULL;
    }
    parser->scanner.at = word_at + strlen(word);
    return parser_node(parser, (Node){NODE_PROPERTY, at, .subject = subject, .property = property});
}

static const Node *parse_word(Parser *parser) {
    Scanner *scanner = &parser->scanner;
    const char *at = scanner->at;
    const char *name = *at == '"' ? scan_expect_name(scanner, "a name") : scan_identifier(scanner);
    if (!name) {
        scan_fail_expected(scanner, *at == '#' ? "a number; for how many have a tag, write count(#tag)"
                                               : "a number or a condition");
        return NULL;
    }
    if (*scanner->at == '(') {
        scanner->at++;
        return parse_call(parser, name, at);
    }
    const Function *function = *at == '"' ? NULL : function_find(name);
    if (function && function->arity == 0) {
        return parser_node(parser, (Node){NODE_CALL, at, .function = function});
    }
    if (text_equal(name, "true") || text_equal(name, "false")) {
        return number_node(parser, at, text_equal(name, "true"), UNIT_NONE);
    }
    if (text_equal(name, "pi")) {
        return number_node(parser, at, PI, UNIT_NONE);
    }
    parser_mention(parser, MENTION_VARIABLE, name, at);
    return parser_node(parser, (Node){NODE_VARIABLE, at, .text = name});
}

static const Node *parse_primary(Parser *parser) {
    Scanner *scanner = &parser->scanner;
    const char *at = scan_peek(scanner);
    if (scan_symbol(scanner, "(")) {
        const Node *inner = parse_condition(parser);
        return inner && scan_expect_symbol(scanner, ")") ? inner : NULL;
    }
    if (scan_symbol(scanner, "[")) {
        return parse_operands(parser, function_find("[]"), at, "]");
    }
    if (*at && strchr("0123456789.", *at)) {
        return parse_literal(parser);
    }
    if (sees_touch(parser)) {
        return parse_touch(parser);
    }
    Scanner ahead = *scanner;
    scan_symbol(&ahead, "#");
    bool has_name = *ahead.at == '"' ? scan_json(&ahead) != NULL : scan_name(&ahead) != NULL;
    if (has_name && ahead.at[0] == '.' && starts_identifier(ahead.at + 1)) {
        const char *word_at = ++ahead.at;
        return parse_property(parser, scan_identifier(&ahead), word_at);
    }
    return parse_word(parser);
}

static const Node *parse_signed(Parser *parser) {
    if (!parser_enter(parser)) {
        return NULL;
    }
    const Node *node;
    if (scan_symbol(&parser->scanner, "-")) {
        node = parser_call(parser, "0-", parse_signed(parser), NULL);
    } else {
        scan_symbol(&parser->scanner, "+");
        node = parse_primary(parser);
    }
    parser_leave(parser);
    return node;
}

// Passes over the next character if it is one of `operators`, and gives it.
static const char *scan_operator(Parser *parser, const char *const *operators) {
    const char *at = scan_peek(&parser->scanner);
    bool is_sign = (*at == '-' || *at == '+') && strchr(" \t", at[-1]) && !strchr(" \t", at[1]);
    for (; *operators && !(is_sign && parser->is_in_list); operators++) {
        if (scan_symbol(&parser->scanner, *operators)) {
            return *operators;
        }
    }
    return NULL;
}

static const Node *parse_product(Parser *parser) {
    const Node *node = parse_signed(parser);
    for (const char *symbol;
         node && (symbol = scan_operator(parser, (const char *[]){"*", "/", "%", NULL}));) {
        node = parser_call(parser, symbol, node, parse_signed(parser));
    }
    return node;
}

const Node *parse_sum(Parser *parser) {
    const Node *node = parse_product(parser);
    for (const char *symbol; node && (symbol = scan_operator(parser, (const char *[]){"+", "-", NULL}));) {
        node = parser_call(parser, symbol, node, parse_product(parser));
    }
    return node;
}
