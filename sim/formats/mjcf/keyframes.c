// The <keyframe> section. What a key's lists leave out at their ends is as in the model.
#include "sim/formats/mjcf/orientation.h"
#include "sim/formats/mjcf/sections.h"

typedef struct Numbers {
    const char *attribute;
    const double *values;
    size_t count, used;
} Numbers;

typedef struct Key {
    MjcfNode node;
    Numbers positions, velocities, controls, activations, mocap_positions, mocap_rotations;
} Key;

static Numbers numbers_of(const MjcfNode *node, const char *attribute) {
    Numbers numbers = {attribute};
    numbers.values = node_number_list(node, attribute, &numbers.count);
    return numbers;
}

static Key read_key(MjcfModel *model, const XmlElement *element) {
    MjcfNode node = mjcf_plain_node(&model->context, element);
    return (Key){node,
                 numbers_of(&node, "qpos"),
                 numbers_of(&node, "qvel"),
                 numbers_of(&node, "ctrl"),
                 numbers_of(&node, "act"),
                 numbers_of(&node, "mpos"),
                 numbers_of(&node, "mquat")};
}

static void check_all_used(const Key *key, const Numbers *numbers) {
    if (numbers->count > numbers->used) {
        node_fail(&key->node, "%s has %zu numbers, but the model takes %zu", numbers->attribute,
                  numbers->count, numbers->used);
    }
}

static double take(Numbers *numbers, double fallback) {
    size_t index = numbers->used++;
    return index < numbers->count ? numbers->values[index] : fallback;
}

static Vec3 take_vector(Numbers *numbers, Vec3 fallback) {
    float x = (float)take(numbers, fallback.x);
    float y = (float)take(numbers, fallback.y);
    return vec3_make(x, y, (float)take(numbers, fallback.z));
}

// As in MuJoCo, four zeros mean no rotation.
static Quat take_rotation(const Key *key, Numbers *numbers, Quat fallback) {
    double wxyz[] = {fallback.w, fallback.x, fallback.y, fallback.z};
    for (int i = 0; i < 4; i++) {
        wxyz[i] = take(numbers, wxyz[i]);
    }
    bool is_zero = wxyz[0] == 0 && wxyz[1] == 0 && wxyz[2] == 0 && wxyz[3] == 0;
    return is_zero ? quat_identity() : mjcf_quaternion(&key->node, wxyz);
}

// One joint's part of a key, in the order of a robot's coordinates.
typedef struct JointValues {
    Pose pose;
    Vec3 velocities[2];
    const float *positions; // into `pose`, which is why this is filled in place
    int position_count, velocity_count;
} JointValues;

static void take_joint(Key *key, const MjcfJoint *joint, JointValues *values) {
    const MjcfBody *body = joint->body;
    *values = (JointValues){.positions = &values->pose.position.x, .position_count = 1, .velocity_count = 1};
    if (joint->type == MJCF_FREE) {
        values->pose.position = take_vector(&key->positions, body->pose.position);
        values->pose.rotation = take_rotation(key, &key->positions, body->pose.rotation);
        values->position_count = 7;
        values->velocity_count = 6;
    } else if (joint->type == MJCF_BALL) {
        values->pose.rotation = take_rotation(key, &key->positions, quat_identity());
        values->positions = &values->pose.rotation.x;
        values->position_count = 4;
        values->velocity_count = 3;
    } else {
        values->pose.position.x = (float)take(&key->positions, joint->reference);
    }
    for (int i = 0; i < values->velocity_count; i++) {
        (&values->velocities[i / 3].x)[i % 3] = (float)take(&key->velocities, 0);
    }
    if (joint->type == MJCF_FREE && body->base && body->base != body) {
        values->pose = pose_compose(pose_invert(body->pose), values->pose);
        values->velocities[0] = quat_rotate(quat_conjugate(body->pose.rotation), values->velocities[0]);
    }
}

static json_t *place_body(const MjcfBody *body, Pose pose) {
    return json_pack("{s:s, s:s, s:o, s:o}", "op", "set", "body", body->name, "position",
                     json_float_list(&pose.position.x, 3), "rotation", json_float_list(&pose.rotation.x, 4));
}

static json_t *launch_body(const MjcfBody *body, const JointValues *values) {
    json_t *command = place_body(body, values->pose);
    Vec3 turning = quat_rotate(values->pose.rotation, values->velocities[1]);
    Vec3 arm = quat_rotate(values->pose.rotation, body->mass.center);
    json_put_vector(command, "velocity", vec3_add(values->velocities[0], vec3_cross(turning, arm)));
    json_put_vector(command, "angular_velocity", turning);
    return command;
}

// `commands` has each one under the name of its body.
static json_t *command_of_robot(json_t *commands, const MjcfBody *base) {
    const char *key = base->name;
    if (!json_has(commands, key)) {
        json_object_set_new(commands, key, json_pack("{s:s, s:s}", "op", "set_robot", "robot", base->name));
    }
    return json_object_get(commands, key);
}

static void put_floats(json_t *command, const char *key, const float *values, int count) {
    json_t *list = json_float_list(values, count);
    for (int i = 0; i < count; i++) {
        json_put_item(command, key, json_incref(json_array_get(list, (size_t)i)));
    }
    json_decref(list);
}

static void put_joints(MjcfModel *model, Key *key, json_t *commands) {
    for (size_t i = 0; i < model->joints.count; i++) {
        const MjcfBody *body = model->joints.items[i]->body;
        JointValues values;
        take_joint(key, model->joints.items[i], &values);
        if (!body->base) {
            json_object_set_new(commands, body->name, launch_body(body, &values));
            continue;
        }
        json_t *command = command_of_robot(commands, body->base);
        put_floats(command, "positions", values.positions, values.position_count);
        put_floats(command, "velocities", &values.velocities[0].x, values.velocity_count);
    }
}

