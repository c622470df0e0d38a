#include "sim/assets/import/import_notes.h"

enum {
    MOST_TEXTURES = 4096
};

uint32_t import_notes_number_texture(ImportNotes *notes, ImportedTexture texture) {
    for (uint32_t i = 0; i < notes->textures.count; i++) {
        const ImportedTexture *earlier = &notes->textures.items[i];
        if (earlier->embedded == texture.embedded && text_equal(earlier->name, texture.name)) {
            return i + 1;
        }
    }
    ARRAY_PUSH(&notes->textures, texture);
    return (uint32_t)notes->textures.count;
}

bool import_notes_check(const ImportNotes *notes, Error *error) {
    return notes->textures.count <= MOST_TEXTURES ||
           error_set(error, ERROR_LIMIT, "the mesh has more than %d textures", MOST_TEXTURES);
}

void import_notes_append(const ImportNotes *notes, Buffer *result) {
    size_t model_size = result->size;
    buffer_put_u32(result, (uint32_t)notes->warnings.count);
    for (size_t i = 0; i < notes->warnings.count; i++) {
        buffer_put_string(result, notes->warnings.items[i]);
    }
    buffer_put_u32(result, (uint32_t)notes->textures.count);
    for (size_t i = 0; i < notes->textures.count; i++) {
        const ImportedTexture *texture = &notes->textures.items[i];
        buffer_put_string(result, texture->name);
        buffer_put_blob(result, texture->embedded ? texture->embedded : "", texture->size);
    }
    buffer_put_u64(result, model_size);
}

void import_notes_free(ImportNotes *notes) {
    text_list_free(&notes->warnings);
    ARRAY_FREE(&notes->textures);
}
