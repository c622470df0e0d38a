#include <string.h>

#include "sim/assets/import/importer.h"
#include "sim/assets/import/statements.h"
#include "sim/assets/text_lines.h"

typedef struct MtlReader {
    Importer *importer;
    Map wanted; // by name; materials that no face uses are passed over
    Statements statements;
    ImportedMaterial *material;
    bool has_dissolve;
} MtlReader;

// Leaves the word in place unless it is a number.
static bool take_number(Statements *statements, float *value) {
    char word[64] = {0};
    size_t length = strcspn(statements->arguments, " \t");
    memcpy(word, statements->arguments, MIN(length, sizeof word - 1));
    char *comma = strchr(word, ',');
    if (comma) {
        *comma = '.';
    }
    char *end;
    float number = strtof(word, &end);
    if (end == word || *end || !isfinite(number)) {
        return false;
    }
    statements_word(statements);
    *value = number;
    return true;
}

// One number is a grey.
static void take_color(Statements *statements, Color *color) {
    if (take_number(statements, &color->r)) {
        color->g = color->b = color->r;
        take_number(statements, &color->g);
        take_number(statements, &color->b);
    }
}

static void take_texture_option(Statements *statements, ImportedMaterial *material) {
    const char *option = statements_word(statements);
    float numbers[3];
    int count = 0;
    while (count < 3 && take_number(statements, &numbers[count])) {
        count++;
    }
    if (count == 0) {
        statements_word(statements);
    }
    for (int i = 0; i < MIN(count, 2); i++) {
        if (text_equal(option, "-s")) {
            material->uv_scale[i] = numbers[i];
        } else if (text_equal(option, "-o")) {
            material->uv_offset[i] = numbers[i];
        }
    }
}

static void take_texture(MtlReader *reader) {
    Statements *statements = &reader->statements;
    while (statements->arguments[0] == '-' && strpbrk(statements->arguments, " \t")) {
        take_texture_option(statements, reader->material);
    }
    // Blender writes a lone dot for an image that was never saved.
    if (*statements->arguments && !text_equal(statements->arguments, ".")) {
        reader->material->texture = arena_copy_text(&reader->importer->arena, statements->arguments);
    }
}

static void read_property(MtlReader *reader) {
    Statements *statements = &reader->statements;
    const char *keyword = statements->keyword;
    ModelMaterial *look = &reader->material->look;
    float transparency = 0;
    if (strcasecmp(keyword, "Kd") == 0) {
        take_color(statements, &look->color);
    } else if (strcasecmp(keyword, "Ke") == 0) {
        take_color(statements, &look->emissive);
    } else if (strcasecmp(keyword, "Ks") == 0) {
        Color specular = {0};
        take_color(statements, &specular);
        look->specular = (specular.r + specular.g + specular.b) / 3;
    } else if (strcasecmp(keyword, "Ns") == 0) {
        take_number(statements, &look->shininess);
    } else if (strcasecmp(keyword, "d") == 0) {
        reader->has_dissolve = take_number(statements, &look->color.a);
    } else if (strcasecmp(keyword, "Tr") == 0 && !reader->has_dissolve &&
               take_number(statements, &transparency)) {
        look->color.a = 1 - transparency;
    } else if (strcasecmp(keyword, "map_Kd") == 0) {
        take_texture(reader);
    } else if (strcasecmp(keyword, "map_d") == 0) {
        look->alpha_mode = ALPHA_CUTOUT;
    }
}

static void read_library(MtlReader *reader, const Buffer *contents) {
    Buffer text = {0};
    text_decode_lines(buffer_text(contents), contents->size, &text);
    buffer_append_char(&text, '\n');
    reader->statements = (Statements){.rest = text.data};
    reader->material = NULL;
    while (statements_next(&reader->statements)) {
        if (text_equal(reader->statements.keyword, "newmtl")) {
            reader->material = map_remove_text(&reader->wanted, reader->statements.arguments);
            reader->has_dissolve = false;
            if (reader->material) {
                reader->material->look.is_default = false;
            }
        } else if (reader->material) {
            read_property(reader);
        }
    }
    buffer_free(&text);
}

void mtl_read_all(Importer *importer, const TextList *libraries) {
    MtlReader reader = {.importer = importer};
    ImportedMaterial *materials = importer->obj_materials.items;
    for (size_t i = 0; i < importer->obj_materials.count; i++) {
        map_put_text(&reader.wanted, materials[i].look.name, &materials[i]);
    }
    bool has_all_libraries = true;
    for (size_t i = 0; i < libraries->count; i++) {
        Buffer contents = {0};
        if (importer->import->read_other(importer->import->context, libraries->items[i], &contents)) {
            read_library(&reader, &contents);
        } else {
            text_list_add(&importer->notes.warnings, "the material file \"%s\" is missing",
                          libraries->items[i]);
            has_all_libraries = false;
        }
        buffer_free(&contents);
    }
    for (size_t i = 0; i < importer->obj_materials.count && has_all_libraries; i++) {
        if (materials[i].look.is_default) {
            text_list_add(&importer->notes.warnings, "the material \"%s\" is not defined",
                          materials[i].look.name);
        }
    }
    map_free(&reader.wanted);
}
