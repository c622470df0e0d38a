#include "tests/unit/support/random_scene.h"

#include "sim/math/random.h"

enum {
    MOVING_BODIES = 16
};

static const char *const shapes[] = {
    "{'type': 'box', 'size': [0.5, 0.4, 0.3]}",
    "{'type': 'sphere', 'radius': 0.2}",
    "{'type': 'capsule', 'radius': 0.12, 'height': 0.3}",
    "{'type': 'cylinder', 'radius': 0.2, 'height': 0.3}",
    "{'type': 'cone', 'radius': 0.2, 'height': 0.4}",
    "{'type': 'hull', 'points': [[0, 0, 0.3], [0.3, 0, 0], [-0.2, 0.2, 0], [-0.2, -0.2, 0], [0, 0, -0.1]]}",
    ("{'type': 'compound', 'children': [{'shape': {'type': 'box', 'size': [0.5, 0.1, 0.1]}},"
     " {'position': [0.2, 0, 0], 'shape': {'type': 'compound', 'children': ["
     "  {'shape': {'type': 'sphere', 'radius': 0.12}},"
     "  {'shape': {'type': 'capsule', 'radius': 0.05, 'height': 0.3}, 'euler_deg': [90, 0, 0]}]}}]}"),
    "{'type': 'mesh', 'file': '$funnel', 'scale': 0.2}",
};

static const char *const traits[] = {
    "'restitution': 0.6",
    "'ccd': true, 'velocity': [0, 0, -30]",
    "'rolling_friction': 0.02, 'spinning_friction': 0.02",
    "'linear_damping': 0.5, 'angular_damping': 1",
    "'surface': 'ice'",
    "'group': 2, 'collides_with': [0]",
    "'gravity_scale': 0.5",
    "'fixed_rotation': true",
    "'center_of_mass': [0.02, 0, 0]",
};

static const char *const joints[] = {
    "'type': 'hinge', 'axis': [0, 1, 0], 'limits': [-1, 1]",
    "'type': 'slider', 'axis': [1, 0, 0], 'limits': [-0.3, 0.3], 'friction': 0.2",
    "'type': 'fixed', 'break_force': 40",
    "'type': 'ball'",
    "'type': 'spring', 'stiffness': 60, 'damping': 2",
    "'type': 'distance', 'rope': true",
    ("'type': '6dof', 'linear_limits': [[-0.1, 0.1], [0, 0], [0, 0]], 'angular_limits': [null, [-0.5, 0.5], "
     "[0, 0]]"),
};

static const char robot_links[] =
    "'links': [{'name': 'base', 'mass': 2, 'shape': {'type': 'box', 'size': [0.4, 0.4, 0.2]}},"
    " {'name': 'arm', 'parent': 'base', 'mass': 0.5, 'shape': {'type': 'capsule', 'radius': 0.05, 'height': "
    "0.2},"
    "  'joint': {'name': 'turn', 'type': 'revolute', 'position': [0, 0, 0.3], 'limits': [-1, 1], 'damping': "
    "0.05}},"
    " {'name': 'mount', 'parent': 'arm', 'joint': {'name': 'bolt', 'type': 'fixed', 'position': [0, 0, "
    "0.2]}},"
    " {'name': 'tip', 'parent': 'mount', 'mass': 0.2, 'shape': {'type': 'sphere', 'radius': 0.06},"
    "  'joint': {'name': 'slide', 'type': 'prismatic', 'mimic': {'joint': 'turn', 'multiplier': 0.1}}}]";

