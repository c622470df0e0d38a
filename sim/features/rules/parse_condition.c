// From the loosest to the tightest: or; and; not and all; then one relation or comparison.
#include <string.h>

#include "sim/features/rules/looking.h"

// Passes over the words of a relation, and sets `is_denied` if its "is" has a "not".
static const Relation *scan_relation(Scanner *scanner, bool *is_denied) {
    const char *start = scanner->at;
    bool has_is = scan_keyword(scanner, "is");
    *is_denied = has_is && scan_keyword(scanner, "not");
    for (const Relation *relation = relation_table; relation->words; relation++) {
        const char *words = relation->words;
        bool starts_with_is = text_starts_with(words, "is");
        if (relation->form != OF_SIGNAL && starts_with_is == has_is &&
            (text_equal(words, "is") || scan_keyword(scanner, has_is ? words + strlen("is ") : words))) {
            return relation;
        }
    }
    scanner->at = start;
    return NULL;
}

static bool is_connective(Scanner *scanner) {
    return scan_sees_keyword(scanner, "and") || scan_sees_keyword(scanner, "or") ||
           scan_sees_keyword(scanner, "then");
}

// Looks past a name for a relation. Another word there can only be a misspelt one.
static bool look_for_relation(Parser *parser, const Relation **relation) {
    Scanner ahead = parser->scanner;
    *relation = NULL;
    scan_symbol(&ahead, "#");
    bool is_quoted = *scan_peek(&ahead) == '"';
    if (is_quoted ? !scan_json(&ahead) : !scan_name(&ahead)) {
        return !is_quoted;
    }
    bool is_denied;
    *relation = scan_relation(&ahead, &is_denied);
    const char *at = scan_peek(&ahead);
    Suggestion suggestion = {.word = *relation || is_connective(&ahead) ? NULL : scan_identifier(&ahead)};
    if (!suggestion.word) {
        return true;
    }
    for (const Relation *known = relation_table; known->words; known++) {
        suggestion_offer(&suggestion, known->words);
    }
    return scan_fail_unknown(&ahead, at, "word", &suggestion);
}

static bool parse_sides(Parser *parser, Node *node, bool *is_denied) {
    Scanner *scanner = &parser->scanner;
    const Relation *relation = node->relation;
    unsigned kinds = relation->form == OF_JOINT ? MENTION_JOINT : MENTION_BODY;
    if (relation->form == OF_BUTTON) {
        node->subject = parse_player(parser);
        scan_relation(scanner, is_denied);
        return node->subject && parse_input_name(parser, node, "a button");
    }
    node->subject = parse_selector(parser, relation->is_of_character ? MENTION_CHARACTER : kinds);
    if (!node->subject) {
        return false;
    }
    scan_relation(scanner, is_denied);
    node->object = relation->form == OF_TWO_BODIES ? parse_selector(parser, kinds) : NULL;
    return node->object || relation->form != OF_TWO_BODIES;
}

static const Node *parse_relation(Parser *parser, const Relation *relation) {
    const char *at = parser->scanner.at;
    Node *node = parser_node(parser, (Node){NODE_RELATION, at, .relation = relation});
    bool is_denied = false;
    if (!parse_sides(parser, node, &is_denied)) {
        return NULL;
    }
    if (relation->button_edge && !parser->is_in_trigger) {
        scan_fail(&parser->scanner, at, "\"%s\" can only start a rule; here, use \"holds\"", relation->words);
        return NULL;
    }
    parser->follows_touch |= (relation->events & 1U << EVENT_TOUCH) != 0;
    const Node *result = node;
    bool is_of_bodies = relation->form == OF_BODY || relation->form == OF_TWO_BODIES;
    if (is_of_bodies && (relation->holds || selector_is_plural(node->subject))) {
        parser->quantifier->ranges[0] = node->subject;
    }
    if (node->object && relation->holds) {
        result = parser_node(parser, (Node){NODE_ANY, at, .operands = {node}, .ranges = {node->object}});
    }
    return is_denied ? parser_node(parser, (Node){NODE_NOT, at, .operands = {result}}) : result;
}

static const Node *parse_signal(Parser *parser, const Relation *relation) {
    Node *node = parser_node(parser, (Node){NODE_RELATION, parser->scanner.at, .relation = relation});
    scan_keyword(&parser->scanner, relation->words);
    node->text = scan_expect_name(&parser->scanner, "a name");
    return node->text ? node : NULL;
}

// Vectors have no order. `.position` and `.velocity` are numbers too, but only of a joint.
static bool expect_number(Parser *parser, const Node *node) {
    bool is_call = node->kind == NODE_CALL;
    for (int i = 0; is_call && node->function->of_each && i < node->function->arity; i++) {
        if (!expect_number(parser, node->operands[i])) {
            return false;
        }
    }
    bool is_vector =
        is_call ? node->function == function_find("[]") : node->property && node->property->is_vector;
    if (is_vector && (is_call || !node->property->of_joint || selector_is_plural(node->subject))) {
        return scan_fail(&parser->scanner, node->at, VECTOR_MESSAGE);
    }
    for (size_t i = parser->mentions.count;
         is_vector && i-- > 0 && parser->mentions.items[i].at >= node->at;) {
        if (parser->mentions.items[i].at == node->at) {
            parser->mentions.items[i].kinds = MENTION_JOINT | MENTION_COMPARED;
        }
    }
    return true;
}

