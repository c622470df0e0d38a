#include "sim/features/rules/console_words.h"
#include "sim/features/rules/program.h"
#include "sim/features/rules/rules.h"

bool console_check_names(Console *console) {
    const Scanner *scanner = &console->parser.scanner;
    for (size_t i = 0; i < console->parser.mentions.count; i++) {
        const Mention *mention = &console->parser.mentions.items[i];
        Suggestion suggestion = {.word = mention->name};
        if (mention->kinds != MENTION_PLAYER && !mention_is_in_world(mention, console->scope.world, NULL)) {
            mention_is_in_world(mention, console->scope.world, &suggestion);
            mention_fail(mention, &suggestion, scanner->error);
            return scan_blame(scanner, mention->at);
        }
    }
    return true;
}

// Leaves `*number` as it is if the line ends. With `is_ticks`, a time is turned into whole ticks.
static bool read_amount(Console *console, bool is_ticks, double most, double *number) {
    Scanner *scanner = &console->parser.scanner;
    if (scan_is_at_end(scanner)) {
        return true;
    }
    const Node *node = parse_list_item(&console->parser);
    if (!node || !console_check_names(console)) {
        return false;
    }
    *number = expression_number(node, &console->scope);
    if (is_ticks && node->unit == UNIT_TIME) {
        *number = round(*number * console->scope.world->scene->settings.rate);
    }
    if (!(*number >= 0 && *number <= most) || (is_ticks && *number != floor(*number))) {
        return scan_fail(scanner, node->at, "expected %s, from 0 to %g",
                         is_ticks ? "whole ticks, or a time such as 2s" : "a speed", most);
    }
    return true;
}

static bool read_ticks(Console *console, ConsoleWish wish, double ticks) {
    bool is_valid = read_amount(console, true, wish == CONSOLE_STEP ? 1e9 : 9e15, &ticks);
    console->line->wish = wish;
    console->line->ticks = is_valid ? (int64_t)ticks : 0;
    return is_valid;
}

static bool read_step(Console *console) {
    return read_ticks(console, CONSOLE_STEP, 1);
}

static bool read_reset(Console *console) {
    return read_ticks(console, CONSOLE_RESET, 0);
}

static bool read_fork(Console *console) {
    const char *name = scan_expect_name(&console->parser.scanner, "a name for the new world");
    console->line->name = name ? text_copy(name) : NULL;
    return name && read_ticks(console, CONSOLE_FORK, -1);
}

static bool read_resume(Console *console) {
    double speed = 1;
    bool is_valid = read_amount(console, false, 1e6, &speed);
    console->line->wish = CONSOLE_RESUME;
    console->line->speed = is_valid && speed > 0 ? (float)MAX(speed, 1e-4) : 0;
    return is_valid;
}

static bool read_pause(Console *console) {
    console->line->wish = CONSOLE_PAUSE;
    return true;
}

static bool read_status(Console *console) {
    console->line->wish = CONSOLE_STATUS;
    return true;
}

const ConsoleWord console_words[] = {
    {"help", "help [WORD]", "List these words, or explain one", console_help},
    {"status", "status", "The run, the tick and the pace", read_status},
    {"print", "print EXPRESSION", "The value of a number or a condition; the word may be left out",
     console_print},
    {"show", "show BODY", "All about one body", console_show},
    {"bodies", "bodies [PATTERN|#TAG]", "List bodies", console_list_bodies},
    {"joints", "joints [PATTERN]", "List joints", console_list_joints},
    {"contacts", "contacts [BODY]", "List contact points", console_list_contacts},
    {"variables", "variables", "List variables", console_list_variables},
    {"events", "events", "List what happened in the last step", console_list_events},
    {"rules", "rules", "The rules in force. A line such as \"when ...: ...\" adds one", console_list_rules},
    {"pause", "pause", "Stop time", read_pause},
    {"resume", "resume [SPEED]", "Let time run; at 0, as fast as it can", read_resume},
    {"step", "step [TICKS|TIME]", "Advance a paused world", read_step},
    {"reset", "reset [TICK]", "Start a new run from that tick (0)", read_reset},
    {"fork", "fork NAME [TICK]", "Make a new world from that tick (now)", read_fork},
    {0},
};

// Parsing the line alone first gives its errors the place that the user typed them at.
static bool add_rule(Console *console) {
    const Scanner *scanner = &console->parser.scanner;
    const World *world = console->scope.world;
    const Program *alone = program_parse(scanner->text, NULL, world->scene->library, scanner->error);
    bool is_valid = alone && program_check(alone, world->scene, world, scanner->error);
    program_release(alone);
    const char *before = rules_text(world);
    char *text =
        text_format("%s%s%s\n", before, before[0] && !text_ends_with(before, "\n") ? "\n" : "", scanner->at);
    json_array_append_new(console->line->commands,
                          json_pack("{ssso}", "op", "set_rules", "rules", json_string_nocheck(text)));
    free(text);
    return is_valid;
}