// Each takes a tick. Those with '$body' act on a body chosen at random.
static const char *const commands[] = {
    "'op': 'impulse', 'body': 'resting', 'impulse': [0.5, 0, 1], 'tick': 120",
    "'op': 'impulse', 'body': '$body', 'impulse': [1, -1, 2], 'at': [0, 0, 0.5]",
    "'op': 'force', 'body': '$body', 'force': [2, 0, 6], 'torque': [0, 0.1, 0], 'ticks': 25",
    "'op': 'set', 'body': '$body', 'friction': 0.05, 'mass': 3",
    "'op': 'set', 'body': '$body', 'shape': {'type': 'sphere', 'radius': 0.15}, 'tags': ['round']",
    "'op': 'set', 'body': 'body_on_lift', 'position': [-3, 0.1, 1], 'velocity': [0, 0, 1]",
    "'op': 'set', 'body': '$body', 'color': '#336699'",
    "'op': 'set', 'body': 'lift', 'velocity': [0.2, 0, 0], 'angular_velocity': [0, 0, 1]",
    "'op': 'set', 'body': 'm14', 'motion': 'static'",
    "'op': 'remove', 'body': 'm15'",
    "'op': 'remove', 'robot': 'loose'",
    ("'op': 'spawn', 'body': {'shape': {'type': 'box', 'size': [0.3, 0.3, 0.3]}, 'mass': 1, 'position': [0, "
     "0, 1.5]}"),
    "'op': 'spawn', 'robot': {'name': 'late', 'position': [0.5, 2.5, 0.5], $links}",
    "'op': 'add_joint', 'joint': {'type': 'spring', 'a': 'bolted/tip', 'b': 'm13', 'stiffness': 5}",
    "'op': 'remove_joint', 'joint': 'j3'",
    "'op': 'motor', 'joint': 'j0', 'velocity': 2, 'max_force': 4",
    "'op': 'motor', 'joint': 'j1', 'position': 0.2, 'kp': 50, 'kd': 5",
    "'op': 'motor', 'joint': 'j6', 'effort': 1",
    "'op': 'motor', 'joint': 'bolted/turn', 'position': 0.7",
    "'op': 'set_joint', 'joint': 'bolted/turn', 'position': -0.4, 'velocity': 1",
    "'op': 'gravity', 'gravity': [0.2, 0, -9], 'tick': 5",
    "'op': 'input', 'player': 'one', 'axes': [0.5, 1], 'buttons': ['jump']",
    "'op': 'set_variable', 'name': 'score', 'value': 3",
    "'op': 'set_stage', 'views': [{'name': 'side', 'eye': [5, 0, 1], 'target': [0, 0, 0]}]",
    "'op': 'remove', 'body': 'no such body'",
};

// An open, concave pyramid with a little thickness.
static const Asset *funnel_model(AssetLibrary *library) {
    static const Vec3 points[] = {{-1, -1, 0.6F}, {1, -1, 0.6F}, {1, 1, 0.6F},
                                  {-1, 1, 0.6F},  {0, 0, 0.2F},  {0, 0, 0}};
    ModelVertex vertices[COUNT_OF(points)];
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        vertices[i] = (ModelVertex){.position = points[i], .color = {255, 255, 255, 255}};
    }
    static const uint32_t indices[] = {0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4,
                                       1, 0, 5, 2, 1, 5, 3, 2, 5, 0, 3, 5};
    Model model = {.vertices = vertices,
                   .vertex_count = COUNT_OF(vertices),
                   .indices = indices,
                   .index_count = COUNT_OF(indices)};
    return model_asset_create(library, "funnel", &model, NULL);
}

