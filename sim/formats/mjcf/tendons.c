// The <tendon> section.
#include "sim/formats/mjcf/sections.h"

static json_t *joint_step(MjcfModel *model, const MjcfNode *node) {
    const MjcfJoint *joint = mjcf_follow(model, node, "joint", "joint");
    node_required_text(node, "coef");
    if (joint && joint->type != MJCF_HINGE && joint->type != MJCF_SLIDE) {
        node_fail(node, "a tendon can follow only a hinge or a slide");
    }
    return json_pack("{s:s?, s:o}", "joint", joint ? joint->name : NULL, "factor",
                     json_rounded(node_number(node, "coef", 1)));
}

static void put_wrap(MjcfModel *model, const MjcfNode *node, const MjcfGeom *geom, json_t *step) {
    if (geom->type != GEOM_SPHERE && geom->type != GEOM_CYLINDER) {
        node_fail(node, "a tendon can wrap only round a sphere or a cylinder");
    }
    json_put_text(step, "wrap", geom->type == GEOM_SPHERE ? "sphere" : "cylinder");
    json_put_number(step, "radius", geom->size[0]);
    const MjcfGeom *side = node_text(node, "sidesite") ? mjcf_follow(model, node, "sidesite", "site") : NULL;
    if (!side) {
        return;
    }
    Vec3 in_world = pose_apply(side->frame.body->world_pose, side->frame.pose.position);
    Vec3 in_body = pose_apply(pose_invert(geom->frame.body->world_pose), in_world);
    Vec3 offset = pose_apply(pose_invert(geom->frame.pose), in_body);
    offset.z = geom->type == GEOM_CYLINDER ? 0 : offset.z;
    if (vec3_length(offset) < geom->size[0]) {
        node_fail(node, "a sidesite inside the geom that the tendon wraps is not supported");
    }
    json_put_vector(step, "side", in_body);
}

static json_t *describe_step(MjcfModel *model, const XmlElement *element) {
    MjcfNode node = mjcf_plain_node(&model->context, element);
    if (text_equal(element->tag, "joint")) {
        return joint_step(model, &node);
    }
    json_t *step = json_object();
    if (text_equal(element->tag, "pulley")) {
        node_required_text(&node, "divisor");
        json_put_number(step, "pulley", node_number(&node, "divisor", 1));
        return step;
    }
    const MjcfGeom *geom = mjcf_follow(model, &node, element->tag, element->tag);
    if (geom) {
        json_put_text(step, "link", geom->frame.body->name);
        json_put_pose(step, geom->frame.pose);
    }
    if (geom && text_equal(element->tag, "geom")) {
        put_wrap(model, &node, geom, step);
    }
    return step;
}

static json_t *describe_tendon(MjcfModel *model, const MjcfNode *node, const char *name) {
    json_t *keys = json_pack("{s:s}", "name", name);
    for (const XmlElement *step = node->element->first_child; step; step = step->next) {
        json_put_item(keys, "path", describe_step(model, step));
    }
    double range[2];
    if (node_range(node, "range", "limited", range) && mjcf_is_enabled(model, "limit") &&
        mjcf_is_enabled(model, "constraint")) {
        json_object_set_new(keys, "limits", json_rounded_list(range, 2));
        json_put_nonzero(keys, "limit_margin", node_amount(node, "margin", 0));
        json_object_set_new(keys, "limit_softness", mjcf_softness(node, "limit"));
    }
    double lengths[] = {-1, -1};
    if (node_numbers(node, "springlength", lengths, 1, 2) == 1) {
        lengths[1] = lengths[0];
    }
    if (lengths[0] != -1 || lengths[1] != -1) {
        json_object_set_new(keys, "spring_lengths", json_rounded_list(lengths, 2));
    }
    mjcf_put_passive_forces(model, node, keys);
    return keys;
}

static const MjcfBody *first_body(MjcfModel *model, const json_t *path) {
    for (size_t i = 0; i < json_array_size(path); i++) {
        const char *link = json_member_text(json_array_get(path, i), "link");
        const char *joint = json_member_text(json_array_get(path, i), "joint");
        if (*link || *joint) {
            return *link ? mjcf_find(model, "body", link)
                         : ((const MjcfJoint *)mjcf_find(model, "joint", joint))->body;
        }
    }
    return NULL;
}

void mjcf_put_tendons(MjcfModel *model) {
    MjcfDocument *document = &model->context.document;
    size_t index = 0;
    for (const XmlElement *each = NULL; (each = mjcf_next_in_section(document, "tendon", each)); index++) {
        MjcfNode node = mjcf_node(&model->context, each, " tendon ", NULL);
        const char *name = node_text(&node, "name");
        name = name ? name : mjcf_claim_name(model, "tendon", mjcf_format(document, "tendon_%zu", index));
        json_t *keys = json_adopt(&document->arena, describe_tendon(model, &node, name));
        const MjcfBody *body = first_body(model, json_object_get(keys, "path"));
        if (!body || !body->base) {
            node_fail(&node, "a tendon needs joints or sites");
            return;
        }
        json_put_item(body->base->robot, "tendons", json_incref(keys));
    }
}
