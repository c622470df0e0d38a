// Parses what a rule does into a flat list, in which `if` is a skip forward. Nothing goes back, so nothing
// loops.
#include "sim/definitions/material.h"
#include "sim/features/rules/program.h"
#include "sim/formats/registry.h"
#include "sim/world/command_type.h"

typedef struct Block {
    Program *program;
    Parser *parser;
    Scanner *scanner;
    AssetLibrary *library;
    int rule_indent;
} Block;

int scan_next_line(Scanner *scanner) {
    enum {
        TAB_WIDTH = 4
    };
    while (scan_symbol(scanner, "\n")) {
    }
    const char *start = scanner->at;
    int indent = 0;
    for (; start > scanner->text && start[-1] != '\n'; start--) {
        bool continues_character = (start[-1] & 0xc0) == 0x80;
        indent += start[-1] == '\t' ? TAB_WIDTH : !continues_character;
    }
    return *scanner->at ? indent : -1;
}

static const char *scan_assignment_operator(Scanner *scanner) {
    static const char *const operators[] = {"+=", "-=", "*=", "="};
    for (size_t i = 0; i < COUNT_OF(operators) && !text_starts_with(scan_peek(scanner), "=="); i++) {
        if (scan_symbol(scanner, operators[i])) {
            return operators[i];
        }
    }
    return NULL;
}

bool sees_assignment(Scanner scanner) {
    return scan_identifier(&scanner) && scan_assignment_operator(&scanner);
}

static bool parse_assignment(Parser *parser, Action *action) {
    action->kind = ACTION_ASSIGN;
    action->variable = scan_identifier(&parser->scanner);
    const char *symbol = scan_assignment_operator(&parser->scanner);
    if (!parser_check_variable_name(parser, action->variable, action->at)) {
        return false;
    }
    action->value = parse_expression(parser);
    if (symbol[0] != '=') {
        parser_mention(parser, MENTION_VARIABLE, action->variable, action->at);
        const Node *before = parser_node(parser, (Node){NODE_VARIABLE, action->at, .text = action->variable});
        action->value = parser_call(parser, (char[]){symbol[0], '\0'}, before, action->value);
    }
    return action->value != NULL;
}

bool parse_simple_action(Parser *parser, Action *action, Suggestion *suggestion) {
    Scanner ahead = parser->scanner;
    *action = (Action){ACTION_COMMAND, scan_peek(&ahead)};
    if (sees_assignment(ahead)) {
        return parse_assignment(parser, action);
    }
    if (command_named(scan_identifier(&ahead))) {
        action->phrase = parse_command_phrase(parser);
        return action->phrase != NULL;
    }
    if (!suggestion->word) {
        return scan_fail_expected(&parser->scanner, "a command");
    }
    if (*ahead.at == '.') {
        return scan_fail(&ahead, action->at,
                         "to change a body, write a command, such as \"set %s position 0 0 1\"",
                         suggestion->word);
    }
    for (const Schema *const *command = command_table; *command; command++) {
        suggestion_offer(suggestion, (*command)->tag);
    }
    return scan_fail_unknown(&ahead, action->at, "command", suggestion);
}

// A recording holds a scene's files, but not any that rules might ask for as they run.
static bool names_file(json_t *tree) {
    bool found = false;
    for (size_t i = 0; i < json_array_size(tree); i++) {
        found |= names_file(json_array_get(tree, i));
    }
    const char *key;
    json_t *member;
    json_object_foreach(tree, key, member) {
        bool is_texture = text_equal(key, "texture") || text_equal(key, "sprite") ||
                          text_equal(key, "image") || text_ends_with(key, "_map");
        found |= json_is_string(member)
                     ? text_equal(key, "file") ||
                           (is_texture && texture_reference_is_file(json_string_value(member)))
                     : names_file(member);
    }
    return found;
}

// Finds now all the faults that do not depend on the world.
static bool try_command(const Block *block, Action *action) {
    bool is_exact;
    bool is_fixed;
    json_t *sample = phrase_sample(action->phrase, block->scanner, &is_exact, &is_fixed);
    if (json_array_append_new(block->program->samples, sample) != 0) {
        return false;
    }
    if (text_equal(action->phrase->op, "set_rules")) {
        return scan_fail(block->scanner, action->at, "rules cannot replace themselves");
    }
    if (names_file(sample)) {
        return scan_fail(block->scanner, action->at,
                         "rules cannot name files; use one of the scene's templates, textures or materials");
    }
    if (!is_exact) {
        return true;
    }
    const Command *command =
        command_read_pinned(sample, block->library, block->scanner->arena, block->scanner->error);
    action->command = is_fixed ? command : NULL;
    return command || scan_blame(block->scanner, action->at);
}

