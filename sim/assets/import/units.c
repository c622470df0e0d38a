// The unit and the up axis of the formats whose own assimp does not apply.
#include <minizip/unzip.h>
#include <stdio.h>

#include "base/path.h"
#include "sim/assets/import/importer.h"

static void *open_in_memory(void *contents, const char *name, int mode) {
    (void)name, (void)mode;
    return fmemopen(((Buffer *)contents)->data, ((Buffer *)contents)->size, "rb");
}

// The start of the archive's first model, which holds the tag that states the unit.
static bool read_model_start(const Buffer *contents, char *text, unsigned room) {
    zlib_filefunc_def calls;
    fill_fopen_filefunc(&calls);
    calls.zopen_file = open_in_memory;
    calls.opaque = (void *)contents;
    unzFile archive = unzOpen2("", &calls);
    bool found = false;
    for (int status = unzGoToFirstFile(archive); status == UNZ_OK && !found;
         status = unzGoToNextFile(archive)) {
        char name[256] = "";
        unzGetCurrentFileInfo(archive, &(unz_file_info){0}, name, sizeof name - 1, NULL, 0, NULL, 0);
        found = path_has_extension(name, ".model") && unzOpenCurrentFile(archive) == UNZ_OK &&
                unzReadCurrentFile(archive, text, room) > 0;
    }
    unzClose(archive);
    return found;
}

bool units_read_3mf(Importer *importer, Error *error) {
    static const struct {
        const char *name;
        float metres;
    } units[] = {
        {"micron", 1e-6f}, {"centimeter", 0.01f}, {"inch", 0.0254f}, {"foot", 0.3048f}, {"meter", 1}};
    char text[4096] = "";
    if (!read_model_start(importer->import->contents, text, sizeof text - 1)) {
        return error_set(error, ERROR_INVALID,
                         "not a 3MF file: it is no whole ZIP archive with a model in it");
    }
    importer->up = UP_Z;
    importer->metres = 0.001f;
    const char *attribute = strstr(text, "unit=");
    const char *value = attribute ? attribute + strcspn(attribute, "\"'") : "";
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (*value && text_starts_with(value + 1, units[i].name)) {
            importer->metres = units[i].metres;
        }
    }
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
}
