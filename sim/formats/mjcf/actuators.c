// The <actuator> section. Each kind of actuator is a short way to write a <general> one, and they all share
// one set of defaults. So a class's <position kp> is the gain of a <general> too.
#include "sim/formats/mjcf/bodies.h"
#include "sim/formats/mjcf/sections.h"

enum {
    PARAMETER_COUNT = 10
};

typedef enum Dynamics {
    NO_DYNAMICS,
    INTEGRATOR,
    FILTER,
    EXACT_FILTER
} Dynamics;

typedef struct General {
    Dynamics dynamics;
    bool has_affine_gain, has_bias;
    // A positive bias[2], on what is otherwise a position servo, is its damping ratio.
    double time[PARAMETER_COUNT], gain[PARAMETER_COUNT], bias[PARAMETER_COUNT];
    double inherited_range;
} General;

static void apply_general(const MjcfNode *layer, General *general) {
    static const char *const dynamics[] = {"none", "integrator", "filter", "filterexact", NULL};
    general->dynamics = node_choice(layer, "dyntype", dynamics, general->dynamics);
    general->has_affine_gain = node_choice(layer, "gaintype", (const char *const[]){"fixed", "affine", NULL},
                                           general->has_affine_gain);
    general->has_bias =
        node_choice(layer, "biastype", (const char *const[]){"none", "affine", NULL}, general->has_bias);
    node_numbers(layer, "dynprm", general->time, 1, PARAMETER_COUNT);
    node_numbers(layer, "gainprm", general->gain, 1, PARAMETER_COUNT);
    node_numbers(layer, "biasprm", general->bias, 1, PARAMETER_COUNT);
}

static void apply_position(const MjcfNode *layer, General *general) {
    general->gain[0] = node_number(layer, "kp", general->gain[0]);
    general->bias[1] = -general->gain[0];
    if (node_text(layer, "kv") && node_text(layer, "dampratio")) {
        node_fail(layer, "give kv or dampratio, not both");
    } else if (node_text(layer, "kv") || node_text(layer, "dampratio")) {
        general->bias[2] = node_amount(layer, "dampratio", 0) - node_amount(layer, "kv", 0);
    }
    if (node_text(layer, "timeconst")) {
        general->time[0] = node_amount(layer, "timeconst", 0);
        general->dynamics = general->time[0] > 0 ? EXACT_FILTER : NO_DYNAMICS;
    }
    general->inherited_range = node_amount(layer, "inheritrange", general->inherited_range);
}

static void apply_cylinder(const MjcfNode *layer, General *general) {
    double diameter = node_amount(layer, "diameter", 0);
    general->dynamics = FILTER;
    general->time[0] = node_amount(layer, "timeconst", general->time[0]);
    general->gain[0] =
        diameter > 0 ? PI * diameter * diameter / 4 : node_number(layer, "area", general->gain[0]);
    node_numbers(layer, "bias", general->bias, 3, 3);
}

static void apply_layer(const MjcfNode *layer, General *general) {
    const char *tag = layer->element->tag;
    if (text_equal(tag, "general")) {
        apply_general(layer, general);
        return;
    }
    general->has_affine_gain = text_equal(tag, "damper");
    general->has_bias = !xml_word_is_listed(tag, " motor damper ");
    if (xml_word_is_listed(tag, " position intvelocity ")) {
        apply_position(layer, general);
        general->dynamics = text_equal(tag, "intvelocity") ? INTEGRATOR : general->dynamics;
        return;
    }
    general->dynamics = NO_DYNAMICS;
    if (text_equal(tag, "motor")) {
        general->gain[0] = 1;
    } else if (text_equal(tag, "velocity")) {
        general->gain[0] = node_number(layer, "kv", general->gain[0]);
        general->bias[0] = general->bias[1] = 0;
        general->bias[2] = -general->gain[0];
    } else if (text_equal(tag, "damper")) {
        general->gain[2] = -node_amount(layer, "kv", -general->gain[2]);
        general->gain[0] = general->gain[1] = 0;
    } else {
        apply_cylinder(layer, general);
    }
}

typedef struct Target {
    const char *name;
    MjcfBody *body;
    const MjcfJoint *joint;
    const MjcfTendon *tendon;
} Target;

static Target put_joint_target(MjcfModel *model, const MjcfNode *node, json_t *keys) {
    bool is_in_parent = !node_text(node, "joint");
    const MjcfJoint *joint = mjcf_follow(model, node, is_in_parent ? "jointinparent" : "joint", "joint");
    if (!joint) {
        return (Target){0};
    }
    if (is_in_parent && (joint->type == MJCF_BALL || joint->type == MJCF_FREE)) {
        node_fail(node, "jointinparent on a ball or free joint is not supported");
    }
    if (joint->body->base == joint->body) {
        json_object_set_new(keys, "base", json_true());
    } else {
        json_put_text(keys, "joint", joint->name);
    }
    return (Target){joint->name, joint->body, joint};
}

static Target put_target(MjcfModel *model, const MjcfNode *node, json_t *keys) {
    bool has_joint = node_text(node, "joint") || node_text(node, "jointinparent");
    if (has_joint + !!node_text(node, "tendon") + !!node_text(node, "site") != 1) {
        node_fail(node, "an actuator needs one joint, tendon or site");
        return (Target){0};
    }
    if (has_joint) {
        return put_joint_target(model, node, keys);
    }
    if (node_text(node, "tendon")) {
        const MjcfTendon *tendon = mjcf_follow(model, node, "tendon", "tendon");
        json_put_text(keys, "tendon", node_text(node, "tendon"));
        return tendon ? (Target){tendon->name, tendon->body, .tendon = tendon} : (Target){0};
    }
    const MjcfGeom *site = mjcf_follow(model, node, "site", "site");
    if (!site) {
        return (Target){0};
    }
    json_put_text(keys, "link", site->frame.body->name);
    json_put_pose(keys, site->frame.pose);
    return (Target){site->frame.name, site->frame.body};
}

