// assimp passes in silence over OBJ lines that are indented, commented or oddly spelt, which shifts every
// later index. So it only sees vertices, faces and numbered materials, one plain statement a line.
#include <string.h>

#include "sim/assets/geometry.h"
#include "sim/assets/import/importer.h"
#include "sim/assets/import/statements.h"
#include "sim/assets/text_lines.h"

enum {
    MOST_NUMBERS = 8
};

typedef struct Tidier {
    Importer *importer;
    Statements statements;
    Buffer *out;
    uint64_t triangle_count;
    size_t position_count, colored_count;
    bool pads_colors, has_byte_colors;
    Map material_numbers; // from a name to its number as text
    TextList libraries;
    size_t unknown_count;
    Error *error;
} Tidier;

static const char *const ignored_keywords[] = {"o",  "g",  "s",      "l",      "p",
                                               "vp", "mg", "usemap", "maplib", "lod"};

static const char *skip_digits(const char *text) {
    while (*text >= '0' && *text <= '9') {
        text++;
    }
    return text;
}

static const char *skip_sign(const char *text) {
    return text + (*text == '-' || *text == '+');
}

// Tools in some locales write a decimal comma, which assimp reads.
static bool is_number(const char *word) {
    const char *start = skip_sign(word);
    const char *at = skip_digits(start);
    bool has_digits = at > start;
    if (*at == '.' || *at == ',') {
        start = at + 1;
        at = skip_digits(start);
        has_digits |= at > start;
    }
    if (*at == 'e' || *at == 'E') {
        start = skip_sign(at + 1);
        at = skip_digits(start);
        has_digits &= at > start;
    }
    return has_digits && !*at;
}

static void put_number(Buffer *out, const char *word) {
    const char *digits = skip_sign(word);
    buffer_append_text(out, *word == '-' ? " -" : " ");
    if (*digits == '.' || *digits == ',') {
        buffer_append_char(out, '0');
    }
    buffer_append_text(out, digits);
}

static char *next_value(Tidier *tidier) {
    char *word = statements_word(&tidier->statements);
    char *comment = word ? strchr(word, '#') : NULL;
    if (comment) {
        *comment = 0;
        tidier->statements.arguments = comment;
    }
    return word && *word ? word : NULL;
}

static bool tidy_position(Tidier *tidier) {
    const char *words[MOST_NUMBERS];
    size_t count = 0;
    while (count < MOST_NUMBERS && (words[count] = next_value(tidier))) {
        if (!is_number(words[count])) {
            return error_set(tidier->error, ERROR_INVALID, "\"%.40s\" is not a number", words[count]);
        }
        count++;
    }
    if (count < 3) {
        return error_set(tidier->error, ERROR_INVALID, "a vertex needs three numbers, and this has %zu",
                         count);
    }
    // A fourth number alone is a weight, which only curves use.
    bool has_color = count >= 6;
    buffer_append_char(tidier->out, 'v');
    for (size_t i = 0; i < (has_color ? 6 : 3); i++) {
        put_number(tidier->out, words[i]);
        tidier->has_byte_colors |= i >= 3 && strtol(words[i], NULL, 10) >= 2 && !strpbrk(words[i], "eE");
    }
    if (!has_color && tidier->pads_colors) {
        buffer_append_text(tidier->out, tidier->has_byte_colors ? " 255 255 255" : " 1 1 1");
    }
    buffer_append_char(tidier->out, '\n');
    tidier->position_count++;
    tidier->colored_count += has_color;
    return true;
}

// Exporters write "nan" for the normal of a sliver; a zero normal is computed afresh.
static void tidy_attribute(Tidier *tidier, int count) {
    buffer_append_text(tidier->out, tidier->statements.keyword);
    for (int i = 0; i < count; i++) {
        const char *word = next_value(tidier);
        bool is_usable = word && is_number(word);
        if (word && !is_usable) {
            text_list_add_once(&tidier->importer->notes.warnings,
                               "some \"%s\" values are not numbers, and count as 0",
                               tidier->statements.keyword);
        }
        put_number(tidier->out, is_usable ? word : "0");
    }
    buffer_append_char(tidier->out, '\n');
}

static bool check_corner(const Tidier *tidier, const char *word) {
    char *end;
    long long index = strtoll(word, &end, 10);
    if (end == word || (*end && *end != '/') || end[strspn(end, "0123456789/-")]) {
        return error_set(tidier->error, ERROR_INVALID, "\"%.40s\" is not a corner of a face", word);
    }
    if (index == 0 || index > INT32_MAX || index < -(long long)tidier->position_count) {
        return error_set(tidier->error, ERROR_INVALID, "there is no vertex %.40s (they count from 1)", word);
    }
    return true;
}

