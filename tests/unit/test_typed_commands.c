// Commands that are built in code do what their stored JSON does, bit for bit.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sim/formats/checkpoint.h"
#include "sim/formats/command_batch.h"
#include "sim/formats/stored_text.h"
#include "sim/world/commands.h"

#define LIST(array) ((List){array, COUNT_OF(array)})
#define REQUIRE(condition) assert_string_equal((condition) ? "" : error.message, "")

static const char scene_text[] =
    "{\"surfaces\": {\"ice\": {\"friction\": 0.01}},"
    " \"templates\": {\"ball\": {\"shape\": {\"type\": \"sphere\", \"radius\": 0.1}, \"mass\": 1}},"
    " \"bodies\": [{\"name\": \"ground\", \"shape\": {\"type\": \"plane\"}},"
    " {\"name\": \"crate\", \"shape\": {\"type\": \"box\", \"size\": [1, 1, 1]}, \"mass\": 2,"
    " \"position\": [0, 0, 3], \"euler_deg\": [10, 20, 30], \"material\": {\"unlit\": true}}]}";

enum {
    CRATE = 2
};

static Error error;
static AssetLibrary *library;
static World *typed, *replayed;

static int set_up(void **state) {
    (void)state;
    library = asset_library_create(&default_limits);
    const Scene *scene = scene_from_source(scene_text, strlen(scene_text), library, &error);
    REQUIRE(scene);
    typed = world_create(scene, NULL);
    replayed = world_create(scene, NULL);
    scene_release(scene);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    world_destroy(typed);
    world_destroy(replayed);
    asset_library_destroy(library);
    return 0;
}

// One world takes the structs. The other takes the text that a recording would store, and then goes on from a
// checkpoint of the first.
static void apply_all(const Command *const *commands, size_t count) {
    const CommandBatch *batch = batch_of_commands(typed, commands, count, &error);
    REQUIRE(batch);
    char *text = json_tree_text(batch->source);
    const CommandBatch *stored = batch_from_source(text, strlen(text), library, &error);
    REQUIRE(stored && batch_apply(replayed, stored, &error) && world_apply(typed, commands, count, &error));
    free(text);
    batch_release(stored);
    batch_release(batch);
    for (int tick = 0; tick < 3; tick++) {
        REQUIRE(world_step(typed, &error) && world_step(replayed, &error));
        assert_int_equal(world_hash(typed), world_hash(replayed));
    }
    Buffer checkpoint = {0};
    world_save(typed, &checkpoint);
    world_destroy(replayed);
    replayed = world_restore(world_scene(typed), checkpoint.data, checkpoint.size, NULL, &error);
    REQUIRE(replayed);
    buffer_free(&checkpoint);
}

static void apply(const void *command) {
    apply_all((const Command *[]){command}, 1);
}

static void expect_refusal(const void *command, const char *words) {
    const Command *commands[] = {command};
    assert_null(batch_of_commands(typed, commands, 1, &error));
    assert_false(world_apply(typed, commands, 1, &error));
    assert_string_equal(strstr(error.message, words) ? words : error.message, words);
    assert_false(world_is_edited(typed));
}

static void test_an_impulse_by_id_is_stored_by_name(void **state) {
    (void)state;
    ImpulseCommand kick = {{&impulse_type}, .body = {.id = CRATE}, .impulse = {4, 0, 0}};
    const CommandBatch *batch = batch_of_commands(typed, (const Command *[]){&kick.command}, 1, &error);
    char *text = json_tree_text(batch->source);
    assert_string_equal(text, "[{\"op\":\"impulse\",\"body\":\"crate\",\"impulse\":[4,0,0]}]");
    free(text);
    batch_release(batch);
    apply(&kick);
    assert_float_equal(world_body(typed, CRATE)->velocity.x, 4.0 / 2, 1e-6);
}

static void test_every_built_shape(void **state) {
    (void)state;
    const Shape *ball = shape_create(&(Shape){SHAPE_SPHERE, .radius = 0.3F}, &error);
    Vec3 points[] = {{0, 0, 0}, {1, 0, 0}, {0, 0.7F, 0}, {0, 0, 1.1F}};
    ShapeChild children[] = {{ball, pose_identity()}, {ball, {{0.4F, 0, 0}, quat_from_euler(1, 2, 3)}}};
    const Shape drafts[] = {
        {SHAPE_BOX, .size = {0.1F, 0.2F, 0.3F}},
        {SHAPE_CAPSULE, .radius = 0.1F, .height = 0.3F},
        {SHAPE_CYLINDER, .radius = 0.1F, .height = 0.3F},
        {SHAPE_CONE, .radius = 0.1F, .height = 0.3F},
        {SHAPE_HULL, .points = LIST(points)},
        {SHAPE_COMPOUND, .children = LIST(children)},
        {SHAPE_HEIGHTFIELD, .heightfield = {(float[]){0, 0.1F, 0.2F, 0.3F, 0, 1}, 3, 2, {4, 5}}},
        {SHAPE_PLANE},
    };
    for (size_t i = 0; i < COUNT_OF(drafts); i++) {
        SpawnCommand spawn = {{&spawn_type}, body_defaults};
        spawn.body.shape = shape_create(&drafts[i], &error);
        REQUIRE(spawn.body.shape);
        spawn.body.properties.density = collider_is_solid(spawn.body.shape->collider) ? 700 : 0;
        spawn.body.pose.position.x = 2 + (float)i;
        apply(&spawn);
        shape_release(spawn.body.shape);
    }
    assert_int_equal(world_counts(typed).bodies, 2 + COUNT_OF(drafts));
    shape_release(ball);
}

