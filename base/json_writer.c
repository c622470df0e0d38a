#include "base/json_writer.h"

#include <math.h>
#include <string.h>

#include "base/memory_reserve.h"
#include "base/text.h"

enum {
    // Enough for a usual key and its punctuation.
    MEMBER_BYTES = 256
};

void jw_give_up(JsonWriter *writer) {
    ASSERT(writer->may_give_up);
    buffer_free(writer->out);
    writer->has_given_up = true;
}

static bool grow_or_give_up(JsonWriter *writer, size_t size) {
    if (!writer->has_given_up && !memory_try_reserve(writer->out, size)) {
        jw_give_up(writer);
    }
    return !writer->has_given_up;
}

// Whether to write a member whose value takes about `value_size` bytes.
static inline bool has_room(JsonWriter *writer, size_t value_size) {
    size_t size = value_size + MEMBER_BYTES;
    return !writer->may_give_up || writer->out->size + size < writer->out->capacity ||
           grow_or_give_up(writer, size);
}

static bool is_plain(unsigned char character) {
    return character >= 0x20 && character < 0x7F && character != '"' && character != '\\' && character != '<';
}

static size_t plain_length(const char *text) {
    size_t length = 0;
    while (is_plain((unsigned char)text[length])) {
        length++;
    }
    return length;
}

static void write_escaped(Buffer *out, const char *text) {
    while (*text) {
        size_t length = plain_length(text);
        if (length > 0) {
            buffer_append(out, text, length);
        } else if (*text == '"' || *text == '\\') {
            buffer_printf(out, "\\%c", *text);
        } else if (*text == '\n') {
            buffer_append_text(out, "\\n");
        } else if ((unsigned char)*text < 0x80) {
            buffer_printf(out, "\\u%04x", (unsigned)*text);
        } else {
            length = text_decode_utf8(text, strnlen(text, 4), NULL);
            buffer_append(out, length ? text : "\xEF\xBF\xBD", length ? length : 3);
        }
        text += MAX(length, 1);
    }
}

static void write_quoted(Buffer *out, const char *text) {
    size_t length = plain_length(text);
    if (text[length] != '\0') {
        buffer_append_char(out, '"');
        write_escaped(out, text);
        buffer_append_char(out, '"');
        return;
    }
    char *quoted = buffer_extend(out, length + 2);
    quoted[0] = quoted[length + 1] = '"';
    memcpy(quoted + 1, text, length);
}

static void start_line(JsonWriter *writer, int depth) {
    size_t indent = 2 * (size_t)depth;
    buffer_append_char(writer->out, '\n');
    memset(buffer_extend(writer->out, indent), ' ', indent);
}

// The usual case, in one append. Returns where the value goes.
static char *start_plain_member(JsonWriter *writer, const char *key, size_t key_size, size_t value_size) {
    bool has_comma = writer->needs_comma && writer->depth > 0;
    char *at = buffer_extend(writer->out, has_comma + key_size + strlen("\"\":") + value_size);
    if (has_comma) {
        *at++ = ',';
    }
    *at++ = '"';
    at = mempcpy(at, key, key_size);
    *at++ = '"';
    *at++ = ':';
    writer->needs_comma = true;
    return at;
}

// Returns room for the first `size` bytes of the value.
static char *start_value(JsonWriter *writer, const char *key, size_t size) {
    bool spaced = writer->indented_levels > 0;
    size_t plain_size = key ? plain_length(key) : 0;
    if (key && !spaced && key[plain_size] == '\0') {
        return start_plain_member(writer, key, plain_size, size);
    }
    if (writer->needs_comma && writer->depth > 0) {
        buffer_append_char(writer->out, ',');
    }
    if (writer->depth > 0 && writer->depth <= writer->indented_levels) {
        start_line(writer, writer->depth);
    } else if (spaced && writer->needs_comma && writer->depth > 0) {
        buffer_append_char(writer->out, ' ');
    }
    if (key) {
        write_quoted(writer->out, key);
        buffer_append(writer->out, ": ", spaced ? 2 : 1);
    }
    writer->needs_comma = true;
    return buffer_extend(writer->out, size);
}

