// The <sensor> section. A sensor changes no motion, so one that is not supported is left out with a warning.
#include "sim/formats/mjcf/sections.h"

// These return false if the sensor is left out.
typedef bool SubjectWriter(MjcfModel *model, const MjcfNode *node, json_t *keys);

static bool put_frame(const MjcfBody *body, Pose pose, json_t *keys) {
    json_put_text(keys, "body", body->index > 0 || body->base ? body->name : NULL);
    json_put_pose(keys, pose);
    return body->index == 0 || body->carrier.keys;
}

static void put_zone(const MjcfGeom *site, json_t *keys) {
    const double *size = site->size;
    bool is_round = site->type == GEOM_CAPSULE || site->type == GEOM_CYLINDER;
    double extents[] = {2 * size[0], 2 * size[is_round ? 0 : 1],
                        2 * (is_round ? size[1] + (site->type == GEOM_CAPSULE) * size[0] : size[2])};
    if (site->type == GEOM_SPHERE) {
        json_put_number(keys, "radius", size[0]);
    } else {
        json_object_set_new(keys, "size", json_rounded_list(extents, 3));
    }
}

static bool at_site(MjcfModel *model, const MjcfNode *node, json_t *keys) {
    const char *tag = node->element->tag;
    bool is_plain = !node_text(node, "camera") &&
                    (!node_text(node, "data") || text_equal(node_text(node, "data"), "dist"));
    const MjcfGeom *site = is_plain ? mjcf_follow(model, node, "site", "site") : NULL;
    if (site && text_equal(tag, "touch")) {
        put_zone(site, keys);
    } else if (text_equal(tag, "rangefinder")) {
        json_put_vector(keys, "direction", vec3_make(0, 0, 1));
    } else if (text_equal(tag, "magnetometer")) {
        json_put_vector(keys, "field", node_vector(&model->option, "magnetic", vec3_make(0, -0.5F, 0)));
    }
    bool needs_body = xml_word_is_listed(tag, " touch force torque ");
    return site && put_frame(site->frame.body, site->frame.pose, keys) &&
           (site->frame.body->index > 0 || !needs_body);
}

static bool put_object(MjcfModel *model, const MjcfNode *node, const char *type, const char *name,
                       json_t *keys) {
    static const char *const kinds[] = {"body", "xbody", "geom", "site", "camera", NULL};
    node_required_text(node, type);
    int kind = node_choice(node, type, kinds, 0);
    const void *thing = mjcf_follow(model, node, name, kinds[kind == 1 ? 0 : kind]);
    if (!thing || kind > 1) {
        const MjcfFrame *frame = thing; // a geom starts with its frame
        return frame && put_frame(frame->body, frame->pose, keys);
    }
    const MjcfBody *body = thing;
    return put_frame(
        body, kind == 1 ? pose_identity() : (Pose){body->mass.center, body->mass.inertia_rotation}, keys);
}

static bool at_object(MjcfModel *model, const MjcfNode *node, json_t *keys) {
    const char *tag = node->element->tag;
    if (text_ends_with(tag, "axis")) {
        char letter = tag[strlen("frame")];
        json_put_vector(keys, "direction", vec3_make(letter == 'x', letter == 'y', letter == 'z'));
    }
    if (node_text(node, "refname")) {
        json_object_set_new(keys, "relative_to", json_object());
    }
    return put_object(model, node, "objtype", "objname", keys) &&
           (!node_text(node, "refname") ||
            put_object(model, node, "reftype", "refname", json_object_get(keys, "relative_to")));
}

static bool at_ball(MjcfModel *model, const MjcfNode *node, json_t *keys) {
    const MjcfJoint *joint = mjcf_follow(model, node, "joint", "joint");
    if (!joint || joint->type != MJCF_BALL || joint->body->joints->next) {
        return false;
    }
    json_object_set_new(keys, "relative_to", json_object());
    return put_frame(joint->body, pose_identity(), keys) &&
           put_frame(joint->body->parent, joint->body->pose, json_object_get(keys, "relative_to"));
}

static bool of_body(MjcfModel *model, const MjcfNode *node, json_t *keys) {
    const MjcfBody *body = mjcf_follow(model, node, "body", "body");
    return body && body->index > 0 && put_frame(body, pose_identity(), keys);
}

