// A <joint> element.
#include "sim/formats/urdf/reader.h"

// Exporters write 1e16 and the like for "no limit".
#define LARGEST_LIMIT 1e9

static bool moves(const XmlElement *joint) {
    const char *type = xml_attribute(joint, "type");
    return type &&
           (text_equal(type, "revolute") || text_equal(type, "continuous") || text_equal(type, "prismatic"));
}

// Sets the key only for a number above zero: exporters write 0 for what was never filled in.
static bool copy_amount(UrdfReader *reader, const XmlElement *element, const char *attribute, json_t *object,
                        const char *key) {
    double value = 0;
    if (!urdf_numbers(reader, element, attribute, &value, 1)) {
        return false;
    }
    if (value < 0) {
        urdf_warn(reader, element, "a negative %s is ignored", attribute);
    }
    if ((float)value > 0 && value < LARGEST_LIMIT) {
        json_object_set_new(object, key, json_rounded(value));
    }
    return true;
}

static bool read_range(UrdfReader *reader, const XmlElement *joint, json_t *object) {
    const XmlElement *limit = xml_child(joint, "limit");
    double range[2] = {0};
    if (!urdf_numbers(reader, limit, "lower", &range[0], 1) ||
        !urdf_numbers(reader, limit, "upper", &range[1], 1)) {
        return false;
    }
    const char *name = xml_attribute(joint, "name");
    if ((!xml_attribute(limit, "lower") && !xml_attribute(limit, "upper")) || range[0] > range[1]) {
        urdf_warn(reader, joint, "the joint \"%s\" has no usable limits, and moves freely", name);
        return true;
    }
    if (range[0] == range[1]) {
        urdf_warn(reader, joint, "the joint \"%s\" cannot move, because its two limits are equal", name);
    }
    for (int i = 0; i < 2; i++) {
        range[i] = CLAMP(range[i], -LARGEST_LIMIT, LARGEST_LIMIT);
    }
    json_object_set_new(object, "limits", json_rounded_list(range, 2));
    return true;
}

static bool read_mimic(UrdfReader *reader, const XmlElement *joint, json_t *object) {
    const XmlElement *mimic = xml_child(joint, "mimic");
    const char *name = xml_attribute(mimic, "joint");
    const XmlElement *leader = name ? map_get_text(&reader->joints, name) : NULL;
    double multiplier = 1;
    double offset = 0;
    if (!urdf_numbers(reader, mimic, "multiplier", &multiplier, 1) ||
        !urdf_numbers(reader, mimic, "offset", &offset, 1)) {
        return false;
    }
    if (moves(leader) && leader != joint) {
        json_object_set_new(object, "mimic",
                            json_pack("{s:s, s:o, s:o}", "joint", name, "multiplier",
                                      json_rounded(multiplier), "offset", json_rounded(offset)));
    } else if (mimic) {
        urdf_warn(reader, mimic, "<mimic> is ignored: \"%s\" is not another joint that moves",
                  name ? name : "");
    }
    return true;
}

bool urdf_read_axis(UrdfReader *reader, const XmlElement *joint, double axis[3]) {
    urdf_warn_of_attributes(reader, xml_child(joint, "axis"), " xyz ");
    axis[0] = 1;
    axis[1] = axis[2] = 0;
    if (!urdf_numbers(reader, xml_child(joint, "axis"), "xyz", axis, 3)) {
        return false;
    }
    if (axis[0] == 0 && axis[1] == 0 && axis[2] == 0) {
        return urdf_fail(reader, joint, "the joint \"%s\" has an axis of zero length",
                         xml_attribute(joint, "name"));
    }
    return true;
}

static bool read_motion(UrdfReader *reader, const XmlElement *joint, json_t *object) {
    double axis[3];
    if (!urdf_read_axis(reader, joint, axis)) {
        return false;
    }
    json_object_set_new(object, "axis", json_rounded_list(axis, 3));
    const XmlElement *limit = xml_child(joint, "limit");
    const XmlElement *dynamics = xml_child(joint, "dynamics");
    urdf_warn_of_attributes(reader, limit, " lower upper effort velocity ");
    urdf_warn_of_attributes(reader, dynamics, " damping friction ");
    return (text_equal(xml_attribute(joint, "type"), "continuous") || read_range(reader, joint, object)) &&
           copy_amount(reader, limit, "effort", object, "max_effort") &&
           copy_amount(reader, limit, "velocity", object, "max_velocity") &&
           copy_amount(reader, dynamics, "damping", object, "damping") &&
           copy_amount(reader, dynamics, "friction", object, "friction") && read_mimic(reader, joint, object);
}

bool urdf_read_joint(UrdfReader *reader, const XmlElement *joint, json_t *links, json_t *object) {
    if (urdf_joint_is_chain(joint)) {
        return urdf_read_joint_chain(reader, joint, links, object);
    }
    const char *name = xml_attribute(joint, "name");
    const char *type = xml_attribute(joint, "type");
    if (!moves(joint) && !(type && text_equal(type, "fixed"))) {
        return urdf_fail(
            reader, joint,
            "the joint \"%s\" has the type \"%s\"; it must be revolute, continuous, prismatic, fixed, "
            "planar, floating or spherical",
            name, type ? type : "");
    }
    Pose pose;
    if (!urdf_origin(reader, joint, &pose)) {
        return false;
    }
    urdf_warn_of_others(reader, joint, " origin parent child axis limit dynamics mimic ");
    json_t *keys = json_pack("{s:s, s:s}", "name", name, "type", type);
    json_object_set_new(object, "parent", json_string(xml_attribute(xml_child(joint, "parent"), "link")));
    json_object_set_new(object, "joint", keys);
    json_put_pose(keys, pose);
    return !moves(joint) || read_motion(reader, joint, keys);
}
