// Reads the keys of a command. phrase_value.c reads their values.
#include "sim/features/rules/phrase_level.h"
#include "sim/formats/command_json.h"
#include "sim/world/command_type.h"

typedef struct KeySearch {
    Scanner *scanner;
    const char *word; // looked for instead of the scanner's next, unless it is NULL
    const Field *found;
} KeySearch;

static bool is_not_key(const Field *field, void *context) {
    KeySearch *search = context;
    bool is_key =
        search->word ? text_equal(search->word, field->key) : scan_sees_keyword(search->scanner, field->key);
    search->found = is_key ? field : NULL;
    return !is_key;
}

static const Field *find_key(const Level *level, KeySearch search) {
    (void)(schema_each_field(level->schema, is_not_key, &search) &&
           schema_each_field(level->variant, is_not_key, &search));
    return search.found;
}

// `at` is short for `position`, wherever it is not a key itself.
static const Field *next_key(Parser *parser, const Level *level) {
    const Field *field = find_key(level, (KeySearch){&parser->scanner});
    return !field && scan_sees_keyword(&parser->scanner, "at")
               ? find_key(level, (KeySearch){.word = "position"})
               : field;
}

bool level_sees_key(Parser *parser, const Level *level) {
    return level && (next_key(parser, level) || level_sees_key(parser, level->outer));
}

Phrase *phrase_create(Parser *parser, Phrase phrase) {
    Phrase *copy = arena_allocate(parser->scanner.arena, 1, sizeof phrase);
    *copy = phrase;
    return copy;
}

Phrase *phrase_of_json(Parser *parser, json_t *json, const char *at) {
    if (!json) {
        scan_fail(&parser->scanner, at, "this is not UTF-8 text");
        return NULL;
    }
    json_adopt(parser->scanner.arena, json);
    return phrase_create(parser, (Phrase){PHRASE_JSON, .at = at, .json = json});
}

static bool has_member(const Phrase *object, const char *key) {
    const Phrase *member = object->members;
    while (member && !text_equal(member->key, key)) {
        member = member->next;
    }
    return member != NULL;
}

bool phrase_add_member(Phrase *object, const char *key, Phrase *value) {
    const Phrase **end = &object->members;
    while (*end) {
        end = (const Phrase **)&(*end)->next;
    }
    if (value) {
        value->key = key;
        *end = value;
    }
    return value != NULL;
}

static bool parse_variant(Parser *parser, Level *level) {
    Scanner *scanner = &parser->scanner;
    scan_keyword(scanner, level->schema->tag_key);
    const char *at = scan_peek(scanner);
    Suggestion suggestion = {.word = scan_bare(scanner)};
    if (!suggestion.word) {
        return scan_fail_expected(scanner, "its type");
    }
    for (const Schema *const *variant = level->schema->variants; *variant; variant++) {
        if (text_equal((*variant)->tag, suggestion.word)) {
            level->variant = *variant;
            return phrase_add_member(level->object, level->schema->tag_key,
                                     phrase_of_json(parser, json_string(suggestion.word), at));
        }
        suggestion_offer(&suggestion, (*variant)->tag);
    }
    return scan_fail_unknown(scanner, at, level->schema->tag_key, &suggestion);
}

// In `input player axes 1 0`, the word is the usual player's name and not the key before it.
static bool sees_usual_player(Parser *parser, const Level *level, const Field *field) {
    Scanner start = parser->scanner;
    bool is_name = text_equal(field->key, "player") && scan_keyword(&parser->scanner, "player") &&
                   !scan_sees_keyword(&parser->scanner, "player") &&
                   (scan_is_at_end(&parser->scanner) || level_sees_key(parser, level));
    parser->scanner = start;
    return is_name;
}

// A body may be named like a key, so a first value that must be there is never taken for another field's key.
static bool sees_unnamed_value(Parser *parser, const Level *level, const Field *field, bool is_first) {
    Scanner *scanner = &parser->scanner;
    if (scan_is_at_end(scanner)) {
        return false;
    }
    if (is_first && field->required && !level->outer) {
        return next_key(parser, level) != field;
    }
    if (level_sees_key(parser, level)) {
        return is_first && sees_usual_player(parser, level, field);
    }
    bool takes_words =
        field->type == FIELD_CUSTOM || field->type == FIELD_OBJECT || field->type == FIELD_STRING;
    bool is_what_it_does = field->type == FIELD_STRING && field == level->schema->fields + 1 &&
                           !level->outer; // as in "play fox Walk"
    return field->required || (is_first && takes_words) || is_what_it_does || parser_sees_number(parser);
}