static void test_every_type_of_joint(void **state) {
    (void)state;
    for (uint32_t type = 0; type < JOINT_GEAR; type++) {
        unsigned options = joint_kinds[type].options;
        AddJointCommand add = {{&add_joint_type}, joint_defaults((JointType)type)};
        add.joint.b.id = CRATE;
        add.joint.has_anchor = true;
        add.joint.anchor = vec3_make(0.3F, -0.0F, 4);
        add.joint.axis = type == JOINT_SPRING ? add.joint.axis : vec3_make(1, 2, 3);
        add.joint.rope = options & JOINT_TAKES_ROPE;
        add.joint.physics.stiffness = options & JOINT_TAKES_TRAVEL ? 30 : 0;
        if (options & JOINT_TAKES_SIX_AXES) {
            add.joint.physics.axis_limits[1] = (JointLimits){1, -1};
        }
        Reference added = {.id = type + 1};
        MotorCommand drive = {{&motor_type}, added, motor_with_target(MOTOR_VELOCITY, 0.7F)};
        apply_all((const Command *[]){&add.command, &drive.command}, options & JOINT_TAKES_MOTOR ? 2 : 1);
        assert_int_equal(world_joint(typed, added.id)->joint->type, type);
        apply(&(RemoveJointCommand){{&remove_joint_type}, added});
        assert_null(world_joint(typed, added.id));
    }

    AddJointCommand parts[] = {{{&add_joint_type}, joint_defaults(JOINT_HINGE)},
                               {{&add_joint_type}, joint_defaults(JOINT_SLIDER)},
                               {{&add_joint_type}, joint_defaults(JOINT_GEAR)}};
    for (int i = 0; i < 2; i++) {
        parts[i].joint.name = parts[2].joint.geared[i] = i ? "rack" : "pinion";
        parts[i].joint.b.id = CRATE - i;
        apply(&parts[i]);
    }
    parts[2].joint.physics.ratio = -0.3F;
    apply(&parts[2]);
    apply(&(RemoveJointCommand){{&remove_joint_type}, {"rack"}});
    apply(&(RemoveJointCommand){{&remove_joint_type}, {"pinion"}});
    assert_null(world_joint(typed, JOINT_GEAR + 3));
}

static void test_a_robot(void **state) {
    (void)state;
    const Shape *box = shape_create(&(Shape){SHAPE_BOX, .size = {0.2F, 0.2F, 0.2F}}, &error);
    LinkDefinition links[] = {{body_defaults}, {body_defaults, .joint = link_joint_defaults(URDF_REVOLUTE)}};
    links[1].joint.has_start = true;
    links[1].joint.start[0] = 0.25F;
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        links[i].body.name = i ? "hand" : "base";
        links[i].body.shape = box;
        links[i].body.properties.mass = 1;
    }
    links[1].joint.name = "wrist";
    links[1].joint.axis = vec3_make(1, 1, 0.3F);
    links[1].joint.origin.position.z = 0.5F;
    SpawnCommand spawn = {{&spawn_type}, .robot = robot_defaults};
    spawn.robot.name = "arm";
    spawn.robot.links = LIST(links);
    spawn.robot.pose.position = vec3_make(5, 0, 5);
    apply(&spawn);
    assert_float_equal(world_find_joint(typed, "arm/wrist")->position, 0.25, 1e-3);
    apply(&(SetJointCommand){{&set_joint_type}, {.id = 1}, .has_position = true, .position = 1});
    assert_float_equal(world_joint(typed, 1)->position, 1, 1e-3);
    apply(&(RemoveCommand){{&remove_type}, .robot = {.id = 3}});
    assert_null(world_find_body(typed, "arm/hand"));
    shape_release(box);
}

