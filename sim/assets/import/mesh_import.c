#include "sim/assets/import/mesh_import.h"

#include <assimp/config.h>
#include <string.h>

#include "base/path.h"
#include "sim/assets/import/importer.h"

// The names under which assimp sees the file, since it picks its reader by the extension.
static const char *const stand_in_names[MESH_FORMAT_COUNT] = {
    [MESH_OBJ] = "<mesh>.obj", [MESH_GLTF] = "<mesh>.gltf", [MESH_GLB] = "<mesh>.glb",
    [MESH_STL] = "<mesh>.stl", [MESH_PLY] = "<mesh>.ply",   [MESH_COLLADA] = "<mesh>.dae",
    [MESH_FBX] = "<mesh>.fbx", [MESH_3MF] = "<mesh>.3mf",
};

MeshFormat mesh_format_of(const char *name) {
    for (MeshFormat format = MESH_OBJ; format < MESH_FORMAT_COUNT; format++) {
        if (path_has_extension(name, strchr(stand_in_names[format], '.'))) {
            return format;
        }
    }
    return MESH_UNKNOWN;
}

const char *mesh_unread_format_of(const char *name) {
    static const char *const formats[][2] = {
        {".usd", "USD"},       {".usda", "USD"},      {".usdc", "USD"},        {".usdz", "USD"},
        {".blend", "Blender"}, {".3ds", "3D Studio"}, {".step", "STEP"},       {".stp", "STEP"},
        {".iges", "IGES"},     {".igs", "IGES"},      {".abc", "Alembic"},     {".skp", "SketchUp"},
        {".wrl", "VRML"},      {".x3d", "X3D"},       {".drc", "Draco"},       {".vrm", "VRM"},
        {".max", "3ds Max"},   {".ma", "Maya"},       {".mb", "Maya"},         {".c4d", "Cinema 4D"},
        {".dxf", "DXF"},       {".off", "OFF"},       {".vox", "MagicaVoxel"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (path_has_extension(name, formats[i][0])) {
            return formats[i][1];
        }
    }
    return NULL;
}

// assimp's own file access would reach any path, so it reads from memory through these.
typedef struct MemoryFile {
    struct aiFile calls;
    Cursor cursor;
    Buffer owned;
} MemoryFile;

typedef struct MemoryFiles {
    struct aiFileIO calls;
    const MeshImport *import;
    const Buffer *mesh;
} MemoryFiles;

static Cursor *cursor_of(struct aiFile *file) {
    return &((MemoryFile *)file)->cursor;
}

static size_t memory_read(struct aiFile *file, char *target, size_t size, size_t count) {
    Cursor *cursor = cursor_of(file);
    count = size ? MIN(count, (cursor->size - cursor->offset) / size) : 0;
    if (count > 0) {
        memcpy(target, cursor->data + cursor->offset, count * size);
        cursor->offset += count * size;
    }
    return count;
}

static size_t memory_tell(struct aiFile *file) {
    return cursor_of(file)->offset;
}

static size_t memory_size(struct aiFile *file) {
    return cursor_of(file)->size;
}

static enum aiReturn memory_seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    Cursor *cursor = cursor_of(file);
    if (origin != aiOrigin_SET) {
        offset += origin == aiOrigin_CUR ? cursor->offset : cursor->size;
    }
    if (offset > cursor->size) {
        return aiReturn_FAILURE;
    }
    cursor->offset = offset;
    return aiReturn_SUCCESS;
}

static void memory_close(struct aiFileIO *files, struct aiFile *file) {
    (void)files;
    buffer_free(&((MemoryFile *)file)->owned);
    free(file);
}

static struct aiFile *memory_open(struct aiFileIO *calls, const char *name, const char *mode) {
    (void)mode;
    const MemoryFiles *files = (MemoryFiles *)calls;
    const MeshImport *import = files->import;
    MemoryFile *file = NEW(MemoryFile);
    file->calls = (struct aiFile){.ReadProc = memory_read,
                                  .TellProc = memory_tell,
                                  .FileSizeProc = memory_size,
                                  .SeekProc = memory_seek};
    bool is_mesh = text_equal(name, stand_in_names[import->format]);
    if (!is_mesh && !import->read_other(import->context, name, &file->owned)) {
        memory_close(calls, &file->calls);
        return NULL;
    }
    const Buffer *contents = is_mesh ? files->mesh : &file->owned;
    file->cursor = (Cursor){.data = contents->data, .size = contents->size};
    return &file->calls;
}