static bool parse_unnamed_values(Parser *parser, Level *level) {
    const Schema *schema = level->variant && level->variant->fields ? level->variant : level->schema;
    for (const Field *field = schema->fields;
         field && field->key && sees_unnamed_value(parser, level, field, field == schema->fields); field++) {
        if (!phrase_add_member(level->object, field->key, parse_value(parser, level, field))) {
            return false;
        }
    }
    return true;
}

static bool offer_key(const Field *field, void *suggestion) {
    suggestion_offer(suggestion, field->key);
    return true;
}

static bool fail_unknown_key(Parser *parser, const Level *level) {
    const char *at = scan_peek(&parser->scanner);
    Suggestion suggestion = {.word = scan_identifier(&parser->scanner)};
    if (!suggestion.word) {
        return scan_fail_expected(&parser->scanner, "a key or the end of the line");
    }
    for (; level; level = level->outer) {
        schema_each_field(level->schema, offer_key, &suggestion);
        schema_each_field(level->variant, offer_key, &suggestion);
    }
    return scan_fail_unknown(&parser->scanner, at, "key", &suggestion);
}

typedef struct RequiredCheck {
    Parser *parser;
    const Phrase *object;
} RequiredCheck;

static bool check_required(const Field *field, void *context) {
    const RequiredCheck *check = context;
    return !field->required || has_member(check->object, field->key) ||
           scan_fail(&check->parser->scanner, check->object->at, "\"%s\" is missing", field->key);
}

// Stops at the end of the line, or at a key that only an outer object can take.
static bool parse_named_values(Parser *parser, Level *level) {
    Scanner *scanner = &parser->scanner;
    while (!scan_is_at_end(scanner)) {
        const Field *field = next_key(parser, level);
        if (!field || has_member(level->object, field->key)) {
            if (level_sees_key(parser, level->outer)) {
                break;
            }
            return field ? scan_fail(scanner, scanner->at, "\"%s\" is given twice", field->key)
                         : fail_unknown_key(parser, level);
        }
        scan_identifier(scanner);
        if (!phrase_add_member(level->object, field->key, parse_value(parser, level, field))) {
            return false;
        }
    }
    RequiredCheck check = {parser, level->object};
    return schema_each_field(level->schema, check_required, &check) &&
           schema_each_field(level->variant, check_required, &check);
}

static bool parse_members(Parser *parser, Level *level) {
    if (!parser_enter(parser)) {
        return false;
    }
    bool is_valid = (!level->schema->variants || parse_variant(parser, level)) &&
                    parse_unnamed_values(parser, level) && parse_named_values(parser, level);
    parser_leave(parser);
    return is_valid;
}

Phrase *parse_object(Parser *parser, const Level *outer, const Schema *schema) {
    Level level = {schema, NULL,
                   phrase_create(parser, (Phrase){PHRASE_OBJECT, .at = scan_peek(&parser->scanner)}), outer};
    return parse_members(parser, &level) ? level.object : NULL;
}

// `spawn NAME`, with nothing on the line to say what it looks like, places a template.
static bool spawns_template(Scanner ahead) {
    bool has_name = false;
    for (const char *word; (word = scan_bare(&ahead)); has_name = true) {
        if (word[0] == '{' || text_equal(word, "shape") || text_equal(word, "visual") ||
            (!has_name && (text_equal(word, "robot") || text_equal(word, "body")))) {
            return false;
        }
    }
    return has_name;
}

const CommandPhrase *parse_command_phrase(Parser *parser) {
    Scanner *scanner = &parser->scanner;
    const char *at = scan_peek(scanner);
    CommandPhrase *command = arena_allocate(scanner->arena, 1, sizeof *command);
    command->op = scan_identifier(scanner);
    if (text_equal(command->op, "spawn") && spawns_template(*scanner)) {
        command->op = "place";
    }
    Level level = {&command_named(command->op)->schema,
                   .object = phrase_create(parser, (Phrase){PHRASE_OBJECT, .at = at})};
    parser->node_count = 0;
    int binding_count = parser->binding_count;
    if (!phrase_add_member(level.object, "op", phrase_of_json(parser, json_string(command->op), at)) ||
        !parse_members(parser, &level)) {
        return NULL;
    }
    command->object = level.object;
    command->target_binding = parser->binding_count > binding_count ? binding_count : NO_BINDING;
    parser_drop_bindings(parser, binding_count);
    for (const Phrase *member = level.object->members; member; member = member->next) {
        if (member->kind == PHRASE_NAME && selector_is_plural(member->selector)) {
            command->targets = member;
        }
    }
    return command;
}
