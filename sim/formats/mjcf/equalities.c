// The <equality> section. <connect> and <weld> become joints that close a loop, and the others couplings.
#include "sim/formats/mjcf/orientation.h"
#include "sim/formats/mjcf/sections.h"

typedef struct Loop {
    const MjcfBody *bodies[2];
    Pose frames[2];
} Loop;

static bool read_loop_of_sites(MjcfModel *model, const MjcfNode *node, Loop *loop) {
    for (int end = 0; end < 2; end++) {
        const MjcfGeom *site = mjcf_follow(model, node, end ? "site2" : "site1", "site");
        if (!site) {
            return false;
        }
        loop->bodies[end] = site->frame.body;
        loop->frames[end] = site->frame.pose;
    }
    return true;
}

// The anchor is in the first body for a <connect>, and in the second for a <weld>. The other body's frame is
// at the same place as the model is drawn, unless `relpose` gives it.
static bool read_loop_of_bodies(MjcfModel *model, const MjcfNode *node, bool is_weld, Loop *loop) {
    loop->bodies[0] = mjcf_follow(model, node, "body1", "body");
    loop->bodies[1] =
        node_text(node, "body2") ? mjcf_follow(model, node, "body2", "body") : model->bodies.items[0];
    if (!loop->bodies[0] || !loop->bodies[1]) {
        return false;
    }
    Pose anchor = {node_vector(node, "anchor", vec3_make(0, 0, 0)), quat_identity()};
    loop->frames[is_weld] = anchor;
    loop->frames[!is_weld] = pose_compose(pose_invert(loop->bodies[!is_weld]->world_pose),
                                          pose_compose(loop->bodies[is_weld]->world_pose, anchor));
    double given[7] = {0};
    node_numbers(node, "relpose", given, 7, 7);
    if (given[3] != 0 || given[4] != 0 || given[5] != 0 || given[6] != 0) {
        loop->frames[0] =
            (Pose){{(float)given[0], (float)given[1], (float)given[2]}, mjcf_quaternion(node, given + 3)};
    }
    return true;
}

static void put_loop(MjcfModel *model, const MjcfNode *node, const char *name, json_t *holder) {
    bool is_weld = text_equal(node->element->tag, "weld");
    Loop loop;
    if (node_text(node, "site1") ? !read_loop_of_sites(model, node, &loop)
                                 : !read_loop_of_bodies(model, node, is_weld, &loop)) {
        return;
    }
    if (loop.bodies[0] == loop.bodies[1]) {
        node_fail(node, "<%s> needs two different bodies", node->element->tag);
    }
    bool holds_rotation = is_weld && node_number(node, "torquescale", 1) != 0;
    json_t *keys =
        json_pack("{s:s, s:s, s:b, s:o}", "name", mjcf_claim_name(model, "joint", name), "type",
                  holds_rotation ? "fixed" : "ball", "collide", true, "softness", mjcf_softness(node, ""));
    for (int end = 0; end < 2; end++) {
        const MjcfBody *body = loop.bodies[end];
        json_t *frame = json_object();
        json_put_pose(frame, loop.frames[end]);
        json_put_text(keys, end ? "b" : "a", body->index > 0 || model->is_robot ? body->name : NULL);
        json_object_set_new(keys, end ? "frame_b" : "frame_a", frame);
    }
    json_put_item(holder, model->is_robot ? "loops" : "joints", keys);
}

static const MjcfBody *body_of_coupled(MjcfModel *model, const MjcfNode *node, const char *attribute) {
    const char *kind = node->element->tag;
    const void *thing = mjcf_follow(model, node, attribute, kind);
    if (!thing || text_equal(kind, "tendon")) {
        return thing ? ((const MjcfTendon *)thing)->body : NULL;
    }
    const MjcfJoint *joint = thing;
    if (joint->type != MJCF_HINGE && joint->type != MJCF_SLIDE) {
        node_fail(node, "only hinges and slides can be coupled");
    }
    return joint->body;
}

static void put_coupling(MjcfModel *model, const MjcfNode *node) {
    bool of_joints = text_equal(node->element->tag, "joint");
    const char *follower = of_joints ? "joint1" : "tendon1";
    const char *leader = of_joints ? "joint2" : "tendon2";
    const MjcfBody *body = body_of_coupled(model, node, follower);
    if (!body || (node_text(node, leader) && !body_of_coupled(model, node, leader))) {
        return;
    }
    double coefficients[] = {0, 1, 0, 0, 0};
    node_numbers(node, "polycoef", coefficients, 1, 5);
    json_put_item(body->base->robot, "couplings",
                  json_pack("{s:s, s:s*, s:o, s:o}", node->element->tag, node_text(node, follower), "leader",
                            node_text(node, leader), "coefficients", json_rounded_list(coefficients, 5),
                            "softness", mjcf_softness(node, "")));
}

void mjcf_put_equalities(MjcfModel *model, json_t *holder) {
    MjcfDocument *document = &model->context.document;
    if (!mjcf_is_enabled(model, "equality") || !mjcf_is_enabled(model, "constraint")) {
        return;
    }
    size_t index = 0;
    for (const XmlElement *each = NULL; (each = mjcf_next_in_section(document, "equality", each)); index++) {
        MjcfNode node = mjcf_node(&model->context, each, " equality ", NULL);
        const char *name = node_text(&node, "name");
        if (!node_flag(&node, "active", true)) {
            mjcf_warn(document, each, "this <%s> is not active, and is left out", each->tag);
        } else if (xml_word_is_listed(each->tag, " connect weld ")) {
            put_loop(model, &node, name ? name : mjcf_format(document, "%s_%zu", each->tag, index), holder);
        } else {
            put_coupling(model, &node);
        }
    }
}