static bool add_commands(Console *console, const Action *action) {
    const Scanner *scanner = &console->parser.scanner;
    if (action->kind == ACTION_COMMAND) {
        return phrase_build(action->phrase, &console->scope, console->line->commands, scanner);
    }
    double value = expression_number(action->value, &console->scope);
    if (!isfinite(value)) {
        return scan_fail(scanner, action->value->at, NO_VALUE_MESSAGE);
    }
    json_array_append_new(console->line->commands,
                          json_pack("{sssosf}", "op", "set_variable", "name",
                                    json_string_nocheck(action->variable), "value", value));
    return true;
}

// A name may be made by an earlier command of the line, so only the first has its names checked here.
static bool read_commands(Console *console) {
    Scanner *scanner = &console->parser.scanner;
    for (bool is_first = true; *scan_peek(scanner); is_first = false) {
        Scanner ahead = *scanner;
        Suggestion suggestion = {.word = scan_identifier(&ahead)};
        for (const ConsoleWord *word = console_words; suggestion.word && word->name; word++) {
            if (text_equal(word->name, suggestion.word) && !sees_assignment(*scanner)) {
                return scan_fail(scanner, scanner->at, "\"%s\" needs a line of its own", word->name);
            }
            suggestion_offer(&suggestion, word->name);
        }
        Action action;
        if (!parse_simple_action(&console->parser, &action, &suggestion) || !scan_expect_end(scanner) ||
            (is_first && !console_check_names(console)) || !add_commands(console, &action)) {
            return false;
        }
        while (scan_symbol(scanner, ";") || scan_symbol(scanner, "\n")) {
        }
    }
    return true;
}

// A word that starts no command may start an expression. If it does not, it is taken for a misspelt command.
static bool sees_expression(Console *console) {
    Scanner ahead = console->parser.scanner;
    const char *word = scan_name(&ahead);
    if (sees_assignment(console->parser.scanner) || (command_named(word) && *ahead.at != '.')) {
        return false;
    }
    Mention mention = {MENTION_BODY | MENTION_JOINT | MENTION_VARIABLE, word};
    for (const Relation *relation = relation_table; relation->words; relation++) {
        Scanner next = ahead;
        if (relation->form != OF_SIGNAL && scan_sees_keyword(&next, relation->words)) {
            return true;
        }
    }
    bool is_followed_by_word =
        *ahead.at == ' ' && (starts_identifier(scan_peek(&ahead)) || (*ahead.at >= '0' && *ahead.at <= '9'));
    return !word || strpbrk(word, "*/-?") || function_find(word) || text_equal(word, "not") ||
           text_equal(word, "all") || !(is_followed_by_word || scan_is_at_end(&ahead)) ||
           mention_is_in_world(&mention, console->scope.world, NULL);
}

static bool read_line(Console *console) {
    Scanner *scanner = &console->parser.scanner;
    if (scan_next_line(scanner) < 0) {
        return true;
    }
    if (scan_sees_keyword(scanner, "wait") || scan_sees_keyword(scanner, "if")) {
        return scan_fail(scanner, scanner->at,
                         "this word works only inside a rule; to let time pass here, use \"step\"");
    }
    const ConsoleWord *word = console_words;
    while (word->name && (sees_assignment(*scanner) || !scan_keyword(scanner, word->name))) {
        word++;
    }
    if (word->name || (!sees_rule_start(scanner) && sees_expression(console))) {
        return (word->name ? word->read : console_print)(console) &&
               (scan_next_line(scanner) < 0 || scan_fail_expected(scanner, "nothing more"));
    }
    console->line->wish = CONSOLE_APPLY;
    console->line->commands = json_array();
    return sees_rule_start(scanner) ? add_rule(console) : read_commands(console);
}

bool console_read_line(const char *text, const World *world, ConsoleLine *line, Error *error) {
    Arena arena = {0};
    Console console = {.scope = {world}, .line = line};
    bool is_valid = scanner_start(&console.parser.scanner, NULL, text, &arena, error) && read_line(&console);
    if (is_valid && scope_is_exhausted(&console.scope)) {
        is_valid = error_set(error, ERROR_LIMIT, "a line is limited to %d commands, or %d looks at a body",
                             WORK_LIMIT / COMMAND_WORK, WORK_LIMIT);
    }
    ARRAY_FREE(&console.parser.mentions);
    arena_free(&arena);
    return is_valid;
}

void console_line_free(ConsoleLine *line) {
    buffer_free(&line->output);
    json_decref(line->commands);
    free(line->name);
}
