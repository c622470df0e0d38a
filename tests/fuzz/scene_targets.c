// What people write: scenes, commands, L-systems, robots, rules, conditions and console lines.
#include "replay/testing/test_spec.h"
#include "sim/features/rules/condition.h"
#include "sim/features/rules/console.h"
#include "sim/formats/command_batch.h"
#include "sim/formats/embedded_assets.h"
#include "sim/formats/scene_json.h"
#include "tests/fuzz/fuzz.h"

typedef void JsonRunner(JsonDocument *document);

static void with_document(const Buffer *input, JsonRunner *run) {
    JsonDocument document = {0};
    Error error = {0};
    if (expect_verdict(json_document_parse(&document, "input", input->data, input->size, &error), &error)) {
        run(&document);
        json_document_free(&document);
    }
}

// Takes `object`.
static void try_scene(json_t *object, const char *file_name, const Buffer *contents) {
    FuzzFiles files;
    exercise_scene_json(object, fuzz_files_open(&files, file_name, contents));
    fuzz_files_close(&files);
    json_decref(object);
}

static void try_scene_document(JsonDocument *document) {
    try_scene(json_incref(document->root), NULL, NULL);
}

static void run_scene(const Buffer *input) {
    with_document(input, try_scene_document);
}

static void make_scene_with_its_assets(Seeds *seeds) {
    FuzzFiles files;
    json_t *plain = json_pack("{s:[{s:{s:s, s:s}}]}", "bodies", "shape", "type", "hull", "file", "wedge.obj");
    const Scene *scene = scene_read(NULL, plain, fuzz_files_open(&files, NULL, NULL), &(Error){0});
    ASSERT(scene);
    json_t *whole = json_deep_copy(source_json(scene->source));
    ASSERT(embedded_assets_add(whole, scene->library, NULL) && json_object_get(whole, EMBEDDED_ASSETS_KEY));
    char *text = json_dumps(whole, 0);
    seeds_add(seeds, text, strlen(text));
    free(text);
    json_decref(whole);
    json_decref(plain);
    scene_release(scene);
    fuzz_files_close(&files);
}

static void try_shape(JsonDocument *document) {
    try_scene(json_pack("{s:[{s:O}]}", "bodies", "shape", document->root), NULL, NULL);
}

static void run_lsystem(const Buffer *input) {
    with_document(input, try_shape);
}

static void try_test_key(JsonDocument *document) {
    FuzzFiles files;
    Error error = {0};
    json_t *object = json_pack("{s:O}", "test", document->root);
    const Scene *scene = scene_read(NULL, object, fuzz_files_open(&files, NULL, NULL), &error);
    if (expect_verdict(scene, &error)) {
        TestSpec spec = {0};
        expect_verdict(test_spec_read(&spec, scene, NULL, &error), &error);
        test_spec_free(&spec);
        scene_release(scene);
    }
    fuzz_files_close(&files);
    json_decref(object);
}

static void run_test_key(const Buffer *input) {
    with_document(input, try_test_key);
}

static void run_urdf(const Buffer *input) {
    try_scene(json_pack("{s:[{s:s, s:s}]}", "robots", "name", "robot", "file", "robot.urdf"), "robot.urdf",
              input);
}

static void run_mjcf(const Buffer *input) {
    try_scene(json_pack("{s:s}", "include", "model.xml"), "model.xml", input);
    try_scene(json_pack("{s:[{s:s, s:s}]}", "robots", "name", "robot", "file", "model.xml"), "model.xml",
              input);
}

static void try_batch(World *world, const JsonDocument *document, json_t *commands, AssetLoader *loader) {
    Error error = {0};
    const CommandBatch *batch = batch_read(document, commands, loader, &error);
    if (expect_verdict(batch, &error)) {
        bool applied = expect_verdict(batch_apply(world, batch, &error), &error);
        ASSERT(applied || !world_is_edited(world));
        if (applied) {
            exercise_world(world);
        }
        batch_release(batch);
    }
}

static void try_on_new_world(const JsonDocument *document, json_t *commands) {
    FuzzFiles files;
    World *world = fixture_world();
    try_batch(world, document, commands, fuzz_files_open(&files, NULL, NULL));
    fuzz_files_close(&files);
    world_destroy(world);
}

static void try_commands(JsonDocument *document) {
    try_on_new_world(document, document->root);
}