static bool tidy_face(Tidier *tidier) {
    size_t start = tidier->out->size;
    size_t count = 0;
    buffer_append_char(tidier->out, 'f');
    for (const char *word; (word = next_value(tidier)); count++) {
        if (!check_corner(tidier, word)) {
            return false;
        }
        buffer_append_char(tidier->out, ' ');
        buffer_append_text(tidier->out, word);
    }
    buffer_append_char(tidier->out, '\n');
    if (count < 3) {
        text_list_add_once(&tidier->importer->notes.warnings,
                           "faces with fewer than three corners are left out");
        buffer_truncate(tidier->out, start);
        return true;
    }
    tidier->triangle_count += count - 2;
    return model_check_triangle_count(tidier->triangle_count, &tidier->importer->import->limits,
                                      tidier->error);
}

static void use_material(Tidier *tidier, const char *name) {
    Importer *importer = tidier->importer;
    const char *number = map_get_text(&tidier->material_numbers, name);
    if (!number) {
        number =
            arena_copy_text(&importer->arena, text_from_double((double)importer->obj_materials.count).text);
        map_put_text(&tidier->material_numbers, name, number);
        ImportedMaterial material = material_plain();
        material.look.name = arena_copy_text(&importer->arena, name);
        ARRAY_PUSH(&importer->obj_materials, material);
    }
    buffer_printf(tidier->out, "usemtl %s\n", number);
}

// A space may part two files or lie in one name, so each ".mtl" ends a name.
static void add_libraries(Tidier *tidier, const char *names) {
    while (*names) {
        const char *extension = strcasestr(names, ".mtl ");
        size_t length = extension ? (size_t)(extension - names) + strlen(".mtl") : strlen(names);
        text_list_add_once(&tidier->libraries, "%.*s", (int)length, names);
        names += length + strspn(names + length, " \t");
    }
}

static void pass_over(Tidier *tidier) {
    for (size_t i = 0; i < COUNT_OF(ignored_keywords); i++) {
        if (text_equal(tidier->statements.keyword, ignored_keywords[i])) {
            return;
        }
    }
    if (tidier->unknown_count++ == 0) {
        text_list_add_once(
            &tidier->importer->notes.warnings,
            "statements that are not understood are ignored, the first being \"%.40s\" on line %zu",
            tidier->statements.keyword, tidier->statements.line);
    }
}

static bool tidy_statement(Tidier *tidier) {
    const char *keyword = tidier->statements.keyword;
    if (text_equal(keyword, "v")) {
        return tidy_position(tidier);
    }
    if (text_equal(keyword, "f")) {
        return tidy_face(tidier);
    }
    if (text_equal(keyword, "vn")) {
        tidy_attribute(tidier, 3);
    } else if (text_equal(keyword, "vt")) {
        tidy_attribute(tidier, 2);
    } else if (text_equal(keyword, "usemtl")) {
        use_material(tidier, tidier->statements.arguments);
    } else if (text_equal(keyword, "mtllib")) {
        add_libraries(tidier, tidier->statements.arguments);
    } else {
        pass_over(tidier);
    }
    return true;
}

static bool check_text(const Buffer *text, Error *error) {
    if (text->size == 0) {
        return error_set(error, ERROR_INVALID, "the file is empty");
    }
    // Some exporters pad the end with NULs.
    size_t length = strlen(text->data);
    bool is_text = length > 0;
    for (size_t i = length; i < text->size; i++) {
        is_text &= text->data[i] == 0;
    }
    return is_text ||
           error_set(
               error, ERROR_INVALID,
               "not an OBJ file: it holds NUL bytes, as binary data or UTF-16 with no byte order mark does");
}

static bool tidy_all(Tidier *tidier) {
    const Buffer *contents = tidier->importer->import->contents;
    Buffer text = {0};
    text_decode_lines(contents->data, contents->size, &text);
    bool ok = check_text(&text, tidier->error);
    tidier->statements = (Statements){.rest = text.data};
    tidier->triangle_count = tidier->position_count = tidier->unknown_count = 0;
    buffer_truncate(tidier->out, 0);
    buffer_append_text(tidier->out, "o model\n");
    while (ok && statements_next(&tidier->statements)) {
        ok = tidy_statement(tidier) || error_prefix(tidier->error, "line %zu", tidier->statements.line);
    }
    buffer_free(&text);
    return ok;
}

bool obj_tidy(Importer *importer, Buffer *tidy, Error *error) {
    Tidier tidier = {.importer = importer, .out = tidy, .error = error};
    bool ok = tidy_all(&tidier);
    if (ok && tidier.colored_count > 0 && tidier.colored_count < tidier.position_count) {
        tidier.pads_colors = true;
        ok = tidy_all(&tidier);
    }
    if (ok && tidier.triangle_count == 0) {
        ok = error_set(error, ERROR_INVALID, "the mesh has no faces (it has %zu vertices)",
                       tidier.position_count);
    }
    if (ok) {
        mtl_read_all(importer, &tidier.libraries);
    }
    map_free(&tidier.material_numbers);
    text_list_free(&tidier.libraries);
    return ok;
}
