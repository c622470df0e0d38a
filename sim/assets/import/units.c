// The unit and the up axis of the formats whose own assimp does not apply.
#include <expat.h>
#include <minizip/unzip.h>
#include <stdio.h>

#include "base/path.h"
#include "sim/assets/import/importer.h"

static void *open_in_memory(void *contents, const char *name, int mode) {
    (void)name, (void)mode;
    return fmemopen(((Buffer *)contents)->data, ((Buffer *)contents)->size, "rb");
}

// The start of the archive's first model, which holds the tag that states the unit. Gives its size, or 0.
static int read_model_start(const Buffer *contents, char *text, unsigned room) {
    zlib_filefunc_def calls;
    fill_fopen_filefunc(&calls);
    calls.zopen_file = open_in_memory;
    calls.opaque = (void *)contents;
    unzFile archive = unzOpen2("", &calls);
    int size = 0;
    for (int status = unzGoToFirstFile(archive); status == UNZ_OK && size == 0;
         status = unzGoToNextFile(archive)) {
        char name[256] = "";
        unzGetCurrentFileInfo(archive, &(unz_file_info){0}, name, sizeof name - 1, NULL, 0, NULL, 0);
        if (path_has_extension(name, ".model") && unzOpenCurrentFile(archive) == UNZ_OK) {
            size = unzReadCurrentFile(archive, text, room);
        }
    }
    unzClose(archive);
    return MAX(size, 0);
}

static void note_unit(void *importer, const char *element, const char **attributes) {
    static const struct {
        const char *name;
        float metres;
    } units[] = {
        {"micron", 1e-6f}, {"centimeter", 0.01f}, {"inch", 0.0254f}, {"foot", 0.3048f}, {"meter", 1}};
    for (; text_equal(element, "model") && *attributes; attributes += 2) {
        for (size_t i = 0; i < COUNT_OF(units); i++) {
            if (text_equal(attributes[0], "unit") && text_equal(attributes[1], units[i].name)) {
                ((Importer *)importer)->metres = units[i].metres;
            }
        }
    }
}

bool units_read_3mf(Importer *importer, Error *error) {
    char text[16384];
    int size = read_model_start(importer->import->contents, text, sizeof text);
    if (size == 0) {
        return error_set(error, ERROR_INVALID,
                         "not a 3MF file: it is no whole ZIP archive with a model in it");
    }
    importer->up = UP_Z;
    importer->metres = 0.001f;
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetUserData(parser, importer);
    XML_SetStartElementHandler(parser, note_unit);
    XML_Parse(parser, text, size, false); // assimp finds any fault
    XML_ParserFree(parser);
    return true;
}

static double find_setting(const struct aiMetadata *settings, const char *key, double otherwise) {
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (!text_equal(settings->mKeys[i].data, key)) {
            continue;
        }
        if (entry->mType == AI_INT32) {
            return *(const int32_t *)entry->mData;
        }
        if (entry->mType == AI_FLOAT) {
            return *(const float *)entry->mData;
        }
        return entry->mType == AI_DOUBLE ? *(const double *)entry->mData : otherwise;
    }
    return otherwise;
}

void units_read_fbx(Importer *importer) {
    const struct aiMetadata *settings = importer->scene->mMetaData;
    importer->metres = (float)(find_setting(settings, "UnitScaleFactor", 1) / 100); // it counts centimetres
    importer->up = find_setting(settings, "UpAxis", 1) == 2 ? UP_Z : UP_Y;
    // The file's root has no transform. assimp 5.4 gives it one for the axes, which would turn the mesh
    // twice.
    if (importer->scene->mRootNode) {
        importer->scene->mRootNode->mTransformation =
            (struct aiMatrix4x4){.a1 = 1, .b2 = 1, .c3 = 1, .d4 = 1};
    }
}
