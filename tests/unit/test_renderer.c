// Culling and caches must never show in a pixel, and caches must let go of what is no longer used.
#include <string.h>

#include "base/text.h"
#include "render_offscreen/camera/view_camera.h"
#include "render_offscreen/gl/functions.h"
#include "render_offscreen/renderer.h"
#include "render_offscreen/visibility/depth_raster.h"
#include "sim/assets/library.h"
#include "sim/formats/scene_json.h"
#include "sim/math/random.h"
#include "sim/world/world.h"
#include "tests/unit/support/expect.h"

enum {
    WIDTH = 161,
    HEIGHT = 120,
    PIXELS = WIDTH * HEIGHT
};

static Renderer *renderer;
static AssetLibrary *library;

static void check(bool ok, const Error *error) {
    if (!ok) {
        fail_msg("%s", error->message);
    }
}

static World *make_world(const char *text) {
    Error error;
    const Scene *scene = scene_from_source(text, strlen(text), library, &error);
    check(scene, &error);
    World *world = world_create(scene, NULL);
    scene_release(scene);
    return world;
}

static const char moving[] = "\"motion\": \"kinematic\", \"velocity\": [0.1, 0, 0],";

typedef struct Clutter {
    bool is_aligned; // so that faces and edges coincide exactly
    bool all_move, lacks_spheres;
} Clutter;

static void add_random_body(Buffer *text, Random *random, Clutter clutter) {
    bool is_aligned = clutter.is_aligned;
    float size[3];
    float at[3];
    float angles[3];
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = is_aligned ? 1 : random_between(random, 0.05f, 1.6f);
        at[axis] = is_aligned ? (float)random_below(random, 7) - 3 : random_between(random, -3, 3);
        angles[axis] = is_aligned ? 0 : random_between(random, -180, 180);
    }
    static const char *const shapes[] = {"\"box\", \"size\": [1, 1, 1]", "\"box\", \"size\": [1, 1, 1]",
                                         "\"sphere\", \"radius\": 0.5",
                                         "\"cone\", \"radius\": 0.5, \"height\": 1"};
    uint32_t shape = random_below(random, COUNT_OF(shapes));
    shape = shape == 2 && clutter.lacks_spheres ? 3 : shape;
    bool is_round = shape == 2 && random_below(random, 4) > 0;
    float mirror = random_below(random, 6) == 0 ? -1 : 1;
    buffer_printf(text,
                  ",{\"position\": [%g, %g, %g], \"euler_deg\": [%g, %g, %g], \"color\": \"#%06x%s\", %s"
                  "\"shape\": {\"type\": \"sphere\", \"radius\": 0.01},"
                  "\"visual\": {\"shape\": {\"type\": %s}, \"scale\": [%g, %g, %g]}}",
                  at[0], at[1], at[2] + 3.5f, angles[0], angles[1], angles[2], random_below(random, 1 << 24),
                  random_below(random, 12) == 0 ? "80" : "ff",
                  random_below(random, 5) == 0 || clutter.all_move ? moving : "", shapes[shape],
                  size[0] * mirror, size[is_round ? 0 : 1], size[is_round ? 0 : 2]);
}

static World *make_clutter(Random *random, bool is_aligned) {
    Buffer text = {0};
    buffer_append_text(&text,
                       "{\"lights\": [{\"type\": \"sun\"}, {\"type\": \"spot\", \"position\": [1, 0, 11],"
                       "\"intensity\": 30}], \"bodies\": [{\"shape\": {\"type\": \"plane\"}}");
    for (int i = 0; i < 400; i++) {
        add_random_body(&text, random, (Clutter){is_aligned});
    }
    buffer_append_text(&text, "]}");
    World *world = make_world(text.data);
    buffer_free(&text);
    return world;
}

static RenderResult draw_as(const World *world, CameraOverrides overrides, RenderRequest request) {
    Error error;
    request.snapshot = world_snapshot(world, 0);
    request.shadows = true;
    overrides.width = overrides.width ? overrides.width : WIDTH;
    overrides.height = overrides.height ? overrides.height : HEIGHT;
    check(view_camera(request.snapshot, NULL, &overrides, &request.camera, &error), &error);
    RenderResult result;
    check(renderer_draw(renderer, &request, &result, &error), &error);
    snapshot_release(request.snapshot);
    return result;
}