static void run_commands(const Buffer *input) {
    with_document(input, try_commands);
}

static void run_rules(const Buffer *input) {
    FuzzFiles files;
    World *world = fixture_world();
    json_t *commands = json_pack("[{s:s, s:{s:s}}]", "op", "set_rules", "rules", "file", "new.rules");
    try_batch(world, NULL, commands, fuzz_files_open(&files, "new.rules", input));
    fuzz_files_close(&files);
    json_decref(commands);
    world_destroy(world);
}

static const World *world_to_ask(void) {
    static const World *world;
    return world ? world : (world = fixture_world());
}

static void run_condition(const Buffer *input) {
    Error error = {0};
    Condition *condition = condition_parse(input->data, &error);
    if (expect_verdict(condition, &error)) {
        condition_holds(condition, world_to_ask());
        condition_value(condition, world_to_ask());
        for (size_t i = 0; i < condition_name_count(condition); i++) {
            expect_verdict(condition_finds_name(condition, i, world_to_ask(), &error), &error);
        }
        condition_free(condition);
    }
}

static void run_console(const Buffer *input) {
    ConsoleLine line = {0};
    Error error = {0};
    if (expect_verdict(console_read_line(input->data, world_to_ask(), &line, &error), &error) &&
        line.wish == CONSOLE_APPLY) {
        try_on_new_world(NULL, line.commands);
    }
    console_line_free(&line);
}

static void add_lines(Seeds *seeds, const char *const *lines, size_t count) {
    for (size_t i = 0; i < count; i++) {
        seeds_add(seeds, lines[i], strlen(lines[i]));
    }
}

static void make_conditions(Seeds *seeds) {
    static const char *const lines[] = {
        "crate in gate and not arm/* touches ground or \"ball\" is not asleep",
        "all #crate is awake and count(#crate in gate) >= 1 and anything exists",
        "distance(player, ball) % 2 < clamp(score, 0, 5cm) * atan2(-1, hinge.position / 90deg)",
        "length(ball.velocity + [1, 2, 3] * crate.up) != floor(time / 250ms) - abs(crate.tilt)",
        "player is grounded and player holds jump and axis(player, x) > 0 and hinge is broken",
        "ray([0, 8, 3], [0, 8, -1], left) hits #car and ray([0, 0, 3], ball.position).normal.z > 0",
        "gap(cart, belt) < sweep(cart, [0, 8, 0]) + reading(scan, 1) * scan.nearest - imu.z / drive.load",
    };
    add_lines(seeds, lines, COUNT_OF(lines));
}

static void make_console_lines(Seeds *seeds) {
    static const char *const lines[] = {
        "spawn pea shape sphere 0.1 mass 1 at ball.position + [0, 0, 1] tags small; gravity 0 0 -2",
        "impulse #crate 0 0 3; motor hinge velocity 90deg max_force 100; score += 1",
        "set ball friction 0.1 color #ff0000",
        "when ball sleeps: remove ball",
        "control winch/servo 0.5; steer drive 10deg; play figure bend",
        "show crate",
        "contacts",
        "help spawn",
        "step 1s",
        "fork other 3",
        "resume 0.5",
    };
    add_lines(seeds, lines, COUNT_OF(lines));
    make_conditions(seeds);
}

const FuzzTarget scene_targets[] = {
    {"scene", run_scene, INPUT_JSON,
     "{tests/fuzz/fixture/*.json,tests/scenes/restore/*.json,sim/probes/*.json,examples/rendering/"
     "*.json}",
     make_scene_with_its_assets},
    {"commands", run_commands, INPUT_JSON},
    {"lsystem", run_lsystem, INPUT_JSON},
    {"test_key", run_test_key, INPUT_JSON},
    {"urdf", run_urdf, INPUT_TEXT, "{tests/fuzz/fixture/*.urdf,examples/cartpole/*.urdf}"},
    {"mjcf", run_mjcf, INPUT_TEXT, "{tests/scenes/mjcf,tests/fuzz/fixture}/*.xml"},
    {"rules", run_rules, INPUT_TEXT, "{tests/fuzz/fixture,examples}/*.rules"},
    {"condition", run_condition, INPUT_TEXT, .make_seeds = make_conditions},
    {"console", run_console, INPUT_TEXT, .make_seeds = make_console_lines},
    {0},
};
