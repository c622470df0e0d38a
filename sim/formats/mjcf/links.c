// Bodies as the scene's bodies, and as the links and joints of its robots.
#include "sim/formats/mjcf/sections.h"
#include "sim/formats/mjcf/shapes.h"

static void put_mass(const MjcfModel *model, json_t *keys, const MjcfBody *body) {
    if (body->mass.mass > 0) {
        json_put_number(keys, "mass", body->mass.mass);
        json_put_vector(keys, "center_of_mass", body->mass.center);
        json_put_vector(keys, "inertia", body->mass.inertia);
        json_object_set_new(keys, "inertia_rotation", json_float_list(&body->mass.inertia_rotation.x, 4));
    }
    double compensation = node_number(&body->node, "gravcomp", 0);
    if (compensation != 0 && mjcf_has_passive_forces(model)) {
        json_put_number(keys, "gravity_scale", 1 - compensation);
    }
}

static void put_visuals(MjcfModel *model, json_t *keys, const MjcfGeom *geom, const MjcfGeom *end,
                        Pose placement) {
    for (; geom != end; geom = geom->next) {
        json_t *visual = mjcf_visual(model, geom, placement);
        if (visual) {
            json_put_item(keys, "visual", visual);
        }
    }
}

// For the geoms from `first` to before `end`.
static void put_geoms(MjcfModel *model, MjcfCarrier *carrier, MjcfGeom *first, const MjcfGeom *end,
                      Pose placement) {
    json_t *children = json_array();
    for (MjcfGeom *geom = first; geom != end; geom = geom->next) {
        geom->carrier = carrier;
        geom->contact_index = json_array_size(children);
        if (geom->collides) {
            json_array_append_new(children, mjcf_placed_shape(model, geom, placement));
        }
    }
    json_t *only = json_array_size(children) == 1 ? json_array_get(children, 0) : NULL;
    if (json_object_size(only) == 1) {
        json_object_update(carrier->keys, only);
    } else if (json_array_size(children) > 0) {
        json_object_set_new(carrier->keys, "shape",
                            json_pack("{s:s, s:O}", "type", "compound", "children", children));
    }
    json_decref(children);
    json_object_set_new(carrier->keys, "visual", json_array());
    put_visuals(model, carrier->keys, first, end, placement);
}

static json_t *start_carrier(MjcfCarrier *carrier, const char *name, size_t *rank) {
    *carrier = (MjcfCarrier){name, json_pack("{s:s}", "name", name), (*rank)++};
    return carrier->keys;
}

static json_t *describe_body(MjcfModel *model, MjcfBody *body, size_t *rank) {
    json_t *keys = start_carrier(&body->carrier, body->name, rank);
    put_geoms(model, &body->carrier, body->index > 0 ? body->geoms : NULL, NULL, pose_identity());
    put_visuals(model, keys, body->sites, NULL, pose_identity());
    if (body->base || body->moves) {
        put_mass(model, keys, body);
    }
    return keys;
}

// Each is a body of its own, so that events can name the floor. The body's frame is the geom's.
static void put_world_geoms(MjcfModel *model, json_t *scene, size_t *rank) {
    size_t index = 0;
    for (MjcfGeom *geom = model->bodies.items[0]->geoms; geom; geom = geom->next, index++) {
        const char *name =
            geom->frame.name ? geom->frame.name : mjcf_format(&model->context.document, "geom_%zu", index);
        MjcfCarrier *carrier = mjcf_allocate(model, sizeof *carrier);
        json_put_item(scene, "bodies", start_carrier(carrier, mjcf_claim_name(model, "body", name), rank));
        Pose pose = geom->frame.pose;
        json_put_pose(carrier->keys, pose);
        geom->frame.pose = pose_identity();
        put_geoms(model, carrier, geom, geom->next, pose_identity());
        geom->frame.pose = pose;
    }
}

static void put_limits(const MjcfModel *model, json_t *keys, const MjcfJoint *joint) {
    if (joint->has_range && mjcf_is_enabled(model, "limit") && mjcf_is_enabled(model, "constraint")) {
        json_object_set_new(keys, "limits", json_rounded_list(joint->range, 2));
        json_put_nonzero(keys, "limit_margin", node_amount(&joint->node, "margin", 0));
        json_object_set_new(keys, "limit_softness", mjcf_softness(&joint->node, "limit"));
    }
    double efforts[2];
    if (node_range(&joint->node, "actuatorfrcrange", "actuatorfrclimited", efforts) &&
        mjcf_is_enabled(model, "actuation")) {
        json_object_set_new(keys, "actuator_range", json_rounded_list(efforts, 2));
    }
}

