#include "library/scene_source.h"

#include <inttypes.h>

#include "base/path.h"
#include "files/disk_source.h"
#include "files/scene_file.h"
#include "sim/formats/shape_json.h"

static bool set_limit(Limits *limits, OrreryLimit limit, Error *error) {
    Suggestion suggestion = {.word = limit.name};
    for (const LimitKind *kind = limit_kinds; kind->flag; kind++) {
        if (text_equal(kind->flag, limit.name)) {
            limit_set(limits, kind, limit.value);
            return (limit.value >= 1 && limit.value <= kind->most) ||
                   error_set(error, ERROR_INVALID, "%s is from 1 to %" PRId64, kind->flag, kind->most);
        }
        suggestion_offer(&suggestion, kind->flag);
    }
    return suggestion_fail(&suggestion, ERROR_INVALID, "limit", error);
}

bool limits_from_list(const OrreryLimit *list, Limits *limits, Error *error) {
    *limits = default_limits;
    for (; list && list->name; list++) {
        if (!set_limit(limits, *list, error)) {
            return false;
        }
    }
    return true;
}

char *scene_folder(const char *chosen, const char *path, Error *error) {
    char *folder = chosen ? text_copy(chosen) : path_folder(path ? path : "");
    char *absolute = realpath(folder, NULL);
    if (!absolute) {
        error_from_errno(error, "cannot read %s", chosen || !path ? folder : path);
    }
    free(folder);
    return absolute;
}

static AssetLoader begin_loading(const char *folder, AssetLibrary *library, TextList *warnings) {
    FileSource *files = disk_source_create(folder, NULL, asset_library_limits(library));
    return (AssetLoader){.library = library, .files = files, .warnings = warnings};
}

static void end_loading(AssetLoader *loader) {
    FileSource *files = (FileSource *)loader->files;
    asset_loader_finish(loader);
    disk_source_destroy(files);
}

static const Scene *read_text(const SceneSource *source, AssetLibrary *library, TextList *warnings,
                              Error *error) {
    JsonDocument document = {0};
    if (!json_document_parse(&document, NULL, source->text, strlen(source->text), error)) {
        return NULL;
    }
    AssetLoader loader = begin_loading(source->folder, library, warnings);
    const Scene *scene = scene_read(&document, document.root, &loader, error);
    end_loading(&loader);
    json_document_free(&document);
    return scene;
}

const Scene *scene_source_load(const SceneSource *source, AssetLibrary *library, Buffer *warnings,
                               Error *error) {
    TextList lines = {0};
    const Scene *scene = source->path
                             ? scene_load_file(&(SceneLoad){library, .warnings = &lines}, source->path, error)
                             : read_text(source, library, &lines, error);
    for (size_t i = 0; i < lines.count; i++) {
        buffer_printf(warnings, "%s\n", lines.items[i]);
    }
    text_list_free(&lines);
    if (!scene || !source->seed) {
        return scene;
    }
    const Scene *seeded = scene_with_seed(scene, *source->seed, error);
    scene_release(scene);
    return seeded;
}

const Shape *shape_from_text(const char *text, const char *folder, AssetLibrary *library, Arena *arena,
                             Error *error) {
    JsonDocument document = {0};
    if (!json_document_parse(&document, NULL, text, strlen(text), error)) {
        return NULL;
    }
    AssetLoader loader = begin_loading(folder, library, NULL);
    SceneReader reader;
    scene_reader_start(&reader, &loader, arena, error);
    ARRAY_PUSH(&reader.json.documents, &document);
    const Shape *shape = shape_read(&reader.json, document.root);
    scene_reader_finish(&reader);
    end_loading(&loader);
    json_document_free(&document);
    return shape;
}

const CommandBatch *command_batch_from_tree(const JsonDocument *document, json_t *tree, const char *folder,
                                            AssetLibrary *library, Error *error) {
    json_t *array = json_is_array(tree) ? json_incref(tree) : json_pack("[O]", tree);
    AssetLoader loader = begin_loading(folder, library, NULL);
    const CommandBatch *batch = batch_read(document, array, &loader, error);
    end_loading(&loader);
    json_decref(array);
    return batch;
}

const CommandBatch *command_batch_from_text(const char *text, const char *folder, AssetLibrary *library,
                                            Error *error) {
    JsonDocument document = {0};
    if (!json_document_parse(&document, NULL, text, strlen(text), error)) {
        return NULL;
    }
    const CommandBatch *batch = command_batch_from_tree(&document, document.root, folder, library, error);
    json_document_free(&document);
    return batch;
}
