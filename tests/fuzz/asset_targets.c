// Meshes and images: as files, as the cache keeps them, and as a recording stores them.
#include "sim/assets/import/gltf/container.h"
#include "sim/assets/import/gltf/survey.h"
#include "sim/assets/import/importer.h"
#include "sim/assets/library.h"
#include "sim/assets/loading/derive.h"
#include "sim/assets/loading/import_mesh.h"
#include "sim/assets/tree_pose.h"
#include "tests/fuzz/fuzz.h"

static void try_shape_file(const char *type, const char *reference, AssetLoader *loader) {
    json_t *scene = json_pack("{s:[{s:{s:s, s:s}}]}", "bodies", "shape", "type", type, "file", reference);
    if (text_equal(type, "heightfield")) {
        json_t *shape = json_object_get(json_array_get(json_object_get(scene, "bodies"), 0), "shape");
        json_object_set_new(shape, "size", json_pack("[i, i]", 1, 1));
    }
    exercise_scene_json(scene, loader);
    json_decref(scene);
}

static void try_mesh(AssetLoader *loader, const char *reference) {
    try_shape_file("mesh", reference, loader);
    try_shape_file("hull", reference, loader);
}

static void try_mesh_with(const char *name, const Buffer *contents) {
    FuzzFiles files;
    try_mesh(fuzz_files_open(&files, name, contents), "other.obj");
    fuzz_files_close(&files);
}

static void run_obj(const Buffer *input) {
    try_mesh_with("other.obj", input);
}

static void run_mtl(const Buffer *input) {
    FuzzFiles files;
    Error error = {0};
    const Asset *model =
        asset_load(fuzz_files_open(&files, "wedge.mtl", input), ASSET_MODEL, "wedge.obj", &error);
    expect_verdict(model, &error);
    asset_release(model);
    fuzz_files_close(&files);
}

static void play_clips(const Model *model) {
    const ModelTree *tree = model ? model->tree : NULL;
    for (uint32_t i = 0; tree && i < tree->clip_count; i++) {
        TreePose pose = tree_pose_create(tree);
        ModelVertex *vertices = NEW_ARRAY(ModelVertex, model->vertex_count);
        tree_pose_blend(&pose, &(ClipSample){&tree->clips[i], tree->clips[i].duration / 3, 0.5f}, 1);
        tree_pose_compose(&pose, NULL);
        tree_place_vertices(tree, pose.transforms, pose.weights, vertices, NULL);
        free(vertices);
        tree_pose_free(&pose);
    }
}

// glTF 1.0 is assimp's to read.
static bool import_version_2(const MeshImport *import, Buffer *result, Error *error) {
    GltfContainer container = {0};
    bool is_version_1 = gltf_container_open(&container, import, NULL, NULL) && container.is_version_1;
    gltf_container_free(&container);
    return is_version_1 ? error_set(error, ERROR_INVALID, "glTF 1.0") : mesh_import(import, result, error);
}

// As one model, and as a level.
static void run_gltf(const Buffer *input) {
    FuzzFiles files;
    AssetLoader *loader = fuzz_files_open(&files, "other.gltf", input);
    files.source.import_mesh = import_version_2;
    Error error = {0};
    const Asset *asset = asset_load(loader, ASSET_MODEL, "other.gltf", &error);
    if (expect_verdict(asset, &error)) {
        play_clips(asset->model);
        json_t *scene = json_pack("{s:[{s:s}]}", "place", "file", "other.gltf");
        exercise_scene_json(scene, loader);
        json_decref(scene);
    }
    asset_release(asset);
    fuzz_files_close(&files);
}

// In small pieces, so that tags and words lie across their edges.
static bool scan_input(const FileSource *source, const char *name, PieceVisitor *visit, void *context) {
    (void)name;
    const size_t piece_bytes = 61;
    const Buffer *input = ((const FuzzFiles *)source)->contents;
    for (size_t at = 0; at < input->size; at += piece_bytes) {
        if (!visit(context, input->data + at, MIN(piece_bytes, input->size - at))) {
            return false;
        }
    }
    return true;
}

static void count_triangles_early(const Buffer *input) {
    static const char *const names[] = {"other.dae", "other.gltf", "other.glb", "other.obj"};
    FuzzFiles files;
    const AssetLoader *loader = fuzz_files_open(&files, NULL, input);
    files.source.scan = scan_input;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Error error = {0};
        expect_verdict(model_check_file_size(loader, names[i], &error), &error);
    }
    fuzz_files_close(&files);
}