static RenderResult draw(const World *world, CameraOverrides overrides, bool everything) {
    return draw_as(
        world, overrides,
        (RenderRequest){.outputs = RENDER_COLOR | RENDER_DEPTH | RENDER_IDS, .draw_everything = everything});
}

// Returns the statistics of the usual way.
static RenderStats draw_both_ways(const World *world, CameraOverrides overrides) {
    RenderResult usual = draw(world, overrides, false);
    RenderResult everything = draw(world, overrides, true);
    assert_true(memcmp(usual.color, everything.color, (size_t)PIXELS * 4) == 0);
    assert_true(memcmp(usual.ids, everything.ids, PIXELS * sizeof(uint32_t)) == 0);
    for (size_t i = 0; i < PIXELS; i++) {
        assert_true(usual.depth[i] == everything.depth[i]);
    }
    assert_int_equal(everything.stats.models_drawn, everything.stats.models);
    RenderStats stats = usual.stats;
    render_result_free(&usual);
    render_result_free(&everything);
    return stats;
}

static CameraOverrides random_camera(Random *random, int index) {
    Vec3 middle = {0, 0, 3.5f};
    Vec3 away =
        index % 4 == 0 ? vec3_make(0, -1, 0) : quat_rotate(random_rotation(random), vec3_make(1, 0, 0));
    return (CameraOverrides){.has_eye = true,
                             .has_target = true,
                             .eye = vec3_add(middle, vec3_scale(away, random_between(random, 1, 16))),
                             .target = middle,
                             .fov_deg = index % 3 == 0 ? 0 : random_between(random, 15, 130),
                             .ortho_height = index % 3 == 0 ? 6 : 0};
}

static void test_culling_changes_no_pixel(void **state) {
    (void)state;
    const char *rounds = getenv("ORRERY_TEST_ROUNDS");
    Random random = random_stream(1, "clutter");
    size_t models = 0;
    size_t in_view = 0;
    size_t occluded = 0;
    for (long round = 0; round < (rounds ? strtol(rounds, NULL, 10) : 4); round++) {
        World *world = make_clutter(&random, round % 2);
        for (int i = 0; i < 8; i++) {
            RenderStats stats = draw_both_ways(world, random_camera(&random, i));
            models += stats.models;
            in_view += stats.models_in_view;
            occluded += stats.models_occluded;
        }
        world_destroy(world);
    }
    assert_true(in_view < models);
    assert_true(occluded > in_view / 10);
}

static void test_cached_shadows_change_no_pixel(void **state) {
    (void)state;
    Error error;
    Random random = random_stream(2, "clutter");
    World *world = make_clutter(&random, false);
    CameraOverrides camera = {.has_eye = true, .eye = {9, -11, 9}};
    size_t reused = 0;
    for (int tick = 0; tick < 6; tick++) {
        reused += draw_both_ways(world, camera).shadow_maps_reused;
        check(world_step(world, &error), &error);
    }
    assert_true(reused >= 6);
    draw_both_ways(world, camera);
    assert_int_equal(draw_both_ways(world, camera).shadow_casters_drawn, 0);
    world_destroy(world);
}

static World *make_swarm(Random *random, bool is_aligned, bool has_spheres) {
    Buffer text = {0};
    buffer_printf(
        &text,
        "{\"lights\": [{\"type\": \"sun\", \"direction\": [%s, -1]}, {\"type\": \"spot\","
        "\"position\": [1, 0, 14], \"intensity\": 60, \"shadows\": true}], \"frame\": [{\"pass\": "
        "\"shadow\", \"size\": 256},"
        "{\"pass\": \"opaque\"}, {\"pass\": \"sky\"}], \"bodies\": [{\"shape\": {\"type\": \"plane\"}}",
        is_aligned ? "0, 0" : "0.6, 0.3");
    for (int i = 0; i < 60; i++) {
        add_random_body(&text, random,
                        (Clutter){is_aligned, .all_move = true, .lacks_spheres = !has_spheres});
    }
    buffer_append_text(&text, "]}");
    World *world = make_world(text.data);
    buffer_free(&text);
    return world;
}

