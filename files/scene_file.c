#include "files/scene_file.h"

#include "base/file.h"
#include "base/path.h"
#include "files/disk_source.h"
#include "files/viewer_scene.h"
#include "sim/assets/image.h"
#include "sim/assets/import/mesh_import.h"
#include "sim/formats/robot_file.h"

FileKind file_kind_of(const char *name) {
    if (robot_file_has_extension(name)) {
        return FILE_ROBOT;
    }
    // The loaders refuse a format that they do not read by its name.
    if (image_has_extension(name)) {
        return FILE_IMAGE;
    }
    return mesh_format_of(name) != MESH_UNKNOWN || mesh_unread_format_of(name) ? FILE_MESH : FILE_SCENE;
}

static AssetLoader loader_for(const SceneLoad *load, const FileSource *files) {
    return (AssetLoader){
        .library = load->library, .files = files, .warnings = load->warnings, .files_read = load->files_read};
}

static const Scene *read_text(AssetLoader *loader, const char *shown_name, const Buffer *text, Error *error) {
    JsonDocument document = {0};
    if (!json_document_parse(&document, shown_name, buffer_text(text), text->size, error)) {
        return NULL;
    }
    const Scene *scene = scene_read(&document, document.root, loader, error);
    json_document_free(&document);
    return scene;
}

const Scene *scene_load_file(const SceneLoad *load, const char *path, Error *error) {
    char *folder = path_folder(path);
    const Limits *limits = asset_library_limits(load->library);
    FileSource *files = disk_source_create(folder, load->roots, limits);
    AssetLoader loader = loader_for(load, files);
    const Scene *scene = NULL;
    Buffer text = {0};
    text_list_add_once(load->files_read, "%s", path);
    if (file_kind_of(path) != FILE_SCENE) {
        scene = viewer_scene_create(&loader, path_file_name(path), error);
    } else if (file_read(path, (size_t)limits->file_bytes, &text, error)) {
        // It is not read through the source, so that it may be a pipe.
        scene = read_text(&loader, path, &text, error);
    }
    buffer_free(&text);
    asset_loader_finish(&loader);
    disk_source_destroy(files);
    free(folder);
    return scene;
}

const Scene *scene_load_rooted(const SceneLoad *load, const char *name, Error *error) {
    AssetLoader loader = loader_for(load, roots_source(load->roots));
    const Scene *scene = NULL;
    Buffer text = {0};
    if (file_kind_of(name) != FILE_SCENE) {
        scene = viewer_scene_create(&loader, name, error);
    } else if (asset_loader_read_file(&loader, name, &text, error)) {
        loader.naming_file = name;
        scene = read_text(&loader, name, &text, error);
    }
    buffer_free(&text);
    asset_loader_finish(&loader);
    return scene;
}
