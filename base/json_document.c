#include "base/json_document.h"

#include <errno.h>
#include <string.h>

#include "base/attempt.h"
#include "base/memory_reserve.h"
#include "base/text.h"

static const char white_space[] = " \t\r\n";

static _Thread_local bool is_parsing;

// Only the parser has its failures checked.
static void *allocate_for_jansson(size_t size) {
    void *memory = is_parsing ? malloc(size) : memory_resize(NULL, size, 1);
    if (!memory) {
        memory_spend_reserve();
        errno = ENOMEM;
    }
    return memory;
}

void json_use_memory_reserve(void) {
    json_set_alloc_funcs(allocate_for_jansson, free);
}

static bool fail_at(const JsonDocument *document, size_t offset, ErrorKind kind, const char *cause,
                    Error *error) {
    Buffer place = {0};
    text_append_position(&place, document->name, buffer_text(&document->text), offset);
    error_set(error, kind, "%s: %s", place.data, cause);
    buffer_free(&place);
    return false;
}

static const char *after_string(const char *at) {
    for (at++; *at && *at != '"'; at++) {
        if (*at == '\\' && at[1]) {
            at++;
        }
    }
    return *at ? at + 1 : at;
}

// Keeps line breaks, and one space for each character, so that every line and column stays what it was.
static char *blank_out(char *out, const char *start, const char *end) {
    for (const char *at = start; at < end;) {
        char first = *at;
        at += text_character_size(at);
        *out++ = (char)(first == '\n' || first == '\r' ? first : ' ');
    }
    return out;
}

static const char *after_comment(const char *at) {
    if (at[1] == '/') {
        return at + strcspn(at, "\r\n");
    }
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : NULL;
}

// Turns the text into strict JSON in place, and checks its depth before jansson recurses into it.
static bool make_strict(JsonDocument *document, Error *error) {
    char *text = document->text.data;
    char *out = text;
    char *open_comma = NULL; // a comma that follows a value, with nothing after it yet
    char previous = '[';
    int depth = 0;
    for (const char *at = text; *at;) {
        if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            const char *end = after_comment(at);
            if (!end) {
                return fail_at(document, (size_t)(out - text), ERROR_INVALID, "this comment is never closed",
                               error);
            }
            out = blank_out(out, at, end);
            at = end;
            continue;
        }
        char first = *at;
        if (!strchr(white_space, first)) {
            bool closes = first == ']' || first == '}';
            depth += (first == '[' || first == '{') - closes;
            if (depth > JSON_MAX_DEPTH) {
                return fail_at(document, (size_t)(out - text), ERROR_INVALID,
                               "nested deeper than the JSON depth limit of 64", error);
            }
            if (closes && open_comma) {
                *open_comma = ' ';
            }
            open_comma = first == ',' && !strchr("[{,:", previous) ? out : NULL;
            previous = first;
        }
        for (const char *end = first == '"' ? after_string(at) : at + 1; at < end;) {
            *out++ = *at++;
        }
    }
    buffer_truncate(&document->text, (size_t)(out - text));
    return true;
}

static bool parse_text(JsonDocument *document, Error *error) {
    size_t length = strlen(buffer_text(&document->text));
    if (length < document->text.size) {
        return fail_at(document, length, ERROR_INVALID,
                       "this is not JSON text: it has a NUL byte (save it as UTF-8)", error);
    }
    if (!make_strict(document, error)) {
        return false;
    }
    const char *text = document->text.data;
    if (text[strspn(text, white_space)] == '\0') {
        return fail_at(document, 0, ERROR_INVALID, "expected JSON, but there is nothing", error);
    }
    json_error_t fault;
    errno = 0;
    is_parsing = true;
    document->root = json_loadb(text, document->text.size, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &fault);
    is_parsing = false;
    if (document->root) {
        return true;
    }
    // jansson would blame the text.
    if (errno == ENOMEM || fault.text[0] == '\0') {
        attempt_note_shortage(false);
        return memory_fail(error);
    }
    bool misencoded = json_error_code(&fault) == json_error_invalid_utf8;
    char *cause = text_format("%s%s", fault.text, misencoded ? " (save the file as UTF-8)" : "");
    fail_at(document, (size_t)MAX(fault.position - 1, 0), ERROR_INVALID, cause, error);
    free(cause);
    return false;
}

// Scenes and recordings are both given by name, so one is easily given for the other.
static bool is_recording(const char *bytes, size_t size) {
    static const char sqlite_mark[] = "SQLite format 3";
    static const char application_id[] = "ORRY";
    const size_t id_offset = 68;
    return size > id_offset + strlen(application_id) && memcmp(bytes, sqlite_mark, sizeof sqlite_mark) == 0 &&
           memcmp(bytes + id_offset, application_id, strlen(application_id)) == 0;
}