// Of the picture, and of each of its shadow maps as a picture.
static Hash hash_pictures(const RenderResult *result) {
    Hash hash = hash_bytes(0, result->color, (size_t)PIXELS * 4);
    for (size_t i = 0; i < result->stats.target_count; i++) {
        const char *name = result->stats.targets[i].name;
        if (text_starts_with(name, "shadows")) {
            Error error;
            RenderResult map;
            check(renderer_read_target(renderer, name, &map, &error), &error);
            hash = hash_bytes(hash, map.color, (size_t)map.width * (size_t)map.height * 4);
            render_result_free(&map);
        }
    }
    return hash;
}

// Each map is drawn over another world's, which would show wherever it is not replaced. Round spheres are
// left to OpenGL, so most worlds have none.
static void test_casters_drawn_on_the_cpu_change_no_pixel(void **state) {
    (void)state;
    if (!depth_raster_is_supported() || !text_starts_with(renderer_facts(renderer)->renderer, "llvmpipe")) {
        skip();
    }
    Random random = random_stream(4, "swarm");
    size_t frames_with_fewer_draws = 0;
    for (int round = 0; round < 6; round++) {
        World *before = make_swarm(&random, false, round % 3 == 2);
        World *world = make_swarm(&random, round % 2, round % 3 == 2);
        CameraOverrides camera = random_camera(&random, round);
        RenderResult earlier = draw_as(before, camera, (RenderRequest){.outputs = RENDER_COLOR});
        RenderResult usual =
            draw_as(world, camera, (RenderRequest){.outputs = RENDER_COLOR, .draw_everything = true});
        Hash usual_hash = hash_pictures(&usual);
        RenderResult by_gl =
            draw_as(world, camera,
                    (RenderRequest){.outputs = RENDER_COLOR, .draw_everything = true, .shadows_by_gl = true});
        assert_true(usual_hash == hash_pictures(&by_gl));
        frames_with_fewer_draws += usual.stats.draws < by_gl.stats.draws;
        render_result_free(&earlier);
        render_result_free(&usual);
        render_result_free(&by_gl);
        world_destroy(before);
        world_destroy(world);
    }
    assert_true(frames_with_fewer_draws >= 4);
}

static World *make_yard(Random *random, const char *ground, const char *shadow_keys) {
    Buffer text = {0};
    buffer_printf(&text,
                  "{\"lights\": [{\"type\": \"sun\", \"direction\": [%g, %g, -1]}], \"frame\": ["
                  "{\"pass\": \"shadow\"%s}, {\"pass\": \"opaque\"}, {\"pass\": \"sky\"}], \"bodies\": ["
                  "{\"shape\": {\"type\": \"plane\"}%s},"
                  "{\"shape\": {\"type\": \"box\", \"size\": [2, 3, 4]}, \"position\": [0, 0, 3]}]}",
                  random_between(random, -2, 2), random_between(random, -2, 2), shadow_keys, ground);
    World *world = make_world(text.data);
    buffer_free(&text);
    return world;
}

// The lone box is its own bounds, so its shadow comes as near to the sunlit ground as any can. Each picture
// is drawn over one from another camera, which would show wherever it is left neither cleared nor filled.
static void test_sunlit_ground_and_uncleared_targets_change_no_pixel(void **state) {
    (void)state;
    static const char *const grounds[] = {"", ", \"color\": \"#789\", \"euler_deg\": [10, -5, 0]"};
    static const char *const shadows[] = {"", ", \"soft\": true, \"size\": 128, \"cascades\": 2"};
    Random random = random_stream(3, "yard");
    size_t split_count = 0;
    for (int round = 0; round < 4; round++) {
        World *world = make_yard(&random, grounds[round % 2], shadows[round / 2]);
        for (int i = 0; i < 6; i++) {
            CameraOverrides camera = random_camera(&random, i);
            camera.ortho_height *= 5;
            camera.width = 321;
            camera.height = 240;
            RenderResult usual = draw(world, camera, false);
            RenderResult everything = draw(world, camera, true);
            assert_true(memcmp(usual.color, everything.color, (size_t)321 * 240 * 4) == 0);
            split_count += usual.stats.draws > everything.stats.draws;
            render_result_free(&usual);
            render_result_free(&everything);
        }
        world_destroy(world);
    }
    assert_true(split_count >= 6);
}