static void write_bodies(Buffer *text, Random *random) {
    buffer_append_text(
        text,
        "'bodies': [{'name': 'ground', 'shape': {'type': 'plane'}},"
        "{'name': 'hills', 'position': [1, 0, 0], 'shape': {'type': 'heightfield', 'size': [2, 3],"
        " 'heights': [[0, 0.1, 0], [0.05, 0.3, 0.1], [0, 0.1, 0.2], [0, 0, 0]]}},"
        "{'name': 'funnel', 'position': [-1, 0, 0], 'shape': {'type': 'mesh', 'file': '$funnel'}},"
        "{'name': 'zone', 'position': [0, 0, 1], 'sensor': true, 'shape': {'type': 'sphere', 'radius': 0.7}},"
        "{'name': 'lift', 'motion': 'kinematic', 'position': [-3, 0, 0.2], 'velocity': [0, 0, 0.1],"
        " 'shape': {'type': 'box', 'size': [1, 1, 0.1]}},"
        "{'name': 'body_on_lift', 'mass': 1, 'position': [-3, 0, 0.4], 'shape': {'type': 'box', 'size': "
        "[0.3, 0.3, 0.3]}},"
        "{'name': 'resting', 'mass': 1, 'position': [0, -9, 0.15], 'shape': {'type': 'box', 'size': [0.3, "
        "0.3, 0.3]}},");
    for (uint32_t i = 0; i < MOVING_BODIES; i++) {
        float x = (float)(i % 4) * 0.8F - 1.2F;
        float y = random_between(random, -0.4F, 0.4F);
        uint32_t layer = i / 4;
        Quat q = random_rotation(random);
        uint32_t shape = i < COUNT_OF(shapes) ? i : random_below(random, COUNT_OF(shapes));
        buffer_printf(text,
                      "{'name': 'm%u', 'mass': 1, 'position': [%g, %g, %g], 'rotation': [%g, %g, %g, %g], ",
                      i, x, y, 1 + 0.7 * layer, q.x, q.y, q.z, q.w);
        buffer_printf(text, "'shape': %s, %s},", shapes[shape],
                      traits[random_below(random, COUNT_OF(traits))]);
    }
    buffer_append_text(text, "],");
}

static void write_scene(Buffer *text, Random *random) {
    buffer_append_text(text, "{'substeps': 2, 'iterations': 6, 'surfaces': {'ice': {'friction': 0.02}},"
                             "'gravity_sources': [{'center': [0, 0, -20], 'radius': 10, 'acceleration': 1}], "
                             "'gravity': [0, 0, -9],");
    write_bodies(text, random);
    buffer_append_text(
        text, "'robots': [{'name': 'bolted', 'fixed': true, 'position': [0, 1, 0.1], $links},"
              "{'name': 'loose', 'self_collision': true, 'position': [0, -1, 0.6], $links}], 'joints': [");
    for (size_t i = 0; i < COUNT_OF(joints); i++) {
        buffer_printf(text, "{'name': 'j%zu', 'b': 'm%zu', %s", i, 2 * i + 1, joints[i]);
        if (random_below(random, 4) > 0) {
            buffer_printf(text, ", 'a': 'm%zu'", 2 * i);
        }
        buffer_append_text(text, "},");
    }
    buffer_append_text(text, "], 'commands': [");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        buffer_printf(text, "{%s", commands[i]);
        if (!strstr(commands[i], "'tick'")) {
            buffer_printf(text, ", 'tick': %u", random_below(random, RANDOM_SCENE_TICKS - 10));
        }
        buffer_append_text(text, "},");
    }
    buffer_append_text(text, "]}");
}

static void append_with_quotes(Buffer *json, const char *text, const Asset *funnel, Random *random) {
    while (*text) {
        if (text_starts_with(text, "$funnel")) {
            buffer_printf(json, "funnel#%s", digest_text(funnel->id).text);
        } else if (text_starts_with(text, "$body")) {
            buffer_printf(json, "m%u", random_below(random, MOVING_BODIES - 2));
        } else if (text_starts_with(text, "$links")) {
            append_with_quotes(json, robot_links, funnel, random);
        } else {
            buffer_append_char(json, *text == '\'' ? '"' : *text);
        }
        text += *text == '$' ? strcspn(text, "'}") : 1;
    }
}

const Scene *random_scene(uint64_t seed, AssetLibrary *library) {
    Random random = random_stream(seed, "scene");
    const Asset *funnel = funnel_model(library);
    Buffer text = {0};
    Buffer json = {0};
    write_scene(&text, &random);
    append_with_quotes(&json, text.data, funnel, &random);
    Error error;
    const Scene *scene = scene_from_source(json.data, json.size, library, &error);
    if (!scene) {
        assertion_failed(error.message, __FILE__, __LINE__);
    }
    buffer_free(&text);
    buffer_free(&json);
    asset_release(funnel);
    return scene;
}
