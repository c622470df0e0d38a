// Counts a mesh file's triangles as it streams past, so that one over the limit is refused before it takes
// any memory. What is oddly written is left uncounted, for the importer's own check to find.
#include <string.h>

#include "base/text.h"
#include "sim/assets/geometry.h"
#include "sim/assets/import/gltf/survey.h"
#include "sim/assets/import/mesh_import.h"
#include "sim/assets/library.h"
#include "sim/assets/loading/derive.h"

enum {
    // Its tree is built in this process, which has no cap on memory.
    MOST_GLTF_JSON_BYTES = 2 << 20
};

typedef enum LinePart {
    LINE_START,
    LINE_AFTER_F,
    LINE_BETWEEN_CORNERS,
    LINE_IN_CORNER,
    LINE_IGNORED
} LinePart;

typedef struct LineTally {
    uint64_t triangles, most;
    LinePart part;
    uint64_t corners; // of the present face
} LineTally;

static LinePart next_part(LineTally *tally, char character) {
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
    LineTally tally = *(LineTally *)context;
    for (const char *at = bytes, *end = bytes + size; at < end; at++) {
        if (tally.part == LINE_IGNORED && !(at = memchr(at, '\n', (size_t)(end - at)))) {
            break;
        }
        tally.part = next_part(&tally, *at);
    }
    *(LineTally *)context = tally;
    return tally.triangles <= tally.most;
}

static uint64_t count_obj(const FileSource *files, const char *name, uint64_t most) {
    LineTally tally = {.most = most};
    files->scan(files, name, tally_obj, &tally);
    return tally.triangles;
}

static uint64_t count_gltf(const FileSource *files, const char *name, bool is_glb) {
    GltfSurvey survey = {.is_glb = is_glb, .most_bytes = MOST_GLTF_JSON_BYTES};
    files->scan(files, name, gltf_survey_feed, &survey);
    return gltf_survey_finish(&survey);
}

// An XML parser's memory would grow with the file, so this only looks at the start of each tag.
typedef struct TagTally {
    uint64_t triangles, most;
    bool is_in_tag;
    char tag[256];
    size_t length, dashes; // the second counts those just seen
} TagTally;

// Each polygon, fan or strip has a triangle at least.
static uint64_t least_triangles_in(const char *tag) {
    static const char *const face_lists[] = {"<triangles ", "<polylist ", "<polygons ", "<trifans ",
                                             "<tristrips "};
    const char *count = strstr(tag, " count=\"");
    for (size_t i = 0; count && i < COUNT_OF(face_lists); i++) {
        if (text_starts_with(tag, face_lists[i])) {
            return MIN(strtoull(count + strlen(" count=\""), NULL, 10), UINT32_MAX);
        }
    }
    return 0;
}

static void take_in_tag(TagTally *tally, char character) {
    if (tally->length < sizeof tally->tag - 1) {
        tally->tag[tally->length++] = character;
        tally->tag[tally->length] = '\0';
    }
    tally->is_in_tag = character != '>' || (text_starts_with(tally->tag, "<!--") && tally->dashes < 2);
    tally->dashes = character == '-' ? tally->dashes + 1 : 0;
    if (!tally->is_in_tag) {
        tally->triangles += least_triangles_in(tally->tag);
        tally->length = 0;
    }
}

static bool tally_collada(void *context, const char *bytes, size_t size) {
    TagTally *tally = context;
    for (const char *at = bytes, *end = bytes + size; at < end; at++) {
        if (!tally->is_in_tag && !(at = memchr(at, '<', (size_t)(end - at)))) {
            break;
        }
        take_in_tag(tally, *at);
    }
    return tally->triangles <= tally->most;
}

static uint64_t count_collada(const FileSource *files, const char *name, uint64_t most) {
    TagTally tally = {.most = most};
    files->scan(files, name, tally_collada, &tally);
    return tally.triangles;
}

static uint64_t count_triangles(const FileSource *files, const char *name, uint64_t most) {
    MeshFormat format = mesh_format_of(name);
    switch (format) {
    case MESH_OBJ:
        return count_obj(files, name, most);
    case MESH_GLTF:
    case MESH_GLB:
        return count_gltf(files, name, format == MESH_GLB);
    case MESH_COLLADA:
        return count_collada(files, name, most);
    default:
        return 0;
    }
}

bool model_check_file_size(const AssetLoader *loader, const char *name, Error *error) {
    const FileSource *files = loader->files;
    const WorldLimits *limits = &asset_library_limits(loader->library)->world;
    return !files || !files->scan ||
           model_check_triangle_count(count_triangles(files, name, (uint64_t)limits->triangles), limits,
                                      error);
}