static RenderStats stats_of(const World *world) {
    RenderResult result = draw(world, (CameraOverrides){0}, false);
    RenderStats stats = result.stats;
    render_result_free(&result);
    return stats;
}

static void test_caches_let_go_of_what_has_gone(void **state) {
    (void)state;
    World *plain = make_world("{\"bodies\": [{\"shape\": {\"type\": \"box\", \"size\": [1, 1, 1]}}]}");
    RenderStats before = stats_of(plain);
    World *textured =
        make_world("{\"bodies\": [{\"texture\": {\"type\": \"wood\", \"size\": 32}, \"shape\":"
                   "{\"type\": \"heightfield\", \"size\": [2, 2], \"heights\": [[0, 1], [1, 0]]}}]}");
    stats_of(textured);
    RenderStats during = stats_of(plain);
    assert_int_equal(during.cached_textures, before.cached_textures + 1);
    assert_int_equal(during.cached_meshes, before.cached_meshes + 1);
    world_destroy(textured);
    RenderStats after = stats_of(plain);
    assert_int_equal(after.cached_textures, before.cached_textures);
    assert_int_equal(after.cached_meshes, before.cached_meshes);
    world_destroy(plain);
}

static void test_like_bodies_share_a_draw(void **state) {
    (void)state;
    World *world = make_world(
        "{\"frame\": [{\"pass\": \"opaque\"}], \"templates\": {\"post\": {\"mass\": 1, \"material\": "
        "{\"specular\": 0}, \"shape\":"
        "{\"type\": \"box\", \"size\": [1, 1, 2]}}}, \"place\": [{\"template\": \"post\", \"grid\":"
        "{\"count\": [9, 9, 1], \"spacing\": 3}, \"vary\": [{\"color\": \"#ff0000\"}, {\"color\": "
        "\"#0000ff\"}]}]}");
    RenderStats stats = stats_of(world);
    assert_int_equal(stats.models_drawn, 81);
    assert_string_equal(stats.passes[1].name, "opaque");
    assert_int_equal(stats.passes[1].draws, 1);
    assert_int_equal(stats.passes[1].triangles, 81 * 6);
    world_destroy(world);
}

static bool give_up_later(void *questions_left) {
    return --*(int *)questions_left < 0;
}

static void test_an_abandoned_frame_leaves_no_trace(void **state) {
    (void)state;
    Error error;
    Random random = random_stream(3, "clutter");
    World *world = make_clutter(&random, false);
    CameraOverrides camera = {.has_eye = true, .eye = {9, -11, 9}, .width = WIDTH, .height = HEIGHT};
    int questions_left = 3;
    RenderRequest request = {world_snapshot(world, 0), .outputs = RENDER_COLOR, .shadows = true,
                             .is_abandoned = give_up_later, .context = &questions_left};
    check(view_camera(request.snapshot, NULL, &camera, &request.camera, &error), &error);
    RenderResult result;
    assert_false(renderer_draw(renderer, &request, &result, &error));
    assert_int_equal(error.kind, ERROR_CANCELLED);
    draw_both_ways(world, camera);
    snapshot_release(request.snapshot);
    world_destroy(world);
}

// These stand in for a driver that runs out of memory. One call gets a negative size, so GL raises an error
// and leaves the object without storage.
static GlFunctions sound_gl;
static int calls_before_fault;

static GLsizei spoil_in_turn(GLsizei size) {
    return calls_before_fault-- == 0 ? -1 : size;
}

static void faulty_image_2d(GLenum kind, GLint level, GLint internal_format, GLsizei width, GLsizei height,
                            GLint border, GLenum format, GLenum type, const void *pixels) {
    sound_gl.TexImage2D(kind, level, internal_format, spoil_in_turn(width), height, border, format, type,
                        pixels);
}

static void faulty_image_3d(GLenum kind, GLint level, GLint internal_format, GLsizei width, GLsizei height,
                            GLsizei depth, GLint border, GLenum format, GLenum type, const void *pixels) {
    sound_gl.TexImage3D(kind, level, internal_format, spoil_in_turn(width), height, depth, border, format,
                        type, pixels);
}