static void put_actuators(const MjcfModel *model, Key *key, json_t *commands) {
    for (size_t i = 0; i < model->actuators.count; i++) {
        const MjcfActuator *actuator = &model->actuators.items[i];
        json_t *command = command_of_robot(commands, actuator->base);
        json_put_item(command, "controls", json_rounded(take(&key->controls, 0)));
        json_put_item(command, "activations",
                      json_rounded(json_has(actuator->keys, "dynamics") ? take(&key->activations, 0) : 0));
    }
}

static void put_mocap_bodies(const MjcfModel *model, Key *key, json_t *commands) {
    for (size_t i = 1; i < model->bodies.count; i++) {
        const MjcfBody *body = model->bodies.items[i];
        if (!body->is_mocap) {
            continue;
        }
        Vec3 position = take_vector(&key->mocap_positions, body->pose.position);
        Quat rotation = take_rotation(key, &key->mocap_rotations, body->pose.rotation);
        if (!body->base || body->base == body) {
            json_array_append_new(commands, place_body(body, (Pose){position, rotation}));
        }
    }
}

static json_t *describe_preset(MjcfModel *model, Key *key) {
    json_t *by_name = json_object();
    put_joints(model, key, by_name);
    put_actuators(model, key, by_name);
    json_t *commands = json_array();
    const char *name;
    json_t *command;
    json_object_foreach(by_name, name, command) {
        json_array_append(commands, command);
    }
    json_decref(by_name);
    put_mocap_bodies(model, key, commands);
    const Numbers *lists[] = {&key->positions,   &key->velocities,      &key->controls,
                              &key->activations, &key->mocap_positions, &key->mocap_rotations};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        check_all_used(key, lists[i]);
    }
    return commands;
}

static const char *key_name(MjcfModel *model, const XmlElement *element, size_t index) {
    const char *name = xml_attribute(element, "name");
    return name && *name ? name : mjcf_format(&model->context.document, "key_%zu", index);
}

// Each key becomes the whole state, however little of it the file gives.
static bool check_size_of_keyframes(MjcfModel *model) {
    MjcfDocument *document = &model->context.document;
    size_t entries = 0;
    for (const XmlElement *each = NULL; (each = mjcf_next_in_section(document, "keyframe", each));) {
        entries += model->bodies.count + model->joints.count + model->actuators.count;
        if (entries > MJCF_MOST_ENTRIES) {
            return mjcf_fail(document, each,
                             "past the limit of %d for keyframes times bodies, joints and actuators",
                             MJCF_MOST_ENTRIES);
        }
    }
    return true;
}

void mjcf_put_keyframes(MjcfModel *model, json_t *scene) {
    if (!check_size_of_keyframes(model)) {
        return;
    }
    json_t *presets = json_object();
    size_t index = 0;
    for (const XmlElement *each = NULL;
         (each = mjcf_next_in_section(&model->context.document, "keyframe", each));) {
        Key key = read_key(model, each);
        const char *name = key_name(model, each, index++);
        mjcf_register(model, "key", name, &key.node, each);
        json_object_set_new(presets, name, describe_preset(model, &key));
    }
    if (index > 0) {
        json_object_set(scene, "presets", presets);
    }
    json_decref(presets);
}

static void warn_unless_zero(MjcfModel *model, const Key *key, const Numbers *numbers) {
    for (size_t i = 0; i < numbers->count; i++) {
        if (numbers->values[i] != 0) {
            mjcf_warn(&model->context.document, key->node.element,
                      "a robot starts without this keyframe's %s; give it with \"set_robot\"",
                      numbers->attribute);
            return;
        }
    }
}

static void start_at(MjcfModel *model, Key *key, json_t *robot) {
    json_t *positions = json_object();
    for (size_t i = 0; i < model->joints.count; i++) {
        const MjcfJoint *joint = model->joints.items[i];
        JointValues values;
        take_joint(key, joint, &values);
        if (joint->body->base == joint->body) {
            json_object_del(joint->body->carrier.keys, "position");
            json_object_del(joint->body->carrier.keys, "rotation");
            json_put_pose(joint->body->carrier.keys, values.pose);
        } else {
            json_object_set_new(positions, joint->name,
                                values.position_count == 1
                                    ? json_rounded(values.positions[0])
                                    : json_float_list(values.positions, values.position_count));
        }
    }
    json_object_set_new(robot, "joints", positions);
    for (size_t i = 0; i < model->actuators.count; i++) {
        json_put_nonzero(model->actuators.items[i].keys, "control", take(&key->controls, 0));
    }
    check_all_used(key, &key->positions);
    check_all_used(key, &key->controls);
    warn_unless_zero(model, key, &key->velocities);
    warn_unless_zero(model, key, &key->activations);
}

void mjcf_start_at_keyframe(MjcfModel *model, const char *name, json_t *robot) {
    MjcfDocument *document = &model->context.document;
    Suggestion suggestion = {.word = name};
    size_t index = 0;
    for (const XmlElement *each = NULL; (each = mjcf_next_in_section(document, "keyframe", each)); index++) {
        if (text_equal(key_name(model, each, index), name)) {
            Key key = read_key(model, each);
            start_at(model, &key, robot);
            return;
        }
        suggestion_offer(&suggestion, key_name(model, each, index));
    }
    Error cause;
    suggestion_fail(&suggestion, ERROR_INVALID, "keyframe", &cause);
    mjcf_fail_with(document, document->root, &cause);
}