bool json_document_parse(JsonDocument *document, const char *name, const void *bytes, size_t size,
                         Error *error) {
    if (is_recording(bytes, size)) {
        *document = (JsonDocument){0};
        return error_set(error, ERROR_INVALID,
                         "%s is a recording, not a scene or other JSON: `orrery verify` checks a recording",
                         name ? name : "this");
    }
    if (!memory_check_large(2 * size, error)) {
        *document = (JsonDocument){0};
        return false;
    }
    *document = (JsonDocument){.name = name ? text_copy(name) : NULL};
    text_decode_file(bytes, size, &document->text);
    if (!parse_text(document, error)) {
        json_document_free(document);
        return false;
    }
    return true;
}

void json_document_free(JsonDocument *document) {
    free(document->name);
    buffer_free(&document->text);
    json_decref(document->root);
    *document = (JsonDocument){0};
}

json_t *json_parse_stored(const char *text, size_t size, Error *error) {
    JsonDocument document;
    if (!json_document_parse(&document, NULL, text, size, error)) {
        return NULL;
    }
    json_t *tree = json_incref(document.root);
    json_document_free(&document);
    return tree;
}

// A way down the tree: at each level a member's key, or else an element's index.
typedef struct Step {
    const char *key;
    size_t index;
} Step;

typedef struct Trail {
    Step steps[JSON_MAX_DEPTH + 1];
    size_t count;
} Trail;

static bool find_trail(const json_t *from, const json_t *wanted, Trail *trail) {
    if (from == wanted) {
        return true;
    }
    if (trail->count == JSON_MAX_DEPTH) {
        return false;
    }
    Step *step = &trail->steps[trail->count++];
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)from, key, member) {
        *step = (Step){.key = key};
        if (find_trail(member, wanted, trail)) {
            return true;
        }
    }
    for (size_t i = 0; i < json_array_size(from); i++) {
        *step = (Step){.index = i};
        if (find_trail(json_array_get(from, i), wanted, trail)) {
            return true;
        }
    }
    trail->count--;
    return false;
}

static const char *skip_space(const char *at) {
    return at + strspn(at, white_space);
}

// From inside a container, goes to its next member or element. NULL if there is none.
static const char *next_entry(const char *at) {
    int depth = 0;
    while (*at && depth >= 0 && (depth > 0 || *at != ',')) {
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        at = *at == '"' ? after_string(at) : at + 1;
    }
    return depth == 0 && *at == ',' ? skip_space(at + 1) : NULL;
}

static bool has_key(const char *entry, const char *key) {
    json_t *found = json_loadb(entry, (size_t)(after_string(entry) - entry), JSON_DECODE_ANY, NULL);
    bool equal = text_equal(json_string_value(found), key);
    json_decref(found);
    return equal;
}

// NULL if the text lacks what the tree has, which happens when a reader has added to the tree.
static const char *find_entry(const char *container, Step step) {
    if (*container != (step.key ? '{' : '[')) {
        return NULL;
    }
    const char *entry = skip_space(container + 1);
    for (size_t index = 0; entry && (step.key ? !has_key(entry, step.key) : index < step.index); index++) {
        entry = next_entry(entry);
    }
    return entry;
}

static size_t offset_of_trail(const JsonDocument *document, const Trail *trail) {
    const char *value = skip_space(document->text.data);
    const char *place = value;
    for (size_t i = 0; i < trail->count; i++) {
        const char *entry = find_entry(value, trail->steps[i]);
        if (!entry) {
            break;
        }
        place = entry;
        value = trail->steps[i].key ? skip_space(skip_space(after_string(entry)) + 1) : entry;
    }
    return (size_t)(place - document->text.data);
}

bool json_document_locate(const JsonDocument *document, const json_t *node, const char *key, Buffer *place) {
    // jansson has one true, one false and one null, so those cannot be found by identity.
    bool is_shared = !node || json_is_boolean(node) || json_is_null(node);
    Trail trail = {0};
    if ((is_shared && node != document->root) || !find_trail(document->root, node, &trail)) {
        return false;
    }
    if (key) {
        trail.steps[trail.count++] = (Step){.key = key};
    }
    text_append_position(place, document->name, document->text.data, offset_of_trail(document, &trail));
    for (size_t i = 0; i < trail.count; i++) {
        buffer_append_text(place, i == 0 ? ": " : "");
        if (trail.steps[i].key) {
            buffer_printf(place, "%s%s", i == 0 ? "" : ".", trail.steps[i].key);
        } else {
            buffer_printf(place, "[%zu]", trail.steps[i].index);
        }
    }
    return true;
}
