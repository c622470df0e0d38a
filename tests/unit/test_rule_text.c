// Damages good rules at random. Whatever comes of it must be refused with a place, or run and restore.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sim/assets/library.h"
#include "sim/features/rules/condition.h"
#include "sim/features/rules/console.h"
#include "sim/formats/checkpoint.h"
#include "sim/formats/command_batch.h"
#include "sim/world/world_state.h"

enum {
    ROUNDS = 4000
};

static const char scene_text[] =
    "{\"variables\": {\"n\": 1}, \"templates\": {\"pea\": {\"shape\": {\"type\": \"sphere\", \"radius\": "
    "0.1}, \"mass\": 1}},"
    "\"bodies\": [{\"name\": \"g\", \"shape\": {\"type\": \"plane\"}},"
    "{\"name\": \"a\", \"shape\": {\"type\": \"capsule\", \"radius\": 0.3, \"height\": 1}, \"mass\": 1, "
    "\"tags\": [\"t\"]},"
    "{\"name\": \"b\", \"shape\": {\"type\": \"box\", \"size\": [1, 1, 1]}, \"mass\": 1, \"tags\": [\"t\"]}],"
    "\"joints\": [{\"name\": \"j\", \"type\": \"hinge\", \"b\": \"b\"}], \"characters\": [{\"body\": "
    "\"a\"}]}";

static const char *const triggers[] = {
    "at start",
    "every 2 ticks",
    "when #t touches anything and it.z < 9 or a presses jump",
    "while all #t is not asleep",
    "when distance(a, #t) < 5 and not j is broken",
    "when signal s",
    "when count(#t in b) >= 0",
    "rate 30\nafter 1ms",
};

static const char *const actions[] = {
    "n += max(a.x, j.position) * -2",
    "if a carries b or a is grounded: signal s\n else: timer s 1ticks",
    "spawn c shape box 1 1 n mass 1 at a.position + [0, 0, 2] color #f00 tags t u",
    "spawn pea velocity random(0, 1) 0 0; wait 1 tick; remove #t",
    "move g by 0 0 -1 over 2s repeat loop",
    "add_joint spring a a b b stiffness 5",
    "motor * velocity 90deg; force \"a\" 1 2 3 ticks 1s",
    "input a axes x 1 y axis(a, x) buttons jump grab",
    "set b visual [{\"shape\": {\"type\": \"plane\"}}] sensor on",
    "character a step_height 0 speed 9",
};

static const char *pick(Random *random, const char *const *texts, size_t count) {
    return texts[random_below(random, (uint32_t)count)];
}

// Swaps a piece of the text for nothing, for one character, or for a piece of itself.
static char *damaged(Random *random, const char *text) {
    static const char characters[] = " \n;:#\"()[]{}.,*-=1e";
    uint32_t length = (uint32_t)strlen(text);
    uint32_t start = random_below(random, length);
    uint32_t end = start + random_below(random, MIN(length - start, 3));
    bool is_own = random_below(random, 2);
    const char *piece =
        is_own ? text + random_below(random, length) : characters + random_below(random, sizeof characters);
    return text_format("%.*s%.*s%s", (int)start, text, is_own ? (int)random_below(random, 6) : 1, piece,
                       text + end);
}

static bool runs_and_restores(const Scene *scene, const char *rules) {
    Error error = {0};
    json_t *commands = json_pack("[{ssss}]", "op", "set_rules", "rules", rules);
    AssetLoader loader = {.library = scene->library};
    const CommandBatch *batch = batch_read(NULL, commands, &loader, &error);
    World *world = batch ? world_create(scene, NULL) : NULL;
    bool is_accepted = world && batch_apply(world, batch, &error);
    if (!is_accepted) {
        assert_non_null(strstr(error.message, ", column "));
    } else if (world_step(world, &error)) {
        Buffer checkpoint = {0};
        world_save(world, &checkpoint);
        World *copy = world_restore(scene, checkpoint.data, checkpoint.size, NULL, &error);
        assert_non_null(copy);
        for (int tick = 0; tick < 3; tick++) {
            assert_int_equal(world_step(copy, &error), world_step(world, &error));
            assert_int_equal(world_hash(copy), world_hash(world));
        }
        world_destroy(copy);
        buffer_free(&checkpoint);
    }
    world_destroy(world);
    batch_release(batch);
    asset_loader_finish(&loader);
    json_decref(commands);
    return is_accepted;
}

static void try_as_line_and_condition(const World *world, const char *text) {
    Error error = {0};
    ConsoleLine line = {0};
    assert_true(console_read_line(text, world, &line, &error) || strstr(error.message, ", column "));
    console_line_free(&line);
    Condition *condition = condition_parse(text, &error);
    if (condition) {
        double value = condition_value(condition, world);
        assert_int_equal(condition_holds(condition, world), value != 0 && !isnan(value));
    }
    condition_free(condition);
}

static void damaged_rules_are_refused_or_sound(void **state) {
    (void)state;
    Error error;
    AssetLibrary *library = asset_library_create(&default_limits);
    const Scene *scene = scene_from_source(scene_text, strlen(scene_text), library, &error);
    assert_non_null(scene);
    World *world = world_create(scene, NULL);
    Random random = random_stream(1, "damage");
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
        char *good = text_format("%s\n %s", pick(&random, triggers, COUNT_OF(triggers)),
                                 pick(&random, actions, COUNT_OF(actions)));
        assert_true(round > ROUNDS / 20 || runs_and_restores(scene, good));
        char *bad = damaged(&random, good);
        accepted += runs_and_restores(scene, bad);
        for (const char *space = bad; space; space = strchr(space + 1, ' ')) {
            try_as_line_and_condition(world, space);
        }
        free(bad);
        free(good);
    }
    assert_in_range(accepted, ROUNDS / 20, ROUNDS / 2);
    world_destroy(world);
    scene_release(scene);
    asset_library_destroy(library);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(damaged_rules_are_refused_or_sound)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
