#include "sim/formats/mjcf/bodies.h"

#include "sim/formats/mjcf/geoms.h"
#include "sim/formats/mjcf/inertia.h"
#include "sim/formats/mjcf/orientation.h"

// Where the children of a <body> or a <frame> go.
typedef struct Scope {
    MjcfBody *body;
    Pose pose; // in the body's frame
    const char *class_name;
} Scope;

// The ends of a body's lists, and what else is gathered from its children.
typedef struct Gathered {
    MjcfJoint **next_joint;
    MjcfGeom **next_geom, **next_site;
    MjcfFrame inertial;
} Gathered;

static Scope enter(MjcfModel *model, Scope outer, const XmlElement *element) {
    MjcfNode node = mjcf_plain_node(&model->context, element);
    const char *class_name = node_text(&node, "childclass");
    if (class_name && !map_get_text(&model->context.classes, class_name)) {
        node_fail(&node, "no default class is named \"%s\"", class_name);
    }
    Pose pose = pose_compose(outer.pose, node_pose(&node));
    return (Scope){outer.body, pose, class_name ? class_name : outer.class_name};
}

static MjcfJoint *read_joint(MjcfModel *model, MjcfFrame frame) {
    static const char *const type_names[] = {"free", "ball", "slide", "hinge", NULL};
    MjcfJoint *joint = mjcf_allocate(model, sizeof *joint);
    *joint = (MjcfJoint){frame.node, frame.name, frame.body};
    const MjcfNode *node = &joint->node;
    bool is_free = text_equal(node->element->tag, "freejoint");
    joint->type = node_choice(node, "type", type_names, is_free ? MJCF_FREE : MJCF_HINGE);
    joint->unit = joint->type == MJCF_SLIDE ? 1 : model->context.radians_per_unit;
    if (joint->type != MJCF_FREE) {
        double axis[] = {0, 0, 1};
        node_numbers(node, "axis", axis, 3, 3);
        joint->axis = quat_rotate(frame.pose.rotation, mjcf_direction(node, axis));
        joint->anchor = pose_apply(frame.pose, node_vector(node, "pos", vec3_make(0, 0, 0)));
        joint->has_range = node_range(node, "range", "limited", joint->range);
        joint->range[0] *= joint->unit;
        joint->range[1] *= joint->unit;
        joint->reference = joint->type == MJCF_BALL ? 0 : node_number(node, "ref", 0) * joint->unit;
    }
    if (frame.body->index == 0) {
        node_fail(node, "the world cannot have a joint");
    }
    mjcf_register(model, "joint", joint->name, node, joint);
    ARRAY_PUSH(&model->joints, joint);
    return joint;
}

static MjcfFrame *read_viewpoint(MjcfModel *model, MjcfFrame frame) {
    MjcfFrame *kept = mjcf_allocate(model, sizeof *kept);
    *kept = frame;
    kept->pose = pose_compose(frame.pose, node_pose(&frame.node));
    mjcf_register(model, frame.node.element->tag, frame.name, &kept->node, kept);
    return kept;
}

static void read_part(MjcfModel *model, Scope scope, const XmlElement *element, Gathered *gathered) {
    const char *tag = element->tag;
    const char *tags = mjcf_format(&model->context.document, " %s ", tag);
    MjcfFrame frame = {mjcf_node(&model->context, element, tags, scope.class_name), NULL, scope.body,
                       scope.pose};
    frame.name = node_text(&frame.node, "name");
    if (text_equal(tag, "geom")) {
        *gathered->next_geom = mjcf_read_geom(model, frame);
        gathered->next_geom = &(*gathered->next_geom)->next;
    } else if (text_equal(tag, "site")) {
        *gathered->next_site = mjcf_read_geom(model, frame);
        gathered->next_site = &(*gathered->next_site)->next;
    } else if (text_equal(tag, "camera")) {
        ARRAY_PUSH(&model->cameras, read_viewpoint(model, frame));
    } else if (text_equal(tag, "light")) {
        ARRAY_PUSH(&model->lights, read_viewpoint(model, frame));
    } else if (text_equal(tag, "inertial")) {
        gathered->inertial = frame;
    } else {
        *gathered->next_joint = read_joint(model, frame);
        gathered->next_joint = &(*gathered->next_joint)->next;
    }
}

static void read_parts(MjcfModel *model, Scope scope, const XmlElement *holder, Gathered *gathered) {
    for (const XmlElement *each = holder->first_child; each && !model->context.document.failed;
         each = each->next) {
        if (text_equal(each->tag, "frame")) {
            read_parts(model, enter(model, scope, each), each, gathered);
        } else if (!text_equal(each->tag, "body")) {
            read_part(model, scope, each, gathered);
        }
    }
}

