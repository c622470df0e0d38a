#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <pthread.h>
#include <string.h>

#include "sim/assets/hulls.h"
#include "sim/assets/image.h"
#include "sim/assets/library.h"
#include "sim/assets/loading/loader.h"
#include "sim/assets/model_transform.h"
#include "sim/math/random.h"

typedef struct Fixture {
    FileSource files;
    const char *const *contents; // names and texts in turn, then NULL
    int read_count;
    AssetLoader loader;
    TextList warnings;
    AssetSet used;
    Error error;
} Fixture;

static bool read_fixture(const FileSource *source, const char *name, Buffer *contents, Error *error) {
    Fixture *fixture = (Fixture *)source;
    fixture->read_count++;
    for (const char *const *file = fixture->contents; *file; file += 2) {
        if (text_equal(file[0], name)) {
            buffer_append_text(contents, file[1]);
            return true;
        }
    }
    return error_set(error, ERROR_NOT_FOUND, "no %s", name);
}

static bool list_nothing(const FileSource *source, const char *folder, TextList *entries) {
    (void)source;
    (void)folder;
    (void)entries;
    return false;
}

static int set_up(void **state) {
    Fixture *fixture = *state = NEW(Fixture);
    fixture->files = (FileSource){.read = read_fixture, .list = list_nothing};
    fixture->loader = (AssetLoader){.library = asset_library_create(&default_limits),
                                    .files = &fixture->files,
                                    .warnings = &fixture->warnings,
                                    .used = &fixture->used};
    return 0;
}

// Every test also shows that the library keeps nothing alive.
static int tear_down(void **state) {
    Fixture *fixture = *state;
    asset_loader_finish(&fixture->loader);
    asset_set_free(&fixture->used);
    asset_library_list(fixture->loader.library, &fixture->used);
    size_t left = fixture->used.count;
    asset_set_free(&fixture->used);
    asset_library_destroy(fixture->loader.library);
    text_list_free(&fixture->warnings);
    free(fixture);
    return left > 0;
}

// The fixture holds the result.
static const Asset *load(Fixture *fixture, AssetKind kind, const char *reference) {
    const Asset *asset = asset_load(&fixture->loader, kind, reference, &fixture->error);
    if (!asset) {
        fail_msg("%s", fixture->error.message);
    }
    asset_release(asset);
    return asset;
}

static const Model *load_obj(Fixture *fixture, const char *obj, const char *mtl) {
    fixture->contents = (const char *[]){"a.obj", obj, "a.mtl", mtl, NULL};
    asset_loader_finish(&fixture->loader);
    return load(fixture, ASSET_MODEL, "a.obj")->model;
}

#define TETRAHEDRON                                                                                          \
    "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nvt 0.25 0.125\n"                                      \
    "usemtl one\nf 1/1 3/1 2/1\nf 1/1 2/1 4/1\nusemtl two\nf 1/1 4/1 3/1\nf 2/1 3/1 4/1\n"
#define MATERIALS "newmtl one\nKd 1 0.5 0\nd 0.25\nnewmtl two\nmap_Kd lost.png\n"

static void test_an_obj_gives_its_geometry_and_materials(void **state) {
    const Model *model = load_obj(*state, TETRAHEDRON, MATERIALS);
    assert_int_equal(model->index_count, 12);
    assert_true(model->is_closed);
    assert_memory_equal(&model->bounds, (&(Bounds){{0, 0, 0}, {1, 2, 3}}), sizeof(Bounds));
    const ModelVertex *first = &model->vertices[model->indices[0]];
    assert_true(first->normal.z == -1 && first->uv[0] == 0.25f && first->uv[1] == 0.875f);
    assert_int_equal(model->part_count, 2);
    assert_memory_equal(&model->parts[0].material.color, (&(Color){1, 0.5f, 0, 0.25f}), sizeof(Color));
    assert_int_equal(model->parts[0].material.alpha_mode, ALPHA_BLEND);
    assert_true(model->parts[1].material.texture->image->is_placeholder);
    assert_string_equal(model->parts[1].material.texture->name, "lost.png");
}

static void test_materials_do_not_change_the_shape_hash(void **state) {
    Hash hash = load_obj(*state, TETRAHEDRON, MATERIALS)->shape_hash;
    Hash hull_hash = load(*state, ASSET_HULL, "a.obj")->hulls->shape_hash;
    assert_int_equal(load_obj(*state, TETRAHEDRON, "")->shape_hash, hash);
    assert_int_equal(load(*state, ASSET_HULL, "a.obj")->hulls->shape_hash, hull_hash);
    assert_int_not_equal(load_obj(*state, TETRAHEDRON "f 1 2 3\n", MATERIALS)->shape_hash, hash);
}

