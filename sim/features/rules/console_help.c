// Help and completion, from the table of commands and the console's own.
#include "sim/features/rules/console_words.h"
#include "sim/features/rules/phrase.h"
#include "sim/formats/registry.h"
#include "sim/world/command_type.h"

static void put_value_hint(Buffer *out, const Field *field) {
    if (field->type == FIELD_FLOATS) {
        for (int i = 0; i < field->count; i++) {
            buffer_printf(out, " %c", field->count == 3 ? "XYZ"[i] : 'N');
        }
    } else if (field->type == FIELD_ENUM) {
        for (const char *const *choice = field->choices; *choice; choice++) {
            buffer_printf(out, "%c%s", choice == field->choices ? ' ' : '|', *choice);
        }
    } else if (field->type == FIELD_INT || field->type == FIELD_INT64 || field->type == FIELD_FLOAT) {
        buffer_append_text(out, " N");
    } else if (field->type != FIELD_BOOL) {
        buffer_append_text(out, field->read == scene_read_name ? " NAME" : " ...");
    }
}

typedef struct Usage {
    Buffer text;
    int optional_count;
} Usage;

static bool add_to_usage(const Field *field, void *context) {
    enum {
        MOST_OPTIONAL = 3
    };
    Usage *usage = context;
    if (field->required && field->type != FIELD_FLOATS) {
        buffer_append_char(&usage->text, ' ');
        for (const char *letter = field->key; *letter; letter++) {
            buffer_append_char(&usage->text,
                               (char)(*letter >= 'a' && *letter <= 'z' ? *letter - 'a' + 'A' : *letter));
        }
    } else if (field->required) {
        put_value_hint(&usage->text, field);
    } else if (usage->optional_count++ == MOST_OPTIONAL) {
        buffer_append_text(&usage->text, " ...");
        return false;
    } else {
        buffer_printf(&usage->text, " [%s", field->key);
        put_value_hint(&usage->text, field);
        buffer_append_char(&usage->text, ']');
    }
    return true;
}

// The caller frees it.
static char *usage_of(const Schema *command) {
    Usage usage = {0};
    buffer_append_text(&usage.text, command->tag);
    schema_each_field(command, add_to_usage, &usage);
    return buffer_take(&usage.text);
}

typedef struct KeyHelp {
    Buffer *out;
    int indent;
} KeyHelp;

static bool explain_key(const Field *field, void *context) {
    enum {
        INDENT = 2,
        HELP_COLUMN = 30
    };
    const KeyHelp *help = context;
    size_t start = help->out->size;
    buffer_printf(help->out, "\n%*s%s", help->indent + INDENT, "", field->key);
    put_value_hint(help->out, field);
    buffer_printf(help->out, "%*s %s", MAX(0, HELP_COLUMN - (int)(help->out->size - start)), "",
                  field->help ? field->help : "");
    for (const Schema *const *variant = field->schema ? field->schema->variants : NULL; variant && *variant;
         variant++) {
        buffer_printf(help->out, "%s%s", variant == field->schema->variants ? ". First one of: " : ", ",
                      (*variant)->tag);
    }
    if (field->type == FIELD_OBJECT && field->schema && help->indent == 0) {
        schema_each_field(field->schema, explain_key, &(KeyHelp){help->out, INDENT});
    }
    return true;
}

static void list_words(Buffer *out) {
    buffer_append_text(out, "Queries and pacing");
    for (const ConsoleWord *word = console_words; word->name; word++) {
        buffer_printf(out, "\n  %-22s %s", word->usage, word->help);
    }
    buffer_append_text(out, "\nCommands; \";\" joins several into one batch");
    for (const Schema *const *command = command_table; *command; command++) {
        buffer_printf(out, "\n  %-22s %s", (*command)->tag, (*command)->help);
    }
    buffer_append_text(out, "\nFor example\n  spawn ball shape sphere 0.5 mass 1 at 0 0 5\n  impulse ball 0 "
                            "0 5\n  ball.z > 1\n  score = 3");
}

bool console_help(Console *console) {
    Buffer *out = &console->line->output;
    const char *at = scan_peek(&console->parser.scanner);
    Suggestion suggestion = {.word = scan_bare(&console->parser.scanner)};
    if (!suggestion.word) {
        list_words(out);
        return true;
    }
    for (const ConsoleWord *word = console_words; word->name; word++) {
        if (text_equal(word->name, suggestion.word)) {
            buffer_printf(out, "%s\n%s.", word->usage, word->help);
            return true;
        }
        suggestion_offer(&suggestion, word->name);
    }
    const CommandFormat *found = command_named(suggestion.word);
    if (!found) {
        for (const Schema *const *command = command_table; *command; command++) {
            suggestion_offer(&suggestion, (*command)->tag);
        }
        return scan_fail_unknown(&console->parser.scanner, at, "word", &suggestion);
    }
    char *usage = usage_of(&found->schema);
    buffer_printf(out, "%s\n%s.", usage, found->schema.help);
    free(usage);
    return schema_each_field(&found->schema, explain_key, &(KeyHelp){out});
}

static bool write_key(const Field *field, void *writer) {
    jw_string(writer, NULL, field->key);
    return true;
}

static bool write_key_and_inner(const Field *field, void *writer) {
    return write_key(field, writer) &&
           (field->type != FIELD_OBJECT || schema_each_field(field->schema, write_key, writer));
}

static void write_word(JsonWriter *writer, ConsoleWord word, const Schema *command) {
    jw_object(writer, NULL);
    jw_string(writer, "name", word.name);
    jw_string(writer, "usage", word.usage);
    jw_string(writer, "help", word.help);
    jw_array(writer, "keys");
    schema_each_field(command, write_key_and_inner, writer);
    jw_end(writer);
    jw_end(writer);
}

void console_write_words(JsonWriter *writer) {
    jw_array(writer, "words");
    for (const ConsoleWord *word = console_words; word->name; word++) {
        write_word(writer, *word, NULL);
    }
    for (const Schema *const *command = command_table; *command; command++) {
        char *usage = usage_of(*command);
        write_word(writer, (ConsoleWord){(*command)->tag, usage, (*command)->help}, *command);
        free(usage);
    }
    jw_end(writer);
}