// 'X', 'Y' or 'Z'. COLLADA's default is Y.
static char collada_up_axis(const char *text) {
    const char *element = strstr(text, "<up_axis");
    const char *value = element ? strchr(element, '>') : NULL;
    return value ? value[1 + strspn(value + 1, " \t\r\n")] : 'Y';
}

static bool has_byte_order_mark(const char *bytes) {
    return text_starts_with(bytes, "\xef\xbb\xbf") || text_starts_with(bytes, "\xff\xfe") ||
           text_starts_with(bytes, "\xfe\xff");
}

static bool prepare(Importer *importer, Buffer *mesh, Error *error) {
    const Buffer *contents = importer->import->contents;
    MeshFormat format = importer->import->format;
    if (format == MESH_OBJ) {
        return obj_tidy(importer, mesh, error);
    }
    if (has_byte_order_mark(contents->data)) {
        text_decode_file(contents->data, contents->size, mesh);
    } else {
        buffer_append(mesh, contents->data, contents->size);
    }
    if (mesh->size == 0) {
        return error_set(error, ERROR_INVALID, "the file is empty");
    }
    if (format == MESH_STL) {
        // It has one normal a face at best, which shows every facet of a curved part.
        importer->ignores_normals = true;
        return stl_check(mesh, &importer->import->limits, error);
    }
    if (format == MESH_PLY) {
        return ply_check(mesh, &importer->import->limits, error);
    }
    importer->up = UP_Y;
    if (format == MESH_COLLADA) {
        collada_tidy(mesh);
        char axis = collada_up_axis(mesh->data);
        importer->up = axis == 'Z' ? UP_Z : axis == 'X' ? UP_X : UP_Y;
    }
    return format != MESH_3MF || units_read_3mf(importer, error);
}

static bool run_assimp(Importer *importer, const Buffer *mesh, Error *error) {
    const Assimp *assimp = importer->assimp;
    const char *name = stand_in_names[importer->import->format];
    MemoryFiles files = {{.OpenProc = memory_open, .CloseProc = memory_close}, importer->import, mesh};
    struct aiPropertyStore *options = assimp->aiCreatePropertyStore();
    // Geometry stays as it is stored; assimp turns only the rare X-up file, to Y.
    assimp->aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION,
                                       importer->up != UP_X);
    assimp->aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    importer->scene = assimp->aiImportFileExWithProperties(name, 0, &files.calls, options);
    assimp->aiReleasePropertyStore(options);
    if (importer->scene) {
        return true;
    }
    const char *reason = assimp->aiGetErrorString();
    if (text_starts_with(reason, "No suitable reader")) {
        reason = "its contents are damaged, or in another format";
    }
    return error_set(error, ERROR_INVALID, "cannot be read as a %s file: %.200s", strchr(name, '.'), reason);
}

static void note_what_is_left_out(Importer *importer) {
    if (importer->import->format == MESH_FBX && importer->scene->mNumAnimations > 0) {
        text_list_add_once(&importer->notes.warnings, "its animation is left out; that of a glTF file plays");
    }
}

bool mesh_import_with_assimp(const MeshImport *import, Buffer *result, Error *error) {
    Importer importer = {.import = import};
    Buffer mesh = {0};
    bool ok = prepare(&importer, &mesh, error);
    importer.assimp = ok ? assimp_acquire(error) : NULL;
    ok = importer.assimp && run_assimp(&importer, &mesh, error);
    buffer_free(&mesh);
    if (ok) {
        if (import->format == MESH_FBX) {
            units_read_fbx(&importer);
        }
        note_what_is_left_out(&importer);
        ok = scene_flatten(&importer, result, error);
        importer.assimp->aiReleaseImport(importer.scene);
    }
    if (importer.assimp) {
        assimp_release();
    }
    ARRAY_FREE(&importer.obj_materials);
    import_notes_free(&importer.notes);
    arena_free(&importer.arena);
    return ok;
}
