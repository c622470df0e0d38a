#include "sim/features/rules/program.h"

static const char *const starting_words[] = {"when", "while", "every", "after", "at", "var", "rate", NULL};

typedef struct Reading {
    Program *program;
    AssetLibrary *library;
    int rate;
    const char *rate_at;
} Reading;

bool sees_rule_start(Scanner *scanner) {
    const char *const *word = starting_words;
    while (*word && !scan_sees_keyword(scanner, *word)) {
        word++;
    }
    return *word && !sees_assignment(*scanner);
}

static bool parse_constant(Parser *parser, double *number) {
    const Node *node = parse_expression(parser);
    if (!node) {
        return false;
    }
    *number = expression_is_constant(node) ? expression_number(node, &(Scope){0}) : NAN;
    return (isfinite(*number) || scan_fail(&parser->scanner, node->at, "expected a plain number")) &&
           scan_expect_end(&parser->scanner);
}

static bool parse_variable(Program *program) {
    Parser *parser = &program->parser;
    const char *at = scan_peek(&parser->scanner);
    const char *name = scan_identifier(&parser->scanner);
    if (!name) {
        return scan_fail_expected(&parser->scanner, "a variable's name");
    }
    if (values_find(&program->variables, name)) {
        return scan_fail(&parser->scanner, at, "\"%s\" is declared twice", name);
    }
    double value = 0;
    if (!parser_check_variable_name(parser, name, at) ||
        !(scan_is_at_end(&parser->scanner) ||
          (scan_expect_symbol(&parser->scanner, "=") && parse_constant(parser, &value)))) {
        return false;
    }
    values_set(&program->variables, name, value);
    return true;
}

static bool parse_rate(Reading *reading) {
    Parser *parser = &reading->program->parser;
    reading->rate_at = scan_peek(&parser->scanner);
    double rate;
    if (!parse_constant(parser, &rate)) {
        return false;
    }
    if (rate < 1 || rate > INT32_MAX || rate != floor(rate)) {
        return scan_fail(&parser->scanner, reading->rate_at, "expected a whole number of times a second");
    }
    reading->rate = (int)rate;
    Scanner ahead = parser->scanner;
    return scan_next_line(&ahead) >= 0 ||
           scan_fail(&ahead, reading->rate_at, "a rate is for the rules below it, and there are none");
}

static bool parse_trigger(Parser *parser, Rule *rule) {
    Scanner *scanner = &parser->scanner;
    const char *word = scan_identifier(scanner);
    if (text_equal(word, "when") || text_equal(word, "while")) {
        rule->trigger = text_equal(word, "when") ? TRIGGER_EDGE : TRIGGER_WHILE;
        parser->is_in_trigger = true;
        rule->condition = parse_expression(parser);
        parser->is_in_trigger = false;
        return rule->condition && rule_find_trigger(parser, rule);
    }
    rule->trigger = text_equal(word, "every") ? TRIGGER_EVERY : TRIGGER_AFTER;
    if (text_equal(word, "at") && !scan_sees_keyword(scanner, "start")) {
        return scan_fail_expected(scanner, "\"start\"");
    }
    bool takes_no_time = scan_keyword(scanner, rule->trigger == TRIGGER_EVERY ? "tick" : "start");
    rule->condition =
        takes_no_time ? parser_node(parser, (Node){NODE_NUMBER, scanner->at}) : parse_duration(parser);
    return rule->condition != NULL;
}

static Hash hash_words(Hash hash, Scanner from, const char *end) {
    while (scan_peek(&from) < end) {
        size_t length = strcspn(from.at, " \t\r\n");
        hash = length ? hash_bytes(hash, from.at, length) : hash;
        from.at += MAX(length, 1);
    }
    return hash;
}

static bool parse_rule(Reading *reading, int indent) {
    Program *program = reading->program;
    Parser *parser = &program->parser;
    Scanner start = parser->scanner;
    Rule rule = {.rate = reading->rate, .rate_at = reading->rate_at, .first_action = program->actions.count};
    if (!parse_trigger(parser, &rule) || !parse_actions(program, reading->library, indent)) {
        return false;
    }
    rule.end_action = program->actions.count;
    rule.hash = hash_words((Hash)rule.rate, start, parser->scanner.at);
    for (size_t i = rule.first_action; i < rule.end_action; i++) {
        const Action *action = &program->actions.items[i];
        rule.hash = hash_u64(rule.hash, action->kind == ACTION_SKIP ? action->skip_to - i : 0);
    }
    program->hash = hash_u64(program->hash, rule.hash);
    ARRAY_PUSH(&program->rules, rule);
    return true;
}

static bool fail_unknown_start(Scanner *scanner) {
    const char *at = scanner->at;
    Suggestion suggestion = {.word = scan_identifier(scanner)};
    for (const char *const *word = starting_words; suggestion.word && *word; word++) {
        suggestion_offer(&suggestion, *word);
    }
    if (suggestion.word && suggestion_is_close(&suggestion) && suggestion.distance > 0) {
        return scan_fail_unknown(scanner, at, "word", &suggestion);
    }
    scanner->at = at;
    return scan_fail_expected(scanner,
                              "\"when\", \"while\", \"every\", \"after\", \"at start\", \"var\" or \"rate\"");
}

static bool parse_program(Reading *reading) {
    Parser *parser = &reading->program->parser;
    Scanner *scanner = &parser->scanner;
    bool is_valid = true;
    for (int indent; is_valid && (indent = scan_next_line(scanner)) >= 0;) {
        parser_drop_bindings(parser, 0);
        parser->follows_touch = false;
        if (!sees_rule_start(scanner)) {
            is_valid = fail_unknown_start(scanner);
        } else if (scan_keyword(scanner, "var")) {
            is_valid = parse_variable(reading->program);
        } else {
            is_valid = scan_keyword(scanner, "rate") ? parse_rate(reading) : parse_rule(reading, indent);
        }
        scan_symbol(scanner, ";");
    }
    return is_valid;
}

const Program *program_parse(const char *text, const char *file, AssetLibrary *library, Error *error) {
    Program *program = NEW(Program);
    program->samples = json_array();
    program->parser.is_in_rule = true;
    if (!scanner_start(&program->parser.scanner, file, text, &program->arena, error) ||
        !parse_program(&(Reading){program, library})) {
        program_release(program);
        return NULL;
    }
    program->parser.scanner.error = NULL;
    program->listeners = listeners_create(program);
    return program;
}

const Program *program_retain(const Program *program) {
    if (program) {
        refcount_retain(&program->references);
    }
    return program;
}

void program_release(const Program *program) {
    if (program && refcount_release(&program->references)) {
        Program *owned = (Program *)program;
        ARRAY_FREE(&owned->parser.mentions);
        listeners_free(&owned->listeners);
        ARRAY_FREE(&owned->rules);
        ARRAY_FREE(&owned->actions);
        values_free(&owned->variables);
        json_decref(owned->samples);
        arena_free(&owned->arena);
        free(owned);
    }
}