static void faulty_buffer_data(GLenum kind, GLsizeiptr size, const void *data, GLenum usage) {
    sound_gl.BufferData(kind, spoil_in_turn((GLsizei)size), data, usage);
}

static void faulty_read(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type,
                        void *pixels) {
    sound_gl.ReadPixels(x, y, spoil_in_turn(width), height, format, type, pixels);
}

static void plan_fault(int sound_calls) {
    calls_before_fault = sound_calls;
    sound_gl = gl;
    gl.TexImage2D = faulty_image_2d;
    gl.TexImage3D = faulty_image_3d;
    gl.BufferData = faulty_buffer_data;
    gl.ReadPixels = faulty_read;
}

// Whether the planned fault came about.
static bool end_faults(void) {
    gl = sound_gl;
    return calls_before_fault < 0;
}

static void start_new_renderer(void) {
    Error error;
    renderer_destroy(renderer);
    renderer = renderer_create(GL_BACKEND_AUTO, &error);
    check(renderer, &error);
}

static void test_a_gl_fault_spoils_no_later_frame(void **state) {
    (void)state;
    Error error;
    World *world = make_world("{\"bodies\": [{\"texture\": {\"type\": \"wood\", \"size\": 4}, \"shape\":"
                              "{\"type\": \"box\", \"size\": [1, 1, 1]}}]}");
    CameraOverrides camera = {.width = WIDTH, .height = HEIGHT};
    RenderResult expected = draw(world, camera, false);
    RenderRequest request = {world_snapshot(world, 0), .outputs = RENDER_COLOR | RENDER_IDS, .shadows = true};
    check(view_camera(request.snapshot, NULL, &camera, &request.camera, &error), &error);
    int faults = 0;
    for (;; faults++) {
        start_new_renderer();
        RenderResult result;
        plan_fault(faults);
        bool is_drawn = renderer_draw(renderer, &request, &result, &error);
        assert_true(is_drawn != end_faults());
        if (is_drawn) {
            render_result_free(&result);
            break;
        }
        assert_int_equal(error.kind, ERROR_SYSTEM);
        result = draw(world, camera, false);
        assert_true(memcmp(result.color, expected.color, (size_t)PIXELS * 4) == 0);
        assert_true(memcmp(result.ids, expected.ids, PIXELS * sizeof(uint32_t)) == 0);
        render_result_free(&result);
    }
    assert_true(faults > 10);
    render_result_free(&expected);
    snapshot_release(request.snapshot);
    world_destroy(world);
}

static void test_a_failed_read_of_a_target_is_reported(void **state) {
    (void)state;
    Error error;
    World *world = make_world("{\"bodies\": [{\"shape\": {\"type\": \"plane\"}}]}");
    stats_of(world);
    RenderResult result;
    plan_fault(0);
    bool is_read = renderer_read_target(renderer, "color", &result, &error);
    assert_true(end_faults());
    assert_false(is_read);
    assert_int_equal(error.kind, ERROR_SYSTEM);
    stats_of(world);
    world_destroy(world);
}

int main(void) {
    Error error;
    renderer = renderer_create(GL_BACKEND_AUTO, &error);
    if (!renderer) {
        print_error("%s\n", error.message);
        return 1;
    }
    library = asset_library_create(&default_limits);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_culling_changes_no_pixel),
        cmocka_unit_test(test_casters_drawn_on_the_cpu_change_no_pixel),
        cmocka_unit_test(test_cached_shadows_change_no_pixel),
        cmocka_unit_test(test_sunlit_ground_and_uncleared_targets_change_no_pixel),
        cmocka_unit_test(test_caches_let_go_of_what_has_gone),
        cmocka_unit_test(test_an_abandoned_frame_leaves_no_trace),
        cmocka_unit_test(test_like_bodies_share_a_draw),
        cmocka_unit_test(test_a_gl_fault_spoils_no_later_frame),
        cmocka_unit_test(test_a_failed_read_of_a_target_is_reported),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    renderer_destroy(renderer);
    asset_library_destroy(library);
    return failures;
}