// The tag starts with the kind of thing that it reads.
static bool of_named(MjcfModel *model, const MjcfNode *node, json_t *keys) {
    const char *tag = node->element->tag;
    const char *kind = text_starts_with(tag, "joint")    ? "joint"
                       : text_starts_with(tag, "tendon") ? "tendon"
                                                         : "actuator";
    json_put_text(keys, kind, node_text(node, kind));
    return mjcf_follow(model, node, kind, kind) != NULL;
}

static bool of_nothing(MjcfModel *model, const MjcfNode *node, json_t *keys) {
    (void)model, (void)node, (void)keys;
    return true;
}

typedef struct SensorTag {
    const char *tag, *type;
    SubjectWriter *put_subject;
} SensorTag;

static const SensorTag sensor_kinds[] = {
    {"touch", "touch", at_site},
    {"accelerometer", "accelerometer", at_site},
    {"velocimeter", "velocimeter", at_site},
    {"gyro", "gyro", at_site},
    {"force", "force", at_site},
    {"torque", "torque", at_site},
    {"magnetometer", "magnetometer", at_site},
    {"rangefinder", "rangefinder", at_site},
    {"jointpos", "joint_position", of_named},
    {"jointvel", "joint_velocity", of_named},
    {"jointactuatorfrc", "joint_effort", of_named},
    {"tendonpos", "tendon_length", of_named},
    {"tendonvel", "tendon_velocity", of_named},
    {"actuatorpos", "actuator_length", of_named},
    {"actuatorvel", "actuator_velocity", of_named},
    {"actuatorfrc", "actuator_force", of_named},
    {"ballquat", "rotation", at_ball},
    {"ballangvel", "gyro", at_ball},
    {"framepos", "position", at_object},
    {"framequat", "rotation", at_object},
    {"framexaxis", "axis", at_object},
    {"frameyaxis", "axis", at_object},
    {"framezaxis", "axis", at_object},
    {"framelinvel", "velocity", at_object},
    {"frameangvel", "angular_velocity", at_object},
    {"framelinacc", "acceleration", at_object},
    {"frameangacc", "angular_acceleration", at_object},
    {"subtreecom", "center_of_mass", of_body},
    {"subtreelinvel", "center_of_mass_velocity", of_body},
    {"subtreeangmom", "angular_momentum", of_body},
    {"clock", "clock", of_nothing},
};

// MuJoCo keeps `noise` for its user to add, unless the flag that older versions had says otherwise.
static void put_errors(const MjcfModel *model, const MjcfNode *node, json_t *keys) {
    json_put_nonzero(keys, "cutoff", node_amount(node, "cutoff", 0));
    if (text_equal(node_text(&model->flags, "sensornoise"), "enable")) {
        json_put_nonzero(keys, "noise", node_amount(node, "noise", 0));
    }
    if (node_text(node, "delay") || node_text(node, "interval")) {
        mjcf_warn(&node->context->document, node->element, "a sensor's delay and interval are ignored");
    }
}

static void put_sensor(MjcfModel *model, const MjcfNode *node, size_t index, json_t *holder) {
    MjcfDocument *document = &model->context.document;
    const SensorTag *kind = NULL;
    for (size_t i = 0; i < COUNT_OF(sensor_kinds); i++) {
        kind = text_equal(node->element->tag, sensor_kinds[i].tag) ? &sensor_kinds[i] : kind;
    }
    const char *name = node_text(node, "name");
    name = name ? name : mjcf_claim_name(model, "sensor", mjcf_format(document, "sensor_%zu", index));
    json_t *keys = kind ? json_pack("{s:s, s:s}", "name", name, "type", kind->type) : NULL;
    if (kind && kind->put_subject(model, node, keys)) {
        put_errors(model, node, keys);
        json_put_item(holder, "sensors", json_incref(keys));
    } else if (!document->failed) {
        mjcf_warn(document, node->element, "this <%s> sensor is not supported, and is left out",
                  node->element->tag);
    }
    json_decref(keys);
}

void mjcf_put_sensors(MjcfModel *model, json_t *holder) {
    MjcfDocument *document = &model->context.document;
    for (const XmlElement *each = NULL; (each = mjcf_next_in_section(document, "sensor", each));) {
        MjcfNode node = mjcf_plain_node(&model->context, each);
        mjcf_register(model, "sensor", node_text(&node, "name"), &node, each);
    }
    size_t index = 0;
    for (const XmlElement *each = NULL; (each = mjcf_next_in_section(document, "sensor", each)); index++) {
        MjcfNode node = mjcf_plain_node(&model->context, each);
        if (mjcf_is_enabled(model, "sensor")) {
            put_sensor(model, &node, index, holder);
        }
    }
}