static void test_missing_normals_are_smooth_up_to_a_crease(void **state) {
    const char *roof = "v 0 0 %g\nv 0 1 %g\nv 1 0 0\nv -1 0 0\nf 1 3 2\nf 1 2 4\n";
    char *gentle = text_format(roof, 0.1, 0.1);
    char *steep = text_format(roof, 1.0, 1.0);
    const Model *model = load_obj(*state, gentle, "");
    assert_int_equal(model->vertex_count, 4);
    assert_float_equal(model->vertices[0].normal.z, 1, 1e-6);
    model = load_obj(*state, steep, "");
    assert_int_equal(model->vertex_count, 6);
    assert_float_equal(model->vertices[0].normal.z, M_SQRT1_2, 1e-6);
    free(gentle);
    free(steep);
}

static void test_vertex_colours_stay_with_their_vertices(void **state) {
    const Model *model = load_obj(*state, "v 0 0 0\nv 1 0 0 255 0 0\nv 0 1 0 0 0 51\nf 1 2 3\n", "");
    assert_memory_equal(model->vertices[0].color, "\xff\xff\xff\xff", 4);
    assert_memory_equal(model->vertices[1].color, "\xff\0\0\xff", 4);
    assert_memory_equal(model->vertices[2].color, "\0\0\x33\xff", 4);
}

// Triangles that overlap, or that fill a notch, have more area than the polygon.
static void test_concave_polygons_keep_their_area(void **state) {
    Random random = random_stream(5, "test");
    for (int trial = 0; trial < 200; trial++) {
        int count = 4 + trial % 23;
        Buffer obj = {0};
        Buffer face = {0};
        float corners[32][2];
        double area = 0;
        for (int i = 0; i < count; i++) {
            // Whole numbers put many corners in line.
            double radius = 3 + (double)random_below(&random, 12);
            corners[i][0] = (float)round(4 * radius * cos(2 * PI * i / count));
            corners[i][1] = (float)round(4 * radius * sin(2 * PI * i / count));
            buffer_printf(&obj, "v %g 7 %g\n", corners[i][0], corners[i][1]);
            buffer_printf(&face, " %d", i + 1);
        }
        for (int i = 0, last = count - 1; i < count; last = i++) {
            area += (corners[last][0] * corners[i][1] - corners[last][1] * corners[i][0]) / 2.0;
        }
        buffer_printf(&obj, "f%s\n", face.data);
        const Model *model = load_obj(*state, obj.data, "");
        for (const uint32_t *at = model->indices; at < model->indices + model->index_count; at += 3) {
            Vec3 origin = model->vertices[at[0]].position;
            Vec3 cross = vec3_cross(vec3_sub(model->vertices[at[1]].position, origin),
                                    vec3_sub(model->vertices[at[2]].position, origin));
            assert_true(cross.y <= 0);
            area += cross.y / 2.0;
        }
        assert_float_equal(area, 0, 1e-3);
        buffer_free(&obj);
        buffer_free(&face);
    }
}

static void test_a_pin_needs_no_file_and_keeps_its_name(void **state) {
    Fixture *fixture = *state;
    fixture->contents = (const char *[]){"lib:parts/a.obj", TETRAHEDRON, NULL};
    fixture->loader.naming_file = "lib:parts/scene.json";
    const Asset *hull = load(fixture, ASSET_HULL, "./a.obj");
    char *pin = asset_pin(&fixture->loader, "./a.obj", hull);
    int read_count = fixture->read_count;
    assert_ptr_equal(load(fixture, ASSET_HULL, "a.obj"), hull);
    assert_ptr_equal(load(fixture, ASSET_HULL, pin), hull);
    assert_ptr_equal(load(fixture, ASSET_MODEL, pin), hull->hulls->model);
    assert_int_equal(fixture->read_count, read_count);
    assert_null(asset_load(&fixture->loader, ASSET_IMAGE, pin, NULL));

    json_t *tree = json_pack("{s:[s,s]}", "list", pin, "#ff0000");
    asset_strip_pins(tree);
    char *text = json_dumps(tree, JSON_COMPACT);
    assert_string_equal(text, "{\"list\":[\"lib:parts/a.obj\",\"#ff0000\"]}");
    free(text);
    json_decref(tree);
    free(pin);
}

typedef struct Store {
    const AssetSet *assets;
    bool corrupts;
} Store;

static bool fetch_from_set(void *context, Digest id, StoredAsset *stored, Error *error) {
    const Store *store = context;
    const Asset *asset = asset_set_find(store->assets, id);
    if (!asset) {
        return error_set(error, ERROR_NOT_FOUND, "not stored");
    }
    stored->kind = asset->kind;
    buffer_append_text(&stored->name, asset->name);
    buffer_append(&stored->bytes, asset->bytes, asset->size);
    stored->bytes.data[asset->size / 2] ^= (char)store->corrupts;
    return true;
}

