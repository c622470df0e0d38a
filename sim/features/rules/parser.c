#include "sim/features/rules/parser.h"

#include <string.h>

#include "sim/features/rules/looking.h"

// Together these bound the depth of a tree, and so of the stack that evaluates it.
enum {
    MOST_DEPTH = 48,
    MOST_NODES = 1000
};

Node *parser_node(Parser *parser, Node node) {
    parser->node_count++;
    Node *copy = arena_allocate(parser->scanner.arena, 1, sizeof node);
    *copy = node;
    return copy;
}

const Node *parser_call(Parser *parser, const char *function, const Node *first, const Node *second) {
    const Function *found = function_find(function);
    if (!first || (found->arity > 1 && !second)) {
        return NULL;
    }
    return parser_node(parser, (Node){NODE_CALL, first->at, .unit = first->unit, .function = found,
                                      .operands = {first, second}});
}

bool parser_enter(Parser *parser) {
    if (parser->depth >= MOST_DEPTH || parser->node_count > MOST_NODES) {
        return scan_fail(&parser->scanner, parser->scanner.at,
                         "an expression is limited to %d parts, nested %d deep", MOST_NODES, MOST_DEPTH);
    }
    parser->depth++;
    return true;
}

void parser_leave(Parser *parser) {
    parser->depth--;
}

void parser_mention(Parser *parser, unsigned kinds, const char *name, const char *at) {
    ARRAY_PUSH(&parser->mentions, (Mention){kinds, name, at});
}

bool parser_check_bindings(Parser *parser) {
    for (int i = parser->binding_count; i < BINDING_COUNT; i++) {
        if (parser->binding_uses[i]) {
            return scan_fail(&parser->scanner, parser->binding_uses[i],
                             "this stands for the %s tag or pattern of a rule's trigger or of its action, "
                             "and there is none; "
                             "a body of that name needs quotes",
                             i ? "second" : "first");
        }
    }
    return true;
}

void parser_drop_bindings(Parser *parser, int count) {
    parser->binding_count = count;
    for (int i = count; i < BINDING_COUNT; i++) {
        parser->binding_uses[i] = NULL;
    }
}

void parser_bind_hit(Selector *object, int *count) {
    if (selector_is_plural(object) && *count < BINDING_COUNT) {
        object->binding = (*count)++;
        object->is_bound_by_hit = true;
    }
}

static const char *mark_tag(Arena *arena, const char *tag) {
    char *marked = arena_allocate(arena, strlen(tag) + 2, 1);
    stpcpy(stpcpy(marked, "#"), tag);
    return marked;
}

Selector *parser_selector_of(Parser *parser, const char *name, const char *at, unsigned kinds) {
    Selector *selector = arena_allocate(parser->scanner.arena, 1, sizeof *selector);
    *selector = (Selector){SELECT_NAME, name, NO_BINDING};
    bool is_bare = *at != '"';
    if (is_bare && (text_equal(name, "it") || text_equal(name, "other"))) {
        *selector = (Selector){SELECT_BOUND, name, text_equal(name, "other")};
        parser->binding_uses[selector->binding] = at;
        return parser->is_in_trigger || parser_check_bindings(parser) ? selector : NULL;
    }
    if (*at == '#') {
        *selector =
            (Selector){SELECT_TAG, name, NO_BINDING, .marked_tag = mark_tag(parser->scanner.arena, name)};
        parser_mention(parser, MENTION_TAG, name, at);
    } else if (is_bare && text_equal(name, "anything")) {
        *selector = (Selector){SELECT_PATTERN, "*", NO_BINDING};
    } else {
        selector->kind = is_bare && strpbrk(name, "*?") ? SELECT_PATTERN : SELECT_NAME;
        parser_mention(parser, kinds, name, at);
    }
    return selector;
}

Selector *parse_selector(Parser *parser, unsigned kinds) {
    const char *at = scan_peek(&parser->scanner);
    scan_symbol(&parser->scanner, "#");
    const char *name = scan_expect_name(&parser->scanner, "a name, a pattern or a #tag");
    return name ? parser_selector_of(parser, name, at, kinds) : NULL;
}

Selector *parse_player(Parser *parser) {
    const char *at = scan_peek(&parser->scanner);
    Selector *player = arena_allocate(parser->scanner.arena, 1, sizeof *player);
    *player = (Selector){SELECT_NAME, scan_expect_name(&parser->scanner, "a player"), NO_BINDING};
    if (!player->text) {
        return NULL;
    }
    parser_mention(parser, MENTION_PLAYER, player->text, at);
    return player;
}

bool parse_input_name(Parser *parser, Node *node, const char *what) {
    node->text = scan_expect_name(&parser->scanner, what);
    if (!node->text) {
        return false;
    }
    InputUse *use = arena_allocate(parser->scanner.arena, 1, sizeof *use);
    *use = (InputUse){node, parser->last_input};
    parser->last_input = use;
    return true;
}

bool parser_check_variable_name(Parser *parser, const char *name, const char *at) {
    static const char *const taken[] = {"tick", "time", "pi", "true", "false", "not",
                                        "all",  "and",  "or", "then", NULL};
    return !text_is_one_of(name, taken) ||
           scan_fail(&parser->scanner, at, "\"%s\" is a word of the language; give the variable another name",
                     name);
}

bool parser_range_over(Parser *parser, Selector *selector, const char *at) {
    if (!parser->quantifier) {
        return scan_fail(&parser->scanner, at,
                         "this may be several bodies, so it has no one value; compare it, or use \"it\"");
    }
    for (int i = 0; i < MOST_RANGES; i++) {
        if (!parser->quantifier->ranges[i]) {
            parser->quantifier->ranges[i] = selector;
            return true;
        }
    }
    return scan_fail(&parser->scanner, at, "one comparison is limited to %d tags and patterns", MOST_RANGES);
}

const Node *parse_expression(Parser *parser) {
    parser->node_count = 0;
    return parse_condition(parser);
}

const Node *parse_list_item(Parser *parser) {
    parser->node_count = 0;
    parser->is_in_list = true;
    const Node *node = parse_sum(parser);
    parser->is_in_list = false;
    return node;
}

const Node *parse_duration(Parser *parser) {
    Scanner *scanner = &parser->scanner;
    const Node *node = parse_list_item(parser);
    if (node && node->unit == UNIT_NONE &&
        (scan_keyword(scanner, "ticks") || scan_keyword(scanner, "tick"))) {
        return parser_call(parser, "1ticks", node, NULL);
    }
    return node;
}

bool parser_sees_number(Parser *parser) {
    Scanner ahead = parser->scanner;
    const char *at = scan_peek(&ahead);
    if ((*at && strchr("0123456789-+.([", *at)) || sees_touch(parser)) {
        return true;
    }
    if (!scan_name(&ahead)) {
        return false;
    }
    if (*ahead.at != '.') {
        return *ahead.at == '(';
    }
    ahead.at++;
    const char *word = scan_identifier(&ahead);
    const Property *property = property_table;
    while (property->name && !text_equal(property->name, word)) {
        property++;
    }
    return property->name != NULL;
}
