// Which of the world's children become robots. A tree is a robot of its own if its root can be a base. Trees
// that are jointed to the world, or tied to it or to each other, share one whose base stands for the world.
#include "sim/formats/mjcf/sections.h"

static bool floats_freely(const MjcfJoint *joint) {
    const MjcfNode *node = &joint->node;
    return joint->type == MJCF_FREE && node_linear_amount(node, "damping") == 0 &&
           node_linear_amount(node, "stiffness") == 0 && node_amount(node, "armature", 0) == 0 &&
           node_amount(node, "frictionloss", 0) == 0;
}

static void join_world(MjcfModel *model, MjcfBody *root) {
    root->base = model->bodies.items[0]->base = model->bodies.items[0];
}

static MjcfBody *root_of_named(MjcfModel *model, const char *kind, const char *name) {
    void *thing = name ? mjcf_find(model, kind, name) : NULL;
    if (!thing) {
        return NULL;
    }
    if (text_equal(kind, "tendon")) {
        return ((MjcfTendon *)thing)->body ? ((MjcfTendon *)thing)->body->root : NULL;
    }
    MjcfBody *body = text_equal(kind, "body")    ? thing
                     : text_equal(kind, "joint") ? ((MjcfJoint *)thing)->body
                                                 : ((MjcfGeom *)thing)->frame.body;
    return body->root;
}

// Makes them parts of one robot. Either may be NULL.
static void tie(MjcfModel *model, MjcfBody *a, MjcfBody *b) {
    if (a && b && (a != b || a->index == 0)) {
        join_world(model, a);
        join_world(model, b);
    } else if (b && !b->base) {
        b->base = b;
    }
}

static void tie_tendons(MjcfModel *model) {
    MjcfDocument *document = &model->context.document;
    for (const XmlElement *each = NULL; (each = mjcf_next_in_section(document, "tendon", each));) {
        MjcfTendon *tendon = mjcf_allocate(model, sizeof *tendon);
        tendon->node = mjcf_node(&model->context, each, " tendon ", NULL);
        tendon->name = node_text(&tendon->node, "name");
        mjcf_register(model, "tendon", tendon->name, &tendon->node, tendon);
        for (const XmlElement *step = each->first_child; step; step = step->next) {
            MjcfBody *root = root_of_named(model, step->tag, xml_attribute(step, step->tag));
            tie(model, tendon->body ? tendon->body : root, root);
            tendon->body = root ? root : tendon->body;
        }
    }
}

static MjcfBody *root_of_end(MjcfModel *model, const XmlElement *equality, const char *kind, int end) {
    const char *attribute = mjcf_format(&model->context.document, "%s%d", kind, end);
    return root_of_named(model, kind, xml_attribute(equality, attribute));
}

// A scene closes loops between any of its bodies, but a robot only between its own links.
static void tie_equalities(MjcfModel *model) {
    for (const XmlElement *each = NULL;
         (each = mjcf_next_in_section(&model->context.document, "equality", each));) {
        bool is_loop = xml_word_is_listed(each->tag, " connect weld ");
        const char *kind = !is_loop ? each->tag : xml_attribute(each, "site1") ? "site" : "body";
        MjcfBody *second = root_of_end(model, each, kind, 2);
        if (!is_loop || model->is_robot) {
            tie(model, is_loop && !second ? model->bodies.items[0] : second,
                root_of_end(model, each, kind, 1));
        }
    }
}

static MjcfBody *driven_root(MjcfModel *model, const XmlElement *actuator) {
    static const char *const targets[][2] = {
        {"joint", "joint"}, {"jointinparent", "joint"}, {"tendon", "tendon"}, {"site", "site"}};
    MjcfNode node = mjcf_node(&model->context, actuator, ACTUATOR_TAGS, NULL);
    MjcfBody *root = NULL;
    for (size_t i = 0; i < COUNT_OF(targets) && !root; i++) {
        root = root_of_named(model, targets[i][1], node_text(&node, targets[i][0]));
    }
    return root;
}

static size_t place_of_robot(const MjcfBody *root) {
    return root->base->index;
}

// A world's controls go robot by robot, so trees whose actuators are not in that order share a robot.
static void tie_actuators(MjcfModel *model) {
    MjcfDocument *document = &model->context.document;
    size_t place = 0;
    bool are_in_order = true;
    for (const XmlElement *each = NULL; (each = mjcf_next_in_section(document, "actuator", each));) {
        MjcfBody *root = driven_root(model, each);
        if (root) {
            tie(model, root, root);
            are_in_order &= place_of_robot(root) >= place;
            place = place_of_robot(root);
        }
    }
    for (const XmlElement *each = NULL;
         !are_in_order && (each = mjcf_next_in_section(document, "actuator", each));) {
        tie(model, model->bodies.items[0], driven_root(model, each));
    }
}

static bool has_moving_part(const MjcfModel *model, const MjcfBody *root) {
    for (size_t i = root->index; i <= root->index + root->descendant_count; i++) {
        if (model->bodies.items[i]->moves) {
            return true;
        }
    }
    return false;
}

// A plain body feels no fluid, and falls by Euler's method.
static bool options_need_robots(const MjcfNode *option) {
    return node_amount(option, "density", 0) > 0 || node_amount(option, "viscosity", 0) > 0 ||
           text_equal(node_text(option, "integrator"), "RK4");
}

static void choose_own_base(MjcfModel *model, MjcfBody *root) {
    bool is_a_tree = root->descendant_count > 0 && (root->is_mocap || has_moving_part(model, root));
    if (root->joints && !floats_freely(root->joints)) {
        join_world(model, root);
    } else if (is_a_tree || (root->joints && options_need_robots(&model->option)) ||
               (model->is_robot && !root->is_mocap)) {
        root->base = root;
    }
}

static void make_one_robot(MjcfModel *model) {
    MjcfBody *first = model->bodies.items[0]->base;
    for (size_t i = 1; i < model->bodies.count; i++) {
        MjcfBody *body = model->bodies.items[i];
        if (body->root == body && body->base) {
            first = first ? first : body;
            tie(model, first, body);
        }
    }
}

static void warn_of_lost_mocap(MjcfModel *model, const MjcfBody *body) {
    MjcfDocument *document = &model->context.document;
    if (body->base && body->base != body) {
        mjcf_warn(document, body->node.element,
                  "the mocap body \"%s\" becomes a fixed link of a robot, and cannot be moved on its own",
                  body->name);
    } else if (!body->base && model->is_robot) {
        mjcf_warn(document, body->node.element,
                  "a robot leaves out the mocap body \"%s\"; \"include\" the file to keep it", body->name);
    }
}

void mjcf_group_robots(MjcfModel *model) {
    for (size_t i = 1; i < model->bodies.count; i++) {
        if (model->bodies.items[i]->parent->index == 0) {
            choose_own_base(model, model->bodies.items[i]);
        }
    }
    tie_tendons(model);
    tie_equalities(model);
    tie_actuators(model);
    if (model->is_robot) {
        make_one_robot(model);
    }
    for (size_t i = 1; i < model->bodies.count; i++) {
        MjcfBody *body = model->bodies.items[i];
        body->base = body->root->base;
        if (body->is_mocap) {
            warn_of_lost_mocap(model, body);
        }
    }
}