static void test_a_store_supplies_assets_and_their_dependencies(void **state) {
    Fixture *fixture = *state;
    load_obj(fixture, TETRAHEDRON, MATERIALS);
    const Asset *original = load(fixture, ASSET_HULL, "a.obj");
    AssetLibrary *other = asset_library_create(&default_limits);
    Store store = {&fixture->used, .corrupts = true};
    asset_library_add_store(other, fetch_from_set, &store);
    assert_null(asset_library_get(other, original->id, &fixture->error));
    assert_non_null(strstr(fixture->error.message, "does not match its id"));

    store.corrupts = false;
    const Asset *copy = asset_library_get(other, original->id, &fixture->error);
    asset_library_destroy(other);
    assert_ptr_not_equal(copy, original);
    assert_int_equal(copy->hulls->shape_hash, original->hulls->shape_hash);
    assert_true(copy->hulls->model->model->parts[1].material.texture->image->is_placeholder);
    asset_release(copy);
}

static void test_damaged_bytes_are_refused_or_safe(void **state) {
    Fixture *fixture = *state;
    load_obj(fixture, TETRAHEDRON, MATERIALS);
    load(fixture, ASSET_HULL, "a.obj");
    for (size_t i = 0; i < fixture->used.count; i++) {
        const Asset *asset = fixture->used.items[i];
        uint8_t *bytes = memory_copy(asset->bytes, asset->size);
        for (size_t at = 0; at < asset->size && !asset->image; at++) {
            assert_null(asset_library_restore(fixture->loader.library, asset->kind, "cut", bytes, at, NULL));
            bytes[at] ^= 0xc1;
            const Asset *changed =
                asset_library_restore(fixture->loader.library, asset->kind, "x", bytes, asset->size, NULL);
            for (uint32_t k = 0; changed && changed->model && k < changed->model->index_count; k++) {
                assert_true(changed->model->indices[k] < changed->model->vertex_count);
            }
            asset_release(changed);
            bytes[at] ^= 0xc1;
        }
        free(bytes);
    }
}

static void *churn(void *library) {
    for (int i = 0; i < 3000; i++) {
        const uint8_t pixel[4] = {(uint8_t)(i % 2), 0, 0, 255};
        const Asset *first = image_asset_create(library, "dot", 1, 1, pixel, NULL);
        const Asset *second = image_asset_create(library, "dot", 1, 1, pixel, NULL);
        ASSERT(first == second && first->image->pixels[0] == i % 2);
        asset_release(first);
        asset_release(second);
    }
    return NULL;
}

static void test_threads_share_one_copy(void **state) {
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, churn, ((Fixture *)*state)->loader.library), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
    }
}

static void test_placement_turns_y_up_and_then_scales(void **state) {
    (void)state;
    ModelTransform transform = model_transform(&(Model){.up = UP_Y}, (ModelPlacement){.scale = {-2, 3, 5}});
    Vec3 point = {1, 10, 100};
    Vec3 placed = model_transform_point(&transform, point);
    assert_true(placed.x == -2 && placed.y == -300 && placed.z == 50 && transform.mirrors);
    Vec3 rotated = quat_rotate(transform.rotation, vec3_multiply(point, transform.scale));
    assert_true(vec3_length(vec3_sub(rotated, placed)) < 1e-4f);
    assert_false(model_transform(&(Model){.up = UP_Y}, (ModelPlacement){.up = UP_Z}).y_up);
}

static void test_libraries_share_assets_but_not_limits(void **state) {
    Fixture *fixture = *state;
    AssetLibrary *library = fixture->loader.library;
    load_obj(fixture, TETRAHEDRON, MATERIALS);
    const Asset *mesh = load(fixture, ASSET_MODEL, "a.obj");

    WorldLimits limits = default_limits.world;
    assert_ptr_equal(asset_library_with_limits(library, &limits), library);
    limits.triangles = 4;
    const Asset *shared = asset_library_get(asset_library_with_limits(library, &limits), mesh->id, NULL);
    assert_ptr_equal(shared, mesh);
    asset_release(shared);

    limits.triangles = 3;
    assert_null(asset_library_get(asset_library_with_limits(library, &limits), mesh->id, &fixture->error));
    assert_int_equal(fixture->error.kind, ERROR_LIMIT);
    assert_int_equal(asset_library_limits(library)->world.triangles, default_limits.world.triangles);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(test_an_obj_gives_its_geometry_and_materials),
        TEST(test_materials_do_not_change_the_shape_hash),
        TEST(test_missing_normals_are_smooth_up_to_a_crease),
        TEST(test_vertex_colours_stay_with_their_vertices),
        TEST(test_concave_polygons_keep_their_area),
        TEST(test_a_pin_needs_no_file_and_keeps_its_name),
        TEST(test_a_store_supplies_assets_and_their_dependencies),
        TEST(test_damaged_bytes_are_refused_or_safe),
        TEST(test_threads_share_one_copy),
        TEST(test_libraries_share_assets_but_not_limits),
        TEST(test_placement_turns_y_up_and_then_scales),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