// What the actuator's force has to move, with every joint at its reference.
static double reflected_inertia(MjcfModel *model, const MjcfNode *node, Target target, double gear) {
    if (target.joint && (target.joint->type == MJCF_HINGE || target.joint->type == MJCF_SLIDE)) {
        return gear != 0 ? mjcf_joint_inertia(model, target.joint) / (gear * gear) : 0;
    }
    if (!target.tendon || !text_equal(target.tendon->node.element->tag, "fixed")) {
        node_fail(node, "dampratio is supported only on a hinge, a slide or a fixed tendon");
        return 0;
    }
    double inertia = 0;
    for (const XmlElement *each = target.tendon->node.element->first_child; each; each = each->next) {
        MjcfNode step = mjcf_plain_node(&model->context, each);
        Target part = {.joint = mjcf_follow(model, &step, "joint", "joint")};
        inertia += reflected_inertia(model, node, part, gear * node_number(&step, "coef", 1));
    }
    return inertia;
}

static void put_range(json_t *keys, const char *key, const MjcfNode *node, const char *stem) {
    MjcfDocument *document = &node->context->document;
    double range[2];
    if (node_range(node, mjcf_format(document, "%srange", stem), mjcf_format(document, "%slimited", stem),
                   range)) {
        json_object_set_new(keys, key, json_rounded_list(range, 2));
    }
}

static void put_inherited_range(json_t *keys, const MjcfNode *node, Target target, const General *general) {
    double range[2] = {0};
    if (target.joint) {
        memcpy(range, target.joint->range, sizeof range);
    } else if (target.tendon) {
        node_numbers(&target.tendon->node, "range", range, 2, 2);
    }
    if (range[0] >= range[1]) {
        node_fail(node, "inheritrange needs a joint or a tendon that has a range");
    }
    double middle = (range[0] + range[1]) / 2;
    double reach = general->inherited_range * (range[1] - range[0]) / 2;
    json_object_set_new(keys, general->dynamics == INTEGRATOR ? "activation_range" : "control_range",
                        json_rounded_list((double[]){middle - reach, middle + reach}, 2));
}

static void put_law(const MjcfModel *model, json_t *keys, const General *general) {
    static const char *const dynamics[] = {"none", "integrator", "filter", "exact_filter"};
    static const double nothing[3];
    bool is_enabled = mjcf_is_enabled(model, "actuation");
    json_put_text(keys, "type", "general");
    json_object_set_new(
        keys, "gain",
        json_rounded_list(is_enabled ? general->gain : nothing, general->has_affine_gain ? 3 : 1));
    if (general->has_bias && is_enabled) {
        json_object_set_new(keys, "bias", json_rounded_list(general->bias, 3));
    }
    if (general->dynamics != NO_DYNAMICS) {
        json_put_text(keys, "dynamics", dynamics[general->dynamics]);
    }
    if (general->dynamics >= FILTER) {
        json_put_number(keys, "time_constant", MAX(general->time[0], 1e-15));
    }
}

static void put_actuator(MjcfModel *model, const MjcfNode *node) {
    General general = {.time = {1}, .gain = {1}};
    for (size_t i = 0; i < node->layer_count; i++) {
        MjcfNode layer = mjcf_layer(node, i);
        apply_layer(&layer, &general);
    }
    json_t *keys = json_adopt(&model->context.document.arena, json_object());
    Target target = put_target(model, node, keys);
    if (model->context.document.failed) {
        return;
    }
    const char *name = node_text(node, "name");
    name = name ? name : mjcf_claim_name(model, "actuator", target.name);
    json_put_text(keys, "name", name);
    double gear[6] = {1};
    node_numbers(node, "gear", gear, 1, 6);
    bool has_one_gear = target.tendon || (target.joint && target.joint->type >= MJCF_SLIDE);
    json_object_set_new(keys, "gear", json_rounded_list(gear, has_one_gear ? 1 : 6));
    if (general.has_bias && general.bias[2] > 0 && general.gain[0] == -general.bias[1]) {
        general.bias[2] *= -2 * sqrt(fabs(general.gain[0]) * reflected_inertia(model, node, target, gear[0]));
    }
    put_law(model, keys, &general);
    put_range(keys, "control_range", node, "ctrl");
    put_range(keys, "force_range", node, "force");
    put_range(keys, "activation_range", node, "act");
    if (general.inherited_range > 0) {
        put_inherited_range(keys, node, target, &general);
    }
    if (!mjcf_is_enabled(model, "clampctrl")) {
        json_object_del(keys, "control_range");
    }
    if (!mjcf_is_enabled(model, "actuation")) {
        json_object_del(keys, "force_range");
    }
    json_put_item(target.body->base->robot, "actuators", json_incref(keys));
    ARRAY_PUSH(&model->actuators, (MjcfActuator){name, target.body->base, keys});
}

void mjcf_put_actuators(MjcfModel *model) {
    MjcfDocument *document = &model->context.document;
    // The given names come first, so that one that is made up avoids them.
    for (const XmlElement *each = NULL; (each = mjcf_next_in_section(document, "actuator", each));) {
        MjcfNode *node = mjcf_allocate(model, sizeof *node);
        *node = mjcf_plain_node(&model->context, each);
        mjcf_register(model, "actuator", node_text(node, "name"), node, node);
    }
    for (const XmlElement *each = NULL; (each = mjcf_next_in_section(document, "actuator", each));) {
        MjcfNode node = mjcf_node(&model->context, each, ACTUATOR_TAGS, NULL);
        put_actuator(model, &node);
    }
}
