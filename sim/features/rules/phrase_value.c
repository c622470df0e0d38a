// Reads the value of one field. Where the field's type does not say what to expect, its JSON Schema does.
#include "sim/features/rules/phrase_level.h"

static bool is_value_over(Parser *parser, const Level *level) {
    return scan_is_at_end(&parser->scanner) || level_sees_key(parser, level);
}

// Whether a custom field's schema names this type, or says nothing.
static bool allows(const Field *field, const char *type) {
    json_t *schema = field->json_schema ? json_loads(field->json_schema, 0, NULL) : NULL;
    const json_t *types = json_object_get(schema, "type");
    bool is_allowed = !types || text_equal(json_string_value(types), type);
    for (size_t i = 0; i < json_array_size(types); i++) {
        is_allowed |= text_equal(json_string_value(json_array_get(types, i)), type);
    }
    json_decref(schema);
    return is_allowed;
}

static bool check_unit(Parser *parser, const Field *field, const Node *number) {
    return number->unit != UNIT_ANGLE || !text_ends_with(field->key, "_deg") ||
           scan_fail(&parser->scanner, number->at, "\"%s\" is in degrees already; leave out \"deg\"",
                     field->key);
}

// `count` is how many it must come to, or 0 for any number.
static Phrase *parse_numbers(Parser *parser, const Level *level, const Field *field, size_t count) {
    Scanner *scanner = &parser->scanner;
    Phrase *phrase =
        phrase_create(parser, (Phrase){PHRASE_NUMBERS, .at = scan_peek(scanner), .is_list = count > 1});
    phrase->numbers = arena_allocate(scanner->arena, count ? count : PHRASE_MOST_NUMBERS, sizeof(Node *));
    size_t width = 0;
    do {
        const Node *number = parse_list_item(parser);
        if (!number || !check_unit(parser, field, number)) {
            return NULL;
        }
        phrase->numbers[phrase->number_count++] = number;
        width += node_is_vector(number) ? 3 : 1;
    } while (width < (count ? count : PHRASE_MOST_NUMBERS) && !is_value_over(parser, level) &&
             (count || parser_sees_number(parser)));
    if (count > 1 && width != count) {
        scan_fail(scanner, phrase->at, "\"%s\" takes %zu numbers, not %zu", field->key, count, width);
        return NULL;
    }
    phrase->is_ticks = text_equal(field->key, "ticks") && phrase->numbers[0]->unit == UNIT_TIME;
    return phrase;
}

static Phrase *parse_flag(Parser *parser, const Level *level, const Field *field) {
    Scanner *scanner = &parser->scanner;
    const char *at = scan_peek(scanner);
    if (scan_keyword(scanner, "off")) {
        return phrase_of_json(parser, json_false(), at);
    }
    if (scan_keyword(scanner, "on") || is_value_over(parser, level)) {
        return phrase_of_json(parser, json_true(), at);
    }
    Phrase *phrase = parse_numbers(parser, level, field, 1);
    if (phrase) {
        phrase->is_flag = true;
    }
    return phrase;
}

static const char *scan_text(Scanner *scanner) {
    return *scan_peek(scanner) == '"' ? json_string_value(scan_json(scanner)) : scan_bare(scanner);
}

static Phrase *parse_words(Parser *parser, const Level *level) {
    json_t *words = json_array();
    Phrase *phrase = phrase_of_json(parser, words, scan_peek(&parser->scanner));
    while (!is_value_over(parser, level)) {
        const char *at = parser->scanner.at;
        const char *word = scan_text(&parser->scanner);
        const Phrase *item = word ? phrase_of_json(parser, json_string(word), at) : NULL;
        if (!item) {
            return NULL;
        }
        json_array_append(words, (json_t *)item->json);
    }
    return phrase;
}

// The bodies of a filter. A tag or a pattern is left for the command to match.
static Phrase *parse_filter(Parser *parser, const Level *level) {
    Phrase *list = phrase_create(parser, (Phrase){PHRASE_LIST, .at = scan_peek(&parser->scanner)});
    const Phrase **end = &list->members;
    while (!is_value_over(parser, level)) {
        const char *at = scan_peek(&parser->scanner);
        const Selector *selector = parse_selector(parser, MENTION_BODY);
        if (!selector) {
            return NULL;
        }
        const char *text = selector->kind == SELECT_TAG ? selector->marked_tag : selector->text;
        Phrase *item = selector->kind == SELECT_BOUND
                           ? phrase_create(parser, (Phrase){PHRASE_NAME, .at = at, .selector = selector})
                           : phrase_of_json(parser, json_string(text), at);
        if (!item) {
            return NULL;
        }
        *end = item;
        end = &item->next;
    }
    return list;
}

// Such as `axes x 1 turn -0.5`.
static Phrase *parse_named_numbers(Parser *parser, const Level *level, const Field *field) {
    Phrase *object = phrase_create(parser, (Phrase){PHRASE_OBJECT, .at = scan_peek(&parser->scanner)});
    while (!is_value_over(parser, level)) {
        const char *key = scan_expect_name(&parser->scanner, "a name");
        if (!key || !phrase_add_member(object, key, parse_numbers(parser, level, field, 1))) {
            return NULL;
        }
    }
    return object;
}

// What the key names, or 0 if it is only text.
static unsigned kinds_named_by(const char *key) {
    if (text_equal(key, "joint")) {
        return MENTION_JOINT;
    }
    return text_equal(key, "body") || text_equal(key, "robot") || text_equal(key, "a") || text_equal(key, "b")
               ? MENTION_BODY
               : 0;
}

