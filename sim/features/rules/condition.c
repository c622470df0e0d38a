#include "sim/features/rules/condition.h"

#include "sim/features/rules/parser.h"

struct Condition {
    Parser parser;
    const Node *root;
    Arena arena;
};

Condition *condition_parse(const char *text, Error *error) {
    Condition *condition = NEW(Condition);
    Scanner *scanner = &condition->parser.scanner;
    if (scanner_start(scanner, NULL, text, &condition->arena, error)) {
        condition->root = parse_expression(&condition->parser);
    }
    while (condition->root && scan_symbol(scanner, "\n")) {
    }
    if (!condition->root ||
        (*scan_peek(scanner) && !scan_fail_expected(scanner, "\"and\", \"or\" or the end"))) {
        condition_free(condition);
        return NULL;
    }
    return condition;
}

void condition_free(Condition *condition) {
    if (condition) {
        ARRAY_FREE(&condition->parser.mentions);
        arena_free(&condition->arena);
        free(condition);
    }
}

bool condition_holds(const Condition *condition, const World *world) {
    return expression_holds(condition->root, &(Scope){world});
}

double condition_value(const Condition *condition, const World *world) {
    return expression_number(condition->root, &(Scope){world});
}

size_t condition_name_count(const Condition *condition) {
    return condition->parser.mentions.count;
}

const char *condition_name(const Condition *condition, size_t index) {
    return condition->parser.mentions.items[index].name;
}

bool condition_finds_name(const Condition *condition, size_t index, const World *world, Error *error) {
    const Mention *mention = &condition->parser.mentions.items[index];
    Suggestion suggestion = {.word = mention->name};
    bool found = mention_is_in_world(mention, world, error ? &suggestion : NULL);
    if (!found && error) {
        Scanner scanner = condition->parser.scanner;
        scanner.error = error;
        mention_fail(mention, &suggestion, error);
        scan_blame(&scanner, mention->at);
    }
    return found;
}