static const Node *parse_comparison(Parser *parser) {
    static const char *const operators[] = {"<=", ">=", "==", "!=", "<", ">"};
    const Node *left = parse_sum(parser);
    if (left && left->kind == NODE_CAST && scan_keyword(&parser->scanner, "hits")) {
        return parse_hits(parser, left);
    }
    for (size_t i = 0; left && i < COUNT_OF(operators); i++) {
        if (scan_symbol(&parser->scanner, operators[i])) {
            const Node *right = parse_sum(parser);
            return right && expect_number(parser, left) && expect_number(parser, right)
                       ? parser_call(parser, operators[i], left, right)
                       : NULL;
        }
    }
    if (left && *scan_peek(&parser->scanner) == '=') {
        scan_fail(&parser->scanner, parser->scanner.at, "\"=\" sets a variable; did you mean \"==\"?");
        return NULL;
    }
    const Node *quantifier = parser->quantifier;
    if (left && quantifier->ranges[0]) {
        scan_fail(&parser->scanner, quantifier->at,
                  "this may be several bodies, so it has no one value; compare it with something");
        return NULL;
    }
    return left;
}

static const Node *parse_claim(Parser *parser) {
    for (const Relation *relation = relation_table; relation->words; relation++) {
        Scanner ahead = parser->scanner;
        if (relation->form == OF_SIGNAL && scan_keyword(&ahead, relation->words) &&
            (starts_identifier(scan_peek(&ahead)) || *ahead.at == '"')) {
            return parse_signal(parser, relation);
        }
    }
    const Relation *relation;
    if (!look_for_relation(parser, &relation)) {
        return NULL;
    }
    return relation ? parse_relation(parser, relation) : parse_comparison(parser);
}

// A claim, under the quantifier that tries it on each body of its tags and patterns.
static const Node *parse_quantified(Parser *parser, NodeKind kind) {
    Node *outer = parser->quantifier;
    Node *quantifier = parser_node(parser, (Node){kind, scan_peek(&parser->scanner)});
    parser->quantifier = quantifier;
    const Node *claim = parse_claim(parser);
    parser->quantifier = outer;
    quantifier->operands[0] = claim;
    if (claim && !quantifier->ranges[0] && kind != NODE_ANY) {
        scan_fail(&parser->scanner, quantifier->at,
                  "expected something about a tag or a pattern, such as \"#crate in bin\"");
        return NULL;
    }
    return claim && quantifier->ranges[0] ? quantifier : claim;
}

const Node *parse_count(Parser *parser) {
    Scanner ahead = parser->scanner;
    const char *at = scan_peek(&ahead);
    scan_symbol(&ahead, "#");
    bool has_name = *scan_peek(&ahead) == '"' ? scan_json(&ahead) != NULL : scan_name(&ahead) != NULL;
    if (!has_name || !scan_symbol(&ahead, ")")) {
        return parse_quantified(parser, NODE_COUNT);
    }
    Selector *selector = parse_selector(parser, MENTION_BODY);
    return selector ? parser_node(parser, (Node){NODE_COUNT, at, .ranges = {selector}}) : NULL;
}

static const Node *parse_denial(Parser *parser) {
    const char *at = scan_peek(&parser->scanner);
    if (!scan_keyword(&parser->scanner, "not")) {
        return parse_quantified(parser, scan_keyword(&parser->scanner, "all") ? NODE_ALL : NODE_ANY);
    }
    if (!parser_enter(parser)) {
        return NULL;
    }
    const Node *denied = parse_denial(parser);
    parser_leave(parser);
    return denied ? parser_node(parser, (Node){NODE_NOT, at, .operands = {denied}}) : NULL;
}

static const Node *parse_chain(Parser *parser, NodeKind kind) {
    const Node *chain = NULL;
    do {
        if (!parser_enter(parser)) {
            return NULL;
        }
        const Node *link = kind == NODE_OR ? parse_chain(parser, NODE_AND) : parse_denial(parser);
        parser_leave(parser);
        if (!link) {
            return NULL;
        }
        chain = chain ? parser_node(parser, (Node){kind, chain->at, .operands = {chain, link}}) : link;
    } while (scan_keyword(&parser->scanner, kind == NODE_OR ? "or" : "and"));
    return chain;
}

const Node *parse_condition(Parser *parser) {
    bool was_in_list = parser->is_in_list;
    parser->is_in_list = false;
    const Node *node = parse_chain(parser, NODE_OR);
    parser->is_in_list = was_in_list;
    return node;
}