static void check_body(const MjcfBody *body) {
    for (const MjcfJoint *joint = body->joints; joint; joint = joint->next) {
        if (joint->type == MJCF_FREE && (body->root != body || body->joints->next)) {
            node_fail(&joint->node,
                      "a free joint must be the only one of a body that is a child of the world");
        }
    }
    if (body->is_mocap && (body->root != body || body->joints)) {
        node_fail(&body->node, "a mocap body must be a child of the world, with no joint");
    }
    for (const MjcfGeom *geom = body->geoms; geom && body->moves; geom = geom->next) {
        if (geom->type == GEOM_PLANE || geom->type == GEOM_HEIGHTFIELD) {
            node_fail(&geom->frame.node, "a plane or a heightfield cannot be on a body that moves");
        }
    }
}

static void read_child_bodies(MjcfModel *model, Scope scope, const XmlElement *holder);

static void read_body(MjcfModel *model, Scope outer, const XmlElement *element) {
    Scope inner = enter(model, outer, element);
    MjcfBody *parent = outer.body;
    MjcfBody *body = mjcf_allocate(model, sizeof *body);
    body->node = mjcf_plain_node(&model->context, element);
    body->name = node_text(&body->node, "name");
    body->index = model->bodies.count;
    body->parent = parent;
    body->root = parent->index == 0 ? body : parent->root;
    body->pose = inner.pose;
    body->world_pose = pose_compose(parent->world_pose, body->pose);
    body->is_mocap = node_flag(&body->node, "mocap", false);
    node_choice(&body->node, "sleep", (const char *const[]){"auto", "never", "allowed", NULL}, 0);
    mjcf_register(model, "body", body->name, &body->node, body);
    ARRAY_PUSH(&model->bodies, body);

    Scope scope = {body, pose_identity(), inner.class_name};
    Gathered gathered = {&body->joints, &body->geoms, &body->sites};
    read_parts(model, scope, element, &gathered);
    body->moves = body->joints || parent->moves;
    check_body(body);
    if (!model->context.document.failed) {
        body->mass = mjcf_body_mass(model, body, gathered.inertial.body ? &gathered.inertial : NULL);
    }
    read_child_bodies(model, scope, element);
    body->descendant_count = model->bodies.count - body->index - 1;
}

static void read_child_bodies(MjcfModel *model, Scope scope, const XmlElement *holder) {
    for (const XmlElement *each = holder->first_child; each && !model->context.document.failed;
         each = each->next) {
        if (text_equal(each->tag, "frame")) {
            read_child_bodies(model, enter(model, scope, each), each);
        } else if (text_equal(each->tag, "body")) {
            read_body(model, scope, each);
        }
    }
}

static void name_the_nameless(MjcfModel *model) {
    MjcfDocument *document = &model->context.document;
    for (size_t i = 0; i < model->bodies.count; i++) {
        MjcfBody *body = model->bodies.items[i];
        if (!body->name) {
            body->name = mjcf_claim_name(model, "body", mjcf_format(document, "body_%zu", i));
            mjcf_register(model, "body", body->name, &body->node, body);
        }
    }
    for (size_t i = 0; i < model->joints.count; i++) {
        MjcfJoint *joint = model->joints.items[i];
        joint->name = joint->name ? joint->name
                                  : mjcf_claim_name(model, "joint", mjcf_format(document, "joint_%zu", i));
    }
}

void mjcf_read_bodies(MjcfModel *model) {
    const XmlElement *root = model->context.document.root;
    MjcfBody *world = mjcf_allocate(model, sizeof *world);
    *world = (MjcfBody){mjcf_plain_node(&model->context, root), "world", .root = world,
                        .pose = pose_identity(), .world_pose = pose_identity()};
    mjcf_register(model, "body", world->name, &world->node, world);
    ARRAY_PUSH(&model->bodies, world);
    Scope scope = {world, pose_identity()};
    Gathered gathered = {&world->joints, &world->geoms, &world->sites};
    for (const XmlElement *each = xml_child(root, "worldbody"); each; each = xml_next_alike(each)) {
        read_parts(model, scope, each, &gathered);
        read_child_bodies(model, scope, each);
    }
    world->descendant_count = model->bodies.count - 1;
    name_the_nameless(model);
    mjcf_finish_masses(model);
}

double mjcf_joint_inertia(const MjcfModel *model, const MjcfJoint *joint) {
    const MjcfBody *body = joint->body;
    Pose from_world = pose_invert(pose_compose(body->world_pose, (Pose){joint->anchor, quat_identity()}));
    Solid carried = {0};
    for (size_t i = body->index; i <= body->index + body->descendant_count; i++) {
        Solid own = solid_of_properties(model->bodies.items[i]->mass);
        solid_add(&carried, &own, pose_compose(from_world, model->bodies.items[i]->world_pose), 1);
    }
    double inertia = joint->type == MJCF_SLIDE ? carried.mass : solid_inertia_about(&carried, joint->axis);
    return inertia + node_amount(&joint->node, "armature", 0);
}