// The rest of these formats is assimp's to read, which the program has it do in a process of its own.
static void run_mesh_header(const Buffer *input) {
    bool (*const checks[])(Buffer *, const WorldLimits *, Error *) = {stl_check, ply_check};
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        Buffer copy = {0};
        Error error = {0};
        buffer_append(&copy, input->data, input->size);
        expect_verdict(checks[i](&copy, &fixture_scene()->limits->world, &error), &error);
        buffer_free(&copy);
    }
    GltfSurvey survey = {.is_glb = text_starts_with(buffer_text(input), "glTF"), .most_bytes = SIZE_MAX};
    gltf_survey_feed(&survey, input->data, input->size);
    gltf_survey_finish(&survey);
    count_triangles_early(input);

    Error error = {0};
    Importer importer = {.import = &(MeshImport){.contents = (Buffer *)input}};
    expect_verdict(units_read_3mf(&importer, &error), &error);

    Buffer collada = {0};
    buffer_append(&collada, input->data, input->size);
    collada_tidy(&collada);
    buffer_free(&collada);
}

static void run_image(const Buffer *input) {
    FuzzFiles files;
    try_shape_file("heightfield", "other.png", fuzz_files_open(&files, "other.png", input));
    fuzz_files_close(&files);
}

static bool give_input(const FileSource *source, Digest key, Buffer *contents) {
    (void)key;
    const Buffer *input = ((const FuzzFiles *)source)->contents;
    buffer_append(contents, input->data, input->size);
    return true;
}

// Every entry of the cache is the input.
static void run_cache(const Buffer *input) {
    FuzzFiles files;
    AssetLoader *loader = fuzz_files_open(&files, NULL, input);
    files.source.cache_get = give_input;
    try_mesh(loader, "wedge.obj");
    fuzz_files_close(&files);
}

static Seeds *cache_seeds;

static void keep_entry(const FileSource *source, Digest key, const void *bytes, size_t size) {
    (void)source, (void)key;
    seeds_add(cache_seeds, bytes, size);
}

static void make_cache_entries(Seeds *seeds) {
    FuzzFiles files;
    AssetLoader *loader = fuzz_files_open(&files, NULL, NULL);
    files.source.cache_put = keep_entry;
    cache_seeds = seeds;
    try_mesh(loader, "wedge.obj");
    fuzz_files_close(&files);
}

// The first byte is the kind. The fixture's assets are in the library, for it to depend on.
static void run_stored_asset(const Buffer *input) {
    if (input->size == 0) {
        return;
    }
    Error error = {0};
    const Asset *asset = asset_library_restore(fixture_scene()->library, (AssetKind)input->data[0], "stored",
                                               input->data + 1, input->size - 1, &error);
    if (!expect_verdict(asset, &error)) {
        return;
    }
    play_clips(asset->model);
    FuzzFiles files;
    AssetLoader *loader = fuzz_files_open(&files, NULL, NULL);
    char *pin = asset_pin(loader, "stored", asset);
    try_mesh(loader, pin);
    try_shape_file("heightfield", pin, loader);
    free(pin);
    fuzz_files_close(&files);
    asset_release(asset);
}

static void make_stored_assets(Seeds *seeds) {
    const AssetSet *assets = &fixture_scene()->assets;
    for (size_t i = 0; i < assets->count; i++) {
        Buffer seed = {0};
        buffer_put_u8(&seed, (uint8_t)assets->items[i]->kind);
        buffer_append(&seed, assets->items[i]->bytes, assets->items[i]->size);
        ARRAY_PUSH(seeds, seed);
    }
}

const FuzzTarget asset_targets[] = {
    {"obj", run_obj, INPUT_TEXT, "{tests/fuzz/fixture,examples/rendering/assets}/*.obj"},
    {"mtl", run_mtl, INPUT_TEXT, "tests/fuzz/fixture/*.mtl"},
    {"gltf", run_gltf, INPUT_JSON, "tests/fuzz/fixture/*.gltf"},
    {"glb", run_gltf, INPUT_BINARY, "tests/fuzz/fixture/*.glb"},
    {"mesh_header", run_mesh_header, INPUT_TEXT},
    {"image", run_image, INPUT_BINARY, "tests/fuzz/fixture/*.{png,jpg,webp,bmp,tga,hdr}"},
    {"cache", run_cache, .make_seeds = make_cache_entries},
    {"stored_asset", run_stored_asset, .make_seeds = make_stored_assets},
    {0},
};