static json_t *describe_joint(const MjcfModel *model, const MjcfJoint *joint) {
    static const char *const types[] = {"free", "ball", "prismatic", "revolute"};
    const MjcfNode *node = &joint->node;
    json_t *keys = json_pack("{s:s, s:s}", "name", joint->name, "type", types[joint->type]);
    if (joint->type == MJCF_SLIDE || joint->type == MJCF_HINGE) {
        json_put_vector(keys, "axis", joint->axis);
        json_put_number(keys, "reference", joint->reference);
        json_put_nonzero(keys, "spring_position", node_number(node, "springref", 0) * joint->unit);
    }
    if (joint->type != MJCF_SLIDE && !vec3_is_zero(joint->anchor)) {
        json_put_vector(keys, "anchor", joint->anchor);
    }
    put_limits(model, keys, joint);
    json_put_nonzero(keys, "armature", node_amount(node, "armature", 0));
    mjcf_put_passive_forces(model, node, keys);
    return keys;
}

void mjcf_put_passive_forces(const MjcfModel *model, const MjcfNode *node, json_t *keys) {
    bool is_passive = mjcf_has_passive_forces(model);
    bool rubs = mjcf_is_enabled(model, "frictionloss") && mjcf_is_enabled(model, "constraint");
    json_put_nonzero(keys, "stiffness",
                     is_passive && mjcf_is_enabled(model, "spring") ? node_linear_amount(node, "stiffness")
                                                                    : 0);
    json_put_nonzero(keys, "damping",
                     is_passive && mjcf_is_enabled(model, "damper") ? node_linear_amount(node, "damping")
                                                                    : 0);
    json_put_nonzero(keys, "friction", rubs ? node_amount(node, "frictionloss", 0) : 0);
    if (json_has(keys, "friction")) {
        json_object_set_new(keys, "friction_softness", mjcf_softness(node, "friction"));
    }
}

static void put_link_joints(MjcfModel *model, json_t *keys, const MjcfBody *body) {
    json_t *joints = json_array();
    for (const MjcfJoint *joint = body->joints; joint; joint = joint->next) {
        json_array_append_new(joints, describe_joint(model, joint));
    }
    if (!body->joints) {
        const char *name = mjcf_format(&model->context.document, "%s_fixed", body->name);
        json_array_append_new(
            joints, json_pack("{s:s, s:s}", "name", mjcf_claim_name(model, "joint", name), "type", "fixed"));
    }
    json_put_pose(json_array_get(joints, 0), body->pose);
    json_put_text(keys, "parent", body->parent->name);
    json_object_set(keys, "joint", json_array_size(joints) == 1 ? json_array_get(joints, 0) : joints);
    json_decref(joints);
}

static void put_fluid(const MjcfModel *model, json_t *robot) {
    double density = node_amount(&model->option, "density", 0);
    double viscosity = node_amount(&model->option, "viscosity", 0);
    if ((density > 0 || viscosity > 0) && mjcf_has_passive_forces(model)) {
        json_t *fluid =
            json_pack("{s:o, s:o}", "density", json_rounded(density), "viscosity", json_rounded(viscosity));
        json_put_vector(fluid, "wind", node_vector(&model->option, "wind", vec3_make(0, 0, 0)));
        json_object_set_new(robot, "fluid", fluid);
    }
}

static json_t *describe_robot(MjcfModel *model, MjcfBody *base, size_t *rank) {
    json_t *robot = base->robot = json_pack("{s:b, s:b, s:b}", "fixed", !base->joints, "self_collision", true,
                                            "base_meets_children", !base->joints && !base->is_mocap);
    if (!mjcf_is_enabled(model, "filterparent")) {
        json_object_set_new(robot, "parents_meet_children", json_true());
    }
    put_fluid(model, robot);
    for (size_t i = base->index; i <= base->index + base->descendant_count; i++) {
        MjcfBody *body = model->bodies.items[i];
        if (body->base != base) {
            continue;
        }
        json_t *keys = describe_body(model, body, rank);
        json_put_item(robot, "links", keys);
        if (body == base) {
            json_put_pose(keys, body->pose);
        } else {
            put_link_joints(model, keys, body);
        }
    }
    return robot;
}

static void put_lone_bodies(MjcfModel *model, json_t *scene, size_t *rank) {
    for (size_t i = 0; i < model->bodies.count; i++) {
        MjcfBody *body = model->bodies.items[i];
        if (body->base || (i == 0 && !body->sites)) {
            continue;
        }
        json_t *keys = describe_body(model, body, rank);
        json_put_item(scene, "bodies", keys);
        json_put_pose(keys, body->world_pose);
        if (body->is_mocap) {
            json_put_text(keys, "motion", "kinematic");
        }
    }
}

void mjcf_put_bodies(MjcfModel *model, json_t *scene) {
    size_t rank = 0;
    if (!model->is_robot) {
        put_world_geoms(model, scene, &rank);
        put_lone_bodies(model, scene, &rank);
    }
    for (size_t i = 0; i < model->bodies.count; i++) {
        MjcfBody *body = model->bodies.items[i];
        if (body->base == body) {
            json_put_item(scene, "robots", describe_robot(model, body, &rank));
        }
    }
}
