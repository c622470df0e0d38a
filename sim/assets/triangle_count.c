// Counts an OBJ file's triangles as it streams past, so that one over the limit is refused before it takes
// any memory. What is oddly written is left uncounted, for the importer's own check to find.
#include <string.h>

#include "base/limits.h"
#include "sim/assets/derive.h"
#include "sim/assets/geometry.h"
#include "sim/assets/import/mesh_import.h"

typedef enum LinePart {
    LINE_START,
    LINE_AFTER_F,
    LINE_BETWEEN_CORNERS,
    LINE_IN_CORNER,
    LINE_IGNORED
} LinePart;

typedef struct Tally {
    uint64_t triangles;
    LinePart part;
    uint64_t corners; // of the present face
} Tally;

static LinePart next_part(Tally *tally, char character) {
    bool is_blank = character == ' ' || character == '\t';
    if (character == '\n' || character == '\r') {
        tally->corners = 0;
        return LINE_START;
    }
    if (tally->part == LINE_START) {
        return is_blank ? LINE_START : character == 'f' ? LINE_AFTER_F : LINE_IGNORED;
    }
    if (is_blank) {
        return LINE_BETWEEN_CORNERS;
    }
    if (tally->part == LINE_AFTER_F || character < '-' || character > '9') {
        return LINE_IGNORED;
    }
    if (tally->part == LINE_BETWEEN_CORNERS) {
        tally->triangles += ++tally->corners >= 3;
    }
    return LINE_IN_CORNER;
}

static bool tally_obj(void *context, const char *bytes, size_t size) {
    Tally tally = *(Tally *)context;
    for (const char *at = bytes, *end = bytes + size; at < end; at++) {
        if (tally.part == LINE_IGNORED && !(at = memchr(at, '\n', (size_t)(end - at)))) {
            break;
        }
        tally.part = next_part(&tally, *at);
    }
    *(Tally *)context = tally;
    return tally.triangles <= (uint64_t)limits.triangles;
}

bool model_check_file_size(const AssetLoader *loader, const char *name, Error *error) {
    const FileSource *files = loader->files;
    Tally tally = {0};
    if (files && files->scan && mesh_format_of(name) == MESH_OBJ) {
        files->scan(files, name, tally_obj, &tally);
    }
    return model_check_triangle_count(tally.triangles, error);
}
