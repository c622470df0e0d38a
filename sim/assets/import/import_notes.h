// Private to this folder: what an import gives beside the model's own bytes.
#pragma once

#include "base/text.h"

// Borrows its name and bytes.
typedef struct ImportedTexture {
    const char *name;     // a path, unless it is embedded
    const void *embedded; // its file, or NULL
    size_t size;
} ImportedTexture;

// Empty when zeroed.
typedef struct ImportNotes {
    TextList warnings;
    ARRAY(ImportedTexture) textures;
} ImportNotes;

// Its place among the model's dependencies, counting from 1.
uint32_t import_notes_number_texture(ImportNotes *notes, ImportedTexture texture);
bool import_notes_check(const ImportNotes *notes, Error *error);
// Appends them to the model's bytes, which makes the result that mesh_import.h describes.
void import_notes_append(const ImportNotes *notes, Buffer *result);
void import_notes_free(ImportNotes *notes);