static Phrase *parse_text(Parser *parser, const Level *level, const Field *field) {
    Scanner *scanner = &parser->scanner;
    const char *at = scan_peek(scanner);
    unsigned kinds = kinds_named_by(field->key);
    if (kinds) {
        scan_symbol(scanner, "#");
    }
    const char *text = scan_is_at_end(scanner) ? scan_expect_name(scanner, "a name") : scan_text(scanner);
    if (text && *at != '"' && text_equal(text, "null")) {
        return phrase_of_json(parser, json_null(), at);
    }
    bool is_bound = *at != '"' && (text_equal(text, "it") || text_equal(text, "other")) &&
                    text_equal(field->key, "player");
    if (!text || !(kinds || is_bound)) {
        return text ? phrase_of_json(parser, json_string(text), at) : NULL;
    }
    const Selector *selector = parser_selector_of(parser, text, at, kinds);
    if (selector && selector_is_plural(selector) && level->outer) {
        scan_fail(scanner, at, "this takes one name, not a tag or a pattern");
        return NULL;
    }
    if (selector && selector_is_plural(selector)) {
        parser->binding_count = MIN(parser->binding_count + 1, BINDING_COUNT);
    }
    if (selector && selector->kind == SELECT_NAME) {
        return phrase_of_json(parser, json_string(text), at);
    }
    return selector ? phrase_create(parser, (Phrase){PHRASE_NAME, .at = at, .selector = selector}) : NULL;
}

static Phrase *parse_json(Parser *parser) {
    const char *at = scan_peek(&parser->scanner);
    json_t *json = scan_json(&parser->scanner);
    return json ? phrase_of_json(parser, json_incref(json), at) : NULL;
}

// A list in brackets is JSON if it can be, and else a vector of expressions.
static bool sees_json(Parser *parser) {
    Scanner ahead = parser->scanner;
    char first = *scan_peek(&ahead);
    bool is_nested = first == '[' && (ahead.at[1] == '[' || ahead.at[1] == '{');
    return first == '{' || is_nested ||
           (first == '[' && scan_json(&ahead) && !(*scan_peek(&ahead) && strchr("+-*/", *ahead.at)));
}

static bool sees_object_in_words(Parser *parser, const Field *field) {
    const Schema *schema = field->schema;
    if (!schema || !allows(field, "object")) {
        return false;
    }
    bool starts_with_tag = false;
    for (const Schema *const *variant = schema->variants; variant && *variant; variant++) {
        starts_with_tag |= scan_sees_keyword(&parser->scanner, (*variant)->tag);
    }
    return starts_with_tag || !field->json_schema || level_sees_key(parser, &(Level){schema});
}

static Phrase *parse_custom(Parser *parser, const Level *level, const Field *field) {
    Scanner *scanner = &parser->scanner;
    if (sees_object_in_words(parser, field)) {
        return parse_object(parser, level, field->schema);
    }
    if (field->json_schema && strstr(field->json_schema, "\"null\"") && scan_sees_keyword(scanner, "null")) {
        return parse_text(parser, level, field);
    }
    bool is_only_true = text_equal(field->json_schema, "{\"const\":true}");
    if (is_only_true || scan_sees_keyword(scanner, "true") || scan_sees_keyword(scanner, "false")) {
        return parse_flag(parser, level, field);
    }
    bool takes_number = allows(field, "number") || allows(field, "integer");
    bool takes_only_numbers = !allows(field, "string") && !allows(field, "object") && !field->schema;
    if (takes_only_numbers || (parser_sees_number(parser) && (takes_number || allows(field, "array")))) {
        Phrase *phrase = parse_numbers(parser, level, field, allows(field, "array") ? 0 : 1);
        if (phrase) {
            phrase->is_list = !takes_number;
        }
        return phrase;
    }
    if (allows(field, "string")) {
        return parse_text(parser, level, field);
    }
    Scanner before = *scanner;
    bool has_pairs = scan_name(scanner) && parser_sees_number(parser);
    *scanner = before;
    return has_pairs || text_equal(field->key, "axes") ? parse_named_numbers(parser, level, field)
                                                       : parse_words(parser, level);
}

Phrase *parse_value(Parser *parser, const Level *level, const Field *field) {
    if (sees_json(parser)) {
        return parse_json(parser);
    }
    switch (field->type) {
    case FIELD_BOOL:
        return parse_flag(parser, level, field);
    case FIELD_INT:
    case FIELD_INT64:
    case FIELD_FLOAT:
        return parse_numbers(parser, level, field, 1);
    case FIELD_FLOATS:
        return parse_numbers(parser, level, field, (size_t)field->count);
    case FIELD_COLOR:
        return parser_sees_number(parser) ? parse_numbers(parser, level, field, 0)
                                          : parse_text(parser, level, field);
    case FIELD_STRING:
    case FIELD_ENUM:
        return parse_text(parser, level, field);
    case FIELD_STRINGS:
        return text_is_one_of(field->key, (const char *[]){"ignore", "only", NULL})
                   ? parse_filter(parser, level)
                   : parse_words(parser, level);
    case FIELD_OBJECT:
        return parse_object(parser, level, field->schema);
    case FIELD_LIST:
        scan_fail_expected(&parser->scanner, "a JSON list");
        return NULL;
    default:
        return parse_custom(parser, level, field);
    }
}