static void open_container(JsonWriter *writer, const char *key, char opener, char closer) {
    if (!has_room(writer, 1)) {
        return;
    }
    ASSERT(writer->depth < JSON_WRITER_MAX_DEPTH);
    *start_value(writer, key, 1) = opener;
    writer->closers[writer->depth++] = closer;
    writer->needs_comma = false;
}

void jw_object(JsonWriter *writer, const char *key) {
    open_container(writer, key, '{', '}');
}

void jw_array(JsonWriter *writer, const char *key) {
    open_container(writer, key, '[', ']');
}

void jw_end(JsonWriter *writer) {
    if (!has_room(writer, 1)) {
        return;
    }
    ASSERT(writer->depth > 0);
    if (writer->needs_comma && writer->depth <= writer->indented_levels) {
        start_line(writer, writer->depth - 1);
    }
    buffer_append_char(writer->out, writer->closers[--writer->depth]);
    writer->needs_comma = true;
}

void jw_raw(JsonWriter *writer, const char *key, const char *json, size_t size) {
    if (has_room(writer, size)) {
        memcpy(start_value(writer, key, size), json, size);
    }
}

static void write_literal(JsonWriter *writer, const char *key, const char *text) {
    jw_raw(writer, key, text, strlen(text));
}

void jw_null(JsonWriter *writer, const char *key) {
    write_literal(writer, key, "null");
}

void jw_bool(JsonWriter *writer, const char *key, bool value) {
    write_literal(writer, key, value ? "true" : "false");
}

void jw_int(JsonWriter *writer, const char *key, int64_t value) {
    write_literal(writer, key, text_from_int(value).text);
}

void jw_float(JsonWriter *writer, const char *key, float value) {
    NumberText number = text_from_float(value);
    write_literal(writer, key, isfinite(value) ? number.text : "null");
}

void jw_double(JsonWriter *writer, const char *key, double value) {
    NumberText number = text_from_double(value);
    write_literal(writer, key, isfinite(value) ? number.text : "null");
}

void jw_strings(JsonWriter *writer, const char *key, const char *const *texts, size_t count) {
    jw_array(writer, key);
    for (size_t i = 0; i < count; i++) {
        jw_string(writer, NULL, texts[i]);
    }
    jw_end(writer);
}

void jw_floats(JsonWriter *writer, const char *key, const float *values, size_t count) {
    if (!has_room(writer, count * sizeof(NumberText))) {
        return;
    }
    *start_value(writer, key, 1) = '[';
    for (size_t i = 0; i < count; i++) {
        if (i > 0) {
            buffer_append(writer->out, ", ", writer->indented_levels > 0 ? 2 : 1);
        }
        NumberText number = text_from_float(values[i]);
        buffer_append_text(writer->out, isfinite(values[i]) ? number.text : "null");
    }
    buffer_append_char(writer->out, ']');
}

void jw_string(JsonWriter *writer, const char *key, const char *text) {
    if (!text) {
        jw_null(writer, key);
    } else if (has_room(writer, strlen(text))) {
        start_value(writer, key, 0);
        write_quoted(writer->out, text);
    }
}

void jw_tree(JsonWriter *writer, const char *key, const json_t *tree) {
    if (json_is_object(tree)) {
        jw_object(writer, key);
        const char *member_key;
        json_t *member;
        json_object_foreach((json_t *)tree, member_key, member) {
            jw_tree(writer, member_key, member);
        }
        jw_end(writer);
    } else if (json_is_array(tree)) {
        jw_array(writer, key);
        for (size_t i = 0; i < json_array_size(tree); i++) {
            jw_tree(writer, NULL, json_array_get(tree, i));
        }
        jw_end(writer);
    } else if (json_is_integer(tree)) {
        jw_int(writer, key, json_integer_value(tree));
    } else if (json_is_real(tree)) {
        jw_double(writer, key, json_real_value(tree));
    } else if (json_is_boolean(tree)) {
        jw_bool(writer, key, json_is_true(tree));
    } else {
        jw_string(writer, key, json_string_value(tree));
    }
}

char *json_tree_text(const json_t *tree) {
    Buffer text = {0};
    jw_tree(&(JsonWriter){.out = &text}, NULL, tree);
    return buffer_take(&text);
}