static void test_set_changes_only_what_is_given(void **state) {
    (void)state;
    SetCommand set = {{&set_type}, {.id = CRATE}, body_defaults};
    set.change.surface_name = "ice";
    set.change.look = look_of_color((Color){1, 0.5F, 0, 1});
    apply(&set);
    look_release(set.change.look);
    const Body *crate = world_body(typed, CRATE)->body;
    assert_true(crate->properties.mass == 2 && crate->properties.surface.friction == 0.01F);
    assert_string_equal(look_stored_text(crate->look),
                        "{\"color\":[1,0.5,0,1],\"material\":{\"unlit\":true}}");

    set = (SetCommand){{&set_type}, {"crate"}, body_defaults, 1U << LOOK_MATERIAL};
    set.change.given = BODY_FRICTION;
    apply(&set);
    crate = world_body(typed, CRATE)->body;
    assert_true(crate->properties.surface.friction == 0.5F);
    assert_string_equal(look_stored_text(crate->look), "{\"color\":[1,0.5,0,1]}");
}

static void test_the_other_commands_in_one_batch(void **state) {
    (void)state;
    Variable axes[] = {{"x", 0.1}, {"y", 0}};
    PlaceCommand place = {{&place_type}, "ball", {.pose = {{3, 0, 3}, quat_identity()}}};
    ForceCommand push = {{&force_type}, {.id = 3}, .force = {60, 0, 0}};
    GravityCommand gravity = {{&gravity_type}, {0, 0, -1}};
    InputCommand input = {{&input_type}, .axes = LIST(axes)};
    SetVariableCommand score = {{&set_variable_type}, "score", 0.1};
    RemoveCommand remove = {{&remove_type}, .body = {.id = CRATE}};
    apply_all((const Command *[]){&place.command, &push.command, &gravity.command, &input.command,
                                  &score.command, &remove.command},
              6);
    assert_float_equal(world_find_body(typed, "ball_3")->velocity.x, 1, 1e-5);
    assert_null(world_body(typed, CRATE));
}

static void test_bad_values_change_nothing(void **state) {
    (void)state;
    expect_refusal(&(ImpulseCommand){{&impulse_type}, {.id = 9}}, "no body with the id 9");
    expect_refusal(&(ImpulseCommand){{&impulse_type}, {.id = CRATE}, {NAN, 0, 0}}, "impulse: expected");
    expect_refusal(&(MotorCommand){{&motor_type}, {.id = 1}}, "no joint with the id 1");
    expect_refusal(&(SpawnCommand){{&spawn_type}, body_defaults}, "needs a shape");
    expect_refusal(&(SetCommand){{&set_type}, {.id = CRATE}}, "unit length");
    expect_refusal(&(SetVariableCommand){{&set_variable_type}, "\xFF", 1}, "UTF-8");
    AddJointCommand add = {{&add_joint_type}, joint_defaults(JOINT_FIXED)};
    expect_refusal(&add, "two different bodies");
    add.joint.b.id = CRATE;
    add.joint.physics.friction = 1;
    expect_refusal(&add, "does not take");
    add.joint = joint_defaults(JOINT_SPRING);
    add.joint.axis = vec3_make(1, 0, 0);
    expect_refusal(&add, "needs along_axis");
    assert_null(shape_create(&(Shape){SHAPE_SPHERE, .radius = -1}, &error));
    assert_null(shape_create(&(Shape){SHAPE_HULL}, &error));
    assert_null(shape_create(&(Shape){SHAPE_COMPOUND}, &error));

    RemoveCommand remove = {{&remove_type}, .body = {.id = CRATE}};
    assert_false(world_apply(typed, (const Command *[]){&remove.command, &remove.command}, 2, &error));
    assert_non_null(world_body(typed, CRATE));
}

static void test_nothing_stands_on_a_shape_that_is_only_drawn(void **state) {
    (void)state;
    static const char text[] =
        "{\"templates\": {\"ball\": {\"shape\": {\"type\": \"sphere\", \"radius\": 0.1}}},"
        " \"bodies\": [{\"name\": \"fern\", \"shape\": {\"type\": \"lsystem\", \"axiom\": \"F\","
        " \"rules\": {\"F\": \"FF\"}, \"solid_radius\": 100}}],"
        " \"place\": [{\"template\": \"ball\", \"on\": \"fern\"}]}";
    assert_null(scene_from_source(text, strlen(text), library, &error));
    assert_non_null(strstr(error.message, "\"fern\" is only drawn"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(test_an_impulse_by_id_is_stored_by_name),
        TEST(test_every_built_shape),
        TEST(test_every_type_of_joint),
        TEST(test_a_robot),
        TEST(test_set_changes_only_what_is_given),
        TEST(test_the_other_commands_in_one_batch),
        TEST(test_bad_values_change_nothing),
        TEST(test_nothing_stands_on_a_shape_that_is_only_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