static bool parse_branch(const Block *block, int indent);

static bool parse_action(const Block *block, int indent) {
    Scanner ahead = *block->scanner;
    Action action = {ACTION_WAIT, scan_peek(&ahead)};
    Suggestion suggestion = {.word = scan_identifier(&ahead)};
    if (scan_sees_keyword(block->scanner, "if")) {
        return parse_branch(block, indent);
    }
    if (scan_sees_keyword(block->scanner, "else")) {
        return scan_fail(block->scanner, action.at, "\"else\" must start a line, indented like its \"if\"");
    }
    bool is_valid;
    if (scan_keyword(block->scanner, "wait")) {
        action.value = parse_duration(block->parser);
        is_valid = action.value != NULL;
    } else {
        for (const char *const *word = (const char *[]){"when", "while", "every", "after", "var", "rate",
                                                        "if", "else", "wait", NULL};
             suggestion.word && *word; word++) {
            suggestion_offer(&suggestion, *word);
        }
        is_valid = parse_simple_action(block->parser, &action, &suggestion) &&
                   (!action.phrase || try_command(block, &action));
    }
    ARRAY_PUSH(&block->program->actions, action);
    return is_valid && scan_expect_end(block->scanner);
}

// Up to the end of the line, or of the block that an `if` on it opens.
static bool parse_line(const Block *block, int indent) {
    do {
        if (!scan_is_at_end(block->scanner) && !parse_action(block, indent)) {
            return false;
        }
    } while (scan_symbol(block->scanner, ";"));
    return true;
}

// What follows a trigger or a condition: the rest of its line, then the lines indented further than `indent`.
static bool parse_block(const Block *block, int indent) {
    const char *at = scan_peek(block->scanner);
    size_t first = block->program->actions.count;
    bool has_opener = scan_symbol(block->scanner, ":") || scan_keyword(block->scanner, "then");
    if (!has_opener && !scan_is_at_end(block->scanner)) {
        return scan_fail_expected(block->scanner, "\":\" or the end of the line");
    }
    for (int line_indent = MAX(indent, block->rule_indent); parse_line(block, line_indent);) {
        Scanner ahead = *block->scanner;
        line_indent = scan_next_line(&ahead);
        if (line_indent > block->rule_indent && sees_rule_start(&ahead)) {
            return scan_fail(&ahead, ahead.at,
                             "a rule cannot start inside another; here, use \"if\" or \"wait\"");
        }
        if (line_indent <= indent || sees_rule_start(&ahead)) {
            return block->program->actions.count > first ||
                   scan_fail(&ahead, at, "nothing is done here; put actions on the next lines, indented");
        }
        *block->scanner = ahead;
    }
    return false;
}

static bool parse_otherwise(const Block *block, int indent, size_t skip) {
    Program *program = block->program;
    Scanner ahead = *block->scanner;
    if (scan_next_line(&ahead) != indent || !scan_keyword(&ahead, "else")) {
        return true;
    }
    *block->scanner = ahead;
    size_t leave = program->actions.count;
    ARRAY_PUSH(&program->actions, (Action){ACTION_SKIP, ahead.at});
    program->actions.items[skip].skip_to = program->actions.count;
    bool is_valid =
        scan_sees_keyword(block->scanner, "if") ? parse_branch(block, indent) : parse_block(block, indent);
    program->actions.items[leave].skip_to = program->actions.count;
    return is_valid;
}

static bool parse_branch(const Block *block, int indent) {
    Program *program = block->program;
    Action action = {ACTION_SKIP, scan_peek(block->scanner)};
    scan_keyword(block->scanner, "if");
    int binding_count = block->parser->binding_count;
    block->parser->is_in_branch = true;
    action.value = parse_expression(block->parser);
    block->parser->is_in_branch = false;
    if (!action.value || !parser_enter(block->parser)) {
        return false;
    }
    size_t skip = program->actions.count;
    ARRAY_PUSH(&program->actions, action);
    bool is_valid = parse_block(block, indent);
    parser_drop_bindings(block->parser, binding_count);
    program->actions.items[skip].skip_to = program->actions.count;
    is_valid = is_valid && parse_otherwise(block, indent, skip);
    parser_leave(block->parser);
    return is_valid;
}

// A rule's own actions need no indentation, so that a JSON list of lines can do without.
bool parse_actions(Program *program, AssetLibrary *library, int indent) {
    return parse_block(&(Block){program, &program->parser, &program->parser.scanner, library, indent}, -1);
}
